"""The ways of running a system that the verdict compares."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from coupdate.decision.traffic import Streams
from coupdate.parts import KINDS
from coupdate.update.recipe import Recipe
from coupdate.update.records import NOBODY

MORE_ENROLMENT = 3
"""Times as many templates."""
ENROLMENTS_IN_ALL = 4


@dataclass(frozen=True)
class Option:
    """A recipe, and the rules by which its numbers are fitted."""

    recipe: Recipe
    update_far: float = 0
    follows_size: bool = False
    """Whether scores are corrected for the number of templates."""
    quality_share: float = 0
    """The share of samples that the quality gate keeps from being learnt."""
    supervision: Literal["all", "more_enrolment", "re_enrolment"] = "all"

    @property
    def learns(self) -> bool:
        return self.recipe.admit != "static"

    def having(self, **changes: object) -> "Option":
        """With other parts or settings in its recipe."""
        settings = {key: changes.pop(key) for key in list(changes) if key in self.recipe.choices}
        recipe = replace(self.recipe, **changes)  # type: ignore[arg-type]
        values = (dict(recipe.changed) | settings).items()
        changed = [(k, v) for k, v in values if k in recipe.choices and v != recipe.choices[k][0]]
        return replace(self, recipe=replace(recipe, changed=tuple(sorted(changed))))  # type: ignore[arg-type]

    def vouched(self, streams: Streams, templates: int) -> np.ndarray:
        """The slots for which a supervisor or a second factor would vouch."""
        admission, number = self.recipe.part("admission"), streams.own_number
        genuine = number != NOBODY
        if self.supervision == "more_enrolment":
            return genuine & (number < MORE_ENROLMENT * templates)
        if self.supervision == "re_enrolment":
            samples = number[streams.starts[1:] - 1] + 1
            interval = np.maximum(np.ceil(samples / ENROLMENTS_IN_ALL), 2 * templates)
            return genuine & (number % interval[streams.stream_of] < templates)
        return genuine & (admission.is_supervised or admission.needs_second_factor)

    @property
    def complexity(self) -> tuple[float, ...]:
        """Lower is simpler or, where that is equal, safer."""
        recipe = self.recipe
        parts = sum(recipe.part(kind).complexity for kind in KINDS)
        extras = (
            recipe.anchored + bool(self.quality_share) + self.follows_size + len(recipe.changed)
        )
        return parts + extras, self.strictness, recipe.cap or np.inf

    @property
    def strictness(self) -> float:
        """Lower is stricter. A threshold above every score seen is about that of a FAR of 0.01%."""
        return self.update_far or 1e-4
