"""Which files of a folder are samples."""

import re
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from coupdate.config.views import FileView
from coupdate.errors import InputError
from coupdate.files import walk
from coupdate.samples.exclusion import is_kept
from coupdate.samples.images import is_image
from coupdate.samples.manifest import read_manifest
from coupdate.samples.pattern import Pattern
from coupdate.samples.sample import Sample, in_order

DEFAULT_PATTERN = "{subject}/{sample}"
STRAY = re.compile(r"(^|/)(\.|__MACOSX/|(thumbs\.db|desktop\.ini|readme[^/]*)$)", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    samples: list[Sample]
    skipped: list[str]
    excluded: list[str] = field(default_factory=list)

    def without(self, ids: list[str]) -> "Listing":
        if not ids:
            return self
        return Listing(list(compress(self.samples, is_kept(self.samples, ids))), self.skipped, ids)


def files_under(folder: str) -> list[str]:
    """Paths relative to `folder`, with forward slashes."""
    if not Path(folder).is_dir():
        raise InputError(
            f"There is no folder {Path(folder).absolute()}. "
            "Relative paths start from the working directory, or from 'data' if it is set."
        )
    return sorted(walk(folder))


def list_files(folder: str, view: FileView) -> Listing:
    """The samples that the view's manifest or pattern finds, in order, and the files skipped."""
    names = files_under(folder)
    if view.manifest:
        samples = _listed(folder, view.manifest)
    else:
        samples = _matching(folder, names, view.pattern or DEFAULT_PATTERN)
    skipped = sorted(set(names) - {sample.sample for sample in samples})
    return Listing(in_order(samples, view.samples_per_subject), skipped)


def _listed(folder: str, manifest: str) -> list[Sample]:
    samples = [s._replace(sample=s.sample.replace("\\", "/")) for s in read_manifest(manifest)]
    if missing := [s.sample for s in samples if not Path(folder, s.sample).is_file()]:
        raise InputError(
            f"{manifest} lists {len(missing)} file(s) that are not in {folder}, such as "
            f"'{missing[0]}'. Correct or remove those rows."
        )
    return samples


def _matching(folder: str, names: list[str], text: str) -> list[Sample]:
    candidates = [name for name in names if not STRAY.search(name)]
    # A field spans folders only if it must, so that a copy in old/ is not a new subject.
    for pattern in (Pattern(text), Pattern(text, spans_folders=True)):
        if samples := [s for name in candidates if (s := _match(folder, name, pattern))]:
            return samples
    if not candidates:
        raise InputError(f"The folder {folder} holds no files.")
    raise InputError(
        f"The pattern '{text}' matches none of the {len(candidates)} files in {folder}, which have "
        f"names like '{candidates[0]}'. Write the pattern for the path below that folder."
    )


def _match(folder: str, name: str, pattern: Pattern) -> Sample | None:
    if sample := pattern.match(name):
        return sample
    sample = pattern.match(name + pattern.extension, name)
    lost_its_extension = not Path(name).suffix[1:].isalpha()
    return sample if sample and lost_its_extension and is_image(Path(folder, name)) else None
