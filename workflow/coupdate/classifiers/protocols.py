"""The paper's protocols under adapt-and-test: each probe is scored first and learnt from after.

Nothing here reads a probe's label.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from time import process_time
from typing import NamedTuple

import numpy as np

from coupdate.classifiers.fusion import Training, logistic_fusion, sum_fusion, svm_fusion
from coupdate.classifiers.learners import Learner, co_train, enrol
from coupdate.classifiers.trials import Fold
from coupdate.config.classifiers import Classifiers

FUSION_REFITS = 5
QUANTILES = np.concatenate([np.linspace(0, 0.99, 500), 1 - np.geomspace(0.01, 1e-7, 500)])


class Protocol(NamedTuple):
    trains_on_all: bool
    learns_online: bool
    co_trains: bool


PROTOCOLS = {
    "batch": Protocol(True, False, False),
    "online": Protocol(False, True, False),
    "co_training_1": Protocol(False, False, True),
    "co_training_2": Protocol(True, False, True),
    "online_co_training": Protocol(False, True, True),
}


class Step(NamedTuple):
    """What the system made of some probes. Arrays are over the scored cells of their rows."""

    rows: np.ndarray
    scored: np.ndarray
    """bool [row, gallery sample]."""
    rankings: dict[str, np.ndarray]
    """For each view and fusion, the values to rank by."""
    responses: dict[str, np.ndarray]
    """Decision values, where there is a boundary."""
    pseudo_labels: np.ndarray | None = None


@dataclass
class System:
    """Two classifiers and their fusion, in one fold."""

    fold: Fold
    protocol: Protocol
    settings: Classifiers
    fusion_seconds: float = 0

    def __post_init__(self) -> None:
        self.enrolled = self.fold.enrolled if self.protocol.trains_on_all else self.fold.initial
        labelled = self.fold.labelled(0, self.enrolled)
        self.learners = [
            Learner(scores, labelled.genuine, self.settings) for scores in labelled.scores
        ]
        self.training, self.fused_at = Training.of(labelled), 0
        self._train_fusion()

    def _respond(self, scores: np.ndarray) -> np.ndarray:
        return np.array(
            [each.respond(own) for each, own in zip(self.learners, scores, strict=True)]
        )

    def _train_fusion(self) -> None:
        """On labelled scores alone, so between enrolments it follows the classifiers' responses."""
        start = process_time()
        if self.fused_at:
            self.training = Training.of(
                self.fold.labelled(self.fused_at, self.enrolled), self.training
            )
        self.fuse, self.fused_at = (
            svm_fusion(self._respond(self.training.scores), self.training),
            self.enrolled,
        )
        self.fusion_seconds += process_time() - start

    def _enrol_up_to(self, count: int) -> None:
        for rank in range(self.enrolled, count):
            enrol(self.learners, self.fold.labelled(rank, rank + 1))
        if count > self.enrolled:
            self.enrolled = count
            due = count - self.fused_at >= (self.fold.enrolled - self.fold.initial) / FUSION_REFITS
            if due or count == self.fold.enrolled:
                self._train_fusion()

    def steps(self, quantiles: np.ndarray) -> Iterator[Step]:
        """`quantiles` [view, n] are of all the probes' scores."""
        fold, views = self.fold, self.fold.trials.views
        for progress, rows, scored, scores in _probes(fold, self.settings.steps):
            if self.protocol.learns_online:
                share = progress if self.protocol.co_trains else 1
                self._enrol_up_to(fold.initial + round(share * (fold.enrolled - fold.initial)))
            responses = self._respond(scores)
            fusion = {"fusion": self.fuse(responses)}
            rankings = {
                name: learner.as_scores(*arrays)
                for name, learner, *arrays in zip(
                    views, self.learners, scores, responses, quantiles, strict=True
                )
            }
            labels = (
                co_train(self.learners, scores, responses, self.settings)
                if self.protocol.co_trains
                else None
            )
            yield Step(
                rows,
                scored,
                rankings | fusion,
                dict(zip(views, responses, strict=True)) | fusion,
                labels,
            )


def control_steps(fold: Fold, settings: Classifiers) -> Iterator[Step]:
    """The raw scores, and their fusion without an SVM."""
    training = Training.of(fold.labelled(0, fold.enrolled))
    total = sum_fusion(training)
    logistic = logistic_fusion(training)
    for _, rows, scored, scores in _probes(fold, settings.steps):
        odds = {"logistic_fusion": logistic(scores)}
        raw = dict(zip(fold.trials.views, scores, strict=True))
        yield Step(rows, scored, raw | {"sum_fusion": total(scores)} | odds, odds)


def _probes(fold: Fold, steps: int) -> Iterator[tuple[float, np.ndarray, np.ndarray, np.ndarray]]:
    """One probe at a time or, where that would take more steps than this, a few."""
    groups = np.array_split(fold.probe_rows, min(steps, len(fold.probe_rows)))
    for index, rows in enumerate(groups, start=1):
        scores = fold.trials.probes.scores[:, rows]
        scored = ~np.isnan(scores[0])
        yield index / len(groups), rows, scored, np.array([view[scored] for view in scores])
