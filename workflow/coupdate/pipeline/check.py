"""`coupdate check`: what a study holds and what it will take, without doing any of it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

from coupdate.config.study import Study
from coupdate.pipeline.layout import Layout
from coupdate.pipeline.planner import DISK_BYTES_A_PAIR, plan_jobs, survey_study
from coupdate.pipeline.support import needs
from coupdate.pipeline.survey import Survey, check_matchers

EXAMPLES = 3


def describe_study(study: Study, scripts: Path) -> Iterator[str]:
    layout = Layout.of(study)
    if study.synthetic and not Path(layout.output("generate_images")).is_dir():
        check_matchers(study)
        yield "The config is valid. Its synthetic images do not exist yet; a run generates them."
        return
    surveys = survey_study(study, layout)
    for name, survey in surveys.items():
        yield from _describe_view(name, survey)
    for name, system in study.all_systems.items():
        yield f"System {name} ({', '.join(system.views)})"
        reasons = defaultdict(list)
        for analysis, reason in needs(study, name, surveys).items():
            reasons[reason].append(analysis)
        labelled = all(surveys[view].has_subjects for view in system.views)
        yield (
            "  possible:"
            f" {', '.join(['matchers', *['thresholds'] * labelled, *reasons.pop(None, [])])}"
        )
        for reason, analyses in reasons.items():
            line = f"not possible: {', '.join(analyses)}. {reason}"
            yield fill(line, 100, initial_indent="  ", subsequent_indent="    ")

    plan = plan_jobs(study, layout, scripts, surveys)
    pairs = sum(survey.pairs for survey in surveys.values())
    memory = max(job["mem_mb"] for jobs in plan.jobs.values() for job in jobs.values())
    yield (
        f"Estimate: {pairs:,} pairs, {pairs * DISK_BYTES_A_PAIR / 1e6:,.0f} MB of scores on disk, "
        f"at most {memory / 1000:.1f} GB of memory a job."
    )


def _describe_view(name: str, survey: Survey) -> Iterator[str]:
    yield f"View {name}"
    if survey.has_subjects:
        least, most = min(survey.counts.values()), max(survey.counts.values())
        each = f"{least}" if least == most else f"{least} to {most}"
        yield f"  {len(survey.counts):,} subjects, {survey.samples:,} samples ({each} each)"
    yield f"  {survey.pairs:,} pairs"
    alone = [
        subject for subject, count in survey.counts.items() if count == 1 and survey.has_subjects
    ]
    if survey.matching:
        yield _some("skipped files", survey.skipped)
        yield _some("duplicates", survey.duplicates)
    if alone:
        yield _some("subjects with one sample", alone)
    yield from (f"  {remark}" for remark in survey.remarks)


def _some(title: str, items: list[str]) -> str:
    examples = "; ".join(items[:EXAMPLES] + ["..."] * (len(items) > EXAMPLES))
    return f"  {title}: {len(items):,}" + (f" ({examples})" if items else "")
