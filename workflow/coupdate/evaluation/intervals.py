"""Intervals that resample subjects: one subject's scores are not independent of each other."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr, stdtrit

from coupdate.evaluation.excerpt import Excerpt
from coupdate.evaluation.rates import ErrorRates, Scores

REPLICATES = 400
TAIL = 0.025


def resampled_subjects(subjects: int, rng: np.random.Generator) -> np.ndarray:
    """[replicate, subject]: how often each subject is drawn."""
    return rng.multinomial(subjects, np.full(subjects, 1 / subjects), REPLICATES)


def interval(replicates: np.ndarray | list[float], subjects: int) -> tuple[float, float]:
    """95%. Plain percentiles are too narrow for few subjects, so Student's t widens them."""
    values = np.asarray(replicates, float)
    if np.isnan(values).all():
        return np.nan, np.nan
    freedom = max(subjects - 1, 1)
    tail = ndtr(np.sqrt(subjects / freedom) * stdtrit(freedom, TAIL))
    low, high = np.nanquantile(values, [tail, 1 - tail])
    return float(low), float(high)


def mean_interval(values: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
    """For the mean of one value a subject."""
    return interval(resampled_subjects(len(values), rng) @ values / len(values), len(values))


def bound_without_errors(subjects: int) -> float:
    """The rate at which this many subjects would all be free of errors one time in twenty."""
    return 1 - 0.05 ** (1 / subjects)


def _sampler(excerpt: Excerpt, subject_of: np.ndarray) -> Callable[[np.ndarray], Scores]:
    """Gives the scores as they would be with each subject drawn so many times."""
    pairs, weights = excerpt.kept()
    one, other = np.sort([subject_of[pairs.probe], subject_of[pairs.reference]], axis=0)
    order = np.lexsort((other, one, pairs.score))
    one, other, scores, weights = one[order], other[order], pairs.score[order], weights[order]
    if np.array_equal(one, other):
        return lambda drawn: Scores.weighted(scores, weights * drawn[one])
    return lambda drawn: Scores.weighted(scores, weights * drawn[one] * drawn[other])


def replicated_rates(
    genuine: Excerpt, impostor: Excerpt, subject_of: np.ndarray, rng: np.random.Generator
) -> Iterator[ErrorRates]:
    """The rates in each resample of the subjects that has both genuine and impostor scores."""
    samplers = _sampler(genuine, subject_of), _sampler(impostor, subject_of)
    for drawn in resampled_subjects(subject_of.max() + 1, rng):
        rates = ErrorRates(samplers[0](drawn), samplers[1](drawn))
        if rates.genuine.count and rates.impostor.count:
            yield rates
