"""Snakemake's own options mean what they do in any other workflow."""

import re
import shutil
import subprocess
import sys

import pytest
from coupdate.stages import STAGES

from tests.studies import ROOT, VECTORS
from tests.test_rebuilds import can_mount  # noqa: F401 (a condition below names it)

pytestmark = pytest.mark.slow
SCORING = {"score_tile", "write_scores", "evaluate_matcher", "write_matchers", "matchers"}


def snapshot(place):
    files = [path for path in place.path.glob("results/**/*") if ".work" not in path.parts]
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.parametrize("data", ["as built", "touched", "less a subject"])
def test_forcing_and_showing_reach_cached_work(built, data):
    if data != "as built":
        built.vectors(subjects=6 if data == "touched" else 5)
        assert not built.run(VECTORS, "matchers").jobs["extract_features"]
    before = built.tables()
    graph, summary = (built.run(VECTORS, option).text for option in ("--rulegraph", "--summary"))
    for rule in ["extract_features", "score_tile", *(f"write_{stage}" for stage in STAGES)]:
        assert f'label = "{rule}"' in graph
    for path in ["extract_features/", "score_tile/", "scores.parquet", "thresholds", "report.html"]:
        assert path in summary
    assert set(built.run(VECTORS, "matchers", "--forcerun", "score_tile").jobs) == SCORING
    assert set(built.run(VECTORS, "matchers", "-F").jobs) == SCORING | {"extract_features"}
    assert built.tables() == before
    assert not built.run(VECTORS, "matchers").jobs


def test_a_dry_run_names_what_changed_and_alters_nothing(built):
    table = built.vectors()
    table.loc[5, "e0"] += 1
    table.to_csv(built.path / "v.csv", index=False)
    (built.results / "tables/det.csv").write_text("mine")
    before = snapshot(built)
    shutil.rmtree(built.path / ".snakemake")
    config = VECTORS | {"seed": 7, "views": {"v": {"features": "v.csv", "metric": "manhattan"}}}
    assert set(re.findall("Out of date: (.*)", built.run(config, "-n", "matchers").text)) == {
        "seed changed from 1 to 7",
        'views.v.metric changed from "cosine" to "manhattan"',
        "the matcher of the view v changed",
        "the data of the view v changed: p1/s1",
        "results/study/tables/det.csv is missing, damaged or edited",
    }
    assert snapshot(built) == before


def test_touch_hides_no_change(built):
    before = snapshot(built)
    assert built.run(VECTORS, "matchers", "--touch", "-F").code == 0
    assert snapshot(built) == before and not built.run(VECTORS, "matchers").jobs
    built.vectors(subjects=5)
    assert built.run(VECTORS, "scores").jobs
    assert built.run(VECTORS, "matchers", "--touch").code == 0
    assert built.run(VECTORS, "matchers").jobs["evaluate_matcher"] == 1
    assert list(built.table("matchers")["subjects"]) == [5]


def test_dropping_a_view_redoes_the_tables_and_removes_its_scores(built):
    both = VECTORS | {"views": dict.fromkeys("vw", VECTORS["views"]["v"])}
    assert built.run(both, "matchers").jobs and list(built.table("matchers")["view"]) == ["v", "w"]
    assert built.run(VECTORS, "matchers").jobs and list(built.table("matchers")["view"]) == ["v"]
    assert not (built.results / "scores/w").exists()


def test_a_second_run_is_refused_but_may_look(built):
    hold = (
        "import fcntl; fcntl.lockf(f := open('.work/lock', 'w'), fcntl.LOCK_EX); print(); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", hold], cwd=built.results, **pipes) as holder:
        holder.stdout.readline()
        assert "another run is using" in built.run(VECTORS).error
        assert built.run(VECTORS, "-n").code == 0
        holder.kill()


@pytest.mark.skipif("not can_mount()")
def test_a_read_only_home_is_no_obstacle(built):
    script = 'mkdir home; mount -t tmpfs -o ro none home; HOME=$PWD/home XDG_CACHE_HOME= "$@"'
    command = built.command(VECTORS, "thresholds")
    assert built.call(["unshare", "--mount", "bash", "-ec", script, "-", *command]).jobs


def test_the_manual_adds_a_stage_in_three_files(built):
    built.with_own_code()
    manual = (ROOT / "docs/architecture.md").read_text()
    pieces = re.findall(r"```\w+\n# (\S+)[^\n]*\n(.*?)```", manual, re.DOTALL)
    assert len(pieces) == 3
    for name, code in pieces:
        text = (built.home / name).read_text() if (built.home / name).exists() else "STAGES = "
        before, _, after = text.partition("STAGES = ")
        (built.home / name).write_text(before + code + (after and f"\nSTAGES = {after}"))
    assert built.run(VECTORS).jobs["count_samples"] == 1
    assert list(built.table("sample_counts")["samples"]) == [4] * 6
    assert "From tables/sample_counts.csv" in (built.results / "report.html").read_text()
