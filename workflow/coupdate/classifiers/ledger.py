"""Marking a protocol's answers against the true labels, which only this module reads."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from coupdate.classifiers.cells import COARSE, excerpt_of
from coupdate.classifiers.learners import GENUINE, IMPOSTOR
from coupdate.classifiers.protocols import Model, Output, Step
from coupdate.classifiers.trials import Fold, Trials
from coupdate.classifiers.verification import FAR, own_scale, ratio, weighted_scores

PROGRESS_POINTS = 10


class Scaled(NamedTuple):
    output: Output
    scale: Callable[[np.ndarray], np.ndarray]

    def values(self, scores: np.ndarray) -> np.ndarray:
        view = self.output.ranks_as
        return self.scale(self.output.answer(scores) if view is None else scores[view])


class Marker:
    """The comparisons that are marked, and the impostor scores that give each model its scale."""

    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self.cells = excerpt_of(trials.probes, trials.gallery_subject)
        coarse = excerpt_of(trials.probes, trials.gallery_subject, COARSE)
        self.impostors = coarse.where(~coarse.genuine)
        self._raw_scales = [
            own_scale(weighted_scores(view, self.impostors.weight))
            for view in self.impostors.scores
        ]
        order = np.argsort(self.cells.row, kind="stable")
        counts = np.bincount(self.cells.row, minlength=len(trials.probes.subject))
        self._of_row = np.split(order, counts.cumsum()[:-1])

    def cells_of(self, rows: np.ndarray) -> np.ndarray:
        return np.concatenate([self._of_row[row] for row in rows])

    def scaled(self, model: Model) -> dict[str, Scaled]:
        return {name: Scaled(output, self._scale(output)) for name, output in model.items()}

    def threshold(self, output: Output) -> float:
        """The answer above which FAR is as wanted."""
        answers = output.answer(self.impostors.scores)
        return weighted_scores(answers, self.impostors.weight).passing(FAR)

    def _scale(self, output: Output) -> Callable[[np.ndarray], np.ndarray]:
        if output.ranks_as is not None:
            return self._raw_scales[output.ranks_as]
        answers = output.answer(self.impostors.scores)
        return own_scale(weighted_scores(answers, self.impostors.weight))


class Ledger:
    """One protocol's answers, pooled over its folds. Arrays are over the marker's cells."""

    def __init__(self, marker: Marker) -> None:
        self.marker, count = marker, len(marker.cells.row)

        def arrays(dtype: type) -> dict[str, np.ndarray]:
            return defaultdict(lambda: np.zeros(count, dtype))

        self.tested, self.first, self.last = arrays(float), arrays(float), arrays(float)
        """By the model that each probe met, the first and the last; each on its own scale."""
        self.at_boundary, self.at_first_threshold = arrays(bool), arrays(bool)
        """What was accepted at each output's own boundary, and at a threshold set only once."""
        self.pseudo_labels = np.zeros((len(marker.trials.views), 2, PROGRESS_POINTS, 2))
        """[view, (impostor, genuine), progress, (right, given)]."""

    def record(self, fold: Fold, steps: Iterable[Step]) -> None:
        marker, seen, model = self.marker, 0, None
        for step in steps:
            if step.model is not model:
                scaled = marker.scaled(step.model)
            if model is None:
                thresholds = {name: marker.threshold(each) for name, each in step.model.items()}
                self._mark(self.first, scaled, marker.cells_of(fold.probe_rows))
            model = step.model
            if len(step.rows):
                cells = marker.cells_of(step.rows)
                self._mark(self.tested, scaled, cells)
                for name, output in model.items():
                    answers = output.answer(marker.cells.scores[:, cells])
                    self.at_first_threshold[name][cells] = answers > thresholds[name]
                    if output.has_boundary:
                        self.at_boundary[name][cells] = answers > 0
                self._count_pseudo_labels(step, seen * PROGRESS_POINTS // len(fold.probe_rows))
            seen += len(step.rows)
        self._mark(self.last, scaled, marker.cells_of(fold.probe_rows))

    def _mark(
        self, book: dict[str, np.ndarray], model: dict[str, Scaled], cells: np.ndarray
    ) -> None:
        scores = self.marker.cells.scores[:, cells]
        for name, scaled in model.items():
            book[name][cells] = scaled.values(scores)

    def _count_pseudo_labels(self, step: Step, progress: int) -> None:
        if step.pseudo_labels is None or not step.pseudo_labels.any():
            return
        trials = self.marker.trials
        genuine = trials.genuine(step.rows)[~np.isnan(trials.probes.scores[0, step.rows])]
        for view, labels in enumerate(step.pseudo_labels):
            for kind, label in enumerate((IMPOSTOR, GENUINE)):
                right = genuine[labels == label] == (label == GENUINE)
                self.pseudo_labels[view, kind, progress] += right.sum(), len(right)

    def errors(self, accepted: np.ndarray, drawn: np.ndarray) -> np.ndarray:
        """[(FAR, FRR), resample], with each visitor counted as often as `drawn` says."""
        cells = self.marker.cells

        def count(which: np.ndarray) -> np.ndarray:
            return drawn @ np.bincount(cells.visitor[which], cells.weight[which], drawn.shape[1])

        kinds = (~cells.genuine, accepted), (cells.genuine, ~accepted)
        return np.array([ratio(count(kind & wrong), count(kind)) for kind, wrong in kinds])

    def pseudo_label_table(self) -> pd.DataFrame:
        """Precision so far, as the probes go by."""
        right, given = self.pseudo_labels.cumsum(axis=2).reshape(-1, 2).T
        progress = np.arange(1, PROGRESS_POINTS + 1) / PROGRESS_POINTS
        index = pd.MultiIndex.from_product(
            [self.marker.trials.views, ["impostor", "genuine"], progress],
            names=["view", "label", "progress"],
        )
        table = pd.DataFrame({"given": given.astype(int), "precision": ratio(right, given)}, index)
        return table.reset_index()
