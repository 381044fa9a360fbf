"""No user's file is lost, no wrong result is kept, and no biometric data leak."""

import os
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from coupdate.files import walk
from coupdate.pipeline.layout import umask_for
from coupdate.scores.shards import Shard

from tests.studies import FACE, PATTERN, VECTORS


def incomplete_scores(place):
    rng, names = np.random.default_rng(0), [f"p{s}_{k}" for s in range(3) for k in range(2)]
    rows = [(a, b, (a[:2] == b[:2]) + rng.random()) for a in names for b in names if a < b]
    table = pd.DataFrame(rows, columns=["probe", "reference", "score"])
    table.to_csv(place.path / "scores.csv", index=False)
    return {"scores": "scores.csv", "pattern": "{subject}_{sample}", "higher_is": "similar"}


@pytest.mark.slow
def test_users_files_among_the_results_survive(workspace):
    workspace.vectors()
    views = {"v": VECTORS["views"]["v"], "w": incomplete_scores(workspace)}
    assert workspace.run(VECTORS | {"views": views}).jobs
    beside = ["missing_pairs/mine.csv", "figures/mine.png", "scores/v/_notes", "scores/w/mine.txt"]
    in_place = ["missing_pairs/w.csv", "figures/det.png", "tables/matchers.csv"]
    for name in beside + in_place:
        (workspace.results / name).write_text(f"my {name}")

    workspace.vectors(subjects=5)
    assert "kept: results/study/set_aside" in workspace.run(VECTORS).text
    for name in [*beside, "missing_pairs/w.csv"]:
        assert (workspace.results / name).read_text() == f"my {name}"
    kept = {path.read_text() for path in workspace.results.glob("set_aside/*/*/*")}
    assert kept == {"my figures/det.png", "my tables/matchers.csv"}
    assert list(workspace.table("matchers")["subjects"]) == [5]
    assert [path.name for path in (workspace.results / "scores/w").iterdir()] == ["mine.txt"]


@pytest.mark.parametrize("place", ["study/missing_pairs/v.csv", ".cache/score_tile/v.csv"])
def test_an_input_where_outputs_go_is_refused_untouched(workspace, place):
    (path := workspace.path / "results" / place).parent.mkdir(parents=True)
    workspace.vectors(name=path)
    (workspace.path / "link.csv").symlink_to(path)
    error = workspace.run({"views": {"v": {"features": "link.csv"}}}).error
    assert "views.v.features: link.csv lies where this study writes" in error
    assert [found for found in workspace.path.glob("results/**/*") if found.is_file()] == [path]


MEDDLER = """
import os
from pathlib import Path
import numpy as np

class Meddler:
    def extract(self, images):
        return [image[::8, ::8].ravel().astype(float) for image in images]

    def compare(self, probes, references):
        if path := os.environ.get("MEDDLE"):  # an edit, and its undoing
            before, text = os.stat(path), Path(path).read_bytes()
            Path(path).write_bytes(text)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return -np.abs(np.array(probes)[:, None] - np.array(references)).mean(axis=2)

    def __init__(self, weights):
        pass
"""


@pytest.mark.parametrize("changed", ["mine.py", "weights.bin"])
def test_nothing_is_stored_if_its_code_or_data_changed_during_the_run(workspace, changed):
    workspace.images(subjects=2)
    (workspace.path / "mine.py").write_text(MEDDLER)
    (workspace.path / "weights.bin").write_text("1")
    view = {"images": "images/face", "pattern": PATTERN, "matcher": "mine:Meddler"}
    command = workspace.command({"views": {"a": view | {"weights": "weights.bin"}}}, "scores")
    assert f"{changed} changed while" in workspace.call(command, MEDDLE=changed).error
    assert not list(workspace.path.glob("results/.cache/score_tile/**/*.npz"))


def test_a_score_file_that_changes_after_the_plan_is_not_imported(workspace):
    command = workspace.command({"views": {"w": incomplete_scores(workspace)}}, "scores")
    host = f'include: "{workspace.home}/Snakefile"\nonstart:\n    shell("echo >> scores.csv")\n'
    (workspace.path / "Snakefile").write_text(host)
    assert "scores.csv changed while" in workspace.call([*command, "-s", "Snakefile"]).error
    assert not (workspace.results / "scores/w/scores.parquet").exists()


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) * 3 // 4] ^= 1
    path.write_bytes(data)


DAMAGE = {
    ".cache/extract_features/*/*.npz": lambda path: os.truncate(path, 500),
    ".cache/score_tile/*/*/*.npz": flip_a_byte,
    "study/scores/v/scores.parquet": Path.unlink,
    "study/.work/**/*.json": lambda path: os.truncate(path, 0),
    "study/.work/parts/*/*.zip": lambda path: os.truncate(path, 100),
}


