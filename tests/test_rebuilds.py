"""After each kind of change: which jobs run, and are the tables those of a clean build?"""

import os
import shutil
import signal
import subprocess
import time
from copy import deepcopy

import pytest
import yaml
from PIL import Image

from tests.studies import PATTERN, QUICK, ROOT, Workspace
from tests.test_workflow import PLUGIN

pytestmark = pytest.mark.slow

VIEW = {"images": "images/face", "pattern": PATTERN, "matcher": "uclbp", "cropped": True}
CONFIG = QUICK | {
    "views": {"a": VIEW, "b": VIEW | {"radius": 1, "images": "other"}},
    "systems": {"M": {"views": ["a"]}},
}
TARGETS = "matchers", "thresholds", "simulations"
DOWNSTREAM = {
    "write_scores": 1,
    "evaluate_matcher": 1,
    "estimate_thresholds": 1,
    "simulate_updates": 1,
}
MATCHED = DOWNSTREAM | {"extract_features": 1, "score_tile": 1}


def work(outcome):
    """The jobs that compute, without those that only gather tables."""
    return {
        rule: n
        for rule, n in outcome.jobs.items()
        if rule not in TARGETS and rule.removeprefix("write_") not in TARGETS
    }


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    place = Workspace(tmp_path_factory.mktemp("built"))
    place.images(subjects=6)
    shutil.move(place.path / "images/face/s006", place.path / "newcomer")
    (place.path / "other").mkdir()
    for path in sorted(place.path.glob("images/face/*/*")):
        Image.open(path).save(path, "BMP")  # all of one size, so that size tells nothing
        (place.path / "other" / path.parent.name).mkdir(exist_ok=True)
        shutil.copy(path, place.path / "other" / path.parent.name)
    assert place.run(CONFIG, *TARGETS).jobs
    return place


@pytest.fixture
def study(first_build, tmp_path):
    place = first_build.copy(tmp_path / "study")
    time.sleep(2)  # until then the files are too young for their times to be trusted
    assert not place.run(CONFIG, *TARGETS).jobs
    return place


def check(place, expected, config=CONFIG):
    assert work(place.run(config, *TARGETS)) == expected
    incremental = place.tables()
    if expected:
        shutil.rmtree(place.path / "results")
        assert place.run(config, *TARGETS).jobs
        assert incremental == place.tables()


def rotate(source, target):
    Image.open(source).rotate(4).save(target, "BMP")


def replace_with_older(folder):
    path = folder / "s001/1_1.png"
    before = path.stat()
    rotate(path, path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - 10**12))
    assert path.stat().st_size == before.st_size


