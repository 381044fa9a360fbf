import os
from pathlib import Path

import pytest

from tests.studies import VECTORS, Workspace


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets described in docs/data.md."""
    folder = os.environ.get("COUPDATE_DATA")
    if not (folder and Path(folder).is_dir()):
        pytest.skip("COUPDATE_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def dlib_models():
    """The folder of dlib's model files."""
    if not (folder := os.environ.get("COUPDATE_DLIB_MODELS")):
        pytest.skip("COUPDATE_DLIB_MODELS names no folder")
    return folder


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    place = Workspace(tmp_path_factory.mktemp("vectors"))
    place.vectors()
    assert place.run(VECTORS, "matchers").jobs
    return place


@pytest.fixture
def built(built_once, tmp_path):
    """A small study of vectors, built as far as its error rates."""
    return built_once.copy(tmp_path / "study")
