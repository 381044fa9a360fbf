"""From a study to all its jobs."""

import platform
from collections import defaultdict
from importlib import metadata
from pathlib import Path
from typing import Any

from coupdate.config.study import PATH_KEYS, Study
from coupdate.config.views import ImageView
from coupdate.errors import InputError, suggest
from coupdate.files import digest, digest_file
from coupdate.pipeline.analyses import Analyses
from coupdate.pipeline.layout import TABLES, Layout
from coupdate.pipeline.matching import plan_matching
from coupdate.pipeline.plan import KEY_LENGTH, Cost, Plan, Product
from coupdate.pipeline.support import needs
from coupdate.pipeline.survey import Survey, survey_view
from coupdate.pipeline.watching import signature
from coupdate.plugins import load_class

PACKAGE = Path(__file__).parents[1]
PAGE_FILES = sorted((PACKAGE / "report").glob("page.*"))
DISK_BYTES_A_PAIR = 8
"""In a cached tile and in the Parquet store."""


def survey_study(study: Study, layout: Layout) -> dict[str, Survey]:
    """Raises InputError for any fault that can be seen without matching."""
    for key, rule, method in study.plugins:
        try:
            if not hasattr(load_class(rule), method):
                raise InputError(f"'{rule}' needs a method {method}().")
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    surveys = {name: survey_view(study, name, layout) for name in study.views}
    subjects = {subject for survey in surveys.values() for subject in survey.counts}
    for subject in set(study.report.subjects) - subjects:
        raise InputError(
            f"report.subjects: there is no subject '{subject}'. Put ids in quotes."
            f" {suggest(subject, subjects)}"
        )
    return surveys


def _check_size(study: Study, surveys: dict[str, Survey]) -> None:
    for name, survey in surveys.items():
        if survey.pairs > study.limits.pairs:
            raise InputError(
                f"views.{name}: {survey.samples:,} samples make {survey.pairs:,} pairs, about "
                f"{survey.pairs * DISK_BYTES_A_PAIR / 1e9:,.1f} GB on disk. The limit is "
                f"{study.limits.pairs:,}. Set samples_per_subject, or raise limits.pairs."
            )


def make_plan(study: Study, layout: Layout, scripts: Path) -> dict[str, Any]:
    """The plan as plain data, with what it takes to tell later whether it still holds."""
    views = [study.located(name) for name in study.views]
    data = [path for view in views for key in PATH_KEYS if (path := getattr(view, key, None))]
    watched = {signature(data): data}  # before reading, so that a change meanwhile shows
    surveys = survey_study(study, layout)
    plan = plan_jobs(study, layout, scripts, surveys)

    others = [*map(str, [*plan.code.trees, *PAGE_FILES, *PACKAGE.glob("**/*.py")])]
    for matching in filter(None, (survey.matching for survey in surveys.values())):
        others += matching.option_files
        places = [item.place for item in matching.items if isinstance(item.place, str)]
        others += [place for place in places if ".." in place or not place.startswith(tuple(data))]
    return {
        "jobs": plan.jobs,
        "targets": plan.targets,
        "reused": plan.reused,
        "watched": watched | {signature(others): others},
        "versions": plan.code.versions,
    }


def plan_jobs(study: Study, layout: Layout, scripts: Path, surveys: dict[str, Survey]) -> Plan:
    _check_size(study, surveys)
    lacking = {name: needs(study, name, surveys) for name in study.all_systems}
    plan = Plan(layout, scripts, targets=defaultdict(list))
    scores = {
        name: (
            plan_matching(plan, name, survey)
            if survey.matching
            else _plan_import(plan, study, name, survey)
        )
        for name, survey in surveys.items()
    }
    plan.targets["scores"] += [product.path for product in scores.values()]
    analyses = Analyses(plan, study, surveys, scores)
    for view in study.views:
        analyses.add_view(view)
    for system in study.all_systems:
        analyses.add_system(system, lacking[system])
    _plan_publication(plan, analyses, lacking)
    return plan


def _plan_import(plan: Plan, study: Study, name: str, survey: Survey) -> Product:
    key = digest(plan.code_digest("import_scores"), survey.source)[:KEY_LENGTH]
    cost = Cost(2e8 + 40 * survey.pairs, survey.pairs / 2e6)
    scores = plan.add(
        "import_scores", name, key, {}, {"view": study.located(name).model_dump()}, cost
    )
    if survey.missing_pairs:
        missing = plan.derive("list_missing_pairs", name, {"scores": [scores]}, {}, Cost(1e9, 60))
        plan.targets["scores"].append(missing.path)
    return scores


def _plan_publication(plan: Plan, analyses: Analyses, lacking: dict[str, Any]) -> None:
    study, cost = analyses.study, Cost(1e9, 60)
    for target, tables in TABLES.items():
        inputs = {"parts": analyses.parts[target]}
        plan.derive(f"write_{target}", "all", inputs, {"columns": tables}, cost, "write_tables")
        plan.targets[target] += plan.layout.tables(target).values()

    inputs, params = {"parts": analyses.parts["decision"]}, {"needs": lacking}
    plan.targets["decision"].append(
        plan.derive("write_verdicts", "all", inputs, params, Cost()).path
    )

    plan.code_digest("write_report")  # so that its libraries are among the versions
    about = {
        "config": study.as_config(),
        "systems": {name: system.model_dump() for name, system in study.all_systems.items()},
        "skipped": {name: len(survey.skipped) for name, survey in analyses.surveys.items()},
        "needs": lacking,
        "images": {
            name: view.images
            for name in study.views
            if isinstance(view := study.located(name), ImageView)
        },
        "versions": (
            {"coupdate": metadata.version("coupdate"), "python": platform.python_version()}
            | {name: version for name, version in sorted(plan.code.versions.items()) if version}
        ),
        "page": [digest_file(path) for path in PAGE_FILES],
    }
    inputs = {"parts": [part for parts in analyses.parts.values() for part in parts]}
    report = plan.derive("write_report", "all", inputs, {"about": about}, Cost(2e9, 120))
    plan.targets["report"] += [report.path, *(p for t in TABLES for p in plan.targets[t])]
