"""A metric on the user's own feature vectors."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from coupdate.compiled import kernel
from coupdate.errors import FailureToAcquire, InputError
from coupdate.matchers import distances
from coupdate.matchers.base import BaseMatcher

BLOCK_ROWS = 4096
AS_GIVEN = np.empty(0)
USABLE, MISSING_VALUE, NO_DIRECTION = range(3)
REASONS = {MISSING_VALUE: "a missing value", NO_DIRECTION: "a vector of zeros has no direction"}


@dataclass
class VectorMatcher(BaseMatcher):
    """Scores are cosines or negated distances."""

    metric: Literal["cosine", "euclidean", "manhattan", "chi_square"] = "cosine"
    standardise: bool = False
    model: dict[str, np.ndarray] | None = field(default=None, init=False, repr=False)

    comparisons_per_second = 2e7
    samples_per_second = 20_000

    @property
    def learns(self) -> bool:
        return self.standardise

    @property
    def negated_distance(self) -> bool:
        return self.metric != "cosine"

    def fit(self, vectors: Iterable[np.ndarray]) -> None:
        table = np.asarray(
            vectors if isinstance(vectors, np.ndarray) else list(vectors), np.float32
        )
        if not len(whole := table[np.isfinite(table).all(axis=1)]):
            raise InputError("Every vector has a missing value. List empty columns under 'ignore'.")
        spread = whole.std(axis=0, dtype=float)
        self.model = {
            "mean": whole.mean(axis=0, dtype=float),
            "spread": np.where(spread > 0, spread, 1),
        }

    def features(self, vector: np.ndarray) -> np.ndarray:
        prepared = np.array(vector, np.float32, order="C")
        if outcome := _prepare(prepared.reshape(-1), *self._steps()):
            raise FailureToAcquire(REASONS[outcome])
        return prepared

    def prepared(self, table: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features of some rows of a table, and which are usable. The others are zeros."""
        features = np.empty((len(rows), table.shape[1]), np.float32)
        for first in range(0, len(rows), BLOCK_ROWS):
            features[first : first + BLOCK_ROWS] = table[rows[first : first + BLOCK_ROWS]]
        return features, _prepare_all(features, *self._steps())

    def _steps(self) -> tuple[np.ndarray, np.ndarray, bool]:
        if not self.standardise:
            return AS_GIVEN, AS_GIVEN, self.metric == "cosine"
        if self.model is None:
            raise InputError("Call fit(vectors) first: standardising needs their spread.")
        return self.model["mean"], self.model["spread"], self.metric == "cosine"

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        return distances.score_rows(probes, references, distances.METRICS[self.metric])


@kernel
def _prepare(vector: np.ndarray, mean: np.ndarray, spread: np.ndarray, to_unit: bool) -> int:
    """Standardise and scale a vector in place."""
    squares = 0.0
    for k in range(min(len(mean), len(vector))):
        vector[k] = (vector[k] - mean[k]) / spread[k]
    for value in vector:
        squares += np.float64(value) * value
    if not np.isfinite(squares):
        return MISSING_VALUE
    if to_unit:
        if squares == 0:
            return NO_DIRECTION
        length = np.sqrt(squares)
        for k in range(len(vector)):
            vector[k] /= length
    return USABLE


@kernel
def _prepare_all(
    table: np.ndarray, mean: np.ndarray, spread: np.ndarray, to_unit: bool
) -> np.ndarray:
    usable = np.ones(len(table), np.bool_)
    for row in range(len(table)):
        if _prepare(table[row], mean, spread, to_unit) != USABLE:
            usable[row], table[row] = False, 0
    return usable
