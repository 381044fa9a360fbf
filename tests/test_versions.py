"""The versions and platforms that pyproject.toml promises."""

import os
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
import yaml
from coupdate.synthetic.folders import write_images

from tests.studies import ROOT

pytestmark = pytest.mark.slow
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHON = PROJECT["requires-python"].removeprefix(">=")
FLOORS = [
    requirement.replace(">=", "==")
    for requirement in [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["wsq"]]
]
PATTERN = "{subject}/{session}_{sample}.png"
STUDY = {
    "name": "study",
    "views": {
        "face": {"images": "face", "pattern": PATTERN, "matcher": "pca", "components": 8},
        "surf": {"images": "face", "pattern": PATTERN, "matcher": "surf", "cropped": True},
        "thumb": {"images": "thumb", "pattern": PATTERN, "matcher": "minutiae"},
        "table": {"features": "features.csv"},
        "vendor": {"scores": "scores.csv", "pattern": "{subject}_{sample}", "higher_is": "similar"},
    },
    "systems": {"both": {"views": ["face", "thumb"]}},
    "thresholds": {"fractions": [1.0], "repeats": 1},
    "simulation": {"runs": 2, "rounds": 4},
    "decision": {"far": 0.05, "runs": 2, "update_far": [0], "caps": [5], "keep": ["oldest"]},
}


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def write_study(folder, subjects=16, samples=4):
    write_images(folder, 1, subjects, 2, samples // 2, ["face", "thumb"])
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(subjects), samples)
    vectors = rng.normal(size=(subjects, 8))[owners] + rng.normal(0, 0.5, (len(owners), 8))
    table = pd.DataFrame(vectors).add_prefix("x").assign(subject=owners)
    table.to_csv(folder / "features.csv", index=False)
    ids = [f"{owner}_{row}" for row, owner in enumerate(owners)]
    pairs = pd.MultiIndex.from_product([ids, ids], names=["probe", "reference"])
    pd.Series((vectors @ vectors.T).ravel(), pairs, name="score").to_csv(folder / "scores.csv")
    (folder / "study.yaml").write_text(yaml.safe_dump(STUDY))


def check_study(folder, venv):
    write_study(folder)
    done = subprocess.run(
        [venv / "bin/coupdate", "run", "study.yaml"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-5000:]
    assert "</html>" in (folder / "results/study/report.html").read_text()
    rates = pd.read_csv(folder / "results/study/tables/matchers.csv", index_col="view")
    assert (rates.loc[list(STUDY["views"]), "eer"] < 0.3).all()
    assert len(pd.read_csv(folder / "results/study/tables/decision_options.csv"))


@pytest.mark.skipif(
    not sys.version.startswith(f"{PYTHON}."), reason="the floors are for the oldest Python"
)
def test_a_study_runs_at_the_lowest_declared_versions(tmp_path):
    """They are pinned: a resolver would quietly raise a floor that cannot be installed."""
    venv = tmp_path / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, ROOT, *FLOORS)
    check_study(tmp_path, venv)


@pytest.mark.parametrize("machine", ["aarch64", "x86_64"])
def test_the_test_tools_can_be_installed_with_old_glibc(machine):
    uv(
        *("pip", "compile", ROOT / "pyproject.toml", "--extra", "dev"),
        *("--constraint", ROOT / "requirements.lock", "--python-version", PYTHON),
        *("--python-platform", f"{machine}-manylinux_2_28", "--only-binary", ":all:"),
        *("--no-binary", "connection-pool,mahotas,wsq"),  # these are built where no wheel fits
    )
