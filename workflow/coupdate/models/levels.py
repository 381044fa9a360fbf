"""A chain of coverage with its states pooled by size: all that the other view needs of it."""

from typing import NamedTuple

import numpy as np

from coupdate.compiled import kernel
from coupdate.models.coverage import Chain, coverage_chain

MOST_LEVELS = 64
UNPOOLED = 32
"""A chain of no more states than this is used as it is."""
WORK = 25_000
PACED_DRAWS = 3
"""The chain is paced over this many times as many draws as the subject has samples."""
PACING_ROUNDS = 6


class Levels(NamedTuple):
    accepts: np.ndarray
    """The share of the subject's samples that a gallery at each level accepts."""
    start: np.ndarray
    change: np.ndarray
    """The transition matrix of one admitted draw, less the identity."""


def coverage_levels(edges: np.ndarray, enrolments: np.ndarray) -> Levels:
    """How a gallery's coverage grows when any sample may be admitted, as under co-update.

    Merging and pooling states makes the chain a little slow or fast. Its mean is known exactly: a
    sample with d neighbours among N is still uncovered after m draws with chance (1 - d/N)^m. So
    each level's pace is adjusted until the chain has that mean.
    """
    levels, samples = _pooled(coverage_chain(edges, enrolments, False, WORK)), len(edges)
    degrees, which = np.unique(edges.sum(axis=0), return_inverse=True)
    uncovered = np.bincount(which, 1 - edges[enrolments].any(axis=1).mean(axis=0)) / samples
    draws = np.arange(PACED_DRAWS * samples + 1)[:, None]
    still_to_cover = (1 - degrees / samples) ** draws @ (uncovered * (degrees > 0))
    lacking = edges.any(axis=0).mean() - levels.accepts
    return levels._replace(change=_paced(levels.start, levels.change, lacking, still_to_cover))


def _pooled(chain: Chain) -> Levels:
    samples, widths = chain.covered.shape[1], chain.covered.sum(axis=1)
    # Where sizes must share a level, the small ones stay apart: they decide how a gallery starts.
    coarse = np.ceil(MOST_LEVELS * np.sqrt(widths / samples)) if samples > MOST_LEVELS else widths
    level = (
        np.unique(coarse, return_inverse=True)[1]
        if len(widths) > UNPOOLED
        else np.arange(len(widths))
    )
    weight = chain.visits / np.bincount(level, chain.visits)[level]
    moves = np.zeros((level.max() + 1, level.max() + 1))
    np.add.at(moves, (level[chain.source], level[chain.target]), weight[chain.source] / samples)
    accepts = np.bincount(level, weight * widths) / samples
    return Levels(accepts, np.bincount(level, chain.start), moves - np.diag(moves.sum(axis=1)))


@kernel
def _paced(
    start: np.ndarray, change: np.ndarray, lacking: np.ndarray, still_to_cover: np.ndarray
) -> np.ndarray:
    """Each level's moves, scaled by how much too little the chain gains while it is there."""
    change, count = change.copy(), len(start)
    for _ in range(PACING_ROUNDS):
        chance, wanted, got = start.copy(), np.zeros(count), np.zeros(count)
        for draw in range(len(still_to_cover) - 1):
            after, left, gain = chance.copy(), 0.0, 0.0
            for level in range(count):
                for target in range(count):
                    after[target] += chance[level] * change[level, target]
            for level in range(count):
                left += chance[level] * lacking[level]
                gain += (chance[level] - after[level]) * lacking[level]
            if min(gain, still_to_cover[draw]) < 1e-7:
                break
            due = left * (1 - still_to_cover[draw + 1] / still_to_cover[draw])
            for level in range(count):
                wanted[level] += chance[level] * due / gain
                got[level] += chance[level]
            chance = after
        for level in range(count):
            if got[level] > 0 and change[level, level] < 0:
                pace = min(wanted[level] / got[level], -1 / change[level, level])
                for target in range(count):
                    change[level, target] *= pace
    return change
