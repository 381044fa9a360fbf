"""What a run says when it ends."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from coupdate.audit import wording as audit
from coupdate.decision.wording import sentence
from coupdate.files import read_json
from coupdate.pipeline.receipts import SET_ASIDE
from coupdate.pipeline.run import Run
from coupdate.stages import STAGES
from coupdate.stages.needs import ONE_VIEW
from coupdate.wording import some

FILES_NAMED = 6


def answer(run: Run, is_current: Callable[[str], bool]) -> Iterator[str]:
    """The verdicts, what needs attention, and the paths. Nothing out of date is quoted."""
    folder = run.layout.folder
    present = [name for name in run.results if (folder / name).exists()]
    policies = [f"policies/{system}.policy" for system in run.study.systems]
    present += [name for name in policies if (folder / name).exists()]
    current = set(filter(is_current, present))
    verdicts = read_json(folder / "decision.json") if "decision.json" in current else []
    yield from (f"{sentence(entry)} {entry['doubt']}".strip() for entry in verdicts)
    if "tables/audit_costs.csv" in current:
        with (folder / "tables/audit_costs.csv").open(encoding="utf-8", newline="") as file:
            findings = list(map(audit.sentence, csv.DictReader(file)))
        yield from findings
        if findings:
            yield f"Nothing was dropped. The findings are listed in {folder / 'tables/audit.csv'}"

    for name, view in run.plan.views.items():
        if (about := f"scores/{name}/_about.json") in current:
            yield from (f"View {name}: {remark}" for remark in read_json(folder / about)["remarks"])
        if view["excluded"]:
            yield f"View {name}: {view['excluded']:,} sample(s) or subject(s) were excluded."
        if view["skipped"]:
            yield f"View {name}: {view['skipped']:,} other file(s) were skipped, as no samples."
    if "report.html" in current:
        yield from _not_built(run, said={entry["reason"] for entry in verdicts})
    if kept := [path for path in (folder / SET_ASIDE).rglob("*") if path.is_file()]:
        yield f"Found where results go, and kept: {some(sorted(map(str, kept)))}"
    if outdated := [name for name in present if name not in current]:
        yield f"Out of date, since this run did not build them: {some(outdated, FILES_NAMED)}"

    places = {"report.html": "Report", "decision.json": "Verdicts"}
    places |= {name: "Policies" for name in policies if name in current}
    places |= {name: "Tables" for name in current if name.startswith("tables/")}
    places |= {name: "Scores" for name in current if name.startswith("scores/")}
    shown = {title: Path(name).parts[0] for name, title in places.items() if name in current}
    yield from (f"{title}: {(folder / name).absolute()}" for title, name in shown.items())


def _not_built(run: Run, said: set[str]) -> Iterator[str]:
    """One line for each reason, with the first stage that it stops."""
    stopped: dict[str, tuple[str, list[str]]] = {}
    for stage in STAGES.values():
        names = defaultdict(list)
        for name, reason in stage.lacking(run.study, run.plan.extents).items():
            names[reason].append(name)
        stopped = {reason: (stage.name, each) for reason, each in names.items()} | stopped
    for reason, (stage_name, each) in stopped.items():
        if reason not in said and reason != ONE_VIEW:  # that is no news to someone with one view
            yield f"No {stage_name} for {', '.join(each)}. {reason}"
