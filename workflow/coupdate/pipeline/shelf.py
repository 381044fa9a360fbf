"""Scores that planning has read, kept for their job so that a file is parsed only once."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from coupdate.scores.importing import Imported
from coupdate.scores.store import write_store


def shelve(imported: Imported, folder: Path) -> None:
    """Replaces all that is beside `folder`. Only the owner can read it."""
    shutil.rmtree(folder.parent, ignore_errors=True)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "store")).mkdir()
        write_store(draft, imported.samples, imported.about, imported.pairs.in_blocks())
        draft.replace(folder)


def take(folder: Path, target: Path) -> bool:
    """False if they were taken before. Copies get the permissions that the job gives results."""
    try:
        taken = folder.replace(folder.with_name("taken"))
    except OSError:
        return False
    target.mkdir(exist_ok=True)
    for file in taken.iterdir():
        shutil.copyfile(file, target / file.name)
    shutil.rmtree(taken)
    return True
