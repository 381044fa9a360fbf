"""Settings of the classifier-update experiments."""

from typing import Annotated, Literal

from pydantic import Field

from coupdate.config.section import Count, Positive, Section


class Classifiers(Section):
    kernel: Literal["linear", "rbf"] = "linear"
    C: Positive = 1.0
    gamma: Positive = 1.0
    class_weight: Literal["balanced", "none"] = "balanced"
    keep: Literal["all", "support_vectors"] = "all"
    fusion_labels: Literal["probes", "enrolment"] = "probes"
    initial_share: Annotated[float, Field(gt=0, le=1)] = 1 / 3
    folds: Annotated[int, Field(ge=2, le=20)] = 5
    confidence: Positive = 1.0
    confidence_sweep: list[Positive] = [2.0, 0.5, 0.25, 0.1]
    require_disagreement: bool = True
    steps: Count = 20
