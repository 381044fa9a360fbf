"""The linear SVM on a line, solved exactly from sorted scores.

The dual gives each class the same total alpha, A. For a rising classifier the best place for it is
on the lowest positives and the highest negatives, so the whole problem is a search over A.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coupdate.classifiers.points import Points, best_bias
from coupdate.compiled import kernel


@dataclass(frozen=True)
class Line:
    slope: float
    bias: float
    classes: tuple[Points, Points]
    total: float = 0
    """Each class's sum of alpha."""
    rising_share: float = 1
    """How much of it lies as for a rising classifier; between 0 and 1 only when the slope is 0."""

    @property
    def squared_norm(self) -> float:
        return self.slope**2

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.slope * x + self.bias

    def alphas(self) -> tuple[np.ndarray, np.ndarray]:
        def filled(costs: np.ndarray, from_below: float) -> np.ndarray:
            below, above = np.cumsum(costs) - costs, np.cumsum(costs[::-1])[::-1] - costs
            low, high = ((self.total - before).clip(0, costs) for before in (below, above))
            return from_below * low + (1 - from_below) * high

        negative, positive = self.classes
        return filled(negative.weight, 1 - self.rising_share), filled(
            positive.weight, self.rising_share
        )


def solve_linear(negative: Points, positive: Points) -> Line:
    """The optimal line for two classes of sorted points, whose weights are their costs."""
    extremes = []
    for sign in (1, -1):
        # Each class from its worst point on, mirrored so that the classifier rises.
        sides = [
            (sign * p.x[::step], p.weight[::step].copy())
            for p, step in ((negative, -sign), (positive, sign))
        ]
        slope, total, *margins = _search(*sides[0], *sides[1])
        if slope > 0:
            x, costs = np.hstack(
                [_around(*side, at) for side, at in zip(sides, margins, strict=True)]
            )
            bias = best_bias(slope * x, np.repeat([-1, 1], len(x) // 2), costs)
            return Line(sign * slope, bias, (negative, positive), total, sign > 0)
        extremes.append(-slope)
    costs = np.array([negative.weight.sum(), positive.weight.sum()])
    bias = best_bias(np.zeros(2), np.array([-1, 1]), costs)
    return Line(0, bias, (negative, positive), total, extremes[1] / (sum(extremes) or 1))


def _around(x: np.ndarray, costs: np.ndarray, at: int) -> np.ndarray:
    """The five points nearest the margin; the outer two carry the weight of all beyond them."""
    ends = np.clip([0, at - 1, at, at + 1, at + 2, len(x)], 0, len(x))
    lumps = [costs[start:stop].sum() for start, stop in pairwise(ends)]
    return np.array([x.take(np.arange(at - 2, at + 3), mode="clip"), lumps])


@kernel
def _search(
    negative: np.ndarray, negative_cost: np.ndarray, positive: np.ndarray, positive_cost: np.ndarray
) -> tuple[float, float, int, int]:
    """The slope, A, and the last point of each class to get alpha. The dual is concave in A."""
    centre = positive[0]  # keeps the sums small, so that their difference is exact
    negative_mass, negative_moment = _running_sums(negative, negative_cost, centre)
    positive_mass, positive_moment = _running_sums(positive, positive_cost, centre)
    low, high = 0.0, min(negative_mass[-1], positive_mass[-1])
    total = high
    while True:
        i, j = _reached(negative_mass, total), _reached(positive_mass, total)
        slope = positive_moment[j] - (positive_mass[j] - total) * (positive[j] - centre)
        slope -= negative_moment[i] - (negative_mass[i] - total) * (negative[i] - centre)
        if max(slope, 0.0) * (positive[j] - negative[i]) < 2:
            low = total
        else:
            high = total
        if not low < (low + high) / 2 < high:
            return slope, total, i, j
        total = (low + high) / 2


@kernel
def _running_sums(x: np.ndarray, cost: np.ndarray, centre: float) -> tuple[np.ndarray, np.ndarray]:
    masses, moments, mass, moment = np.empty(len(x)), np.empty(len(x)), 0.0, 0.0
    for i in range(len(x)):
        masses[i] = mass = mass + cost[i]
        moments[i] = moment = moment + cost[i] * (x[i] - centre)
    return masses, moments


@kernel
def _reached(masses: np.ndarray, total: float) -> int:
    low, high = 0, len(masses) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if masses[middle] < total else (low, middle)
    return low
