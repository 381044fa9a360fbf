"""Training points on a line, and what both kernels' solvers have in common."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from coupdate.errors import InputError

ROUNDING = 1e-10


@dataclass(frozen=True)
class Points:
    """One class's distinct scores in ascending order. Equal scores are one point of more weight."""

    x: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, weights: np.ndarray | None = None) -> Self:
        if weights is None:
            x, counts = np.unique(scores, return_counts=True)
            return cls(x, counts.astype(float))
        x, which = np.unique(scores, return_inverse=True)
        return cls(x, np.bincount(which, weights, len(x)))

    def where(self, kept: np.ndarray) -> "Points":
        return Points(self.x[kept], self.weight[kept])

    def scaled(self, factor: float) -> "Points":
        return Points(self.x, self.weight * factor)

    def plus(self, other: "Points") -> "Points":
        """A negative weight takes a point away."""
        at = np.searchsorted(self.x, other.x)
        known = np.searchsorted(self.x, other.x, "right") > at
        weight = self.weight.copy()
        weight[at[known]] += other.weight[known]
        new = ~known
        total = Points(
            np.insert(self.x, at[new], other.x[new]), np.insert(weight, at[new], other.weight[new])
        )
        if (other.weight > 0).all():
            return total
        if (lacking := total.weight < -ROUNDING).any():
            raise InputError(
                f"Cannot remove the score {total.x[lacking][0]}: its class has no such point."
            )
        return total.where(total.weight > ROUNDING)


class Solution(Protocol):
    """A solver's answer. Its problem is two `Points` whose weights are the bounds on alpha."""

    @property
    def bias(self) -> float: ...

    @property
    def squared_norm(self) -> float: ...

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The decision values."""

    def alphas(self) -> tuple[np.ndarray, np.ndarray]:
        """For the negative points and for the positive."""


def best_bias(values: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> float:
    """The bias of least hinge loss for these decision values; of several, the middle one.

    The loss's slope starts at minus the positives' cost and rises by each point's own at its kink.
    """
    kinks = signs - values
    order = np.argsort(kinks)
    slope = np.cumsum(costs[order]) / costs[signs > 0].sum() - 1
    level = np.searchsorted(slope, [-ROUNDING, ROUNDING]).clip(max=len(order) - 1)
    return float(kinks[order[level]].mean())
