import os
from pathlib import Path

import pytest

from tests.studies import Workspace


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets described in docs/data.md."""
    folder = os.environ.get("COUPDATE_DATA")
    if not (folder and Path(folder).is_dir()):
        pytest.skip("COUPDATE_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)
