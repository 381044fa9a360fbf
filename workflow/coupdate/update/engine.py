"""The simulator's inner loop: each attempt is scored, then admitted or not.

A rule is the number of a built-in one or, when `play.py_func` runs uncompiled, a user's function.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from coupdate.compiled import kernel

STATIC, SUPERVISED, SELF, CO, FUSED = range(5)
OLDEST, LEAST_USED, RANDOM, MDIST, DEND = range(5)
ACCEPT, UPDATE, ANCHOR = range(3)
FOR_GOOD = np.iinfo(np.int32).max
TRUST_ROUNDS = 3


@kernel
def _built_in_admits(
    rule: int,
    view: int,
    master: int,
    best: np.ndarray,
    update: np.ndarray,
    spread: np.ndarray,
    trusted: bool,
) -> bool:
    if rule == SELF:
        return best[view] > update[view]
    if rule == CO:
        return view != master and best[master] > update[master]
    if rule == FUSED:
        return (best[0] - update[0]) / spread[0] + (best[1] - update[1]) / spread[1] > 0
    return rule == SUPERVISED and trusted


@kernel
def _built_in_victim(
    rule: int, scores: np.ndarray, gallery: np.ndarray, uses: np.ndarray, first: int, luck: float
) -> int:
    """The position to drop, from `first` on. The newcomer is last."""
    size = len(gallery)
    if rule == OLDEST or first == size - 1:
        return first
    if rule == LEAST_USED:  # the newcomer has had no chance to be used
        return first + int(np.argmin(uses[first : size - 1]))
    if rule == RANDOM:
        return first + int(np.float64(luck) * (size - first))
    affinity = np.zeros(size)
    closest, one, other = -np.inf, first, first
    for i in range(size):
        for j in range(i):
            mutual = np.float64(scores[gallery[i], gallery[j]]) + scores[gallery[j], gallery[i]]
            affinity[i] += mutual
            affinity[j] += mutual
            if i >= first and mutual > closest:
                closest, one, other = mutual, j, i
    if rule == MDIST:
        return first + int(np.argmin(affinity[first:]))
    # With one sample too many, clustering merges the closest two; the more central one stays.
    return one if one >= first and affinity[one] <= affinity[other] else other


def _admits(rule: Any, *state: Any) -> bool:
    return rule(*state) if callable(rule) else _built_in_admits(rule, *state)


def _victim(rule: Any, *state: Any) -> int:
    return rule(*state) if callable(rule) else _built_in_victim(rule, *state)


overload(_admits, strict=False)(
    lambda rule, *state: lambda rule, *state: _built_in_admits(rule, *state)
)
overload(_victim, strict=False)(
    lambda rule, *state: lambda rule, *state: _built_in_victim(rule, *state)
)


@kernel
def suspicion(scores: np.ndarray, gallery: np.ndarray, enrolled: int) -> np.ndarray:
    """How weakly each member is tied to the trusted part of the gallery. Uses no labels.

    Trust starts at the enrolment and spreads to the members that score well against it, so a
    clique of one impostor's samples cannot vouch for itself.
    """
    size = len(gallery)
    trust, support = np.zeros(size), np.zeros(size)
    trust[:enrolled] = 1
    for _ in range(TRUST_ROUNDS):
        for i in range(size):
            total = weight = 0.0
            for j in range(size):
                score = scores[gallery[j], gallery[i]]
                if score > -np.inf:
                    total += trust[j] * score
                    weight += trust[j]
            support[i] = total / weight if weight else -np.inf
        for i in range(enrolled, size):
            beaten = 1
            for j in range(enrolled, size):
                beaten += support[j] < support[i]
            trust[i] = (beaten / (size - enrolled + 1)) ** 2
    support[:enrolled] = np.inf
    return -support


@kernel
def _drop(gallery: np.ndarray, size: int, position: int) -> int:
    for row in range(len(gallery)):
        for i in range(position, size - 1):
            gallery[row, i] = gallery[row, i + 1]
    return size - 1


CAPTURE, SLOT, USES, CLEARED = range(4)


@kernel
def _most_suspect(scores: np.ndarray, gallery: np.ndarray, size: int, enrolled: int) -> int:
    """The position of the member to review next, or -1 when all have been cleared."""
    doubts, worst = suspicion(scores, gallery[CAPTURE, :size], enrolled), -1
    for i in range(enrolled, size):
        if not gallery[CLEARED, i] and (worst < 0 or doubts[i] > doubts[worst]):
            worst = i
    return worst


@kernel
def play(
    scores: np.ndarray,
    usable: np.ndarray,
    spread: np.ndarray,
    captures: np.ndarray,
    enrolled: int,
    per_round: int,
    genuine: np.ndarray,
    trusted: np.ndarray,
    luck: np.ndarray,
    thresholds: np.ndarray,
    admission: Any,
    retention: Any,
    cap: int,
    anchored: bool,
    review_every: int,
    review_size: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Arrays [run, view, slot], as `History` describes. `thresholds` is [run, kind, view]."""
    runs, views, slots = captures.shape
    until = np.zeros(captures.shape, np.int32)
    attempt_score = np.full(captures.shape, -np.inf, np.float32)
    voucher = np.full(captures.shape, -1, np.int32)
    reviewed = np.zeros(captures.shape, np.int32)
    galleries = np.zeros((views, 4, slots), np.int32)
    sizes, best = np.zeros(views, np.int64), np.zeros(views, np.float32)
    eligible = np.zeros(views, np.bool_)
    for run in range(runs):
        sizes[:] = 0
        limits = thresholds[run]
        for slot in range(slots):
            if captures[run, 0, slot] < 0:
                break
            for view in range(views):
                probe, gallery = captures[run, view, slot], galleries[view]
                top, nearest, anchor, known = np.float32(-np.inf), -1, np.float32(-np.inf), False
                for i in range(sizes[view]):
                    score = scores[view, gallery[CAPTURE, i], probe]
                    known |= gallery[CAPTURE, i] == probe
                    if score > top:
                        top, nearest = score, i
                    if i < enrolled:
                        anchor = top
                best[view] = attempt_score[run, view, slot] = top
                if nearest >= 0 and slot >= enrolled:
                    voucher[run, view, slot] = gallery[CAPTURE, nearest]
                    gallery[USES, nearest] += top > limits[ACCEPT, view]
                near_enough = not anchored or anchor > limits[ANCHOR, view]
                eligible[view] = usable[view, probe] and not known and near_enough

            master = (slot - enrolled) // per_round % views
            for view in range(views):
                gallery, size = galleries[view], sizes[view]
                if slot < enrolled or (
                    eligible[view]
                    and _admits(
                        admission, view, master, best, limits[UPDATE], spread, trusted[run, slot]
                    )
                ):
                    gallery[CAPTURE, size], gallery[SLOT, size] = captures[run, view, slot], slot
                    gallery[USES, size] = gallery[CLEARED, size] = 0
                    until[run, view, slot] = FOR_GOOD
                    size += 1
                if size > cap:
                    out = _victim(
                        retention,
                        scores[view],
                        gallery[CAPTURE, :size],
                        gallery[USES, :size],
                        enrolled if anchored else 0,
                        luck[run, view, slot],
                    )
                    until[run, view, gallery[SLOT, out]] = slot + 1
                    size = _drop(gallery, size, out)
                due = slot >= enrolled and (slot + 1 - enrolled) % (review_every * per_round) == 0
                for _ in range(review_size if due else 0):
                    remaining = int((until[run, view, :enrolled] == FOR_GOOD).sum())
                    out = _most_suspect(scores[view], gallery, size, max(remaining, 1))
                    if out < 0:
                        break
                    reviewed[run, view, slot] += 1
                    gallery[CLEARED, out] = 1
                    if not genuine[run, gallery[SLOT, out]]:
                        until[run, view, gallery[SLOT, out]] = slot + 1
                        size = _drop(gallery, size, out)
                sizes[view] = size
    return until, attempt_score, voucher, reviewed
