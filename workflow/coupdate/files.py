"""Digests, and writes that leave either the whole result or none."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

DIGEST_LENGTH = 32
PARTIAL_PREFIX = ".partial-"


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]


def digest_file(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]


def digest(*values: Any) -> str:
    return digest_bytes(json.dumps(values, sort_keys=True, default=str).encode())


@contextmanager
def atomic(target: str | Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; it becomes `target` on success."""
    target = Path(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if draft.is_dir() and target.is_dir():
            shutil.rmtree(target)
        draft.replace(target)


def write_json(target: str | Path, value: Any, indent: int | None = None) -> None:
    with atomic(target) as draft:
        draft.write_text(json.dumps(value, indent=indent), encoding="utf-8")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())
