"""Refusing a study that is too large, before any of it is done."""

from coupdate.config.decision import LEAST_SUBJECTS
from coupdate.config.study import Study
from coupdate.errors import InputError
from coupdate.scores.extent import Extent, Extents
from coupdate.stages import DECISION, STAGES

DISK_BYTES_A_PAIR = 8
"""In a cached tile and in the Parquet store."""


def check_limits(study: Study, extents: Extents) -> None:
    """A view with too many pairs passes here if it can still have a verdict, which stores none."""
    stages = list(STAGES.values())
    for name, view in extents.items():
        if excess := too_many_pairs(study, name, view):
            if not _can_have_verdict(view):
                raise InputError(excess)
            stages = [DECISION]
    for stage in stages:
        for path, cost in stage.jobs(study, extents).items():
            if cost.seconds > 3600 * study.limits.hours:
                raise InputError(
                    f"The job {path} alone would take about {cost.seconds / 3600:,.1f} hours, and"
                    f" the limit is {study.limits.hours:g}. Lower simulation.runs, rounds or"
                    " per_round, or raise limits.hours."
                )


def too_many_pairs(study: Study, name: str, view: Extent) -> str | None:
    """A message with the remedy if the view has more pairs than `limits.pairs`, and else None."""
    if view.pairs <= study.limits.pairs:
        return None
    message = (
        f"views.{name}: {view.samples:,} samples make {view.pairs:,} pairs, about"
        f" {view.pairs * DISK_BYTES_A_PAIR / 1e9:,.1f} GB on disk. The limit is"
        f" {study.limits.pairs:,}. Set samples_per_subject, or raise limits.pairs."
    )
    if _can_have_verdict(view):
        message += " Or build only the target `decision`, which has no such limit."
    return message


def _can_have_verdict(view: Extent) -> bool:
    return view.has_features and view.subjects >= LEAST_SUBJECTS
