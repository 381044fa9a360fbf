"""A metric on the user's own feature vectors."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.matchers import distances
from coupdate.matchers.base import BaseMatcher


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
        whole = np.array([vector for vector in vectors if np.isfinite(vector).all()], float)
        if not len(whole):
            raise InputError("Every vector has a missing value. List empty columns under 'ignore'.")
        spread = whole.std(axis=0)
        self.model = {"mean": whole.mean(axis=0), "spread": np.where(spread > 0, spread, 1)}

    def features(self, vector: np.ndarray) -> np.ndarray:
        if not np.isfinite(vector).all():
            raise FailureToAcquire("a missing value")
        if self.standardise:
            if self.model is None:
                raise InputError("Call fit(vectors) first: standardising needs their spread.")
            vector = (vector - self.model["mean"]) / self.model["spread"]
        if self.metric == "cosine":
            if not vector.any():
                raise FailureToAcquire("a vector of zeros has no direction")
            vector = vector / np.linalg.norm(vector.astype(float))
        return vector.astype(np.float32)

    def scores(self, probes: Any, references: Any) -> np.ndarray:
        return distances.score_rows(probes, references, getattr(distances, self.metric.upper()))
