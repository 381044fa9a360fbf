"""The share of genuine comparisons verified at FAR 0.01%, with subjects resampled."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from coupdate.classifiers.cells import Cells
from coupdate.evaluation.rates import ROUNDING, Scores

FAR = 1e-4
SCALE_POINTS = np.array([0.5, 0.1, 0.01, 1e-3, FAR])
SPARE_IMPOSTORS = 300


class Verification:
    """`drawn` [resample, subject] says how often each subject counts, as visitor and as account."""

    def __init__(self, cells: Cells, drawn: np.ndarray) -> None:
        self.cells, self.drawn, self.genuine = cells, drawn.astype(np.float32), cells.genuine
        pairs = csr_array(
            (np.where(self.genuine, 0, cells.weight), (cells.visitor, cells.account)),
            shape=(drawn.shape[1],) * 2,
        )
        self.allowed = np.floor(FAR * ((drawn @ pairs) * drawn).sum(axis=1) * (1 + ROUNDING))
        self.genuine_counts = self.drawn[:, cells.account[self.genuine]]

    def thresholds(self, values: np.ndarray) -> np.ndarray:
        """Set anew in each resample: where the threshold falls is most of the uncertainty."""
        cells, impostors = self.cells, np.flatnonzero(~self.genuine)
        needed = 3 * int(self.allowed.max()) + SPARE_IMPOSTORS
        top = impostors[np.argsort(-values[impostors])[:needed]]
        counts = self.drawn[:, cells.visitor[top]] * self.drawn[:, cells.account[top]]
        above = (counts * cells.weight[top].astype(np.float32)).cumsum(axis=1)
        return values[top].take((above <= self.allowed[:, None]).sum(axis=1), mode="clip")

    def rates(self, values: np.ndarray) -> np.ndarray:
        """For each resample."""
        passed = values[self.genuine] > self.thresholds(values)[:, None]
        counts = self.genuine_counts
        return ratio(counts.sum(axis=1, where=passed, dtype=float), counts.sum(axis=1, dtype=float))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where there is no whole."""
    return part / np.where(whole, whole, np.nan)


def weighted_scores(values: np.ndarray, weights: np.ndarray) -> Scores:
    """Values in any order, sorted into `Scores` in which each counts as often as its weight."""
    order = np.argsort(values)
    return Scores.weighted(values[order], weights[order])


def own_scale(impostors: Scores) -> Callable[[np.ndarray], np.ndarray]:
    """A rising function from one model's values to about -log10 of the FAR that they would take.

    On it, the answers of different models can be pooled.
    """
    points, first = np.unique(impostors.passing(SCALE_POINTS), return_index=True)
    levels = -np.log10(SCALE_POINTS[first])
    unit = np.ptp(points) / np.ptp(levels) if len(points) > 1 else 1
    return lambda values: (
        np.interp(values, points, levels) + (values - values.clip(points[0], points[-1])) / unit
    )
