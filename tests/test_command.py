import shutil

import pytest
import yaml
from coupdate.cli import main

from tests.studies import FACE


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
        main(["inspect", "images/face/s001/1_1.png", "--matcher", "minutiae"])
