"""The impostors that a gallery accepts and admits over time.

A clean gallery accepts an impostor's sample if it holds one of that sample's neighbours, which the
forecast of the genuine gallery tells. Each admitted impostor then opens the way to its own
neighbours, which is followed sample by sample in the mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coupdate.config.simulation import Traffic
from coupdate.models.refined import Forecast
from coupdate.update.population import Population

MOST_FOLLOWED = 120
"""Of the samples that a clean gallery could accept, and again of the others."""


class Exposure(NamedTuple):
    """One view's impostor samples, thinned so that each stands for several."""

    stands_for: np.ndarray
    drawn: np.ndarray
    """The chance that an impostor attempt brings one of those."""
    subject: np.ndarray
    usable: np.ndarray
    edges: np.ndarray
    """[reference, probe] among them."""
    clean: np.ndarray
    """[round, sample]: the chance that the genuine templates accept it."""


def exposure(
    population: Population,
    subject: int,
    view: int,
    threshold: float,
    forecast: Forecast,
    templates: int,
) -> Exposure:
    """The impostor samples to follow for one account and view, and how likely each is to get in."""
    span, owners = population.spans[subject], population.subject_of[population.panel]
    neighbours = population.against_panel[view, span] > threshold
    at_risk, other = neighbours.any(axis=0), owners != subject
    groups = [np.flatnonzero(other & at_risk), np.flatnonzero(other & ~at_risk)]
    picks = [
        group[np.linspace(0, len(group) - 1, min(len(group), MOST_FOLLOWED), dtype=int)]
        for group in groups
    ]
    stands_for = np.concatenate(
        [np.full(len(p), len(g) / max(len(p), 1)) for g, p in zip(groups, picks, strict=True)]
    )
    followed = np.concatenate(picks)
    captures = population.panel[followed]
    clean = np.zeros((len(forecast.frr), len(followed)))
    clean[:, : len(picks[0])] = _accepted(
        forecast, neighbours[:, picks[0]], population.usable[view, span], templates
    )
    drawn = stands_for / np.bincount(owners)[owners[followed]]
    edges = population.against_panel[view, captures][:, followed] > threshold
    return Exposure(
        stands_for,
        drawn / drawn.sum(),
        owners[followed],
        population.usable[view, captures],
        edges.astype(np.float32),
        clean,
    )


def _accepted(
    forecast: Forecast, neighbours: np.ndarray, usable: np.ndarray, templates: int
) -> np.ndarray:
    """[round, impostor sample], given each one's `neighbours` among the subject's samples."""
    by_enrolled = 1 - (1 - neighbours.sum(axis=0) / usable.sum()) ** templates
    if forecast.covered is None:  # under co-update, any sample is as likely a member as any other
        missed = (1 - forecast.filled[..., None]) ** np.arange(len(usable) + 1)
        return (
            1
            - (1 - by_enrolled)
            * np.einsum("rs,rsd->rd", forecast.chances, missed)[:, neighbours.sum(axis=0)]
        )
    counts = forecast.covered.astype(np.float32) @ neighbours.astype(np.float32)
    reached, within_reach = forecast.chances @ (counts > 0), forecast.chances @ counts
    filled = (forecast.filled @ neighbours / within_reach.clip(min=1e-12)).clip(0, 1)
    by_admitted = 1 - (1 - filled) ** (within_reach / reached.clip(min=1e-12))
    # The accounts that enrolled a neighbour are among those that can reach one.
    return by_enrolled + (reached - by_enrolled).clip(min=0) * by_admitted


def intrusion(
    exposures: Sequence[Exposure], policy: str, traffic: Traffic
) -> dict[str, np.ndarray]:
    """Arrays [view, round]."""
    views, attacks = len(exposures), traffic.per_round * traffic.impostor_rate
    held = [np.zeros(len(each.drawn)) for each in exposures]  # the expected number in the gallery
    impostors, far = np.zeros((2, views, traffic.rounds + 1))
    if not any(each.clean.any() for each in exposures):
        return {"impostors_in_gallery": impostors, "far": far}
    unbreached = np.ones(views)
    subjects = 1 + max(each.subject.max() for each in exposures)
    own_shares = [e.drawn / np.bincount(e.subject, e.drawn)[e.subject] for e in exposures]
    weights = [each.stands_for / each.stands_for.sum() for each in exposures]
    for turn in range(traffic.rounds + 1):
        accepted = []
        for view, each in enumerate(exposures):
            # Impostors gather in the few galleries that were breached, and saturate there.
            breached = max(1 - (unbreached[view] if policy == "self" else unbreached.prod()), 1e-12)
            invited = breached * -np.expm1(-(held[view].astype(np.float32) @ each.edges) / breached)
            accepted.append(1 - (1 - each.clean[turn]) * (1 - invited))
            impostors[view, turn] = held[view].sum()
            far[view, turn] = accepted[view] @ weights[view]
        for view in range(views) if policy == "self" else [1 - turn % 2]:
            judge = view if policy == "self" else 1 - view
            each, judged = exposures[view], exposures[judge]
            passing = judged.drawn * accepted[judge]
            if policy == "co":  # the slave's sample is any one of the same impostor's
                by_subject = np.bincount(judged.subject, passing, subjects)
                passing = by_subject[each.subject] * own_shares[view]
            held[view] += attacks * passing * each.usable * (1 - held[view] / each.stands_for)
            unbreached[view] *= np.exp(-attacks * judged.drawn @ judged.clean[turn])
    return {"impostors_in_gallery": impostors, "far": far}
