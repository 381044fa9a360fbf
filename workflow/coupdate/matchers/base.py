"""The matcher interface, and the part of it that the built-in matchers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise, product
from math import isqrt
from typing import Any, ClassVar, Protocol

import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.parallel import thread_count, thread_map

SECONDS_WORTH_A_BLOCK = 0.001
MIRRORED_CUTS = 16


@dataclass(frozen=True)
class Failure:
    """Stands in for the features of a sample that yields none."""

    reason: str


Features = np.ndarray | Failure
Share = tuple[slice, Any]
"""Some rows or columns of a score matrix, and their packed features."""


class Matcher(Protocol):
    """All that a plug-in needs. The attributes of `BaseMatcher` are optional."""

    def extract(self, images: Sequence[np.ndarray]) -> Sequence[Features]:
        """One array for each image; a `Failure` or None where there is nothing to extract."""

    def compare(self, probes: Sequence[Features], references: Sequence[Features]) -> np.ndarray:
        """float32 [probe, reference]; higher is more alike, and NaN is a failure."""


class BaseMatcher(ABC):
    symmetric: ClassVar[bool] = True
    """Swapping probe and reference gives the very same score, so each pair is scored once."""
    comparisons_per_second: ClassVar[float] = 10_000
    samples_per_second: float = 200
    """Rough figures that size jobs and change no result."""

    @abstractmethod
    def features(self, image: np.ndarray) -> np.ndarray:
        """One sample's features. Raises FailureToAcquire."""

    @abstractmethod
    def scores(self, probes: Any, references: Any) -> np.ndarray:
        """The score matrix of two results of `pack`."""

    def pack(self, features: list[np.ndarray]) -> Any:
        """Several samples' features in the form that `scores` takes; by default, stacked."""
        return np.array(features)

    def extract(self, images: Sequence[np.ndarray]) -> list[Features]:
        """The features of each 2-D uint8 image, in order; a `Failure` for one that has none."""
        return thread_map(self.features_or_failure, images)

    def features_or_failure(self, image: np.ndarray, **known: Any) -> Features:
        """As `features`, but a failure to acquire is returned as a `Failure`, not raised."""
        try:
            return self.features(image, **known)
        except FailureToAcquire as failure:
            return Failure(str(failure))

    def compare(self, probes: Sequence[Features], references: Sequence[Features]) -> np.ndarray:
        """float32 [probe, reference]; higher is more alike, and NaN where either is a failure."""
        (rows, left), (columns, right) = acquired(probes), acquired(references)
        scores = self._in_blocks(left, right, mirrored=self.symmetric and probes is references)
        if scores.shape == (len(probes), len(references)):
            return scores
        result = np.full((len(probes), len(references)), np.nan, np.float32)
        result[np.ix_(rows, columns)] = scores
        return result

    def _in_blocks(
        self, left: list[np.ndarray], right: list[np.ndarray], mirrored: bool
    ) -> np.ndarray:
        """Blocks go to the threads. Those below the diagonal of a mirrored matrix are copied."""
        scores = np.empty((len(left), len(right)), np.float32)
        if not scores.size:
            return scores
        worth = int(scores.size / self.comparisons_per_second / SECONDS_WORTH_A_BLOCK)
        if mirrored:
            shares = self._packed(left, min(MIRRORED_CUTS, isqrt(worth)))
            blocks = list(combinations_with_replacement(shares, 2))
        else:  # one block for one thread, and eight more for each other, so that none waits long
            shares = self._packed(left, min(1 + 8 * (thread_count() - 1), worth))
            blocks = list(product(shares, self._packed(right, 1)))

        def fill(block: tuple[Share, Share]) -> None:
            (rows, probes), (columns, references) = block
            scores[rows, columns] = found = self.scores(probes, references)
            if mirrored:
                scores[columns, rows] = found.T

        thread_map(fill, blocks)
        return scores

    def _packed(self, features: list[np.ndarray], shares: int) -> list[Share]:
        cuts = np.unique(np.linspace(0, len(features), 1 + max(shares, 1), dtype=int))
        return [(slice(*ends), self.pack(features[slice(*ends)])) for ends in pairwise(cuts)]


def acquired(features: Sequence[Features]) -> tuple[list[int], list[np.ndarray]]:
    """The positions that hold features, and those features."""
    kept = {index: item for index, item in enumerate(features) if isinstance(item, np.ndarray)}
    return list(kept), list(kept.values())


def check_grey(image: np.ndarray, least_side: int) -> None:
    """Raise InputError unless it is 2-D uint8, and FailureToAcquire if it is tiny or blank."""
    if not (isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8):
        raise InputError("extract() takes a sequence of 2-D uint8 arrays, as load_image returns.")
    if min(image.shape) < least_side:
        raise FailureToAcquire(f"smaller than {least_side} pixels a side")
    if image.min() == image.max():
        raise FailureToAcquire("a blank image")
