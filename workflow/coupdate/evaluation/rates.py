"""Error rates of genuine and impostor scores. A score above the threshold is accepted."""

import warnings
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from coupdate.errors import InputError

ROUNDING = 1e-12
"""So that 78 of 78,000 is a rate of 0.001, whatever floating point makes of the product."""


@dataclass(frozen=True)
class Scores:
    """Scores in ascending order, each of which may stand for several."""

    values: np.ndarray
    cumulative: np.ndarray | None = None
    """The weight of the first 0, 1, 2, ... values. None when each counts once."""

    @classmethod
    def weighted(cls, values: np.ndarray, weights: np.ndarray) -> Self:
        kept = weights > 0
        return cls(values[kept], np.concatenate([[0], np.cumsum(weights[kept])]))

    @property
    def count(self) -> float:
        return len(self.values) if self.cumulative is None else self.cumulative[-1]

    def up_to(self, threshold: ArrayLike, inclusive: bool = True) -> Any:
        """How many are at or below a threshold, or each of several."""
        position = np.searchsorted(self.values, threshold, "right" if inclusive else "left")
        return position if self.cumulative is None else self.cumulative[position]

    def highest_but(self, allowed: float | np.ndarray) -> Any:
        """The lowest score that has at most `allowed` above it."""
        rank = np.maximum(self.count - allowed, 1)
        if self.cumulative is None:
            return self.values[np.asarray(rank, int) - 1]
        return self.values[np.searchsorted(self.cumulative, rank) - 1]

    def passing(self, share: float | np.ndarray) -> Any:
        """The lowest threshold that at most this share of the scores exceed."""
        return self.highest_but(np.floor(share * self.count * (1 + ROUNDING)))


@dataclass(frozen=True)
class ErrorRates:
    genuine: Scores
    impostor: Scores
    failures: int = 0
    """NaN scores. They take no part in the rates."""

    def far(self, threshold: ArrayLike, inclusive: bool = True) -> Any:
        """The share of impostor scores accepted at a threshold, or at each of an array of them.

        A score equal to the threshold is rejected, unless `inclusive` is False.
        """
        count = self.impostor.count
        return (count - self.impostor.up_to(threshold, inclusive)) / count

    def frr(self, threshold: ArrayLike, inclusive: bool = True) -> Any:
        """The share of genuine scores rejected at a threshold, or at each of an array of them.

        A score equal to the threshold is rejected, unless `inclusive` is False.
        """
        return self.genuine.up_to(threshold, inclusive) / self.genuine.count

    def threshold_at(self, far: float | np.ndarray) -> Any:
        """The lowest threshold whose FAR is at most `far`."""
        return self.impostor.passing(far)

    def resolves(self, far: float) -> bool:
        """Whether there are impostor scores enough to tell this FAR from zero."""
        return far == 0 or far * self.impostor.count * (1 + ROUNDING) >= 1

    def frr_at(self, far: float) -> float:
        """The best FRR at a FAR of at most `far`; NaN, with a warning, if that is unresolved."""
        if not 0 <= far <= 1:
            raise InputError(f"A FAR is a fraction from 0 to 1, not {far}.")
        if not self.resolves(far):
            message = f"{self.impostor.count} impostor scores are too few for a FAR of {far}"
            warnings.warn(message, stacklevel=2)
            return float("nan")
        return 0.0 if far == 1 else float(self.frr(self.threshold_at(far)))

    @property
    def zero_far(self) -> float:
        """The FRR at the highest impostor score."""
        return self.frr_at(0)

    @cached_property
    def eer(self) -> float:
        """Interpolated along the step of the curve on which FAR and FRR cross."""

        def crossed(threshold: float) -> bool:
            return self.frr(threshold) >= self.far(threshold)

        step = min(
            values[min(bisect_left(values, True, key=crossed), len(values) - 1)]
            for values in (self.genuine.values, self.impostor.values)
        )
        before = self.far(step, False) - self.frr(step, False)
        after = self.frr(step) - self.far(step)
        return float((self.frr(step, False) * after + self.frr(step) * before) / (before + after))

    @cached_property
    def roc_error_area(self) -> float:
        """The area under FRR against FAR: the chance that an impostor outscores a genuine."""
        values, cumulative = self.genuine.values, self.genuine.cumulative
        weights = None if cumulative is None else np.diff(cumulative)
        return float(np.average(self.far(values) + self.far(values, False), weights=weights) / 2)

    def det(self, points: int = 200) -> tuple[np.ndarray, np.ndarray]:
        """FAR and FRR at thresholds spread evenly over the logarithms of both."""
        shares = np.geomspace(1 / self.impostor.count, 1, points // 2)
        rejected = np.geomspace(1, self.genuine.count, points // 2).round()
        thresholds = np.union1d(
            self.threshold_at(np.append(shares, 0)),
            self.genuine.highest_but(self.genuine.count - rejected),
        )
        return self.far(thresholds), self.frr(thresholds)


def error_rates(genuine: ArrayLike, impostor: ArrayLike) -> ErrorRates:
    """Rates that do not depend on the order of the scores. NaN scores are counted as failures."""
    given = [np.asarray(genuine).ravel(), np.asarray(impostor).ravel()]
    # One type for both, or each search would convert the array searched.
    dtype = np.result_type(*given, np.float32)
    ordered = [_without_nan(np.sort(scores.astype(dtype, copy=False))) for scores in given]
    if not all(map(len, ordered)):
        raise InputError("Error rates need at least one genuine and one impostor score.")
    failures = sum(map(len, given)) - sum(map(len, ordered))
    return ErrorRates(Scores(ordered[0]), Scores(ordered[1]), failures)


def _without_nan(ordered: np.ndarray) -> np.ndarray:
    return ordered[: np.searchsorted(ordered, ordered.dtype.type("nan"))]


def condensed(genuine: np.ndarray, impostor_blocks: Iterable[np.ndarray]) -> Scores:
    """Any number of impostor scores, reduced to weights that give the very same rates.

    Between two neighbouring genuine scores, only the number of impostor scores matters.
    """
    levels = np.unique(genuine)
    edges = np.append(np.column_stack([np.nextafter(levels, -np.inf), levels]), levels[-1:])
    counts = np.zeros(len(edges), np.int64)
    for block in impostor_blocks:
        if len(block := _without_nan(np.sort(block))):
            reached = np.searchsorted(block, edges[:-1], "right")
            counts += np.diff(reached, prepend=0, append=len(block))
            edges[-1] = max(edges[-1], block[-1])
    return Scores.weighted(edges, counts)
