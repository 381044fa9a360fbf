"""The template-update paper's model of co-update (its Eqs. 3-10)."""

from math import exp, lgamma

import numpy as np


def degree_summary(edges: np.ndarray) -> tuple[float, float]:
    """Eq. 3's mean degree, and the share of isolated samples. `edges` is [reference, probe]."""
    degrees = edges.sum(axis=0)
    return float(degrees.mean()), float((degrees == 0).mean())


def chance_of_no_neighbour(samples: int, degree: float, gallery: float) -> float:
    """Eqs. 5 and 6, with n where the paper prints n - 1.

    As printed, one template accepts nothing, so no gallery would ever grow.
    """
    others = samples - 1
    gallery = min(gallery, others)
    if gallery >= others - degree + 1:
        return 0.0
    return exp(
        lgamma(others - degree + 1)
        - lgamma(others - degree - gallery + 1)
        - lgamma(others + 1)
        + lgamma(others - gallery + 1)
    )


def frr(samples: int, degree: float, isolated: float, gallery: float) -> float:
    """Eq. 4."""
    return isolated + (1 - isolated) * chance_of_no_neighbour(samples, degree, gallery)


def frr_on_the_batch(samples: int, degree: float, isolated: float, gallery: float) -> float:
    """Eq. 4 over the probes that the simulation counts.

    A member of the gallery meets only the other members, and a lone template is no probe.
    """
    members = min(gallery, 2 * (gallery - 1))
    outsiders = samples - gallery
    rejected = outsiders * frr(samples, degree, isolated, gallery)
    rejected += members * frr(samples, degree, isolated, max(gallery - 1, 1))
    return rejected / (outsiders + members)


def distinct_distribution(samples: int, draws: int) -> np.ndarray:
    """Eq. 8: the chance of 0, 1, ... distinct samples. A recurrence, as its sum cancels badly."""
    distinct = np.arange(min(samples, draws) + 1)
    chances = (distinct == 0).astype(float)
    for _ in range(draws):
        fresh = chances * (1 - distinct / samples)
        chances -= fresh
        chances[1:] += fresh[:-1]
    return chances


def expected_distinct(samples: int, draws: float) -> float:
    """Eq. 9."""
    return samples * (1 - (1 - 1 / samples) ** draws)


def expected_growth(samples: int, gallery: float, verified: float) -> float:
    """Eq. 10."""
    return expected_distinct(samples, verified) * (1 - gallery / samples)


def co_update(
    edges: np.ndarray, templates: int, rounds: int, genuine_per_round: float
) -> dict[str, np.ndarray]:
    """Arrays [view, round] for one subject, from its graphs [view, reference, probe]."""
    samples = edges.shape[1]
    graphs = [degree_summary(view) for view in edges]
    sizes = np.full((2, rounds + 1), float(templates))
    for turn in range(rounds):
        master, slave = turn % 2, 1 - turn % 2
        verified = genuine_per_round * (1 - frr(samples, *graphs[master], sizes[master, turn]))
        sizes[slave, turn + 1 :] += expected_growth(samples, sizes[slave, turn], verified)
    rates = [
        [frr_on_the_batch(samples, *graphs[view], size) for size in sizes[view]]
        for view in range(2)
    ]
    return {"genuine_size": sizes, "frr": np.array(rates)}
