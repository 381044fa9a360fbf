"""`coupdate check`: what a study holds and what it will take, without doing any of it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from textwrap import fill
from typing import NamedTuple, Self

import pandas as pd

from coupdate.command.opening import has_data
from coupdate.config.study import Study
from coupdate.config.views import FileView
from coupdate.pipeline.run import Run
from coupdate.pipeline.survey import (
    Survey,
    Traits,
    check_settings,
    matcher_of,
    survey_study,
    traits_of,
)
from coupdate.samples.duplicates import find_duplicates
from coupdate.samples.sample import is_numbered
from coupdate.scores.extent import Extent
from coupdate.scores.store import samples_table
from coupdate.scores.systems import pair_up
from coupdate.stages import STAGES
from coupdate.stages.costs import SECONDS_TO_START, Cost, generation, report, storing
from coupdate.stages.limits import DISK_BYTES_A_PAIR, check_limits, too_many_pairs
from coupdate.wording import some


class Samples(NamedTuple):
    """A view's samples, as its store will have them."""

    samples: pd.DataFrame
    subjects: list[str]

    @classmethod
    def of(cls, survey: Survey) -> Self:
        if not (matching := survey.matching):
            return cls(pd.DataFrame(survey.samples), list(survey.counts))
        copies = find_duplicates(matching.samples, [item.digest for item in matching.items])
        return cls(samples_table(matching.samples, {}, copies), list(survey.counts))


def describe_study(run: Run) -> Iterator[str]:
    """Lines to print: each view's contents, each system's possible stages, and a run's cost."""
    study = run.study
    check_settings(study)
    if has_data(run):
        surveys = survey_study(study, run.layout)
        for name, survey in surveys.items():
            yield from _describe_view(name, survey)
        extents = {name: survey.extent for name, survey in surveys.items()}
        pairings = {name: _pairing(study, name, surveys) for name in study.systems}
        traits = {name: s.matching.traits for name, s in surveys.items() if s.matching}
    else:
        yield "The config is valid. Its synthetic images do not exist yet; a run generates them."
        views = {name: view for name, view in study.views.items() if isinstance(view, FileView)}
        traits = {name: traits_of(matcher_of(view)) for name, view in views.items()}
        extents, pairings = {name: _synthetic_extent(study) for name in study.views}, {}
    check_limits(study, extents)
    for name in study.systems:
        yield f"System {name} ({', '.join(study.systems[name].views)})"
        yield from pairings.get(name, [])
        yield from _describe_stages(study, name, extents)
    for name, view in extents.items():
        if excess := too_many_pairs(study, name, view):
            yield excess
            return
    yield _estimate(study, extents, traits)


def _synthetic_extent(study: Study) -> Extent:
    assert study.synthetic is not None
    subjects = study.synthetic.subjects
    samples = subjects * study.synthetic.sessions * study.synthetic.samples_per_session
    return Extent(subjects, samples, samples**2 // subjects, samples * (samples - 1) // 2)


def _describe_view(name: str, survey: Survey) -> Iterator[str]:
    yield f"View {name}"
    if counts := survey.counts:
        least, most = min(counts.values()), max(counts.values())
        each = f"{least}" if least == most else f"{least} to {most}"
        yield f"  {len(counts):,} subjects, {survey.extent.samples:,} samples ({each} each)"
    yield f"  {survey.pairs:,} pairs"
    if survey.features:
        yield f"  features: {survey.features}"
    if counts:
        yield f"  ordered by: {_ordering(Samples.of(survey).samples)}"
    if survey.excluded:
        yield _counted("excluded", survey.excluded)
    if survey.matching:
        yield _counted("skipped files", survey.skipped)
        yield _counted("duplicates", survey.duplicates)
    if alone := [subject for subject, count in counts.items() if count == 1]:
        yield _counted("subjects with one sample", alone)
    yield from (f"  {remark}" for remark in survey.remarks)


def _ordering(samples: pd.DataFrame) -> str:
    keys = [key for key in ("date", "session") if samples[key].any()]
    is_by_row = all(map(is_numbered, samples.itertuples()))
    return ", then ".join([*keys, "row" if is_by_row else "sample name"])


def _pairing(study: Study, name: str, surveys: dict[str, Survey]) -> Iterator[str]:
    system = study.systems[name]
    if len(system.views) < 2 or not all(surveys[view].counts for view in system.views):
        return
    views = [Samples.of(surveys[view]) for view in system.views]
    how, members = pair_up(views, system.chimeric, study.seed, ("both", "probe", "reference"))
    count = sum(member.rows.shape[1] for member in members)
    subjects = "subjects at random" if system.chimeric else "subjects by id"
    yield f"  pairs {len(members):,} {subjects}, and {count:,} samples by {how}"
    for position, (view, each) in enumerate(zip(system.views, views, strict=True)):
        table = each.samples[each.samples["status"] != "duplicate"]
        paired = [row for member in members for row in member.rows[position]]
        if unpaired := list(table["sample"].drop(paired)):
            yield _counted(f"samples of {view} left out, with no partner", unpaired)


def _counted(title: str, items: list[str]) -> str:
    return f"  {title}: {len(items):,}" + (f" ({some(items)})" if items else "")


def _describe_stages(study: Study, name: str, extents: dict[str, Extent]) -> Iterator[str]:
    views = {view: extents[view] for view in study.systems[name].views}
    reasons = defaultdict(list)
    for stage in STAGES.values():
        reasons[stage.analyses[0].lacks(study, views)].append(stage.name)
    yield f"  possible: {', '.join(reasons.pop(None))}"
    for reason, stages in reasons.items():
        line = f"not possible: {', '.join(stages)}. {reason}"
        yield fill(line, 100, initial_indent="  ", subsequent_indent="    ")


def _estimate(study: Study, extents: dict[str, Extent], traits: dict[str, Traits]) -> str:
    costs = [cost for stage in STAGES.values() for cost in stage.jobs(study, extents).values()]
    costs += [*map(storing, extents.values()), report(study), *[Cost()] * len(STAGES)]
    costs += [generation(study)] if study.synthetic else []
    for name, matcher in traits.items():
        view = extents[name]
        costs.append(
            Cost(1e6 * matcher["extraction_mb"], view.samples / matcher["samples_per_second"])
        )
        costs.append(Cost(seconds=view.pairs / matcher["comparisons_per_second"]))
    cores, pairs = os.cpu_count() or 1, sum(view.pairs for view in extents.values())
    seconds = sum(cost.seconds + SECONDS_TO_START for cost in costs) / cores
    return (
        f"Estimate: {pairs:,} pairs, {pairs * DISK_BYTES_A_PAIR / 1e6:,.0f} MB of scores on disk,"
        f" at most {max(cost.bytes for cost in costs) / 1e9:.1f} GB of memory a job. A first run"
        f" takes about {_duration(seconds)} on {cores} core(s)."
    )


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(10, round(seconds, -1)):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.0f} hours"
