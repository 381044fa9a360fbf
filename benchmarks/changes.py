"""What a run costs when one subject is new, and when nothing is."""

import shutil
import subprocess
import sys
import time

from coupdate.synthetic.folders import write_images

from benchmarks.common import seconds, show, stage_costs, workspace
from tests.studies import PATTERN

MATCHING = ["extract_features", "score_tile"]


def one_more_subject(place):
    write_images(place.path / "images", 1, 201, 6, 5, ["index"])
    newcomer = place.path / "images/index/s201"
    shutil.move(newcomer, place.path / "newcomer")
    config = {"views": {"finger": {"images": "images/index", "pattern": PATTERN}}}
    walls = {}
    for cores in 1, 2:
        shutil.rmtree(place.path / "results", ignore_errors=True)
        start = time.perf_counter()
        assert place.run(config, "scores", cores=cores).jobs
        walls[cores] = time.perf_counter() - start
    first = stage_costs(place)["s"][MATCHING].sum()
    shutil.rmtree(place.results / "benchmarks")
    shutil.move(place.path / "newcomer", newcomer)
    assert place.run(config, "scores", cores=2).jobs
    later = stage_costs(place)["s"][MATCHING].sum()
    return [
        ["Scores of 200 x 30 prints: one core, two", walls[1], walls[2], walls[1] / walls[2]],
        ["Matching one more subject, and the first 200", later, first, f"{later / first:.1%}"],
    ]


def nothing_to_do(place):
    write_images(place.path / "images", 1, 2000, 2, 5, ["face"])
    view = {"images": "images/face", "pattern": PATTERN, "matcher": "pca", "components": 8}
    command = place.command({"views": {"face": view}, "simulation": {"runs": 4}})
    assert place.call(command).jobs
    assert not place.call(command).jobs
    (place.path / "empty").mkdir()
    (place.path / "empty/Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    empty = [sys.executable, "-m", "snakemake", "--cores", "1"]
    idle, least = (
        seconds(work, 7, time.perf_counter)
        for work in (
            lambda: place.call(command),
            lambda: subprocess.run(empty, cwd=place.path / "empty", capture_output=True),
        )
    )
    return [["Nothing to do on 20,000 images, and an empty Snakefile", idle, least, idle / least]]


def main():
    rows = []
    for case in one_more_subject, nothing_to_do:
        with workspace() as place:
            rows += case(place)
    show(["Seconds of", "", "", "Ratio"], rows)
