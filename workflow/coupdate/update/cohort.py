"""The cohort: other people, each enrolled in a gallery of the policy's own kind."""

import numpy as np

from coupdate.compiled import calling_parts, kernel
from coupdate.update import dispatch
from coupdate.update.records import MODEL_ROWS, NO_SCORE, NOBODY, PartsArray


@calling_parts
def enrol_cohort(
    record: PartsArray, vectors: np.ndarray, starts: np.ndarray, metric: int
) -> np.ndarray:
    """A model for each person, whose samples are the rows from one start to the next."""
    parts, attempt = record[0], record[0].attempt
    models = np.zeros((len(starts) - 1, MODEL_ROWS, vectors.shape[1]), np.float32)
    attempt.enrolling, attempt.metric = True, metric
    for person in range(len(models)):
        for row in range(starts[person], starts[person + 1]):
            attempt.samples_learnt = row - starts[person]
            dispatch.learn(parts.gallery, parts, (models[person], vectors[row]))
    return models


@calling_parts
def score_cohort(
    record: PartsArray,
    scores: np.ndarray,
    starts: np.ndarray,
    models: np.ndarray,
    vectors: np.ndarray,
    metric: int,
) -> np.ndarray:
    """[probe, person], from the probes' `vectors` and their `scores` [probe, cohort's sample].
    Either has no columns where the gallery does not read it."""
    parts, found = record[0], np.empty((len(scores), len(models)), np.float32)
    parts.attempt.metric = metric
    for probe in range(len(found)):
        for person in range(len(models)):
            given = (
                scores[probe][starts[person] : starts[person + 1]],
                models[person],
                vectors[probe],
            )
            found[probe, person] = dispatch.score(parts.gallery, parts, given)
    return found


@kernel
def find_neighbours(
    scores: np.ndarray, people: np.ndarray, owners: np.ndarray, nearest: np.ndarray
) -> None:
    """Fill `nearest` with each probe's best people, but for its own subject and any NOBODY."""
    for probe in range(len(scores)):
        found = nearest[probe]
        for neighbour in found:
            neighbour.score, neighbour.subject = NO_SCORE, NOBODY
        for column, person in enumerate(people):
            score, place = scores[probe, column], len(found) - 1
            if person != NOBODY and person != owners[probe] and score > found[place].score:
                while place and score > found[place - 1].score:
                    found[place] = found[place - 1]
                    place -= 1
                found[place].score, found[place].subject = score, person
