"""Receipts: what each job was given, and what it wrote.

They tell when a result is out of date, and which files are the workflow's own to replace.
"""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from coupdate.files import digest_file, write_json
from coupdate.pipeline.watching import read_record

SET_ASIDE = "set_aside"


@dataclass(frozen=True)
class Receipt:
    sources: dict[str, str] = field(default_factory=dict)
    """The job's params and code, by dotted names."""
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    """Digests, by paths in the study's folder."""


def flattened(values: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """Nested dicts as a single one, from dotted keys to each value's JSON."""
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, dict) and value:
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = json.dumps(value, default=str)
    return flat


def digest_if_present(path: Path) -> str | None:
    """The digest of a file's contents, or None if there is no such file."""
    return digest_file(path) if path.is_file() else None


@dataclass(frozen=True)
class Receipts:
    """A study's receipts, each named after its job's first output."""

    folder: Path
    digest: Callable[[Path], str | None] = digest_if_present

    def name(self, path: str | Path) -> str:
        return str(Path(path).relative_to(self.folder))

    def _path(self, name: str) -> Path:
        return self.folder / ".work/receipts" / f"{name}.json"

    def names(self) -> list[str]:
        home = self.folder / ".work/receipts"
        return [str(path.relative_to(home).with_suffix("")) for path in home.rglob("*.json")]

    def read(self, name: str) -> Receipt:
        with suppress(TypeError):
            return Receipt(**read_record(self._path(name)))
        return Receipt()

    def write(self, name: str, receipt: Receipt) -> None:
        write_json(self._path(name), vars(receipt))

    def altered(self, files: dict[str, str]) -> Iterator[str]:
        return (name for name, then in files.items() if self.digest(self.folder / name) != then)

    def protect(self, name: str, receipt: Receipt) -> None:
        """Before a file is replaced: keep a copy, unless it is just as a job wrote it."""
        path = self.folder / name
        if name.startswith(".work/") or not (path.is_file() and path.stat().st_size):
            return
        if (found := self.digest(path)) != receipt.outputs.get(name):
            copy = self.copy_of(name, str(found))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)

    def protect_outputs(self, paths: list[str]) -> None:
        """Before Snakemake deletes a job's outputs, which it does as the job starts."""
        receipt = self.read(self.name(paths[0]))
        for path in paths:
            self.protect(self.name(path), receipt)

    def copy_of(self, name: str, digest: str) -> Path:
        return self.folder / SET_ASIDE / digest[:8] / name

    def remove(self, files: dict[str, str]) -> None:
        """Only those that are as they were written, and then the folders that this empties."""
        for name in files.keys() - set(self.altered(files)):
            self.unlink(self.folder / name)

    def withdraw(self, name: str) -> None:
        self.remove(self.read(name).outputs)
        self.unlink(self._path(name))

    def unlink(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink()
            for folder in path.relative_to(self.folder).parents[:-1]:
                (self.folder / folder).rmdir()
