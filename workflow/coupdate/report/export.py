"""Tables as CSV and LaTeX, in which the user's text stays text."""

import re

import numpy as np
import pandas as pd

from coupdate.spreadsheets import as_text

LATEX_SPECIALS = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
}
LINE_LETTERS = {"small": 66, "scriptsize": 76, "tiny": 90}
PAGE_LINES = 45
"""What LaTeX's own article page holds in each size of font, with some to spare."""
COLUMN_GAP_LETTERS = 2
PIECE = re.compile(r"[^ _/]{1,12}[_/]?|.", re.DOTALL)
"""A line may break after each of these, so that no name is too long for its column."""


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula is quoted."""
    guarded = {
        name: table[name].replace(risky)
        for name in table.select_dtypes(exclude=["number", "bool"])
        if (risky := {t: as_text(t) for t in table[name].unique() if as_text(str(t)) != str(t)})
    }
    return table.assign(**guarded).to_csv(index=False, lineterminator="\n")


def to_latex(header: list[str], rows: list[list[str]], numeric: list[bool]) -> str:
    """A table that fits the page: its cells wrap if it is wide, and it runs on if it is long."""
    lengths = np.array([[len(cell) for cell in row] for row in [header, *rows]])
    widths, size = lengths.max(axis=0) + COLUMN_GAP_LETTERS, "small"
    columns = ["r" if is_number else "l" for is_number in numeric]
    if widths.sum() > LINE_LETTERS[size]:
        widths, size = _wrapped_widths(header, rows)
        shares = widths / widths.sum()
        columns = [
            rf">{{\ragged{'left' if is_number else 'right'}\arraybackslash}}"
            rf"p{{\dimexpr{np.floor(1000 * share) / 1000}\linewidth-2\tabcolsep}}"
            for share, is_number in zip(shares, numeric, strict=True)
        ]
    letters = (widths - COLUMN_GAP_LETTERS).clip(min=1)
    is_long = np.ceil(lengths / letters).max(axis=1).sum() > PAGE_LINES
    kind = "longtable" if is_long else "tabular"
    first, *rest = (" & ".join(map(_as_latex, row)) + r" \\" for row in [header, *rows])
    lines = [
        r"% \usepackage{array, booktabs, longtable}",
        rf"{{\{size}\setlength{{\tabcolsep}}{{3pt}}\noindent",
        rf"\begin{{{kind}}}{{{''.join(columns)}}}",
        *(r"\toprule", first, r"\midrule\endhead" if is_long else r"\midrule", *rest),
        *(r"\bottomrule", rf"\end{{{kind}}}}}", ""),
    ]
    return "\n".join(lines)


def _wrapped_widths(header: list[str], rows: list[list[str]]) -> tuple[np.ndarray, str]:
    """In letters, and the font's size. Each column holds its longest word, and the rest of the
    line goes to those with the longest cells."""
    columns = list(zip(header, *rows, strict=True))
    least = np.array([max(map(len, PIECE.findall(" ".join(each)))) for each in columns])
    wanted = np.array([max(map(len, each[1:]), default=0) for each in columns]) - least
    least, wanted = least + COLUMN_GAP_LETTERS, wanted.clip(min=0) + 0.1
    size = next((size for size, room in LINE_LETTERS.items() if room > least.sum()), "tiny")
    return least + max(0, LINE_LETTERS[size] - least.sum()) * wanted / wanted.sum(), size


def _as_latex(text: str) -> str:
    escapes = str.maketrans(LATEX_SPECIALS)
    words = (PIECE.findall(word) for word in text.split())
    return " ".join(r"\allowbreak{}".join(p.translate(escapes) for p in word) for word in words)


def leading_with(table: pd.DataFrame | None, columns: list[str]) -> pd.DataFrame:
    """The table with these columns first; just their names where there is no table."""
    if table is None:
        return pd.DataFrame(columns=columns)
    return table[list(dict.fromkeys([*columns, *table]))]
