"""A policy's settings as decision.json gives them: in words, and in the matcher's own units."""

from typing import Any

import numpy as np

from coupdate.decision.data import Data
from coupdate.decision.options import Option
from coupdate.runtime.policy import Policy
from coupdate.update.records import ACCEPT, ANCHOR, UPDATE
from coupdate.wording import share

GALLERIES = {
    "best": "the best template",
    "top": "the mean of the best {top:g} templates",
    "average": "one averaged vector",
    "spread": "one averaged vector with its own spread for each feature",
}
NORMALISATIONS = {
    "none": "",
    "cohort": ", normalised by a cohort",
    "whitened": ", whitened and normalised by a cohort",
}
LEAVERS = {
    "oldest": "the oldest",
    "least_used": "the least used",
    "random": "one at random",
    "mdist": "the least typical",
    "dend": "the most redundant",
}


def in_words(option: Option) -> str:
    """How an option scores and what it learns, as clauses that can follow "The policy"."""
    recipe, settings = option.recipe, option.recipe.settings
    gallery = GALLERIES.get(recipe.gallery, recipe.gallery).format_map(settings)
    normalised = NORMALISATIONS.get(recipe.normalisation, f", {recipe.normalisation}")
    said = [f"scores by {gallery}{normalised}"]
    if not option.learns:
        return said[0]
    if not recipe.part("admission").is_supervised:
        said.append(f"learns {_strictness(option.update_far)}")
    if "rate" in settings:
        said.append(f"moves {share(settings['rate'])} of the way to each sample learnt")
    if settings.get("pull"):
        said[-1] += f" and {share(settings['pull'])} back to the enrolment"
    if recipe.cap:
        leaver = LEAVERS.get(recipe.keep, recipe.keep)
        said.append(f"holds at most {recipe.cap} templates, and drops {leaver} to make room")
    if recipe.anchored:
        said.append("learns only what is also near the enrolment")
    if option.quality_share:
        said.append(f"never learns the worst {share(option.quality_share)} by quality")
    if option.follows_size:
        said.append("grows stricter as templates are added")
    return "; ".join(said)


def _strictness(far: float) -> str:
    if far:
        return f"above a threshold that 1 impostor in {1 / far:,.0f} would pass"
    return "above every impostor score seen"


def as_entry(option: Option, policy: Policy, data: Data) -> dict[str, Any]:
    """A policy's keys of decision.json. Thresholds are in the matcher's units, or normalised."""
    recipe, levels, thresholds = policy.recipe, policy.levels, {}
    is_plain = recipe.normalisation == "none"
    for index, view in enumerate(data.views):
        sign = view.sign if is_plain else 1
        kinds = {"accept": ACCEPT}
        kinds |= {"update": UPDATE} if option.learns else {}
        kinds |= {"anchor": ANCHOR} if recipe.anchored else {}
        passes = "score > threshold" if sign > 0 else "distance < threshold"
        entry: dict[str, Any] = {"passes_when": passes if is_plain else f"normalised {passes}"}
        entry |= {name: _plain(sign * levels.thresholds[row][index]) for name, row in kinds.items()}
        if len(data.views) == 2:
            entry["fusion_scale"] = _plain(levels.scale[index])
        if option.follows_size:
            entry["growth"] = _plain(levels.growth[index])
        if option.quality_share:
            entry["least_quality"] = _plain(levels.least_quality[index])
        thresholds[view.view.name] = entry
    return {
        "policy": recipe.admit,
        "settings": in_words(option),
        "gallery": recipe.gallery,
        "normalisation": recipe.normalisation,
        **{key: value for key, value in recipe.settings.items() if option.learns or key == "top"},
        "thresholds": thresholds,
        "gallery_cap": recipe.cap,
        "keep": recipe.keep if recipe.cap else None,
        "anchored": recipe.anchored,
        "templates": policy.templates,
    }


def _plain(value: float) -> float | None:
    """The shortest decimal that means this float32, so that a score of 0.7 stays 0.7."""
    return float(str(np.float32(value))) if np.isfinite(value) else None
