"""What a section is made of. Blocks hold plain text; the page escapes it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from coupdate.report.export import to_csv, to_latex
from coupdate.wording import share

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
class Listing:
    summary: str
    text: str


@dataclass(frozen=True)
class Picture:
    name: str
    draw: Callable[[], Any]
    """Returns a matplotlib figure. It runs in another process, so it must pickle."""
    caption: str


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


Block = Heading | Text | Listing | Picture | Table


def _cell(row: dict[str, Any], column: str, format: Format) -> str:
    """A value, followed by its interval where the table has one."""
    if pd.isna(row[column]):
        return "n/a"
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    if pd.isna(low) or pd.isna(high) or low == high:
        return format(row[column])
    return f"{format(row[column])} ({format(low)} to {format(high)})"


def points(change: float) -> str:
    """A difference of two rates, in percentage points."""
    if abs(change) < 5e-5:
        return "0"
    return f"{100 * change:+.1f}" if abs(change) >= 0.01 else f"{100 * change:+.2f}"


def whole(count: float) -> str:
    return f"{count:,.0f}"


def number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 1000 else whole(value)


def labels(*names: str) -> dict[str, tuple[str, Format]]:
    """The columns that say what a row is about."""
    return {name: (name.capitalize(), share if name == "fraction" else str) for name in names}


def not_built(reasons: dict[str, str]) -> list[Block]:
    systems = defaultdict(list)
    for system, reason in reasons.items():
        systems[reason].append(system)
    return [
        Text(f"Not built for {', '.join(s)}. {reason}", "notice") for reason, s in systems.items()
    ]