@pytest.mark.parametrize("pattern", DAMAGE)
def test_damage_is_rebuilt(built, pattern):
    files = [
        path for path in built.path.glob("results/**/*") if path.suffix in (".npz", ".parquet")
    ]
    before = built.tables(), [path.read_bytes() for path in files]
    for path in built.path.glob(f"results/{pattern}"):
        DAMAGE[pattern](path)
    assert built.run(VECTORS, "matchers").jobs["evaluate_matcher"] == 1
    assert (built.tables(), [path.read_bytes() for path in files]) == before
    assert not (built.results / "set_aside").exists()


def readable_by_others(place):
    files = [path for path in place.path.glob("results/**/*") if path.is_file()]
    return [path for path in files if path.stat().st_size and path.stat().st_mode & 0o077]


def test_outputs_are_no_more_readable_than_inputs(built):
    assert built.results / "scores/v/scores.parquet" in readable_by_others(built)
    (built.path / "v.csv").chmod(0o600)
    assert built.run(VECTORS, "thresholds").jobs
    assert not readable_by_others(built)
    assert built.coupdate("export", "results/study/scores/v", "out.csv").code == 0
    assert stat.S_IMODE((built.path / "out.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("file", "folder", "umask"),
    [(0o644, 0o755, 0), (0o640, 0o755, 0o007), (0o644, 0o700, 0o077), (0o600, 0o755, 0o077)],
)
def test_a_closed_folder_makes_its_files_private(tmp_path, file, folder, umask):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/v.csv").touch()
    (tmp_path / "data/v.csv").chmod(file)
    (tmp_path / "data").chmod(folder)
    assert umask_for([tmp_path / "data/v.csv"], [tmp_path / "results"]) == umask


def cached_vectors(place):
    shards = place.path.glob("results/.cache/extract_features/*/*.npz")
    return [vector for path in shards for vector in Shard.load(path).features]


@pytest.mark.slow
def test_clean_removes_a_deleted_person_and_keeps_the_work_on_the_rest(built):
    assert built.run({"views": {"v": {"features": "v.csv", "metric": "euclidean"}}}, "scores").jobs
    table = built.vectors(subjects=7)
    assert built.run(VECTORS, "scores").jobs["score_tile"] == 1
    before = pd.read_parquet(built.results / "scores/v").astype({"probe": str, "reference": str})
    table[table["subject"] != "p2"].to_csv(built.path / "v.csv", index=False)
    (mine := built.path / "results/.cache/score_tile/mine.npz").write_text("mine")

    assert "still of the earlier data" in built.coupdate("clean", "study.yaml").text
    left = table[table["subject"] != "p2"].iloc[:, 2:].to_numpy()
    left = left / np.linalg.norm(left, axis=1, keepdims=True)
    assert np.allclose(sorted(v[0] for v in cached_vectors(built)), sorted(left[:, 0]), atol=1e-6)
    tiles = [np.load(path) for path in built.path.glob("results/.cache/score_tile/*/*/*.npz")]
    assert sum(t[name].size for t in tiles for name in t if name != "format_version") == 496
    assert mine.exists()

    assert built.run(VECTORS, "scores").jobs == {"write_scores": 1, "scores": 1}
    after = pd.read_parquet(built.results / "scores/v").astype({"probe": str, "reference": str})
    assert len(after.merge(before)) == len(after) == 24 * 23 / 2
    assert not any(b"p2/" in p.read_bytes() for p in built.results.rglob("*.json"))


def test_links_that_loop_are_left_alone(tmp_path):
    for name in "abc":
        (tmp_path / "data" / name).mkdir(parents=True)
        (tmp_path / "data" / name / "1.png").touch()
        (tmp_path / "data" / name / "up").symlink_to("..")
        (tmp_path / "data" / name / "top").symlink_to(tmp_path)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/2.png").touch()
    (tmp_path / "elsewhere/back").symlink_to("../data")
    (tmp_path / "data/d").symlink_to("../elsewhere")
    assert sorted(walk(tmp_path / "data")) == ["a/1.png", "b/1.png", "c/1.png", "d/2.png"]


def test_results_inside_the_folder_of_images_are_not_taken_for_data(workspace):
    workspace.images(subjects=2)
    (workspace.path / "images/face/s001/self").symlink_to("self")
    config = {"views": {"a": FACE | {"images": ".", "pattern": f"images/face/{PATTERN}"}}}
    assert workspace.run(config, "scores").jobs
    assert not workspace.run(config, "scores").jobs
