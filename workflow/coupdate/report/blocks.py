"""What a section is made of. Blocks hold plain text; the page escapes it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from coupdate.report.export import to_csv, to_latex
from coupdate.wording import share

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Callable[[Any], str]
ROWS_SHOWN = 100


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    style: str = ""
    """A class in page.css."""
    lead: str = ""
    """Opens the text, in bold."""


@dataclass(frozen=True)
class Card:
    title: str
    style: str
    facts: dict[str, str]


@dataclass(frozen=True)
class Cards:
    cards: list[Card]


@dataclass(frozen=True)
class Terms:
    meanings: dict[str, str]
    summary: str = ""
    """If given, the terms are folded away behind it."""


@dataclass(frozen=True)
class Listing:
    summary: str
    text: str


@dataclass(frozen=True)
class Picture:
    name: str
    draw: Callable[[], "Figure"]
    """It runs in another process, so it must pickle."""
    shows: str
    """What it is a picture of: its alt text, and the start of its caption."""
    caption: str
    """How to read it. It says nothing of what the data will be."""


@dataclass(frozen=True)
class Table:
    name: str
    data: pd.DataFrame
    columns: dict[str, tuple[str, Format]]
    """For each column shown, its heading and its format."""
    caption: str
    folded: bool = False

    @property
    def header(self) -> list[str]:
        return [heading for heading, _ in self.columns.values()]

    @property
    def numeric(self) -> list[bool]:
        return [format is not str for _, format in self.columns.values()]

    @property
    def label_count(self) -> int:
        """How many leading columns say what a row is about. A phone keeps them in view."""
        is_label = [format in (str, share) for _, format in self.columns.values()]
        return 1 if all(is_label) else max(1, is_label.index(False))

    @cached_property
    def rows(self) -> list[list[str]]:
        return [
            [_cell(row, column, format) for column, (_, format) in self.columns.items()]
            for row in self.data[:ROWS_SHOWN].to_dict("records")
        ]

    @property
    def hidden(self) -> int:
        return max(0, len(self.data) - ROWS_SHOWN)

    @property
    def csv(self) -> str:
        return to_csv(self.data)

    @property
    def latex(self) -> str:
        return to_latex(self.header, self.rows, self.numeric)


Block = Heading | Text | Cards | Terms | Listing | Picture | Table


def _cell(row: dict[str, Any], column: str, format: Format) -> str:
    """A value, followed by its interval where the table has one."""
    if pd.isna(row[column]):
        return "n/a"
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    if format is movement:
        return movement(row[column], low, high)
    if pd.isna(low) or pd.isna(high) or low == high:
        return format(row[column])
    return f"{format(row[column])} ({format(low)} to {format(high)})"


def movement(change: float, low: float | None = None, high: float | None = None) -> str:
    """A change of a rate in words, such as "falls by 3.2 points (1.0 to 5.1)"."""
    size = _points(change)
    said = (
        f"{'rises' if change > 0 else 'falls'} by {size} points" if size != "0" else "is unchanged"
    )
    if low is None or high is None or np.isnan(low) or _points(high - low) == "0":
        return said
    if low * high >= 0 and size != "0" and change * (low + high) > 0:
        return f"{said} ({' to '.join(map(_points, sorted([low, high], key=abs)))})"
    ends = (f"{_points(end)} {'higher' if end > 0 else 'lower'}" for end in (low, high))
    return f"{said} ({' to '.join(ends)})"


def _points(change: float) -> str:
    size = 100 * abs(change)
    return "0" if size < 0.005 else f"{size:.1f}" if size >= 1 else f"{size:.2f}"


def whole(count: float) -> str:
    """Rounded to an integer, with commas between the thousands."""
    return f"{count:,.0f}"


def number(value: float) -> str:
    """To three significant digits or, from 1,000 on, to the nearest integer."""
    return f"{value:.3g}" if abs(value) < 1000 else whole(value)


def labels(*names: str) -> dict[str, tuple[str, Format]]:
    """The columns that say what a row is about."""
    return {name: (name.capitalize(), share if name == "fraction" else str) for name in names}


def not_built(reasons: dict[str, str]) -> list[Block]:
    """From each system's reason for lacking a stage, one notice for each distinct reason."""
    systems = defaultdict(list)
    for system, reason in reasons.items():
        systems[reason].append(system)
    return [
        Text(f"Not possible for {', '.join(s)}. {reason}", "notice")
        for reason, s in systems.items()
    ]
