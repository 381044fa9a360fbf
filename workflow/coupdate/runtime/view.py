"""How a deployed policy turns one view's samples into scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.matchers.bulk import score_many
from coupdate.matchers.distances import METRICS
from coupdate.matchers.registry import make_matcher
from coupdate.matchers.vectors import VectorMatcher
from coupdate.parts.base import Normalisation
from coupdate.update.records import BY_TABLE, NO_SCORE


@dataclass
class View:
    name: str
    matcher: dict[str, Any]
    """Its `name` and `options`; for vectors, also their `metric` and `size`. Imported scores have
    no name, and say what `higher_is`."""
    matcher_model: dict[str, np.ndarray] = field(default_factory=dict)
    """What the matcher learnt, such as how to standardise."""
    fitted: dict[str, np.ndarray] = field(default_factory=dict)
    """What the normalisation learnt."""
    cohort: Any = ()
    """The features of the cohort's samples, person by person, as the gallery sees them."""
    cohort_samples: list[str] = field(default_factory=list)
    """For imported scores, the ids of those samples, whose features the user supplies."""
    own_matcher: Any = None

    @property
    def size(self) -> int:
        return self.matcher.get("size", 0)

    @cached_property
    def instance(self) -> Any:
        if self.own_matcher is not None:
            return self.own_matcher
        if not self.matcher["name"]:
            raise InputError(
                f"The view {self.name} was studied from a score file. Give its matcher, an object"
                " with compare(probes, references), as Policy.load(path, matcher=...)."
            )
        matcher: Any = make_matcher(self.matcher["name"], **self.matcher["options"])
        if self.matcher_model:
            matcher.model = self.matcher_model
        return matcher

    def metric(self, normalisation: Normalisation) -> int:
        return METRICS[normalisation.metric(self.matcher["metric"])] if self.size else BY_TABLE

    def features(self, sample: object, normalisation: Normalisation) -> np.ndarray | None:
        """What the gallery sees of a sample, or None for a failure to acquire."""
        if not self.size:
            return self._checked(sample)
        if sample is None or hasattr(sample, "reason"):
            return None
        try:
            vector = np.asarray(sample, np.float32)
        except (TypeError, ValueError):
            vector = np.empty(0, np.float32)
        if vector.shape != (self.size,):
            raise InputError(
                f"The view {self.name} takes a vector of {self.size} numbers, not one of shape"
                f" {vector.shape}. Is it from the matcher that this policy was made for?"
            )
        try:
            vector = self._vectors.features(vector)
        except FailureToAcquire:
            return None
        return normalisation.transform(vector[None], self.fitted)[0] if self.fitted else vector

    @cached_property
    def _vectors(self) -> VectorMatcher:
        is_table = self.matcher["name"] == "vectors"
        return self.instance if is_table else VectorMatcher(self.matcher["metric"])

    def _checked(self, sample: object) -> np.ndarray | None:
        if sample is None or hasattr(sample, "reason"):
            return None
        features = np.array(sample)  # a copy, so that the account cannot change
        layout = describe_features([features])
        expected = self.matcher.get("layout", layout)
        sides = zip(layout["shape"], expected["shape"], strict=False)
        if features.dtype.hasobject or not (
            layout["dtype"] == expected["dtype"]
            and len(layout["shape"]) == len(expected["shape"])
            and all(wanted in (None, side) for side, wanted in sides)
        ):
            raise InputError(
                f"The view {self.name} takes its matcher's features, as extract() gives them, not"
                f" an array of {features.dtype} with the shape {features.shape}."
            )
        fields = [features[name] for name in features.dtype.names or ()] or [features]
        has_nan = any(each.dtype.kind == "f" and np.isnan(each).any() for each in fields)
        return None if has_nan or not features.size else features

    def compare(self, probes: Sequence[Any], references: Sequence[Any], metric: int) -> np.ndarray:
        """float32 [probe, reference]; higher is more alike, and a failure is -inf."""
        if self.size:
            return score_many(np.asarray(probes), np.asarray(references), metric)
        if not len(references):
            return np.empty((len(probes), 0), np.float32)
        scores = np.asarray(self.instance.compare(list(probes), list(references)), np.float32)
        if self.matcher.get("higher_is") == "different":
            scores = -scores
        return np.ascontiguousarray(np.where(np.isfinite(scores), scores, NO_SCORE))


def describe_features(features: Sequence[np.ndarray]) -> dict[str, Any]:
    """Their type, and the length of each axis; None where that varies."""
    shapes = {each.shape for each in features}
    sides = [set(side) for side in zip(*shapes, strict=False)]
    return {
        "dtype": str(features[0].dtype),
        "shape": [side.pop() if len(side) == 1 else None for side in sides],
    }