CHANGES = {
    "add an image": (lambda f: rotate(f / "s001/1_1.png", f / "s001/3_1.png"), MATCHED),
    "edit an image": (lambda f: rotate(f / "s001/1_1.png", f / "s001/1_1.png"), MATCHED),
    "replace one by an older file of the same size": (replace_with_older, MATCHED),
    "add a subject": (lambda f: shutil.move(f.parents[1] / "newcomer", f / "s000"), MATCHED),
    "delete an image": (lambda f: (f / "s002/1_2.png").unlink(), DOWNSTREAM),
    "rename an image": (lambda f: (f / "s002/1_2.png").rename(f / "s003/9_9.png"), DOWNSTREAM),
    "touch all images": (lambda f: [path.touch() for path in f.glob("*/*")], {}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_changing_images(study, change):
    apply, expected = CHANGES[change]
    apply(study.path / "images/face")
    check(study, expected)


def test_changing_one_matchers_option_and_back(study):
    config, before = deepcopy(CONFIG), study.tables()
    config["views"]["a"]["cell"] = 14
    shutil.rmtree(study.path / ".snakemake")
    assert work(study.run(config, *TARGETS)) == MATCHED and study.tables() != before
    check(study, DOWNSTREAM)
    assert study.tables() == before


def test_adding_a_fraction_leaves_the_others(study):
    config = CONFIG | {"thresholds": {"fractions": [0.5, 1.0], "repeats": 2}}
    check(study, {"estimate_thresholds": 2, "simulate_updates": 1}, config)


def test_a_dry_run_changes_nothing_and_a_file_target_is_never_stale(study):
    config = CONFIG | {"seed": 2}
    assert "simulate_updates" in study.run(config, "-n", *TARGETS).text
    assert not study.run(CONFIG, *TARGETS).jobs
    assert study.run(config, "results/study/tables/update_curves.csv").jobs["simulate_updates"] == 1


def test_a_second_study_shares_features_and_scores(study):
    jobs = study.run({"name": "second", "views": {"renamed": VIEW}}, "scores").jobs
    assert jobs == {"write_scores": 1, "scores": 1}


def test_editing_code(study):
    study.with_own_code()

    def edit(name, old, new):
        path = study.home / "workflow" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    edit("coupdate/matchers/faces/uclbp.py", '"""Uniform', '# A comment.\n"""The uniform')
    edit("scripts/score_tile.py", "with running", "# A comment.\nwith running")
    check(study, {})
    edit("coupdate/matchers/base.py", "a blank image", "an empty image")
    edit("coupdate/scores/tiles.py", "must give a", "has to give a")
    assert not study.run(CONFIG, "scores").jobs.keys() & {"extract_features", "score_tile"}
    edit("coupdate/matchers/distances.py", "TINY = np.float32(1e-12)", "TINY = np.float32(1e-9)")
    jobs = study.run(CONFIG, "scores").jobs
    assert jobs["score_tile"] == 2 and not jobs["extract_features"]
    assert study.run(CONFIG, *TARGETS).jobs
    edit("coupdate/update/experiment.py", "BAND = (0.05, 0.95)", "BAND = (0.25, 0.75)")
    check(study, {"simulate_updates": 1})
    edit("coupdate/matchers/faces/alignment.py", "else cv2.INTER_LINEAR", "else cv2.INTER_CUBIC")
    check(study, {rule: 1 if rule == "simulate_updates" else 2 for rule in MATCHED})


def test_editing_a_plugins_helper_or_upgrading_a_library_it_uses(workspace):
    workspace.images(subjects=2)
    (workspace.path / "mine.py").write_text("import helper\n" + PLUGIN)
    (workspace.path / "helper.py").write_text("import yaml, scipy\n")
    config = {"views": {"a": {"images": "images/face", "pattern": PATTERN, "matcher": "mine:Even"}}}
    assert workspace.run(config, "scores").jobs["score_tile"]
    (workspace.path / "helper.py").write_text("import yaml, scipy\nx = 1\n")
    assert workspace.run(config, "scores").jobs["score_tile"]
    assert not workspace.run(config, "scores").jobs
    (metadata := workspace.path / "scipy-99.dist-info").mkdir()  # found before the real one
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: scipy\nVersion: 99\n")
    assert workspace.run(config, "scores").jobs["score_tile"]


WHOLE = QUICK | {
    "synthetic": {"subjects": 16, "sessions": 2, "samples_per_session": 2, "traits": ["face"]},
    "views": {
        name: {"images": "face", "pattern": PATTERN, "matcher": name, "cropped": True}
        for name in ("pca", "uclbp")
    },
    "systems": {"M": {"views": ["pca", "uclbp"]}},
    "classifiers": {"confidence_sweep": []},
    "decision": {"runs": 2, "far": 0.05, "update_far": [0], "folds": 2, "keep": ["oldest"]},
}


def results_of(place):
    return place.tables(), (place.results / "decision.json").read_text()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    place = Workspace(tmp_path_factory.mktemp("one_core"))
    assert place.run(WHOLE).jobs
    return results_of(place)


def test_two_cores_give_the_tables_of_one(workspace, expected):
    assert workspace.run(WHOLE, cores=2).jobs
    assert results_of(workspace) == expected
    assert workspace.run(WHOLE, "--report", "snakemake.html").code == 0
    assert "decision.json" in (workspace.path / "snakemake.html").read_text()


def test_killed_in_each_stage_the_same_command_resumes(workspace, expected):
    stages = [
        "Generating",
        "Fitting",
        "Extracting",
        "Scoring",
        "Writing the scores",
        "Error rates",
        "Thresholds",
    ]
    stages += [
        "Simulating",
        "Modelling",
        "Exploring",
        "Updating the",
        "Deciding",
        "Writing the tables",
        "Drawing",
    ]
    while stages:
        run = subprocess.Popen(
            workspace.command(WHOLE),
            cwd=workspace.path,
            env=workspace.environment,
            stderr=subprocess.STDOUT,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        stages.remove(
            next(stage for line in run.stdout for stage in stages if f": {stage}" in line)
        )
        time.sleep(0.15 + len(stages) % 3 / 5)
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
    assert workspace.run(WHOLE).jobs
    assert results_of(workspace) == expected
    assert not list(workspace.results.rglob(".partial-*"))


def can_mount():
    return (
        os.geteuid() == 0
        and subprocess.run(["unshare", "--net", "--mount", "true"]).returncode == 0
    )


@pytest.mark.skipif("not can_mount()")
def test_after_a_full_disk_the_same_command_resumes(workspace, expected):
    script = """
        mkdir results; mount -t tmpfs -o size=100k none results
        for size in 700k 1400k 2000k 100m; do
            "$@" && exit 1; mount -o remount,size=$size results
        done
        "$@" && cp -a results kept
    """
    outcome = workspace.call(
        ["unshare", "--mount", "bash", "-c", script, "-", *workspace.command(WHOLE)]
    )
    assert outcome.code == 0 and "No space left on device" in outcome.text, outcome.text[-3000:]
    (workspace.path / "kept").replace(workspace.path / "results")
    assert results_of(workspace) == expected


@pytest.mark.skipif("not (shutil.which('slurmctld') and can_mount())")
def test_slurm_gives_the_same_tables(workspace, expected):
    (workspace.path / "study.yaml").write_text(yaml.safe_dump(WHOLE | {"name": "study"}))
    without_accounting = ["--slurm-status-command", "squeue", "--slurm-no-account"]
    quick_polls = [
        "--slurm-init-seconds-before-status-checks",
        "2",
        "--seconds-between-status-checks",
        "1",
    ]
    command = ["coupdate", "run", "study.yaml", "--slurm", "--verbose"]
    slurm = ["unshare", "--net", "--mount", str(ROOT / "tests/with-slurm.sh")]
    outcome = workspace.call([*slurm, *command, *without_accounting, *quick_polls])
    assert outcome.code == 0, outcome.text[-3000:]
    assert 10 < outcome.text.count("has been submitted with SLURM") < 28  # 31 jobs, some in groups
    assert results_of(workspace) == expected
