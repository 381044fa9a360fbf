import shutil

import numpy as np
import pandas as pd
import pytest
from coupdate import load_image
from PIL import Image

from tests.studies import FACE, PATTERN, QUICK

PLUGIN = """
import numpy as np

class Lopsided:
    def __init__(self, weight=1.0):
        self.weight = weight

    def extract(self, images):
        return [image[::8, ::8].ravel().astype(float) for image in images]

    def compare(self, probes, references):
        with open("compared.txt", "a") as file:
            print(len(probes) * len(references), file=file)
        gaps = np.array(probes)[:, None] - np.array(references)
        return -(np.abs(gaps) + self.weight * gaps.clip(min=0)).mean(axis=2)

class Even(Lopsided):
    symmetric = True
"""


def test_images_become_a_report_and_only_changes_are_redone(workspace):
    workspace.images()
    other = FACE | {"components": 3}
    config = QUICK | {"views": {"a": FACE, "b": other}, "systems": {"M": {"views": ["a", "b"]}}}
    assert workspace.run(config).jobs["write_report"] == 1
    assert set(workspace.table("matchers")["view"]) == {"a", "b"}  # none of the demo's
    assert set(workspace.table("update_curves")["policy"]) == {"static", "self", "co"}
    assert not workspace.table("update_curves")["impostors_in_gallery"].any()
    assert len(pd.read_parquet(workspace.results / "scores" / "a")) == 30 * 29 / 2
    assert {path.suffix for path in (workspace.results / "figures").glob("det.*")} == {
        ".png",
        ".pdf",
    }

    assert not workspace.run(config).jobs
    changed = config | {"simulation": {"runs": 5, "rounds": 4}}
    jobs = workspace.run(changed, "scores", "simulations").jobs
    assert jobs["simulate_updates"] == 1
    assert not jobs.keys() & {"fit_matcher", "extract_features", "score_tile", "write_scores"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"simulaton": {}}, "unknown key 'simulaton'. Did you mean 'simulation'?"),
        ({"views": {"a": FACE | {"componets": 3}}}, "Did you mean 'components'?"),
        (
            {"views": {"a": FACE | {"components": 0}}},
            "views.a: components: Input should be greater",
        ),
        ({"views": {"a": FACE | {"images": "nowhere"}}}, "There is no folder"),
        ({"views": {"a": FACE | {"pattern": "{subject}.tif"}}}, "matches none of the 12 files"),
        ({"limits": {"pairs": 10}}, "12 samples make 66 pairs"),
        ({"cache": "study.yaml"}, "cache: study.yaml is a file"),
        ({"simulation": {"rounds": 10000, "per_round": 1000}}, "about 200 GB of memory"),
        (
            {"simulation": {"runs": 1, "rounds": 10000, "per_round": 1000}},
            "would take about 2.3 hours",
        ),
        (
            {
                "views": {"a": FACE, "b": FACE | {"pattern": "s{subject}/{sample}.png"}},
                "systems": {"M": {"views": ["a", "b"]}},
            },
            "no subject in common",
        ),
    ],
)
def test_a_fault_gives_one_message_before_any_work(workspace, change, message):
    workspace.images(subjects=2)
    error = workspace.run({"views": {"a": FACE}} | change).error
    assert error.count(message) == 1
    assert "Building DAG" not in error


def test_failures_and_duplicates_are_named_and_never_scored(workspace):
    workspace.images()
    folder = workspace.path / "images" / "face"
    (folder / "s001" / "9_1.png").write_text("not an image")
    (folder / "s001" / "9_2.png").symlink_to("gone")
    shutil.copy(folder / "s002" / "1_1.png", folder / "s002" / "9_1.png")
    Image.open(folder / "s003" / "1_1.png").convert("RGB").save(folder / "s004" / "9_1.png")
    assert workspace.run({"views": {"a": FACE}}, "matchers").jobs

    row, samples = workspace.table("matchers").iloc[0], workspace.table("samples")
    unused = {"s001/9_1.png", "s001/9_2.png", "s002/9_1.png", "s003/1_1.png", "s004/9_1.png"}
    assert (row["failed_samples"], row["duplicate_samples"]) == (2, 3)
    assert row["zero_far_with_failures"] > row["zero_far"]
    assert set(samples[samples["status"] != "ok"]["sample"]) == unused
    scores = pd.read_parquet(workspace.results / "scores" / "a")
    assert not unused & {*scores["probe"], *scores["reference"]}


def test_a_view_where_most_fail_stops_with_the_cause(workspace):
    workspace.images(subjects=2)
    for path in sorted(workspace.path.glob("images/face/*/*"))[:8]:
        path.write_text(str(path))
    error = workspace.run({"views": {"a": FACE}}, "scores").error
    assert "8 of 12 samples gave no features" in error and "not an image" in error


def test_a_users_matcher_keeps_its_direction(workspace):
    workspace.images(subjects=3)
    (workspace.path / "mine.py").write_text(PLUGIN)
    view = {"images": "images/face", "pattern": PATTERN, "matcher": "mine:Lopsided", "weight": 2}
    assert workspace.run({"views": {"a": view}}, "scores").jobs
    shutil.copy(
        next(workspace.path.glob("images/face/s001/*")),
        new := workspace.path / "images/face/s001/9_1.png",
    )
    Image.open(new).rotate(3).save(new)
    assert workspace.run({"views": {"a": view}}, "scores").jobs["score_tile"] == 1

    scores = pd.read_parquet(workspace.results / "scores" / "a")
    assert len(scores) == 19 * 18
    for probe, reference, score in scores.itertuples(index=False):
        one, other = (
            load_image(workspace.path / "images/face" / name)[::8, ::8]
            for name in (probe, reference)
        )
        gaps = one.astype(float) - other
        assert score == pytest.approx(-(np.abs(gaps) + 2 * gaps.clip(min=0)).mean())


def test_a_symmetric_matcher_scores_each_pair_once(workspace):
    workspace.images(subjects=3)
    (workspace.path / "mine.py").write_text(PLUGIN)
    view = {"images": "images/face", "pattern": PATTERN, "matcher": "mine:Even", "weight": 0}
    assert workspace.run({"views": {"a": view}}, "scores").jobs
    assert np.loadtxt(workspace.path / "compared.txt").sum() == 18 * 17 / 2
