"""Rough memory and time of each kind of job. They size cluster requests and change no result."""

from typing import NamedTuple

from coupdate.config.study import BYTES_AN_ATTEMPT, Study
from coupdate.scores.extent import Extent

WORKING_BYTES = 5e8
MOST_MATRIX_BYTES = 2.2e9
BYTES_A_SCORE = 5
BYTES_A_GENUINE_PAIR = 80
BYTES_A_TRIAL = 15
BYTES_A_VECTOR = 10_000
BYTES_AN_IMPORTED_PAIR = 40
REPORT_BYTES = 2e9
MOST_TRIALS = 1e8

SECONDS_TO_START = 0.8
PAIRS_READ_A_SECOND = 4e7
PAIRS_STORED_A_SECOND = 1e7
IMAGES_GENERATED_A_SECOND = 400
ATTEMPTS_PLAYED_A_SECOND = 1.5e6
ATTEMPTS_MODELLED_A_SECOND = 1.2e4
TRIALS_A_SECOND = 4e4
SECONDS_TO_EXPLORE_A_SUBJECT = 0.06
SECONDS_TO_DRAW_A_SYSTEM = 4
SECONDS_TO_DECIDE = 3
SAMPLES_DECIDED_A_SECOND = 2500


class Cost(NamedTuple):
    """Beyond what it takes to start a job."""

    bytes: float = WORKING_BYTES
    seconds: float = 0


def generation(study: Study) -> Cost:
    """The cost of drawing all of a study's synthetic images."""
    synthetic = study.synthetic
    assert synthetic is not None
    each = synthetic.sessions * synthetic.samples_per_session * len(synthetic.traits)
    return Cost(seconds=synthetic.subjects * each / IMAGES_GENERATED_A_SECOND)


def storing(view: Extent) -> Cost:
    """The cost of writing a view's computed scores to its store."""
    return Cost(seconds=view.pairs / PAIRS_STORED_A_SECOND)


def importing(view: Extent) -> Cost:
    """The cost of storing a user's score file, all of which is held in memory."""
    return Cost(WORKING_BYTES + BYTES_AN_IMPORTED_PAIR * view.pairs, 2 * storing(view).seconds)


def report(study: Study) -> Cost:
    """The cost of drawing the figures and writing the page, which grows with the systems."""
    return Cost(REPORT_BYTES, SECONDS_TO_DRAW_A_SYSTEM * len(study.systems))


def reading(study: Study, views: list[Extent]) -> Cost:
    """The cost of one pass over these views' stored scores."""
    return Cost(seconds=sum(view.pairs for view in views) / PAIRS_READ_A_SECOND)


def rates(study: Study, views: list[Extent]) -> Cost:
    """The cost of a few passes over one view's scores, with its genuine pairs kept in memory."""
    memory = WORKING_BYTES + BYTES_A_GENUINE_PAIR * views[0].genuine_pairs
    return Cost(memory, 0.5 + 3 * reading(study, views).seconds)


def simulation(study: Study, views: list[Extent]) -> Cost:
    """The cost of playing every policy over all runs, for one system and one fraction."""
    settings = study.simulation
    attempts = settings.runs * _stream_length(study, views) * len(settings.policies)
    return _in_memory(study, views, attempts / ATTEMPTS_PLAYED_A_SECOND)


def models(study: Study, views: list[Extent]) -> Cost:
    """The cost of predicting one system's curves at each repeat of its thresholds."""
    attempts = study.thresholds.repeats * _stream_length(study, views)
    return _in_memory(study, views, attempts / ATTEMPTS_MODELLED_A_SECOND)


def graphs(study: Study, views: list[Extent]) -> Cost:
    """The cost of finding one system's clusters and trying its subjects' first templates."""
    return _in_memory(study, views, SECONDS_TO_EXPLORE_A_SUBJECT)


def decision(study: Study, views: list[Extent]) -> Cost:
    """The cost of the search for one system's policy, which grows with its samples."""
    samples = sum(view.samples for view in views)
    tables = sum(min(MOST_MATRIX_BYTES, 2 * BYTES_A_SCORE * view.samples**2) for view in views)
    seconds = SECONDS_TO_DECIDE + samples / SAMPLES_DECIDED_A_SECOND
    return Cost(WORKING_BYTES + tables + BYTES_A_VECTOR * samples, seconds)


def classifiers(study: Study, views: list[Extent]) -> Cost:
    """The cost of all the classifiers' protocols on one system, which grows with its trials."""
    trials = min(MOST_TRIALS, *(2 * view.subjects * view.samples for view in views))
    seconds = min(trials / TRIALS_A_SECOND, 3 + trials / (10 * TRIALS_A_SECOND))
    return Cost(
        WORKING_BYTES + BYTES_A_TRIAL * len(views) * trials, seconds + reading(study, views).seconds
    )


def _stream_length(study: Study, views: list[Extent]) -> float:
    if study.simulation.order == "time":
        return views[0].samples / views[0].subjects
    return study.simulation.rounds * study.simulation.per_round


def _in_memory(study: Study, views: list[Extent], seconds_a_subject: float) -> Cost:
    """Of a job that holds all the scores among the simulated subjects."""
    subjects = min(study.simulation.max_subjects, *(view.subjects for view in views))
    captures = subjects * min(view.samples / view.subjects for view in views)
    matrices = min(MOST_MATRIX_BYTES, BYTES_A_SCORE * len(views) * captures**2)
    streams = BYTES_AN_ATTEMPT * study.simulation.runs * _stream_length(study, views)
    return Cost(
        WORKING_BYTES + matrices + streams,
        reading(study, views).seconds + subjects * seconds_a_subject,
    )
