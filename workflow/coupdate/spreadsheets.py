"""Keeping the user's text from running as a formula."""

import re

FORMULA = re.compile(r"(?![+-]?[0-9.]+$)[=+\-@\t\r]")


def as_text(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell
