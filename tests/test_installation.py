"""The product away from its checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.studies import FACE, ROOT

pytestmark = pytest.mark.slow
SMALL_DEMO = [
    "synthetic={subjects: 4, sessions: 2, samples_per_session: 2}",
    "systems={M1: {views: [thumb, index]}}",
    "thresholds={fractions: [1.0]}",
]


def installed(source, folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run(
        [folder / "bin/pip", "install", "-q", "-c", ROOT / "requirements.lock", source], check=True
    )
    return folder / "bin/coupdate"


def test_a_wheel_runs_the_demo(workspace):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", workspace.path, ROOT],
        check=True,
    )
    command = installed(next(workspace.path.glob("*.whl")), workspace.path / "venv")
    assert workspace.call([command, "init"], PYTHONPATH="").code == 0
    outcome = workspace.call(
        [command, "run", "study.yaml", "--verbose", "--config", *SMALL_DEMO], PYTHONPATH=""
    )
    assert outcome.jobs["write_report"] and str(ROOT) not in outcome.text
    assert not workspace.call(
        [command, "run", "study.yaml", "--verbose", "--config", *SMALL_DEMO], PYTHONPATH=""
    ).jobs


@pytest.mark.skipif(
    not (shutil.which("git") and (ROOT / ".git").exists()), reason="not a git checkout"
)
def test_a_git_url_installs_the_workflow(workspace):
    command = installed(f"git+file://{ROOT}", workspace.path / "venv")
    assert workspace.call([command, "init"], PYTHONPATH="").code == 0
    assert workspace.call([command, "run", "study.yaml", "-n"], PYTHONPATH="").text.count(
        "generate_images"
    )


HOST = """
import coupdate

module biometrics:
    snakefile: str(coupdate.SNAKEFILE)
    config: config["study"]
    prefix: "{prefix}"

use rule * from biometrics as biometrics_*

rule mine:
    input: os.path.join("{prefix}", "results/study/tables/matchers.csv")
    output: "mine.csv"
    shell: "cp {{input}} {{output}}"
"""


@pytest.mark.parametrize("prefix", ["", "sub/folder"])
def test_as_a_module_of_another_workflow(workspace, prefix):
    (workspace.path / "Snakefile").write_text(HOST.format(prefix=prefix))
    workspace.home = workspace.path
    synthetic = {"subjects": 3, "sessions": 2, "samples_per_session": 2, "traits": ["face"]}
    study = {"name": "study", "synthetic": synthetic, "views": {"a": FACE | {"images": "face"}}}
    assert workspace.run({"study": study}, "mine").jobs["biometrics_score_tile"] == 1
    before = (workspace.path / "mine.csv").read_text()
    assert before.startswith("view,genuine")
    assert not workspace.run({"study": study}, "mine").jobs
    study["views"]["a"]["samples_per_subject"] = 3
    assert workspace.run({"study": study}, "mine").jobs["biometrics_score_tile"] == 1
    assert (workspace.path / "mine.csv").read_text() != before
    assert (workspace.path / "results").exists() == (not prefix)
