"""Settings of the search for a policy, and the limits that it must keep."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from coupdate.config.section import Count, Rate, Section
from coupdate.config.simulation import RETENTIONS, Admission, Retention, Scope


class Decision(Section):
    far: Annotated[float, Field(gt=0, le=0.2)] = 0.01
    max_far: Rate | None = None
    max_contamination: Annotated[float, Field(ge=0, le=1)] = 0.05
    least_gain: Rate = 0.005
    scope: Scope = "global"
    order: Literal["replacement", "time"] | None = None
    runs: Annotated[int, Field(ge=1, le=200)] = 20
    policies: Annotated[list[Admission], Field(min_length=1)] = ["self", "co", "fused"]
    update_far: Annotated[list[Rate], Field(min_length=1)] = [0, 0.001, 0.01, 0.03]
    anchor_far: Rate = 0.1
    caps: list[Count] = [5, 10, 20, 50]
    keep: Annotated[list[Retention], Field(min_length=1)] = list(RETENTIONS)

    @model_validator(mode="after")
    def _can_be_deployed(self) -> Self:
        if {"static", "supervised"} & set(self.policies):
            raise ValueError("policies: static and supervised are always compared; leave them out")
        if self.far_limit < self.far:
            raise ValueError("'max_far' must be at least 'far'")
        return self

    @property
    def far_limit(self) -> float:
        return 3 * self.far if self.max_far is None else self.max_far
