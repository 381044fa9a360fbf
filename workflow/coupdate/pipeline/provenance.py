"""What the report needs to know of a run, beside its tables and its config."""

import platform
from typing import Any

from coupdate.config.views import ImageView
from coupdate.pipeline.code import version_of
from coupdate.pipeline.plan import Plan
from coupdate.pipeline.run import Run
from coupdate.stages import STAGES


def about_the_study(plan: Plan, run: Run) -> dict[str, Any]:
    """The systems, skipped files, image folders, library versions and sections, as plain data."""
    views = {name: run.study.located(name, run.layout.folder) for name in run.study.views}
    versions = {"coupdate": version_of("coupdate"), "python": platform.python_version()}
    return {
        "systems": [[name, system.views] for name, system in run.study.systems.items()],
        "skipped": {name: view["skipped"] for name, view in plan.views.items()},
        "images": {name: v.images for name, v in views.items() if isinstance(v, ImageView)},
        "versions": versions | {name: v for name, v in sorted(plan.versions.items()) if v},
        # Named here so that a change to any of them redoes the report.
        "sections": [name for stage in STAGES.values() for name in stage.sections.values()],
    }
