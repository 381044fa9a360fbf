"""Where a study's files go, and who may read them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from stat import S_IRWXG, S_IRWXO, S_ISGID, S_IXGRP, S_IXOTH

from coupdate.errors import InputError
from coupdate.files import OWN_FOLDER_MARK

STORE_FILES = ("scores.parquet", "_samples.parquet", "_about.json")
CACHED_RULES = ("fit_matcher", "extract_features", "score_tile")
WRITTEN = (
    *(".work", "benchmarks", "figures", "logs", "missing_pairs", "policies", "scores", "tables"),
    *("decision.json", "report.html"),
)
"""All that a run writes in a study's folder, but for synthetic images and files set aside."""


@dataclass(frozen=True)
class Layout:
    folder: Path
    cache: Path

    @property
    def work(self) -> Path:
        return self.folder / ".work"

    def prepare(self, inputs: dict[str, str]) -> None:
        """Make the folders, unless one of `inputs`, by its key in the config, is in the way."""
        homes = [self.cache / rule for rule in CACHED_RULES]
        for output in [*homes, *(self.folder / name for name in WRITTEN)]:
            for key, path in inputs.items():
                if Path(path).resolve().is_relative_to(output.resolve()):
                    raise InputError(
                        f"{key}: {path} lies where this study writes its outputs ({output})."
                        " Move it to a folder of your own."
                    )
        for key, folder in (("cache", self.cache), ("name", self.folder)):
            if files := [path for path in (folder, *folder.parents) if path.is_file()]:
                raise InputError(f"{key}: {files[0]} is a file, where a folder is needed.")
        for folder in [self.folder, *homes]:
            if not (folder / OWN_FOLDER_MARK).exists():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / OWN_FOLDER_MARK).touch()
        self.work.mkdir(exist_ok=True)


def umask_for(inputs: Iterable[str], outputs: list[Path]) -> int:
    """The permissions to withhold in these folders, so that no one reads an output there who
    cannot read one of the inputs."""
    files = {Path(path).resolve() for path in inputs}
    folders = {above for folder in {file.parent for file in files} for above in _line(folder)}
    # A closed folder that also holds the outputs shields them as it does the inputs.
    folders -= set.intersection(*(set(_line(folder.resolve())) for folder in outputs))
    groups, umask = {_group_of_new_files(folder.resolve()) for folder in outputs}, 0
    for path in filter(Path.exists, files | folders):
        stat = path.stat()
        allowed = stat.st_mode if path in folders else stat.st_mode >> 2  # to read, not to search
        if not allowed & S_IXOTH:
            umask |= S_IRWXO
        if not allowed & (S_IXGRP if {stat.st_gid} == groups else S_IXOTH):
            umask |= S_IRWXG
    return umask


def _group_of_new_files(folder: Path) -> int:
    stat = next(filter(Path.exists, _line(folder))).stat()
    return stat.st_gid if stat.st_mode & S_ISGID else os.getegid()


def _line(folder: Path) -> list[Path]:
    return [folder, *folder.parents]


def restrict(paths: Iterable[Path], umask: int) -> None:
    """Take the permissions in `umask` away from those of the paths that exist."""
    for path in paths if umask else []:
        if path.exists() and (mode := path.stat().st_mode) & umask:
            path.chmod(mode & ~umask)
