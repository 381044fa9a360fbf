"""Machines unlike a developer's: other libraries, broken modules and nowhere to write."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from coupdate.errors import FailureToAcquire, InputError
from coupdate.plugins import load_class
from coupdate.samples.images import decode_image
from PIL import Image

from tests.studies import ROOT

RIDGES = (128 + 100 * np.sin(np.add.outer(np.arange(300), np.arange(260)) / 2)).astype(np.uint8)
FACES = """
import numpy as np
from coupdate import InputError, make_matcher
faces = list(np.random.default_rng(0).integers(0, 255, (4, 64, 64), np.uint8))
"""


def python(code, folder, **variables):
    """What the code prints, in a fresh process that imports from `folder` first."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "workflow")} | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_demo_installs_no_extra():
    commands = subprocess.check_output(["make", "--dry-run", "--always-make", "demo"], cwd=ROOT)
    assert b"pip install" in commands and b".[" not in commands


@pytest.fixture
def wsq_file():
    codec = pytest.importorskip("_wsq")
    return codec.compress(RIDGES.tobytes(), *RIDGES.shape, 12)


def test_wsq_is_decoded(wsq_file):
    assert np.abs(decode_image(wsq_file).astype(int) - RIDGES).mean() < 5


@pytest.mark.parametrize("length", [2, 100, -100])
def test_a_truncated_wsq_is_a_failure(wsq_file, length):
    with pytest.raises(FailureToAcquire, match="damaged"):
        decode_image(wsq_file[:length])


def test_a_huge_wsq_is_refused_before_it_is_decoded(wsq_file):
    size = wsq_file.index(b"\xff\xa2") + 6
    with pytest.raises(FailureToAcquire, match="over the limit"):
        decode_image(wsq_file[:size] + (9000).to_bytes(2) * 2 + wsq_file[size + 4 :])


def test_a_broken_wsq_plugin_affects_only_wsq(tmp_path):
    (tmp_path / "wsq.py").write_text("raise AttributeError('not for this Pillow')")
    Image.fromarray(RIDGES).save(tmp_path / "a.png")
    code = r"""
from coupdate.samples.images import FailureToAcquire, decode_image, load_image
print(load_image("a.png").shape)
try:
    decode_image(b"\xff\xa0")
except FailureToAcquire as failure:
    print(failure)
"""
    printed = python(code, tmp_path)
    assert str(RIDGES.shape) in printed and "not for this Pillow" in printed


def test_opencv_5_matches_cropped_faces_and_says_why_it_finds_none(tmp_path):
    code = f"""
import cv2
del cv2.CascadeClassifier
{FACES}
for name in "pca", "uclbp", "surf":
    assert make_matcher(name, cropped=True).extract(faces)[0].size
assert make_matcher("uclbp").extract(faces[:1], eyes=[(20, 25, 44, 25)])[0].size
try:
    make_matcher("uclbp").extract(faces)
except InputError as error:
    print(error)
"""
    assert "--force-reinstall --no-deps 'opencv-python-headless<5'" in python(code, tmp_path)


@pytest.mark.parametrize("writable", [True, False])
def test_kernels_are_cached_if_they_can_be_and_run_anyway(tmp_path, writable):
    """A file in a folder's place stops root too, which permissions would not."""
    package, home = tmp_path / "coupdate", tmp_path / "home"
    shutil.copytree(ROOT / "workflow/coupdate", package, ignore=lambda *_: ["__pycache__"])
    home.touch()
    if not writable:
        for module in package.rglob("__init__.py"):
            module.with_name("__pycache__").touch()
    code = f"{FACES}pca = make_matcher('pca', components=2)\nfound = pca.extract(faces)\n"
    code += "print(pca.compare(found, found).shape)"
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(home))
    assert "(4, 4)" in python(code, tmp_path, **nowhere)
    assert any(package.rglob("*.nbi")) == writable


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """The message for loading `name`, with `source` in mine.py."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def message(source, name="mine:Matcher"):
        (tmp_path / "mine.py").write_text(source)
        with pytest.raises(InputError) as raised:
            load_class(name)
        return str(raised.value)

    yield message
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import mine_too", "No module named 'mine_too'"),
        ("from os import nothing", "ImportError"),
        ("os.nothing", "AttributeError"),
        ("open('weights.bin')", "FileNotFoundError"),
        ("raise SystemExit(2)", "SystemExit"),
        ("def", "SyntaxError"),
    ],
)
def test_a_module_that_fails_is_not_called_missing(refusal, line, cause):
    message = refusal(f"import os\n{line}\n")
    assert cause in message and "line 2" in message and "mine.py" in message
    assert "Install" not in message


def test_a_missing_class_is_not_called_a_missing_module(refusal):
    message = refusal("class Macher: ...")
    assert "Did you mean 'Macher'?" in message and "Install" not in message


@pytest.mark.parametrize("name", ["absent:Matcher", "absent.below:Matcher"])
def test_a_missing_module_is_to_be_installed(refusal, name):
    assert "Install the module, or put it in" in refusal("", name)
