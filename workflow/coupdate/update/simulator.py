"""The one simulator: a policy played over an account's streams."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from coupdate.config.simulation import ADMISSIONS, RETENTIONS, Review
from coupdate.errors import InputError
from coupdate.plugins import load_class
from coupdate.update.engine import FOR_GOOD, play
from coupdate.update.population import Population
from coupdate.update.streams import Streams


@dataclass(frozen=True)
class Policy:
    admit: str
    cap: int | None = None
    keep: str = "oldest"
    anchored: bool = False
    review: Review | None = None


@dataclass(frozen=True)
class History:
    """What happened at each [run, view, slot]."""

    until: np.ndarray
    """After t slots, the gallery is the slots below t with until > t. 0 means never admitted."""
    score: np.ndarray
    """The attempt's best score, before anything was learnt from it."""
    voucher: np.ndarray
    """The capture that gave that score."""
    reviewed: np.ndarray
    """How many members a supervisor looked at."""

    @property
    def admitted(self) -> np.ndarray:
        return self.until > 0

    @property
    def remains(self) -> np.ndarray:
        return self.until == FOR_GOOD


def simulate(
    population: Population,
    streams: Streams,
    policy: Policy,
    thresholds: np.ndarray,
    trusted: np.ndarray | None = None,
) -> History:
    """`thresholds` is [run, (accept, update, anchor), view].

    `trusted` marks the slots that `supervised` admits; by default, every genuine one.
    """
    admission = _admission(policy.admit)
    retention = _retention(policy.keep) if policy.cap else 0
    loop = play.py_func if callable(admission) or callable(retention) else play
    return History(
        *loop(
            population.scores,
            population.usable,
            population.spread,
            streams.captures,
            streams.enrolled,
            streams.per_round,
            streams.genuine,
            streams.genuine if trusted is None else trusted,
            streams.luck,
            np.ascontiguousarray(thresholds, np.float32),
            admission,
            retention,
            policy.cap or int(FOR_GOOD),
            policy.anchored,
            policy.review.every if policy.review else 1,
            policy.review.samples if policy.review else 0,
        )
    )


def _admission(name: str) -> int | Callable[..., bool]:
    if name in ADMISSIONS:
        return ADMISSIONS.index(name)
    plugin = load_class(name)()

    def admits(view: int, _: int, best: np.ndarray, update: np.ndarray, *unseen: Any) -> bool:
        return bool(plugin.admit(view, best.copy(), update.copy()))

    return admits


def _retention(name: str) -> int | Callable[..., int]:
    if name in RETENTIONS:
        return RETENTIONS.index(name)
    plugin = load_class(name)()

    def victim(
        scores: np.ndarray, gallery: np.ndarray, uses: np.ndarray, first: int, _: float
    ) -> int:
        position = int(plugin.evict(scores[np.ix_(gallery, gallery)], uses.copy(), first))
        if not first <= position < len(gallery):
            raise InputError(f"{name}.evict() gave {position}, not {first} to {len(gallery) - 1}.")
        return position

    return victim
