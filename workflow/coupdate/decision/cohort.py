"""Half of the subjects, played against each other.

The other half lends only impostor scores, to set thresholds. So no threshold has seen the impostors
who then test it, and no genuine score of one half can touch the other's results.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from coupdate.config.decision import Decision
from coupdate.config.simulation import Threshold, Traffic
from coupdate.decision.options import Option
from coupdate.update.measures import best_scores
from coupdate.update.operating import threshold_for
from coupdate.update.population import Population
from coupdate.update.simulator import simulate
from coupdate.update.streams import NOBODY, draw_streams

PERIODS = 8
SEARCH_RUNS_FOR_FAR = 5
"""FAR costs the most to measure and varies the least between runs. The confirmation uses all."""


class Record(NamedTuple):
    """One account under one option. Scores are less the account's own baseline, if it has one."""

    genuine: np.ndarray
    """[view, attempt]: each scored before it was learnt from."""
    period: np.ndarray
    """Of each attempt."""
    impostor: np.ndarray
    """[view, period, score]."""
    first_intrusion: np.ndarray
    """For each run, the attempt at which an impostor was first admitted, or NaN."""
    gallery_size: float


@dataclass(eq=False)
class Cohort:
    population: Population
    inside: np.ndarray
    """bool [subject]."""
    traffic: Traffic
    settings: Decision
    seed: int
    sets_global: "Cohort | None" = None
    """The cohort from which global thresholds come; by default, this one."""

    def __post_init__(self) -> None:
        population = self.population
        self.subjects = np.flatnonzero(self.inside).tolist()
        self.streams = [
            draw_streams(population, s, self.traffic, self.seed, attackers=self.inside)
            for s in self.subjects
        ]
        owners = population.subject_of[population.panel]
        self._attackers = owners[self.inside[owners]]
        self._against_attackers = population.against_panel.compress(self.inside[owners], axis=2)
        against_others = population.against_panel.compress(~self.inside[owners], axis=2)
        # [subject][run, view, impostor]: best scores against the enrolment, all a deployer has.
        self._calibration = [
            np.stack(
                [
                    view[s.captures[:, v, : s.enrolled]].max(axis=1)
                    for v, view in enumerate(against_others)
                ],
                axis=1,
            )
            for s in self.streams
        ]
        self.thresholds = cache(self._thresholds)

    def _thresholds(self, rule: Threshold) -> np.ndarray:
        """[subject, run, view]."""
        if rule.scope == "subject":
            return np.array(
                [np.apply_along_axis(threshold_for, 2, own, rule.far) for own in self._calibration]
            )
        pooled = np.concatenate((self.sets_global or self)._calibration).swapaxes(0, 1)
        shape = len(self.subjects), self.traffic.runs, len(pooled)
        return np.broadcast_to([threshold_for(view, rule.far) for view in pooled], shape)

    @property
    def baselines(self) -> np.ndarray:
        """[subject, run, view]: what a per-subject accept threshold is counted from."""
        own = self.thresholds(Threshold(scope="subject", far=self.settings.far))
        return np.nan_to_num(own, posinf=0) * (self.settings.scope == "subject")

    def limits(self, option: Option) -> np.ndarray:
        """[subject, run, (accept, update, anchor), view], as the simulator takes them."""
        accept = Threshold(scope=self.settings.scope, far=self.settings.far)
        anchor = Threshold(scope=option.update.scope, far=self.settings.anchor_far)
        return np.stack([self.thresholds(rule) for rule in (accept, option.update, anchor)], axis=2)

    def play(self, option: Option) -> Iterator[Record]:
        for subject, streams, limits, baseline in zip(
            self.subjects, self.streams, self.limits(option), self.baselines, strict=True
        ):
            history = simulate(
                self.population, streams, option.policy, limits, option.trusted(streams)
            )
            attempt = np.arange(streams.genuine.shape[1]) - streams.enrolled
            length = (streams.captures[:, 0] != NOBODY).sum(axis=1).mean() - streams.enrolled
            middles = streams.enrolled + ((np.arange(PERIODS) + 0.5) * length / PERIODS).astype(int)
            some = slice(None if self.sets_global else SEARCH_RUNS_FOR_FAR)
            impostor = best_scores(
                self._against_attackers, streams.captures[some], history.until[some], middles
            )
            impostor = (
                impostor.compress(self._attackers != subject, axis=3)
                - baseline[some, :, None, None]
            )
            genuine = history.score - baseline[..., None]
            if option.name == "plain_fusion":
                spread = self.population.spread
                genuine = (genuine / spread[:, None]).sum(axis=1, keepdims=True)
                impostor = (impostor / spread[:, None, None]).sum(axis=1, keepdims=True)

            # A template drawn again is no test: a static gallery could never accept it.
            is_template = (
                streams.captures[..., None] == streams.captures[:, :, None, : streams.enrolled]
            ).any(axis=(1, 3))
            run, slot = np.nonzero(streams.genuine & ~is_template)
            intrusions = history.admitted.any(axis=1) & streams.impostor
            yield Record(
                genuine[run, :, slot].T,
                (attempt[slot] * PERIODS // length).clip(max=PERIODS - 1).astype(int),
                np.moveaxis(impostor, 0, 2).reshape(impostor.shape[1], PERIODS, -1),
                np.where(intrusions.any(axis=1), attempt[intrusions.argmax(axis=1)] + 1, np.nan),
                history.remains.sum(axis=2).mean(),
            )
