"""Tables that say who each sample is of, and when it was taken."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coupdate.errors import InputError
from coupdate.samples.cells import Block
from coupdate.samples.sample import Sample
from coupdate.samples.tables import Table, having, open_table, simplified
from coupdate.samples.times import instant

ID_COLUMNS = ("file", "path", "filename", "image", "id")
OTHER_NAMES = {"date": ("timestamp", "datetime")}
EYE_COLUMNS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y")


@dataclass(frozen=True)
class Identity:
    """Where a table keeps each part of a sample's identity."""

    subject: int
    session: int | None
    capture: int | None
    date: int | None
    file: int | None
    eyes: list[int]
    quality: int | None
    group: int | None

    @classmethod
    def of(cls, table: Table, subject: str = "subject", **named: str | None) -> Self:
        """`named` gives the user's own names for the columns that have a role."""

        def column(role: str) -> int | None:
            return (
                table.require(name)
                if (name := named.get(role))
                else table.find(role, *OTHER_NAMES.get(role, ()))
            )

        has_eyes = any(table.find(name) is not None for name in EYE_COLUMNS)
        return cls(
            table.require(subject),
            column("session"),
            column("sample"),
            column("date"),
            table.find(*(name for name in ID_COLUMNS if simplified(name) != simplified(subject))),
            [table.require(name) for name in EYE_COLUMNS if has_eyes],
            column("quality"),
            column("group"),
        )

    @property
    def positions(self) -> set[int | None]:
        single = self.subject, self.session, self.capture, self.date, self.file
        return {*single, *self.eyes, self.quality, self.group}

    def samples(self, block: Block, seen: dict[str, int]) -> Iterator[Sample]:
        """`seen` carries ids and their lines from block to block, to catch one given twice."""
        subject, session, capture, date, file, group = (
            [""] * len(block) if position is None else block.ids(position)
            for position in (
                self.subject,
                self.session,
                self.capture,
                self.date,
                self.file,
                self.group,
            )
        )
        eyes = np.array([block.numbers(position) for position in self.eyes]).T
        quality = (
            np.full(len(block), np.nan) if self.quality is None else block.numbers(self.quality)
        )
        for row in range(len(block)):
            parts = subject[row], session[row], capture[row] or str(len(seen) + 1)
            name = file[row] or "/".join(filter(None, parts))
            if name in seen:
                block.fail(
                    row,
                    f"the sample '{name}' is in line {seen[name]} too. Remove one, or name the "
                    "'session' and 'sample' columns that tell them apart.",
                )
            seen[name] = int(block.lines[row])
            yield Sample(
                name,
                subject[row],
                session[row],
                capture[row],
                date[row] and _instant(date[row], block, row),
                tuple(eyes[row].tolist()) if self.eyes and np.isfinite(eyes[row]).all() else None,
                None if np.isnan(quality[row]) else float(quality[row]),
                group[row],
            )


def _instant(text: str, block: Block, row: int) -> str:
    """A date as text that sorts in time order."""
    try:
        return instant(text)
    except (ValueError, OverflowError):
        block.fail(
            row,
            f"write the date '{text}' year first, as 2024-01-31, so it has one reading;"
            " or as a Unix"
            " time. If the column only counts, name it as the 'session'.",
        )


def read_manifest(
    path: str, subject: str = "subject", needs_ids: bool = True, **named: str | None
) -> list[Sample]:
    """The samples in the order of their rows."""
    table = open_table(path, having(subject))
    identity = Identity.of(table, subject, **named)
    if needs_ids and identity.file is None:
        if identity.capture is None:
            raise InputError(f"{path} needs a column 'file' (or 'id') that names each sample.")
        identity = replace(identity, file=identity.capture)
    seen: dict[str, int] = {}
    return [sample for block in table.blocks() for sample in identity.samples(block, seen)]
