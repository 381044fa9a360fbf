"""Digests, folder listings, and writes that leave either the whole result or none."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

DIGEST_LENGTH = 32
PARTIAL_PREFIX = ".partial-"
OWN_FOLDER_MARK = ".coupdate"
"""An empty file in each folder of results and each cache, so that none is listed as data."""


def digest_bytes(data: bytes) -> str:
    """The first DIGEST_LENGTH hexadecimal digits of the SHA-256."""
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]


def digest_file(path: str | Path) -> str:
    """As `digest_bytes` of the file's contents, without holding them all in memory."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]


def digest(*values: object) -> str:
    """A hash of the values as JSON, the same in every process and for any order of dict keys."""
    return digest_bytes(json.dumps(values, sort_keys=True, default=str).encode())


def walk(folder: str) -> Iterator[str]:
    """The files below a folder, as relative paths. A link that leads in a circle is left alone."""
    followed: set[str] = set()
    waiting = [("", [Path(folder).resolve()])]
    for prefix, trail in waiting:
        if not os.access(trail[-1], os.R_OK):  # such as lost+found
            continue
        with os.scandir(trail[-1]) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
        if prefix and any(entry.name == OWN_FOLDER_MARK for entry in entries):
            continue
        for entry in entries:
            if entry.is_symlink() and Path(entry.path).is_dir():
                target = Path(entry.path).resolve()
                if entry.path not in followed and not any(p.is_relative_to(target) for p in trail):
                    followed.add(entry.path)
                    waiting.append((f"{prefix}{entry.name}/", [*trail, target]))
            elif not entry.is_dir(follow_symlinks=False):
                yield prefix + entry.name
            elif entry.name != ".snakemake":
                waiting.append((f"{prefix}{entry.name}/", [*trail, Path(entry.path)]))


@contextmanager
def atomic(target: str | Path) -> Iterator[Path]:
    """Yield a path at which to make a file; it becomes `target` on success."""
    target = Path(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        draft.replace(target)


def write_json(target: str | Path, value: object, indent: int | None = None) -> None:
    """Replace `target` in one step, so that no reader sees half a file. Makes its folders."""
    with atomic(target) as draft:
        draft.write_text(json.dumps(value, indent=indent), encoding="utf-8")


def read_json(path: str | Path) -> Any:
    """The value that a JSON file holds, whatever the locale's encoding."""
    return json.loads(Path(path).read_bytes())
