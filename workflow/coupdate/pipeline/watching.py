"""Noticing changed files without reading them."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from coupdate.files import digest, read_json, write_json

CLOCK_TICK_NS = 2_000_000_000
"""The coarsest file time in use. A file this young could change again and look the same."""


def state_of(path: str) -> str:
    """Copying an older file over this one keeps size and mtime at will, but never ctime."""
    try:
        stat = os.stat(path)  # noqa: PTH116 (Path objects would double the time of an idle run)
    except OSError:
        return "absent"
    if (now := time.time_ns()) - stat.st_ctime_ns < CLOCK_TICK_NS:
        return f"young {now}"
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def signature(paths: Iterable[str]) -> str:
    """Changes when any of these files does, or any file under these folders."""
    return digest([(file, state_of(file)) for path in sorted(paths) for file in _files(path)])


def _files(path: str) -> Iterator[str]:
    yield path
    for parent, folders, names in os.walk(path, followlinks=True):
        folders.sort()
        yield from (f"{parent}/{name}" for name in sorted(names))


def remembered_digests(paths: Sequence[str], memory: Path, read: Callable[[str], str]) -> list[str]:
    """Digests by `read`, of only those files that have changed since `memory` was written."""
    known = read_json(memory) if memory.exists() else {}
    states = [f"{path} {state_of(path)}" for path in paths]
    current = {
        state: known.get(state) or read(path) for path, state in zip(paths, states, strict=True)
    }
    if current != known:
        write_json(memory, current)
    return [current[state] for state in states]
