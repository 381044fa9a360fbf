"""The product away from its checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.studies import FACE, QUICK, ROOT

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
    outcome = workspace.call([command, "run", "study.yaml", "--config", *SMALL_DEMO], PYTHONPATH="")
    assert outcome.jobs["write_report"] and str(ROOT) not in outcome.text
    assert not workspace.call(
        [command, "run", "study.yaml", "--config", *SMALL_DEMO], PYTHONPATH=""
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


def test_as_a_module_of_another_workflow(workspace):
    workspace.images()
    (workspace.path / "Snakefile").write_text(
        "import coupdate\nmodule biometrics:\n    snakefile: str(coupdate.SNAKEFILE)\n    config:"
        " config['study']\nuse rule * from biometrics as biometrics_*\nrule mine:\n    input:"
        " 'results/study/tables/matchers.csv'\n    output: 'mine.csv'\n    shell: 'cp {input}"
        " {output}'\n"
    )
    workspace.home = workspace.path
    config = {"study": QUICK | {"name": "study", "views": {"a": FACE}}}
    assert workspace.run(config, "mine").jobs["biometrics_score_tile"] == 1
    assert (workspace.path / "mine.csv").read_text().startswith("view,genuine")
    assert not workspace.run(config, "mine").jobs
