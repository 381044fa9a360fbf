"""Tables as CSV and LaTeX, in which the user's text stays text."""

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


def to_csv(table: pd.DataFrame) -> str:
    guarded = {
        name: table[name].replace(risky)
        for name in table.select_dtypes(exclude=["number", "bool"])
        if (risky := {t: as_text(t) for t in table[name].unique() if as_text(str(t)) != str(t)})
    }
    return table.assign(**guarded).to_csv(index=False, lineterminator="\n")


def to_latex(header: list[str], rows: list[list[str]], numeric: list[bool]) -> str:
    """A tabular that needs the booktabs package."""
    escapes = str.maketrans(LATEX_SPECIALS)
    first, *rest = (
        " & ".join(c.translate(escapes) for c in row) + r" \\" for row in [header, *rows]
    )
    columns = "".join("r" if is_number else "l" for is_number in numeric)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", first, r"\midrule", *rest]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def leading_with(table: pd.DataFrame | None, columns: list[str]) -> pd.DataFrame:
    """The table with these columns first; just their names where there is no table."""
    if table is None:
        return pd.DataFrame(columns=columns)
    return table[list(dict.fromkeys([*columns, *table]))]
