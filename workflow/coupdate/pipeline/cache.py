"""The files in the cache. Each has its key in its name, so it is right if it is whole."""

import re
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from coupdate.files import digest
from coupdate.pipeline.watching import Memory

KEY_LENGTH = 12
KEYS = rf"[0-9a-f]{{{KEY_LENGTH}}}(-[0-9a-f]{{{KEY_LENGTH}}})*"


def shard_name(keys: list[str]) -> str:
    """The file stem of the shard that holds the samples with these keys, in this order."""
    return digest(keys)[:KEY_LENGTH]


@dataclass(frozen=True)
class Cache:
    folder: Path
    memory: Memory

    def is_whole(self, path: str | Path) -> bool:
        return self.memory.of(path, _passes_its_checksums)

    def files(self, home: str) -> list[Path]:
        found = sorted((self.folder / home).glob("*.npz"))
        return [path for path in found if re.fullmatch(KEYS, path.stem) and self.is_whole(path)]


def _passes_its_checksums(path: str | Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.testzip() is None and "format_version.npy" in archive.namelist()
    except Exception:  # a damaged zip raises errors of many kinds
        return False
