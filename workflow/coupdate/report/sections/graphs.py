"""Experiment 1: path-based clusters, the first template, and the independence of views."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from coupdate.report.blocks import Block, Heading, Picture, Table, labels, number
from coupdate.report.networks import Example, draw_clusters, draw_degrees, draw_virtual_paths
from coupdate.report.results import Results
from coupdate.wording import percent, share


def blocks(results: Results) -> Iterator[Block]:
    """Tables of the subjects' graphs, and drawings of some; nothing if none were made."""
    if (clusters := results.rows("clusters")).empty:
        return
    yield Table(
        "cluster_summary",
        cluster_summary(clusters).reset_index(),
        labels("system", "view")
        | {
            "several": ("Subjects with several clusters", percent),
            "isolated": ("Isolated samples", percent),
            "dominant": ("In the dominant cluster", percent),
            "mean_degree": ("Mean degree", number),
            "reach": ("Reached from a random template", percent),
            "best_reach": ("From the best", percent),
        },
        "Two samples are joined when one accepts the other, at thresholds from"
        f" {share(results.top_fraction)} of the data. Self-update never leaves its first template's"
        " cluster. tables/graph_nodes.csv ranks the three best samples to enrol for each subject.",
    )
    nodes = results.rows("graph_nodes")
    first_use = nodes["system"] == nodes.groupby("view")["system"].transform("first")
    yield Picture(
        "degrees",
        partial(draw_degrees, nodes[first_use], results.colours),
        "How many of its subject's other samples each sample is joined to.",
        "Those at 0 are isolated: no gallery accepts them.",
    )
    yield Table(
        "first_template_summary",
        results.rows("first_template")
        .groupby(["system", "view", "policy"], sort=False)
        .mean(numeric_only=True)
        .reset_index(),
        labels("system", "view", "policy")
        | {
            "best_frr": ("Best first template", percent),
            "mean_frr": ("Average", percent),
            "worst_frr": ("Worst", percent),
        },
        "The final FRR by first template. The wider the gap between best and worst, the more"
        " enrolment matters",
        folded=True,
    )
    if len(independence := results.rows("independence")):
        yield Table(
            "independence",
            independence,
            labels("system")
            | {
                "correlation": ("Correlation", number),
                "p_value": ("p-value", number),
            },
            "Co-update assumes that a poor sample in one view says nothing of the other. This is"
            " the rank correlation, within subjects, of how typical the two samples of a capture"
            " are; a p-value under 0.05 speaks against the assumption.",
        )
    for system in clusters["system"].unique():
        yield from _examples(results, system)


def cluster_summary(clusters: pd.DataFrame) -> pd.DataFrame:
    """For each system and view, the means over subjects of how their samples cluster."""
    shares = clusters[["system", "view", "mean_degree"]].assign(
        several=clusters["clusters"] > 1,
        isolated=clusters["isolated"] / clusters["samples"],
        dominant=clusters["dominant_size"] / clusters["samples"],
        reach=clusters["mean_reach"] / clusters["samples"],
        best_reach=clusters["best_reach"] / clusters["samples"],
    )
    return shares.groupby(["system", "view"], sort=False).mean()


def _examples(results: Results, system: str) -> Iterator[Block]:
    examples = [
        Example(
            f"{row.subject} ({row.kind})",
            results.rows("graph_nodes", system=system, subject=row.subject),
            results.rows("example_edges", system=system, subject=row.subject),
            results.rows(
                "admissions",
                system=system,
                subject=row.subject,
                policy="co",
                fraction=results.top_fraction,
            ),
            results.about["images"] if results.config["report"]["thumbnails"] else {},
        )
        for row in results.rows("example_subjects", system=system).itertuples()
    ]
    yield Heading(results.title(system))
    yield Picture(
        f"clusters_{system}",
        partial(draw_clusters, examples),
        f"Example subjects' samples in {system}, joined where one accepts the other.",
        "The paper's Figs. 3 and 4. Each colour is a cluster, hollow samples are isolated, and the"
        " star is the best one to enrol. The easy subject has the largest share of samples in one"
        " cluster, and the hard one the smallest.",
    )
    if len(examples[-1].admissions):
        yield Picture(
            f"virtual_paths_{system}",
            partial(draw_virtual_paths, examples[-1]),
            f"The order in which one run of co-update admits samples in {system}.",
            "The paper's Fig. 5. Each line goes from a template to the other view's sample that it"
            " let in. Colours are the clusters above.",
        )
