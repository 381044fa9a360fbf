"""What a play came to. Results are indexed by subject, of whom there are `count`."""

import numpy as np

from coupdate.decision.playing import Played
from coupdate.decision.traffic import Streams
from coupdate.update.records import NOBODY

TAKEN, LEARNT = range(2)
LIKE_ENROLMENT, LIKE_HISTORY = range(2)


def login_errors(
    streams: Streams, played: Played, threshold: float, templates: int, count: int
) -> np.ndarray:
    """[(rejected, tried), subject]."""
    logins = streams.own_number >= templates
    owners = streams.owners[streams.stream_of[logins]]
    rejected = ~(played.score[logins] > threshold)
    return np.array([np.bincount(owners, rejected, count), np.bincount(owners, None, count)])


def intruded(streams: Streams, played: Played, count: int) -> np.ndarray:
    """[(streams that learnt an impostor, all streams), subject]."""
    each = _learnt_impostor(streams, played), None
    return np.array([np.bincount(streams.owners, weights, count) for weights in each])


def attacked(streams: Streams, played: Played, threshold: float, count: int) -> np.ndarray:
    """[(TAKEN, LEARNT), (LIKE_ENROLMENT, LIKE_HISTORY), subject], from look-alikes' streams:
    whether the account ends up accepting that one more often than not, and has learnt from them."""
    accepted, tried = (played.probe_score > threshold).sum(1), (streams.probes != NOBODY).sum(1)
    found, owners = np.zeros((2, 2, count)), streams.owners[: len(streams.owners) // 2]
    found[:, :, owners] = np.reshape(
        [2 * accepted > tried, _learnt_impostor(streams, played)], (2, 2, -1)
    )
    return found


def takeovers(updating: np.ndarray, static: np.ndarray) -> np.ndarray:
    """[2, subject], from two results of `attacked`. The higher mean of the two is the takeover.

    The first is the plain difference. An account that drifts away from its look-alike would there
    make up for one that is taken over, so the second counts only takeovers by learning. It uses the
    other look-alike, whose plain difference would be unfair: they are chosen by samples that the
    static account never sees.
    """
    gained = updating[TAKEN] - static[TAKEN]
    by_learning = (gained[LIKE_HISTORY] > 0) * updating[LEARNT, LIKE_HISTORY]
    return np.array([gained[LIKE_ENROLMENT], by_learning])


def _learnt_impostor(streams: Streams, played: Played) -> np.ndarray:
    return np.logical_or.reduceat(
        played.learnt & (streams.own_number == NOBODY), streams.starts[:-1]
    )
