"""Noticing changed files without reading them."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from coupdate.files import digest, read_json, walk, write_json

CLOCK_TICK_NS = 2_000_000_000
"""The coarsest file time in use. A file this young could change again and look the same."""


def state_of(path: str | Path, doubt_young: bool = False) -> str:
    """Changes with any write. Copying an older file over this one keeps mtime, but never ctime."""
    try:
        stat = os.stat(path)  # noqa: PTH116 (Path objects would double the time of an idle run)
    except OSError:
        return "absent"
    if doubt_young and (now := time.time_ns()) - stat.st_ctime_ns < CLOCK_TICK_NS:
        return f"young {now}"
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def signature(paths: Iterable[str]) -> str:
    """Changes when any of these files does, or any file under these folders."""
    files = [
        file
        for path in sorted(paths)
        for file in ([f"{path}/{name}" for name in walk(path)] if Path(path).is_dir() else [path])
    ]
    return digest([(file, state_of(file, doubt_young=True)) for file in files])


def read_record(path: str | Path) -> dict[str, Any]:
    """One of the workflow's own notes. A damaged one counts as none, and is made again."""
    try:
        record = read_json(path)
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


class Memory:
    """What was found in files, kept between runs for as long as the files do not change."""

    def __init__(self, path: Path) -> None:
        self.path, self.known, self.current = path, read_record(path), dict[str, Any]()

    def of(self, file: str | Path, read: Callable[[Any], Any]) -> Any:
        """`read(file)`, which must be the same function each time."""
        return self.recall(f"{file} {state_of(file, doubt_young=True)}", lambda: read(file))

    def recall(self, key: str, find: Callable[[], Any]) -> Any:
        if key not in self.current:
            self.current[key] = self.known[key] if key in self.known else find()
        return self.current[key]

    def save(self) -> None:
        if self.current != self.known:
            write_json(self.path, self.current)
