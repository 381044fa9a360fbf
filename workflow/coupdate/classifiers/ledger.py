"""Marking a protocol's answers against the true labels, which only this module reads."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from coupdate.classifiers.learners import GENUINE, IMPOSTOR
from coupdate.classifiers.protocols import Step
from coupdate.classifiers.trials import Trials
from coupdate.evaluation.rates import ErrorRates, Scores

FAR = 1e-4
TAIL = 0.001
"""The share of impostor scores kept exactly, ten times what FAR needs. The rest are thinned."""
THINNED = 200_000
STAGES = 10


@dataclass
class Ranking:
    """One output's values: every genuine one, and the impostors' tail and a sample of the rest."""

    total: int
    genuine: list[np.ndarray] = field(default_factory=list)
    subject: list[np.ndarray] = field(default_factory=list)
    tail: np.ndarray = field(default_factory=lambda: np.empty(0))
    body: list[np.ndarray] = field(default_factory=list)
    impostors: int = 0
    cut: float = -np.inf

    def add(self, values: np.ndarray, genuine: np.ndarray, subject: np.ndarray) -> None:
        impostor = values[~genuine]
        stride, room = 1 + self.total // THINNED, max(THINNED // 10, int(TAIL * self.total))
        self.genuine.append(values[genuine])
        self.subject.append(subject[genuine])
        self.body.append(impostor[-self.impostors % stride :: stride].copy())
        self.tail, self.impostors = (
            np.append(self.tail, impostor[impostor > self.cut]),
            self.impostors + len(impostor),
        )
        if len(self.tail) > 2 * room:
            self.cut = np.partition(self.tail, -room)[-room]
            self.tail = self.tail[self.tail > self.cut]

    def rates(self) -> ErrorRates:
        body = np.concatenate(self.body)
        body = (
            np.sort(np.append(body[body < self.cut], self.cut)) if self.cut > -np.inf else body[:0]
        )
        # The cut itself, with its ties, takes whatever the sample of the body leaves.
        weights = np.full(len(body), float(1 + self.total // THINNED))
        below = self.impostors - len(self.tail)
        weights *= min(1, (below - 1) / max(weights[:-1].sum(), 1))
        weights[-1:] = below - weights[:-1].sum()
        impostor = Scores.weighted(
            np.append(body, np.sort(self.tail)), np.append(weights, np.ones(len(self.tail)))
        )
        return ErrorRates(Scores(np.sort(np.concatenate(self.genuine)).astype(float)), impostor)

    def verified(self, subjects: int) -> np.ndarray:
        """[(verified at FAR, tested), subject]."""
        subject = np.concatenate(self.subject)
        passed = np.concatenate(self.genuine) > self.rates().threshold_at(FAR)
        return np.array(
            [np.bincount(subject, passed, subjects), np.bincount(subject, minlength=subjects)]
        )


@dataclass
class Ledger:
    """One protocol's results, pooled over its folds."""

    trials: Trials

    def __post_init__(self) -> None:
        total, subjects = self.trials.probes.scores[0].size, self.trials.subjects
        self.rankings: dict[str, Ranking] = defaultdict(lambda: Ranking(total))
        self.responses: dict[str, Ranking] = defaultdict(lambda: Ranking(total))
        self.errors: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, subjects)))
        """[(false accepts, false rejects), subject] at each classifier's own boundary."""
        self.tested = np.zeros((2, subjects))
        self.pseudo_labels = np.zeros((2, 2, STAGES, 2))
        """[view, (impostor, genuine), stage, (right, given)]."""

    def record(self, steps: Iterable[Step], probes: int) -> None:
        seen = 0
        for step in steps:
            genuine = self.trials.genuine(step.rows)[step.scored]
            subject = self.trials.probes.subject[step.rows].repeat(step.scored.sum(axis=1))
            self.tested += self._by_subject(subject, ~genuine, genuine)
            for name, values in step.rankings.items():
                self.rankings[name].add(values, genuine, subject)
            for name, values in step.responses.items():
                if name in self.trials.views:
                    self.responses[name].add(values, genuine, subject)
                self.errors[name] += self._by_subject(
                    subject, (values > 0) & ~genuine, (values <= 0) & genuine
                )
            for view, labels in enumerate([] if step.pseudo_labels is None else step.pseudo_labels):
                for kind, label in enumerate((IMPOSTOR, GENUINE)):
                    right = genuine[labels == label] == (label == GENUINE)
                    self.pseudo_labels[view, kind, seen * STAGES // probes] += (
                        right.sum(),
                        len(right),
                    )
            seen += len(step.rows)

    def _by_subject(self, subject: np.ndarray, *flags: np.ndarray) -> np.ndarray:
        return np.array(
            [np.bincount(subject[each], minlength=self.trials.subjects) for each in flags]
        )

    def pseudo_label_table(self) -> pd.DataFrame:
        """Precision so far, as the probes go by."""
        right, given = self.pseudo_labels.cumsum(axis=2).reshape(-1, 2).T
        stages = np.arange(1, STAGES + 1) / STAGES
        index = pd.MultiIndex.from_product(
            [self.trials.views, ["impostor", "genuine"], stages],
            names=["view", "label", "progress"],
        )
        table = pd.DataFrame(
            {"given": given.astype(int), "precision": right / np.where(given, given, np.nan)}, index
        )
        return table.reset_index()
