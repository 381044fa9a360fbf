"""The user's own policy, whose thresholds are given in the matcher's units."""

import numpy as np

from coupdate.config.decision import Current
from coupdate.decision.options import Option
from coupdate.decision.training import Context
from coupdate.errors import InputError
from coupdate.update.recipe import Levels, Recipe


def current_option(current: Current, context: Context, scale: np.ndarray) -> tuple[Option, Levels]:
    """Two views are added in units of `scale`."""
    views, given = context.data.views, current.model_dump(exclude_none=True)
    admit = current.policy or ("static" if current.update is None else "self")
    recipe = Recipe(admit, current.cap, current.keep, "anchor" in given, current.gallery)
    gallery = recipe.part("gallery")
    if gallery.needs_whitening or not (gallery.keeps_templates or all(v.view.size for v in views)):
        raise InputError(
            f"decision.current: the gallery {current.gallery} does not fit these views."
        )
    if len(views) < recipe.part("admission").least_views:
        raise InputError(f"decision.current: the policy {admit} needs two views.")
    if (current.cap or np.inf) < context.traffic.templates:
        raise InputError("decision.current: 'cap' must be at least simulation.templates.")
    settings = {key: given[key] for key in ("rate", "pull", "top") if key in given}
    for key in settings.keys() - recipe.choices.keys():
        raise InputError(f"decision.current: the gallery {current.gallery} has no '{key}'.")

    def for_each_view(key: str, default: object) -> np.ndarray:
        values = np.atleast_1d(given.get(key, default)).astype(float)
        if len(values) > len(views):
            raise InputError(f"decision.current.{key} has two values, and the system one view.")
        return np.broadcast_to(values, len(views))

    signs = [view.sign for view in views]
    thresholds = [
        signs * for_each_view(key, current.accept) for key in ("accept", "update", "anchor")
    ]
    levels = Levels(np.array(thresholds), scale, least_quality=for_each_view("quality", -np.inf))
    return Option(recipe).having(**settings), levels
