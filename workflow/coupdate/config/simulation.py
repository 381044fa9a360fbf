"""Settings of the template-update experiments."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from coupdate.config.section import Count, Rate, Section, Share
from coupdate.errors import suggest
from coupdate.parts import built_in


def _part_of(kind: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in (known := built_in(kind)) and ":" not in name:
            raise ValueError(f"'{name}' is not built in, nor module:Class. {suggest(name, known)}")
        return name

    return AfterValidator(check)


Gallery = Annotated[str, _part_of("gallery")]
Normalisation = Annotated[str, _part_of("normalisation")]
Admission = Annotated[str, _part_of("admission")]
Retention = Annotated[str, _part_of("retention")]
Scope = Literal["subject", "global"]
Impostors = Literal["random", "bursts", "look_alike"]


class Thresholds(Section):
    fractions: Annotated[
        list[Share], Field(min_length=1), AfterValidator(lambda given: sorted(set(given)))
    ] = [0.2, 0.25, 0.5, 0.8, 1.0]
    repeats: Annotated[int, Field(ge=1, le=64)] = 5


class Threshold(Section):
    """An operating point. A FAR of 0 is zeroFAR."""

    scope: Scope = "subject"
    far: Rate = 0.0


class Review(Section):
    every: Count = 10
    samples: Count = 2


class Traffic(Section):
    """Who comes to the sensor, and in what order."""

    order: Literal["replacement", "time"] = "replacement"
    pairing: Literal["independent", "as_captured", "auto"] = "independent"
    runs: Annotated[int, Field(ge=1, le=10_000)] = 100
    rounds: Annotated[int, Field(ge=1, le=10_000)] = 40
    per_round: Annotated[int, Field(ge=1, le=1000)] = 5
    templates: Count = 1
    impostor_rate: Annotated[float, Field(ge=0, le=0.9)] = 0.1
    impostors: Impostors = "random"
    burst: Count = 5


class Simulation(Traffic):
    pairing: Literal["independent", "as_captured", "auto"] = "auto"
    policies: Annotated[
        list[Admission],
        Field(min_length=1),
        AfterValidator(lambda given: list(dict.fromkeys(given))),
    ] = ["static", "self", "co"]
    accept: Threshold = Threshold()
    update: Threshold = Threshold()
    anchor: Threshold | None = None
    cap: Count | None = None
    keep: Retention = "oldest"
    review: Review | None = None
    held_out: Annotated[float, Field(gt=0, le=0.5)] = 0.2
    max_subjects: Annotated[int, Field(ge=2)] = 200

    def for_views(self, same_samples: bool) -> Self:
        """With the pairing settled: two views of one photo cannot be drawn apart."""
        if self.pairing != "auto":
            return self
        return self.model_copy(update={"pairing": "as_captured" if same_samples else "independent"})

    @model_validator(mode="after")
    def _cap_holds_the_enrolment(self) -> Self:
        if self.cap is not None and self.cap < self.templates:
            raise ValueError("'cap' must be at least 'templates'")
        if "confirmed" in self.policies:
            raise ValueError(
                "policies: the papers have no second factor; see decision.second_factor"
            )
        return self
