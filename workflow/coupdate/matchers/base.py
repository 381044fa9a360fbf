"""The matcher interface, and the part of it that the built-in matchers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Protocol

import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.parallel import thread_count, thread_map

SECONDS_WORTH_A_THREAD = 0.002


@dataclass(frozen=True)
class Failure:
    """Stands in for the features of a sample that yields none."""

    reason: str


Features = np.ndarray | Failure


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
    """A rough figure that sizes jobs and changes no result."""

    @abstractmethod
    def features(self, image: np.ndarray) -> np.ndarray:
        """One sample's features. Raises FailureToAcquire."""

    @abstractmethod
    def scores(self, probes: Any, references: Any) -> np.ndarray:
        """The score matrix of two results of `pack`."""

    def pack(self, features: list[np.ndarray]) -> Any:
        return np.array(features)

    def extract(self, images: Sequence[np.ndarray]) -> list[Features]:
        return thread_map(self.features_or_failure, images)

    def features_or_failure(self, image: np.ndarray, **known: Any) -> Features:
        try:
            return self.features(image, **known)
        except FailureToAcquire as failure:
            return Failure(str(failure))

    def compare(self, probes: Sequence[Features], references: Sequence[Features]) -> np.ndarray:
        (rows, left), (columns, right) = acquired(probes), acquired(references)
        result = np.full((len(probes), len(references)), np.nan, np.float32)
        if not (left and right):
            return result
        packed = self.pack(right)
        seconds = len(left) * len(right) / self.comparisons_per_second
        threads = thread_count() if seconds > SECONDS_WORTH_A_THREAD else 1
        cuts = np.unique(np.linspace(0, len(left), 4 * threads - 2, dtype=int))
        shares = [left[start:stop] for start, stop in pairwise(cuts)]
        scores = np.vstack(thread_map(lambda share: self.scores(self.pack(share), packed), shares))
        if scores.shape == result.shape:
            return scores
        result[np.ix_(rows, columns)] = scores
        return result


def acquired(features: Sequence[Features]) -> tuple[list[int], list[np.ndarray]]:
    """The positions that hold features, and those features."""
    kept = {index: item for index, item in enumerate(features) if isinstance(item, np.ndarray)}
    return list(kept), list(kept.values())


def check_grey(image: np.ndarray, least_side: int) -> None:
    if not (isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8):
        raise InputError("extract() takes a sequence of 2-D uint8 arrays, as load_image returns.")
    if min(image.shape) < least_side:
        raise FailureToAcquire(f"smaller than {least_side} pixels a side")
    if image.min() == image.max():
        raise FailureToAcquire("a blank image")
