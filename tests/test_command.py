import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from coupdate.cli import main

from tests.studies import FACE, VECTORS


@pytest.fixture
def here(workspace, monkeypatch):
    monkeypatch.chdir(workspace.path)
    return workspace


def test_init_never_overwrites(here):
    main(["init", "--example", "keystrokes"])
    with pytest.raises(SystemExit, match="exists"):
        main(["init"])
    assert "keystrokes" in (here.path / "study.yaml").read_text()


def test_check_describes_a_study_and_scores_nothing(here, capsys):
    here.images(subjects=3)
    shutil.copy("images/face/s001/1_1.png", "images/face/s001/3_1.png")
    (here.path / "images/face/Thumbs.db").touch()
    (here.path / "study.yaml").write_text(
        yaml.safe_dump({"name": "study", "views": {"face": FACE}})
    )
    main(["check", "study.yaml"])
    printed = capsys.readouterr().out
    for fact in [
        "3 subjects, 19 samples",
        "171 pairs",
        "skipped files: 1",
        "duplicates: 1",
        "simulations",
        "GB",
        "0 seconds on",
    ]:
        assert fact in printed
    assert not list(here.path.rglob("*.npz"))


def test_inspect_draws_prints_and_faces(here):
    here.images(subjects=1, traits=["face", "thumb"])
    main(["inspect", "images/thumb/s001/1_1.png", "dpi=500"])
    main(
        [
            "inspect",
            "images/face/s001/1_1.png",
            "--matcher",
            "surf",
            "cropped=true",
            "-o",
            "face.png",
        ]
    )
    assert {path.name for path in here.path.glob("*.png")} == {"1_1.inspect.png", "face.png"}
    with pytest.raises(SystemExit, match="failure to acquire"):
        main(["inspect", "images/face/s001/1_2.png", "--matcher", "minutiae"])


def test_inspect_never_overwrites(here):
    here.images(subjects=1, traits=["thumb"])
    before = Path("images/thumb/s001/1_2.png").read_bytes()
    with pytest.raises(SystemExit, match="exists"):
        main(["inspect", "images/thumb/s001/1_1.png", "-o", "images/thumb/s001/1_2.png"])
    assert Path("images/thumb/s001/1_2.png").read_bytes() == before


def test_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"coupdate {metadata.version('coupdate')}\n"


def test_a_run_gives_its_answer_in_a_few_lines_whatever_profiles_lie_about(workspace):
    table = workspace.vectors()
    table.loc[0, "e0"] = None
    table.to_csv(workspace.path / "v.csv", index=False)
    for folder in "default", "profiles/default":
        (workspace.path / folder).mkdir(parents=True)
    (workspace.path / "profiles/default/profile.yaml").write_text("dry-run: true")
    config = VECTORS | {"simulation": {"policies": ["co"]}}
    workspace.command(config)
    lines = workspace.coupdate("run", "study.yaml").text.splitlines()
    assert len(lines) < 12 and lines[0].startswith("v: not enough data to decide.")
    assert "View v: 1 of 24 samples gave no features, such as p0/s0 (a missing value)." in lines
    assert "No simulations for v. All of simulation.policies need two views. Add self." in lines
    assert f"Report: {workspace.results / 'report.html'}" in lines
    assert (
        "Finished jobid" in next(workspace.path.glob(".snakemake/log/*.coupdate.log")).read_text()
    )

    workspace.command(config | {"seed": 2})
    text = workspace.coupdate("run", "study.yaml", "matchers").text
    (outdated,) = (line for line in text.splitlines() if line.startswith("Out of date"))
    assert "report.html" in outdated and "matchers.csv" not in outdated
    assert "Report:" not in text and "to decide" not in text


def test_on_a_terminal_there_is_a_bar_and_with_verbose_the_log(built):
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("coupdate"), "run", "study.yaml", "thresholds"]
    run = subprocess.Popen(
        command, cwd=built.path, env=built.environment | {"TERM": "xterm"}, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # how a terminal says that it has closed
        while piece := os.read(ours, 4096):
            shown += piece
    assert run.wait() == 0
    assert b"Thresholds of v" in shown and b"2/3" in shown and b"jobid" not in shown
    assert "Nothing to be done" in built.coupdate(*command[1:], "--verbose").text


@pytest.mark.parametrize("through", ["coupdate", "snakemake"])
def test_ctrl_c_stops_a_run_without_a_traceback(built, through):
    command = built.command(VECTORS, "simulations")
    if through == "coupdate":
        command = [Path(sys.executable).with_name("coupdate"), "run", "study.yaml", "simulations"]
    run = subprocess.Popen(
        command,
        cwd=built.path,
        env=built.environment,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (built.results / "logs/estimate_thresholds/v/1.0.log").exists():
        assert run.poll() is None
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGINT)
    printed = run.communicate()[1]
    assert run.returncode and "Traceback" not in printed and "KeyboardInterrupt" not in printed
    assert built.run(VECTORS, "thresholds").code == 0 and len(built.table("thresholds")) == 12
