"""A policy's parts and settings, and the one record in which compiled code gets them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from coupdate.files import digest_bytes
from coupdate.parts import KINDS, built_in, part_class
from coupdate.update.dispatch import handle
from coupdate.update.records import (
    ATTEMPT,
    MEMBER,
    MODEL_ROWS,
    MOST_VIEWS,
    Holdings,
    PartsArray,
    Scratch,
)

NO_CAP = np.iinfo(np.int32).max
PACKAGE = Path(__file__).parents[1]
COMPILED_TOGETHER = ("parts/**/*.py", "update/*.py", "matchers/distances.py")

_SETTINGS = {key for kind in KINDS for n in built_in(kind) for key in part_class(kind, n).settings}
_CODE = b"".join(p.read_bytes() for files in COMPILED_TOGETHER for p in sorted(PACKAGE.glob(files)))
PARTS = np.dtype(
    [
        ("attempt", ATTEMPT),
        *((kind, "i4") for kind in KINDS),  # each one's handle
        *((key, "f8") for key in sorted(_SETTINGS)),
        ("views", "i4"),
        ("templates", "i4"),
        ("cap", "i4"),
        ("cohort_nearest", "i4"),
        ("anchored", "?"),
        ("keeps_templates", "?"),
        ("reads_scores", "?"),
        ("is_supervised", "?"),
        ("as_one_system", "?"),  # the views' sum decides; in the papers, each view does
        ("learns_rejects", "?"),
        ("thresholds", "f4", (3, MOST_VIEWS)),
        ("scale", "f4", (MOST_VIEWS,)),
        ("growth", "f4", (MOST_VIEWS,)),
        ("least_quality", "f4", (MOST_VIEWS,)),
        ("near_margin", "f4"),
        # numba's cache watches only a kernel's own file. This name gives any kernel that takes the
        # record a new signature when the step or a part is edited.
        (f"code_{digest_bytes(_CODE)}", "?"),
    ],
    align=True,
)


@dataclass(frozen=True)
class Recipe:
    """A policy without its thresholds."""

    admit: str = "static"
    cap: int | None = None
    keep: str = "oldest"
    anchored: bool = False
    gallery: str = "best"
    normalisation: str = "none"
    changed: tuple[tuple[str, float], ...] = ()
    """The settings of its parts that are not at their defaults."""

    @cached_property
    def names(self) -> dict[str, str]:
        chosen = self.gallery, self.normalisation, self.admit, self.keep
        return dict(zip(KINDS, chosen, strict=True))

    def part(self, kind: str) -> Any:
        return part_class(kind, self.names[kind])

    @cached_property
    def choices(self) -> dict[str, tuple[float, ...]]:
        return {key: values for kind in KINDS for key, values in self.part(kind).settings.items()}

    @cached_property
    def settings(self) -> dict[str, float]:
        return {key: dict(self.changed).get(key, values[0]) for key, values in self.choices.items()}


@dataclass(frozen=True)
class Levels:
    """The numbers that are fitted to a system's scores. Lists have an entry for each view."""

    thresholds: Any
    """[(accept, update, anchor), view]."""
    scale: Any
    """The unit in which views are added."""
    growth: Any = field(default=0.0)
    """Scores fall by this times (1 / templates enrolled - 1 / templates held)."""
    least_quality: Any = field(default=-np.inf)
    near_margin: float = 0.0
    """A system's margin that is above this, but not above 0, is a near miss."""


def assemble(
    recipe: Recipe, levels: Levels, templates: int, as_one_system: bool, learns_rejects: bool
) -> PartsArray:
    """One PARTS record, in an array."""
    parts, views = np.zeros(1, PARTS), len(levels.scale)
    values = {key: value for key, value in recipe.settings.items() if key in _SETTINGS} | {
        **{kind: handle(kind, name, recipe.settings) for kind, name in recipe.names.items()},
        "views": views,
        "templates": templates,
        "cap": recipe.cap or NO_CAP,
        "cohort_nearest": recipe.part("normalisation").nearest,
        "anchored": recipe.anchored,
        "keeps_templates": recipe.part("gallery").keeps_templates,
        "reads_scores": recipe.part("retention").reads_scores,
        "is_supervised": recipe.part("admission").is_supervised,
        "as_one_system": as_one_system,
        "learns_rejects": learns_rejects,
        "near_margin": levels.near_margin,
    }
    for key, value in values.items():
        parts[key] = value
    for key in ("thresholds", "scale", "growth", "least_quality"):
        parts[key][..., :views] = getattr(levels, key)
    return parts


def empty_holdings(room: int, features: int) -> Holdings:
    """One view of a new account, with room for `room` templates and a model of zeros."""
    model = np.zeros((MODEL_ROWS, features), np.float32)
    return Holdings(np.zeros(room, MEMBER), model, np.zeros(2, np.int32))


def scratch_for(parts: PartsArray, room: int) -> Scratch:
    """For galleries of at most `room` templates."""
    cap, nearest = int(parts["cap"][0]), int(parts["cohort_nearest"][0])
    side = cap + 1 if cap < room else 0
    return Scratch(
        np.empty(room, np.float32),
        np.empty((side, side), np.float32),
        np.empty(side, np.int32),
        np.empty(nearest, np.float32),
    )
