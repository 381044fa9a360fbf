"""Co-update and self-update from the chain of coverage. Nothing here is simulated or fitted."""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from coupdate.compiled import kernel
from coupdate.config.simulation import Traffic
from coupdate.errors import Unsupported
from coupdate.models.coverage import WORK, coverage_chain
from coupdate.models.levels import Levels, coverage_levels

MOST_SAMPLES = 1000
MOST_ENROLMENTS = 500
SIZE, LONE = 1, 3


class Forecast(NamedTuple):
    """One view of one subject, after 0, 1, 2, ... rounds."""

    genuine_size: np.ndarray
    frr: np.ndarray
    chances: np.ndarray
    """[round, state]."""
    filled: np.ndarray
    """A sample's chance to have been admitted: [round, state] for co, [round, sample] for self."""
    covered: np.ndarray | None = None
    """Under self-update, [state, sample]: which samples can be admitted."""


def enrolments(usable: np.ndarray, templates: int) -> np.ndarray:
    """[case, template]: all possible enrolments or, where they are too many, a fixed selection."""
    samples = np.flatnonzero(usable)
    if templates == 1 or comb(len(samples), templates) <= MOST_ENROLMENTS:
        return np.array(list(combinations(samples, templates)))
    rng = np.random.default_rng(0)
    return np.array([rng.choice(samples, templates, replace=False) for _ in range(MOST_ENROLMENTS)])


def self_update(
    edges: np.ndarray, usable: np.ndarray, traffic: Traffic, work: float = WORK
) -> Forecast:
    """An epidemic on the graph `edges` [reference, probe]."""
    samples, firsts = len(edges), enrolments(usable, traffic.templates)
    chain = coverage_chain(edges, firsts, True, work)
    rate = (1 - traffic.impostor_rate) / samples  # of any one sample, an attempt
    # An enrolled template is in the gallery but not covered, until a neighbour is admitted.
    uncovered = ~np.take_along_axis(edges[firsts].any(axis=1), firsts, axis=1) / len(firsts)
    stays_so = 1 - rate * edges.sum(axis=0)[firsts]
    attempts = np.arange(traffic.rounds * traffic.per_round + 1)
    degrees, which = np.unique(stays_so, return_inverse=True)
    outside = degrees ** attempts[:, None] @ np.bincount(which.ravel(), uncovered.ravel())

    # Joined moves: many samples lead from one state to the same other.
    moves, ways = np.unique(chain.source * len(chain.start) + chain.target, return_counts=True)
    widths = chain.covered.sum(axis=1)
    sizes, chances, drawn = _spread(
        chain.start,
        *np.divmod(moves, len(widths)),
        ways,
        widths,
        outside,
        rate,
        traffic.templates,
        traffic.per_round,
    )
    frr = 1 - chances @ widths / samples
    if traffic.templates == 1:
        degree = edges[firsts[:, 0]].sum(axis=1)
        still_lone = (1 - rate * degree) ** attempts[:: traffic.per_round, None]
        frr -= _lone_correction(still_lone @ degree / len(firsts) / samples, samples)
    return Forecast(sizes, frr, chances, drawn @ chain.covered, chain.covered)


def _lone_correction(accepted_while_lone: np.ndarray, samples: int) -> np.ndarray:
    """What FRR loses because a lone template is no probe: it is a share of one sample fewer."""
    return accepted_while_lone / (samples - 1)


