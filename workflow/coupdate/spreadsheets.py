"""Keeping the user's text from running as a formula."""

import re

FORMULA = re.compile(r"(?![+-]?[0-9.]+$)[=+\-@\t\r]")


def as_text(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell
