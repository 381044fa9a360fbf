"""The table of the papers' claims."""

from collections.abc import Iterator
from functools import lru_cache

import pandas as pd

from coupdate.report.blocks import Block, Heading, Table, Text, labels
from coupdate.report.claims import classifier_update, template_update
from coupdate.report.claims.verdicts import NOT_TESTABLE
from coupdate.report.results import Results

PAPERS = {"Template update": template_update, "Classifier update": classifier_update}


@lru_cache(1)
def judge_claims(results: Results) -> pd.DataFrame:
    """A row for each claim and system."""
    rows = [
        (title, claim.text, system, *claim.test(results, system))
        for title, paper in PAPERS.items()
        for claim in paper.CLAIMS
        for system in results.systems
    ]
    return pd.DataFrame(rows, columns=["paper", "claim", "system", "verdict", "evidence"])


def blocks(results: Results) -> Iterator[Block]:
    """For each paper, which of its claims hold in each system, and the figures behind that."""
    yield Text(
        "Each claim is tested on this study's data, which are not the papers' own. A comparison is"
        " held or not held only if its 95% interval over subjects lies wholly on one side. It is"
        " inconclusive if the data cannot tell, or leave no room for a gain."
    )
    for title, rows in judge_claims(results).groupby("paper", sort=False):
        name, tested = title.lower().replace(" ", "_"), rows[rows["verdict"] != NOT_TESTABLE]
        yield Heading(title)
        yield Text(f"{PAPERS[title].CITATION}.")
        if len(untested := rows[~rows["claim"].isin(tested["claim"])]):
            count = f"{untested['claim'].nunique()} of its {rows['claim'].nunique()} claims"
            need = untested["evidence"].mode()[0].removeprefix("needs")
            yield Text(f"{count} cannot be tested on these data. Most of them need{need}.")
        if tested.empty:
            continue
        wide = tested.pivot_table("verdict", "claim", "system", aggfunc="first", sort=False)
        yield Table(
            f"claims_{name}",
            wide.fillna("").add_prefix("in ").reset_index(),
            labels("claim") | {f"in {system}": (system, str) for system in wide},
            "What each system's data say."
            + (" A blank cannot be tested there." if wide.isna().any(axis=None) else ""),
        )
        yield Table(
            f"evidence_{name}",
            tested,
            labels("claim", "system", "verdict", "evidence"),
            "The figures behind each verdict",
            folded=True,
        )
