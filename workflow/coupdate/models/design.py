"""The designer's question: how many attempts, and how large a gallery, to reach a given FRR?"""

import numpy as np
import pandas as pd

from coupdate.config.simulation import Simulation, Traffic
from coupdate.models.refined import enrolments, forecast_views
from coupdate.parts import applicable
from coupdate.update.graphs import graphs_of, reachable
from coupdate.update.population import Population

HORIZON = 5
"""Times the simulation's length."""


def limit_frr(edges: np.ndarray, usable: np.ndarray, policy: str, templates: int) -> np.ndarray:
    """Each view's FRR after endless attempts, as a mean over enrolments."""
    firsts = [enrolments(ok, templates) for ok in usable]
    if policy == "self":
        accepted = [reachable(graph).astype(np.float32) @ graph > 0 for graph in edges]
        return np.array(
            [
                1 - sets[first].any(axis=1).mean()
                for sets, first in zip(accepted, firsts, strict=True)
            ]
        )
    # Both galleries fill up, unless neither enrolment accepts anything, or a view never can.
    stuck = np.prod(
        [
            1 - graph[first].any(axis=(1, 2)).mean()
            for graph, first in zip(edges, firsts, strict=True)
        ]
    )
    if not edges.any(axis=(1, 2)).all():
        probes = edges.shape[1] - (templates == 1)
        return np.array(
            [
                1 - graph[first].any(axis=1).sum(axis=1).mean() / probes
                for graph, first in zip(edges, firsts, strict=True)
            ]
        )
    return 1 - (1 - stuck) * edges.any(axis=1).mean(axis=1)


def attempts_needed(
    population: Population, thresholds: np.ndarray, settings: Simulation, targets: list[float]
) -> pd.DataFrame:
    """By the refined models, for the mean FRR over subjects."""
    shared = {key: getattr(settings, key) for key in ("per_round", "templates", "impostor_rate")}
    traffic = Traffic(runs=1, rounds=min(HORIZON * settings.rounds, 1000), **shared)
    subjects = [
        (graphs_of(population, s, thresholds), population.usable[:, span])
        for s, span in enumerate(population.spans)
    ]
    rows = []
    for policy in applicable(["self", "co"], len(population.views)):
        sizes, frr = np.mean(
            [[f[:2] for f in forecast_views(*each, policy, traffic)] for each in subjects], axis=0
        ).swapaxes(0, 1)
        limits = np.mean([limit_frr(*each, policy, traffic.templates) for each in subjects], axis=0)
        for view, name in enumerate(population.views):
            for target in targets:
                row = {
                    "policy": policy,
                    "view": name,
                    "target_frr": target,
                    "limit_frr": limits[view],
                    "attempts": np.nan,
                    "gallery_size": np.nan,
                }
                if limits[view] > target:
                    row["answer"] = "cannot be reached"
                elif len(reached := np.flatnonzero(frr[view] <= target)):
                    row |= {
                        "answer": "reached",
                        "attempts": reached[0] * traffic.per_round,
                        "gallery_size": sizes[view, reached[0]],
                    }
                else:
                    row["answer"] = f"needs over {traffic.rounds * traffic.per_round:,} attempts"
                rows.append(row)
    return pd.DataFrame(rows)
