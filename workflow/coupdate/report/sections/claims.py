"""The table of the papers' claims."""

from collections.abc import Iterator

import pandas as pd

from coupdate.report.blocks import Block, Heading, Table, Text, labels
from coupdate.report.claims import classifier_update, template_update
from coupdate.report.results import Results

PAPERS = {"Template update": template_update.CLAIMS, "Classifier update": classifier_update.CLAIMS}


def judge_claims(results: Results) -> pd.DataFrame:
    rows = [
        (
            paper,
            claim.text,
            system,
            (finding := claim.test(results, system)).verdict,
            finding.evidence,
        )
        for paper, claims in PAPERS.items()
        for claim in claims
        for system in results.systems
    ]
    return pd.DataFrame(rows, columns=["paper", "claim", "system", "verdict", "evidence"])


def blocks(results: Results) -> Iterator[Block]:
    yield Text("Each verdict is computed from this study's data, which are not the papers' own.")
    for paper, rows in judge_claims(results).groupby("paper", sort=False):
        name = paper.lower().replace(" ", "_")
        yield Heading(paper)
        yield Table(
            f"claims_{name}",
            rows.pivot_table("verdict", "claim", "system", aggfunc="first", sort=False)
            .add_prefix("in ")
            .reset_index(),
            labels("claim") | {f"in {system}": (system, str) for system in results.systems},
            "A comparison holds only if its 95% interval over subjects excludes zero.",
        )
        yield Table(
            f"evidence_{name}",
            rows,
            labels("claim", "system", "verdict", "evidence"),
            "The figures behind each verdict",
            folded=True,
        )
