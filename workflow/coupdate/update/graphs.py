"""Experiment 1: the graph that joins each of a subject's samples to those it would accept."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components, shortest_path

from coupdate.config.simulation import Simulation, Traffic
from coupdate.parts import applicable
from coupdate.update.measures import gallery_rates
from coupdate.update.operating import for_runs
from coupdate.update.population import Population
from coupdate.update.recipe import Recipe
from coupdate.update.records import ACCEPT, UPDATE
from coupdate.update.simulator import simulate
from coupdate.update.streams import draw_streams

RECOMMENDED = 3
FIRST_TEMPLATES_TRIED, RUNS_EACH = 12, 10


def graphs_of(population: Population, subject: int, thresholds: np.ndarray) -> np.ndarray:
    """bool [view, reference, probe], at the update thresholds of the first repeat."""
    return population.own_scores(subject) > thresholds[subject, 0, UPDATE][:, None, None]


def reachable(edges: np.ndarray) -> np.ndarray:
    """bool [first template, sample]: the gallery that self-update ends with."""
    return np.isfinite(shortest_path(edges, unweighted=True))


def clusters_of(edges: np.ndarray) -> np.ndarray:
    """Each sample's path-based cluster, numbered from the largest."""
    found = connected_components(edges, directed=False)[1]
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]


def best_enrolment(edges: np.ndarray, usable: np.ndarray, count: int) -> list[int]:
    """In turn, the sample that adds most to what can be reached, then to what is accepted."""
    reach, chosen = reachable(edges), list[int]()
    while len(chosen) < min(count, usable.sum()):
        gains = [(sets & ~sets[chosen].any(axis=0)).sum(axis=1) for sets in (edges, reach)]
        chosen.append(
            next(int(i) for i in np.lexsort(gains)[::-1] if usable[i] and i not in chosen)
        )
    return chosen


def describe_graphs(population: Population, thresholds: np.ndarray) -> dict[str, pd.DataFrame]:
    """Tables of each sample's cluster, degree and reach, and of each subject's totals by view."""
    nodes = []
    for subject, (member, span) in enumerate(
        zip(population.members, population.spans, strict=True)
    ):
        for view, edges in enumerate(graphs_of(population, subject, thresholds)):
            rank = np.full(len(edges), np.nan)
            best = best_enrolment(edges, population.usable[view, span], RECOMMENDED)
            rank[best] = 1 + np.arange(len(best))
            columns = {
                "view": population.views[view],
                "subject": member.name,
                "sample": population.samples[view]["sample"].to_numpy()[span],
                "cluster": clusters_of(edges),
                "degree": (edges | edges.T).sum(axis=0),
                "reach": reachable(edges).sum(axis=1),
                "enrolment_rank": rank,
            }
            nodes.append(pd.DataFrame(columns))
    table = pd.concat(nodes).astype({"enrolment_rank": "Int64"})
    marked = table.assign(isolated=table["degree"] == 0, dominant=table["cluster"] == 0)
    marked["best"] = table["sample"].where((table["enrolment_rank"] == 1).fillna(False))
    clusters = marked.groupby(["view", "subject"], sort=False).agg(
        samples=("sample", "size"),
        clusters=("cluster", "nunique"),
        isolated=("isolated", "sum"),
        dominant_size=("dominant", "sum"),
        mean_degree=("degree", "mean"),
        mean_reach=("reach", "mean"),
        best_reach=("reach", "max"),
        best_template=("best", "first"),
    )
    return {"graph_nodes": table, "clusters": clusters.reset_index()}


def example_edges(
    population: Population, thresholds: np.ndarray, clusters: pd.DataFrame, named: list[str]
) -> dict[str, pd.DataFrame]:
    """The graphs to draw: of the subjects named, or else of the easiest and the hardest.

    The easiest has the largest share of its samples in the dominant cluster, averaged over the
    views, and the hardest the smallest. The mean degree breaks ties.
    """
    with_shares = clusters.assign(share=clusters["dominant_size"] / clusters["samples"])
    ranked = (
        with_shares.groupby("subject")[["share", "mean_degree"]]
        .mean()
        .sort_values(["share", "mean_degree"])
    )
    chosen = {m.name: "chosen" for m in population.members if {m.name, *m.subjects} & set(named)}
    chosen = chosen or {ranked.index[-1]: "easy", ranked.index[0]: "hard"}
    rows = [
        (member.name, view, one, other)
        for subject, member in enumerate(population.members)
        if member.name in chosen
        for view, edges in zip(
            population.views, graphs_of(population, subject, thresholds), strict=True
        )
        for one, other in np.argwhere(np.triu(edges | edges.T))
    ]
    return {
        "example_subjects": pd.DataFrame(chosen.items(), columns=["subject", "kind"]),
        "example_edges": pd.DataFrame(rows, columns=["subject", "view", "one", "other"]),
    }


def first_template_effect(
    population: Population, thresholds: np.ndarray, settings: Simulation, seed: int
) -> pd.DataFrame:
    """The final FRR from first templates of low to high degree, all on the same attempts."""
    traffic = Traffic(
        runs=RUNS_EACH,
        rounds=settings.rounds,
        per_round=settings.per_round,
        impostor_rate=0,
        pairing=settings.pairing,
    )
    rows = []
    for subject, (member, span) in enumerate(
        zip(population.members, population.spans, strict=True)
    ):
        limits = for_runs(thresholds[subject, :1], RUNS_EACH * FIRST_TEMPLATES_TRIED)
        drawn = draw_streams(population, subject, traffic, seed)
        repeated: dict[str, Any] = {
            key: np.concatenate([value] * FIRST_TEMPLATES_TRIED)
            for key, value in vars(drawn).items()
            if isinstance(value, np.ndarray)
        }
        for view, edges in enumerate(graphs_of(population, subject, thresholds)):
            by_degree = [
                i
                for i in np.argsort(edges.sum(axis=1), kind="stable")
                if population.usable[view, span][i]
            ]
            tried = np.take(
                by_degree, np.linspace(0, len(by_degree) - 1, FIRST_TEMPLATES_TRIED, dtype=int)
            )
            streams = replace(drawn, **repeated | {"captures": repeated["captures"].copy()})
            streams.captures[:, view, 0] = span.start + tried.repeat(RUNS_EACH)
            for policy in applicable(["static", "self", "co"], len(population.views)):
                history = simulate(population, streams, Recipe(policy), limits)
                frr = gallery_rates(
                    population, subject, streams, history, limits[:, ACCEPT], with_impostors=False
                )["frr"]
                final = frr[:, view, -1].reshape(-1, RUNS_EACH).mean(axis=1)
                rows.append(
                    (
                        policy,
                        population.views[view],
                        member.name,
                        final.min(),
                        final.mean(),
                        final.max(),
                    )
                )
    return pd.DataFrame(
        rows, columns=["policy", "view", "subject", "best_frr", "mean_frr", "worst_frr"]
    )
