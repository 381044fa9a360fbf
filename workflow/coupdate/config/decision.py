"""Settings of the search for a policy, and the limits that it must keep."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from coupdate.config.section import Count, Rate, Section, Share
from coupdate.config.simulation import Admission, Gallery, Normalisation, Retention
from coupdate.parts import built_in

Limit = Annotated[float, Field(ge=0, le=1)]
Level = Annotated[float, Field(allow_inf_nan=False)]
Levels = Level | Annotated[list[Level], Field(min_length=1, max_length=2)]
"""In the matcher's own units: one number, or one for each view of the system."""

LEAST_SUBJECTS = 16
STRICTER = (1, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-7)
"""The update thresholds searched by default are at these multiples of `far`."""


class Current(Section):
    """The policy that runs today."""

    accept: Levels
    update: Levels | None = None
    anchor: Levels | None = None
    quality: Levels | None = None
    policy: Admission | None = None
    gallery: Gallery = "best"
    rate: Share | None = None
    pull: Rate | None = None
    top: Count | None = None
    cap: Count | None = None
    keep: Retention = "oldest"
    system: str | None = None


class Decision(Section):
    far: Annotated[float, Field(gt=0, le=0.2)] = 0.01
    max_far: Limit | None = None
    max_contamination: Limit = 0.05
    max_takeover: Limit = 0.05
    least_gain: Rate = 0.005
    second_factor: bool = False
    current: Current | None = None
    scope: Literal["global"] = "global"
    order: Literal["replacement", "time"] | None = None
    folds: Annotated[int, Field(ge=2, le=10)] = 5
    runs: Annotated[int, Field(ge=1, le=200)] = 20
    galleries: Annotated[list[Gallery], Field(min_length=1)] | None = None
    normalisations: Annotated[list[Normalisation], Field(min_length=1)] | None = None
    policies: Annotated[list[Admission], Field(min_length=1)] | None = None
    update_far: Annotated[list[Rate], Field(min_length=1)] | None = None
    anchor_far: Rate = 0.1
    caps: list[Count] = [5, 10, 20, 50]
    keep: Annotated[list[Retention], Field(min_length=1)] = built_in("retention")

    @model_validator(mode="before")
    @classmethod
    def _one_threshold_for_all(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("scope") == "subject":
            raise ValueError(
                "remove 'scope: subject'. Thresholds frozen at enrolment do not fit a growing"
                " gallery; cohort normalisation is searched in their place"
            )
        return given

    @model_validator(mode="after")
    def _can_be_deployed(self) -> Self:
        if {"static", "supervised"} & set(self.policies or []):
            raise ValueError("policies: static and supervised are always compared; leave them out")
        if "confirmed" in (self.policies or []) and not self.second_factor:
            raise ValueError("policies: confirmed needs 'second_factor: true'")
        if self.far_limit < self.far:
            raise ValueError("'max_far' must be at least 'far'")
        return self

    @property
    def far_limit(self) -> float:
        """The highest FAR that a policy may reach: `max_far`, or else three times `far`."""
        return 3 * self.far if self.max_far is None else self.max_far

    @property
    def update_fars(self) -> list[float]:
        """From lax to strict. None is laxer than acceptance, since nothing rejected is learnt."""
        asked = self.update_far or [self.far * multiple for multiple in STRICTER]
        return sorted({min(far, self.far) for far in asked}, reverse=True)

    @property
    def parts(self) -> Iterator[tuple[str, str, str]]:
        """The key, the kind and the name of each part that the config names."""
        kinds = {"galleries": "gallery", "normalisations": "normalisation"}
        for key, kind in (kinds | {"policies": "admission", "keep": "retention"}).items():
            yield from ((key, kind, name) for name in getattr(self, key) or [])
        if current := self.current:
            yield "current.gallery", "gallery", current.gallery
            yield "current.policy", "admission", current.policy or "self"
            yield "current.keep", "retention", current.keep