@kernel
def _spread(
    start: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    ways: np.ndarray,
    widths: np.ndarray,
    outside: np.ndarray,
    rate: float,
    templates: int,
    per_round: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """After each round: the size, each state's chance, and the chance that a given sample was
    last drawn in that state. Each covered sample that is not yet a member joins at `rate`."""
    rounds, states = 1 + (len(outside) - 1) // per_round, len(start)
    sizes, chances, draws = np.zeros(rounds), np.zeros((rounds, states)), np.zeros((rounds, states))
    size, chance, before, drawn = float(templates), start.copy(), np.empty(states), np.zeros(states)
    for attempt in range(len(outside)):
        turn, within_reach = (attempt + per_round - 1) // per_round, outside[attempt]
        sizes[turn] = size
        for state in range(states):
            chances[turn, state] = before[state] = chance[state]
            draws[turn, state] = drawn[state]
            drawn[state] += rate * (chance[state] - drawn[state])
            within_reach += chance[state] * widths[state]
        size += rate * (within_reach - size)
        for move in range(len(source)):
            chance[source[move]] -= rate * ways[move] * before[source[move]]
            chance[target[move]] += rate * ways[move] * before[source[move]]
    return sizes, chances, draws


def co_update(edges: np.ndarray, usable: np.ndarray, traffic: Traffic) -> list[Forecast]:
    """A chain over both views' coverage: each view's sets the pace at which the other's grows."""
    samples = edges.shape[1]
    views = [
        coverage_levels(graph, enrolments(ok, traffic.templates))
        for graph, ok in zip(edges, usable, strict=True)
    ]
    # [chance, chance x each view's size, chance that each is lone][view 0's level, view 1's level]
    joint = np.multiply.outer(
        [1, *[traffic.templates] * 2, *[traffic.templates == 1] * 2],
        np.outer(views[0].start, views[1].start),
    )
    margins = [[joint.sum(axis=2)], [joint.sum(axis=1)]]
    rounds = [
        _one_round(views[1 - slave], views[slave], usable[slave], traffic) for slave in (0, 1)
    ]
    for turn in range(traffic.rounds):
        master, slave = turn % 2, 1 - turn % 2
        moves, size_moves, joining, stays_lone = rounds[slave]
        by_master = joint.transpose((1, 0, 2) if master == 0 else (2, 0, 1))
        after = by_master @ moves
        sizes = by_master[:, SIZE + slave, None] @ size_moves + by_master[:, :1] @ joining
        after[:, SIZE + slave], after[:, LONE + slave] = (
            sizes[:, 0],
            by_master[:, LONE + slave] * stays_lone,
        )
        by_master[:] = after
        margins[0].append(joint.sum(axis=2))
        margins[1].append(joint.sum(axis=1))

    forecasts = []
    for view, (levels, margin) in enumerate(zip(views, margins, strict=True)):
        chances, sizes, lone = np.swapaxes(margin, 0, 1)[[0, SIZE + view, LONE + view]]
        frr = 1 - chances @ levels.accepts - _lone_correction(lone @ levels.accepts, samples)
        filled = (sizes / chances.clip(min=1e-12) - traffic.templates) / max(
            usable[view].sum() - traffic.templates, 1
        )
        forecasts.append(Forecast(sizes.sum(axis=1), frr, chances, filled.clip(0, 1)))
    return forecasts


def _one_round(
    master: Levels, slave: Levels, usable: np.ndarray, traffic: Traffic
) -> tuple[np.ndarray, ...]:
    """What a round does to the slave, for each level of the master.

    That is: how chance moves between its levels; how size does; how much size the chance brings;
    and the chance that a lone template stays so. A draw is a new member unless it is a failure or
    in the gallery already.
    """
    count, repeated = len(slave.start), 1 / len(usable)
    same = np.eye(count)
    draw = np.block(
        [
            [slave.change, slave.change + usable.mean() * same],
            [0 * same, slave.change - repeated * same],
        ]
    )
    verified = (1 - traffic.impostor_rate) * master.accepts[:, None]
    whole = np.linalg.matrix_power(
        np.eye(2 * count) + verified[..., None] * draw, traffic.per_round
    )
    stays_lone = (1 - verified * (usable.mean() - repeated)) ** traffic.per_round
    return whole[:, :count, :count], whole[:, count:, count:], whole[:, :count, count:], stays_lone


def forecast_views(
    edges: np.ndarray, usable: np.ndarray, policy: str, traffic: Traffic, work: float = WORK
) -> list[Forecast]:
    """For `co` or `self`, from one subject's graphs [view, reference, probe]."""
    if edges.shape[1] > MOST_SAMPLES:
        raise Unsupported(
            f"The models take at most {MOST_SAMPLES:,} samples a subject. Set samples_per_subject."
        )
    if policy == "co":
        return co_update(edges, usable, traffic)
    return [self_update(graph, ok, traffic, work) for graph, ok in zip(edges, usable, strict=True)]
