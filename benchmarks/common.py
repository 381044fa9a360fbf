import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import yaml
from coupdate import load_image

from tests.studies import ROOT, Workspace


def data() -> Path:
    if "COUPDATE_DATA" not in os.environ:
        sys.exit("Set COUPDATE_DATA to the folder of the public data sets (docs/data.md).")
    return Path(os.environ["COUPDATE_DATA"]).resolve()


def demo():
    """The demo's config, under the name that a workspace expects."""
    return yaml.safe_load((ROOT / "config/config.yaml").read_text()) | {"name": "study"}


def images(folder, *patterns):
    paths = sorted(path for pattern in patterns for path in (data() / folder).glob(pattern))
    return [load_image(path) for path in paths]


def seconds(work, repeats=3, clock=time.process_time):
    """The least of several timings, which leaves out compilation."""
    timings = []
    for _ in range(repeats):
        start = clock()
        work()
        timings.append(clock() - start)
    return min(timings)


def show(header, rows):
    """Print a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(_cell, row)), "|")
    print(flush=True)


def _cell(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def against(measure, peer, ours, theirs, unit):
    """A row for two times, already in `unit`."""
    return (
        measure,
        f"{ours:,.3g} {unit}",
        f"{theirs:,.4g} {unit} ({peer})",
        f"{theirs / ours:,.1f}x",
    )


SPEED = ["Measure", "coupdate", "Peer", "Faster by"]


@contextmanager
def workspace():
    with tempfile.TemporaryDirectory() as folder:
        yield Workspace(Path(folder))


def stage_costs(place):
    """Jobs, seconds and peak megabytes of each rule, from Snakemake's benchmark files."""
    folder = place.results / "benchmarks"
    jobs = pd.concat(
        pd.read_csv(path, sep="\t", na_values="-").assign(rule=path.relative_to(folder).parts[0])
        for path in sorted(folder.rglob("*.tsv"), key=lambda path: path.stat().st_mtime)
    )
    costs = jobs.groupby("rule", sort=False).agg(
        jobs=("s", "size"), s=("s", "sum"), mb=("max_rss", "max")
    )
    return costs.fillna(0).round({"s": 1}).astype({"mb": int})
