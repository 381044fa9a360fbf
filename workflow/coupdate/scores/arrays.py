"""The file format of shards, tiles and fitted matchers: named arrays and a format version."""

from pathlib import Path
from typing import Any

import numpy as np

from coupdate.errors import InputError
from coupdate.files import atomic

FORMAT_VERSION = 1


def check_version(version: int, path: str | Path) -> None:
    """Raise InputError if the file at `path` has a later format than this code reads."""
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}, and this coupdate reads up to {FORMAT_VERSION}. "
            "Upgrade coupdate."
        )


def save_arrays(path: str | Path, /, **arrays: Any) -> None:
    """Write an .npz file of the arrays and the format's version, whole or not at all."""
    with atomic(path) as draft, draft.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, **arrays)


def load_arrays(path: str | Path) -> np.lib.npyio.NpzFile:
    """The open .npz file, for a `with` block. Raises InputError if its format is too new."""
    stored = np.load(path)
    check_version(int(stored["format_version"]), path)
    return stored
