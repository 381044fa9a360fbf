"""The Markov chain of a gallery's coverage: the set of the subject's samples that it accepts.

Admitting a sample adds that sample's neighbours to the set, whatever else the gallery holds, so the
set alone is a state. There can be exponentially many. Of each size some are kept, and the
rest are merged into the kept set they most resemble. With room for all, the chain is exact.
"""

from typing import NamedTuple

import numpy as np

from coupdate.compiled import kernel, popcount

WORK = 1_500_000
"""About how many moves a chain may have."""
MOST_KEPT = 400
GOLDEN = (5**0.5 - 1) / 2
"""Its multiples spread evenly. Dividing by them keeps sets in proportion to their chance; keeping
only the likeliest would favour the quick ways to grow."""
LEAST_OVERLAP = 0.7
"""A set that shares less than this with every kept one is kept too, as far as there is room."""


class Chain(NamedTuple):
    covered: np.ndarray
    """bool [state, sample]."""
    start: np.ndarray
    """Each state's chance at enrolment."""
    visits: np.ndarray
    """How long the chain is expected to stay in each, in draws."""
    source: np.ndarray
    target: np.ndarray
    """A move for each state and each sample that would enlarge it."""


def coverage_chain(
    edges: np.ndarray, enrolments: np.ndarray, self_update: bool, work: float = WORK
) -> Chain:
    """`edges` is [reference, probe] and `enrolments` [case, template], all cases equally likely.

    Under self-update only a covered sample is admitted. Under co-update any sample is.
    """
    count = len(edges)
    kept = int(np.clip(work / count**2, 1, MOST_KEPT))
    sets, *rest = _explore(_bits(edges), _bits(edges[enrolments].any(axis=1)), self_update, kept)
    covered = np.unpackbits(sets.view(np.uint8), axis=1, count=count, bitorder="little")
    return Chain(covered.astype(bool), *rest)


def _bits(sets: np.ndarray) -> np.ndarray:
    padded = np.pad(sets, ((0, 0), (0, -sets.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)


@kernel
def _shared(one: np.ndarray, i: int, other: np.ndarray, j: int) -> np.int64:
    total = np.int64(0)
    for word in range(one.shape[1]):
        total += np.int64(popcount(one[i, word] & other[j, word]))
    return total


@kernel
def _explore(
    neighbours: np.ndarray, first_sets: np.ndarray, self_update: bool, kept: int
) -> tuple[np.ndarray, ...]:
    """Sets only grow, so all the ways into one size are known once the smaller sizes are done."""
    samples, words = neighbours.shape
    room = (samples + 1) * 2 * kept + len(first_sets)
    sets, start, flow = np.zeros((room, words), np.uint64), np.zeros(room), np.zeros(room)
    # A way into a set: from enrolment (source -1) or by one move. Ways of one size are linked.
    limit = room * samples + len(first_sets)
    way_sets, way_flow = np.empty((limit, words), np.uint64), np.empty(limit)
    source, target, link = (
        np.empty(limit, np.int64),
        np.empty(limit, np.int64),
        np.empty(limit, np.int64),
    )
    arrivals, sort_keys = np.empty(limit, np.int64), np.empty(limit)
    last_of_size, visits = np.full(samples + 1, -1), np.zeros(room)
    for way in range(len(first_sets)):
        for word in range(words):
            way_sets[way, word] = first_sets[way, word]
        size = _shared(way_sets, way, way_sets, way)
        source[way], way_flow[way] = -1, 1 / len(first_sets)
        link[way], last_of_size[size] = last_of_size[size], way
    states, ways = 0, len(first_sets)

    for size in range(samples + 1):
        count, way, first = 0, last_of_size[size], states
        while way >= 0:
            arrivals[count], sort_keys[count] = (
                way,
                -np.inf if source[way] < 0 else -way_flow[way] / ((way + 1) * GOLDEN % 1),
            )
            count, way = count + 1, link[way]
        for position in np.argsort(sort_keys[:count], kind="mergesort"):
            way, nearest, overlap = arrivals[position], -1, -1
            for state in range(first, states):
                common = _shared(sets, state, way_sets, way)
                if common > overlap:
                    nearest, overlap = state, common
            allowance = kept if overlap >= LEAST_OVERLAP * size else 2 * kept
            if overlap < size and (source[way] < 0 or states - first < allowance):
                for word in range(words):
                    sets[states, word] = way_sets[way, word]
                nearest, states = states, states + 1
            target[way] = nearest
            flow[nearest] += way_flow[way]
            start[nearest] += way_flow[way] * (source[way] < 0)

        for state in range(first, states):
            before = ways
            for sample in range(samples):
                covered = sets[state, sample // 64] >> np.uint64(sample % 64) & np.uint64(1) > 0
                for word in range(words):
                    way_sets[ways, word] = sets[state, word] | neighbours[sample, word]
                grown = _shared(way_sets, ways, way_sets, ways)
                if grown > size and (covered or not self_update):
                    source[ways], link[ways], last_of_size[grown] = state, last_of_size[grown], ways
                    ways += 1
            for way in range(before, ways):
                way_flow[way] = flow[state] / (ways - before)
            visits[state] = flow[state] * samples / max(ways - before, 1)

    moves = slice(len(first_sets), ways)
    return sets[:states], start[:states], visits[:states], source[moves], target[moves]
