"""Refusing a study that is too large, before any of it is done."""

from coupdate.config.study import Study
from coupdate.errors import InputError
from coupdate.scores.extent import Extents
from coupdate.stages import STAGES

DISK_BYTES_A_PAIR = 8
"""In a cached tile and in the Parquet store."""


def check_limits(study: Study, extents: Extents) -> None:
    for name, view in extents.items():
        if view.pairs > study.limits.pairs:
            raise InputError(
                f"views.{name}: {view.samples:,} samples make {view.pairs:,} pairs, about "
                f"{view.pairs * DISK_BYTES_A_PAIR / 1e9:,.1f} GB on disk. The limit is "
                f"{study.limits.pairs:,}. Set samples_per_subject, or raise limits.pairs."
            )
    for stage in STAGES.values():
        for path, cost in stage.jobs(study, extents).items():
            if cost.seconds > 3600 * study.limits.hours:
                raise InputError(
                    f"The job {path} alone would take about {cost.seconds / 3600:,.1f} hours, and"
                    f" the limit is {study.limits.hours:g}. Lower simulation.runs, rounds or"
                    " per_round, or raise limits.hours."
                )
