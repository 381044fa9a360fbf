"""An option's settings in the matcher's own units."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coupdate.decision.assessment import Assessment
from coupdate.decision.cohort import Cohort
from coupdate.scores.store import About
from coupdate.update.engine import ANCHOR, UPDATE


def deployable(
    chosen: Assessment, cohorts: Sequence[Cohort], units: Sequence[About]
) -> dict[str, Any]:
    """Per-subject thresholds are for the first run's enrolment, and come with their recipe."""
    population, settings = cohorts[0].population, cohorts[0].settings
    policy, update = chosen.option.policy, chosen.option.update
    members = [population.members[subject] for cohort in cohorts for subject in cohort.subjects]
    limits = np.concatenate([cohort.limits(chosen.option)[:, 0] for cohort in cohorts])
    accept = np.concatenate([cohort.baselines[:, 0] for cohort in cohorts]) + chosen.thresholds

    thresholds = {}
    for view, (name, about) in enumerate(zip(population.views, units, strict=True)):
        ids = [member.subjects[view] for member in members]
        offset = _plain(np.float32(about.slope * chosen.thresholds[view]))
        entry = {
            "passes_when": "score > threshold" if about.slope > 0 else "distance < threshold",
            "accept": _threshold(
                about.native(accept[:, view]), ids, settings.scope, settings.far, offset
            ),
        }
        if policy.admit != "static":
            entry["update"] = _threshold(
                about.native(limits[:, UPDATE, view]), ids, update.scope, update.far
            )
        if policy.anchored:
            entry["anchor"] = _threshold(
                about.native(limits[:, ANCHOR, view]), ids, update.scope, settings.anchor_far
            )
        if policy.admit == "fused":
            entry["fusion_scale"] = _plain(np.float32(abs(about.slope) * population.spread[view]))
        thresholds[name] = entry
    return {
        "policy": policy.admit,
        "thresholds": thresholds,
        "gallery_cap": policy.cap,
        "keep": policy.keep if policy.cap else None,
        "anchored": policy.anchored,
        "templates": cohorts[0].traffic.templates,
    }


def _threshold(
    values: np.ndarray, ids: list[str], scope: str, far: float, offset: float | None = 0
) -> Any:
    if scope == "global":
        return _plain(values[0])
    return {
        "enrolment_far": far,
        "offset": offset,
        "subjects": dict(sorted(zip(ids, map(_plain, values), strict=True))),
    }


def _plain(value: np.float32) -> float | None:
    """The shortest decimal that means this float32, so that a score of 0.7 stays 0.7."""
    return float(str(value)) if np.isfinite(value) else None
