"""The product away from its checkout."""

import shutil
import sys

import pytest

from tests.studies import FACE, ROOT
from tests.test_versions import uv

pytestmark = pytest.mark.slow
SMALL = ["--verbose", "--config", "synthetic={subjects: 2, sessions: 1}"]


def installed(source, folder):
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, "--constraint", ROOT / "requirements.lock", source)
    return folder / "bin/coupdate"


def test_a_wheel_has_the_workflow_and_its_demo(workspace):
    """test_versions.py takes an installed study all the way to its report."""
    uv("build", "--wheel", "--out-dir", workspace.path, ROOT)
    command = installed(next(workspace.path.glob("*.whl")), workspace.path / "venv")
    assert workspace.call([command, "init"], PYTHONPATH="").code == 0
    small_demo = [command, "run", "study.yaml", "results/demo/scores/face/scores.parquet", *SMALL]
    outcome = workspace.call(small_demo, PYTHONPATH="")
    assert outcome.jobs["write_scores"] == 1 and str(ROOT) not in outcome.text
    assert not workspace.call(small_demo, PYTHONPATH="").jobs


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
