"""Scoring two templates.

Cylinder codes propose pairs of minutiae, and the proposal that the others support best is the seed.
From the pairs that agree with it, one template is laid on the other and bent as skin bends. The
score is the evidence of the minutiae that then meet, against the number that could have.

All is float32 in loops without branches, so that the processor takes many minutiae at a time.
"""

import numpy as np

from coupdate.compiled import fast_kernel, inner_kernel, popcount
from coupdate.matchers.minutiae.template import (
    BANDS,
    CODE_SCALE,
    COS,
    FLOW_RING,
    MOST_MINUTIAE,
    SIDES,
    SIN,
    WEIGHT,
    Packed,
    X,
    Y,
)

f32 = np.float32
ZERO, ONE = f32(0), f32(1)

# Lengths are pixels at 500 dpi; angles are chords of the unit circle.
PROPOSALS = 32
SLACK, STRETCH, TWIST = f32(12), f32(0.29), f32(0.7)
"""Two pairs agree if they are off by less than SLACK plus STRETCH of their distance, and TWIST."""
DIRECTION_LEVER = f32(56)
"""In fitting a rotation, a minutia's direction counts as a point this far from the centre."""
BEND_REACH, STIFFNESS = f32(42), f32(0.045)
MEETING_RADII, MEETING_ANGLE = (f32(25), f32(10)), f32(1)
"""Minutiae meet loosely after the first fit, and closely after the second."""
BARE_EVIDENCE = f32(0.28)
"""What two minutiae that meet are worth if their codes have nothing in common."""
SEED_EVIDENCE = f32(0.5)
FLOW_PENALTY, FLOW_PRIOR = f32(5), f32(0.5)
"""How much a pair loses if the ridges around its two minutiae run differently."""
OUTLINE_MARGIN = f32(10)
LEAST_OVERLAP, OVERLAP_POWER = f32(5), f32(0.4)

FLOW_POINTS = len(FLOW_RING)
FROM_X, FROM_Y, TO_X, TO_Y, TURN_COS, TURN_SIN, STRENGTH = range(7)
"""The rows of an array of pairs."""
PULL = 4
"""After X, Y, COS and SIN of the moved minutiae: the weight of the pairs that bent each."""

# A key is a strength from 0 to 1 with two indices below it, so max() finds all three at once.
LEVELS, INDEX_BITS, INDEX_MASK = f32(65535), 7, 127


@inner_kernel
def _key(strength: f32, index: int) -> np.int32:
    return np.int32(np.int32(strength * LEVELS) << 2 * INDEX_BITS | index)


@inner_kernel
def _strength(key: np.int32) -> f32:
    return f32(key >> 2 * INDEX_BITS) / LEVELS


@inner_kernel
def _padded(count: int) -> int:
    """Rounded up to whole vectors. The padding is far away and weighs nothing."""
    return (count + 7) // 8 * 8


@inner_kernel
def _set_pair(
    pairs: np.ndarray, k: int, a: np.ndarray, i: int, b: np.ndarray, j: int, strength: f32
) -> None:
    pairs[FROM_X, k], pairs[FROM_Y, k], pairs[TO_X, k], pairs[TO_Y, k] = (
        a[X, i],
        a[Y, i],
        b[X, j],
        b[Y, j],
    )
    pairs[TURN_COS, k] = a[COS, i] * b[COS, j] + a[SIN, i] * b[SIN, j]
    pairs[TURN_SIN, k] = a[COS, i] * b[SIN, j] - a[SIN, i] * b[COS, j]
    pairs[STRENGTH, k] = strength


@inner_kernel
def _compare_codes(
    a: np.ndarray,
    a_codes: np.ndarray,
    a_count: int,
    b: np.ndarray,
    b_codes: np.ndarray,
    b_count: int,
    likeness: np.ndarray,
    keys: np.ndarray,
) -> None:
    """The cosine of every two codes, and in `keys` the likest partner of each of a's minutiae."""
    keys[:] = 0
    for i in range(a_count):
        code = (
            a_codes[0, i],
            a_codes[1, i],
            a_codes[2, i],
            a_codes[3, i],
            a_codes[4, i],
            a_codes[5, i],
        )
        scale, best = a[CODE_SCALE, i], np.int32(0)
        for j in range(_padded(b_count)):
            shared = np.uint64(0)
            for band in range(BANDS):
                shared += popcount(code[band] & b_codes[band, j])
            likeness[i, j] = cosine = f32(np.int32(shared)) * scale * b[CODE_SCALE, j]
            best = max(best, _key(cosine, j))
        keys[i] = best | i << INDEX_BITS


@inner_kernel
def _propose(
    a: np.ndarray, a_count: int, b: np.ndarray, keys: np.ndarray, pairs: np.ndarray
) -> int:
    """The PROPOSALS likest of those pairs. Returns their number."""
    pairs[:, :PROPOSALS] = 0
    for i in range(a_count):
        rank, key = np.int32(0), keys[i]
        for other in range(MOST_MINUTIAE):
            rank = np.int32(rank + (keys[other] > key))
        if rank < PROPOSALS:
            _set_pair(pairs, int(rank), a, i, b, key & INDEX_MASK, _strength(key))
    return min(a_count, PROPOSALS)


@inner_kernel
def _consolidate(pairs: np.ndarray, count: int, agreement: np.ndarray, support: np.ndarray) -> f32:
    """Two rounds of relaxation find the seed. Each pair then weighs its agreement with it."""
    support[:] = 0
    for c in range(count):
        from_x, from_y, to_x, to_y = (
            pairs[FROM_X, c],
            pairs[FROM_Y, c],
            pairs[TO_X, c],
            pairs[TO_Y, c],
        )
        cos, sin, total = pairs[TURN_COS, c], pairs[TURN_SIN, c], ZERO
        for d in range(PROPOSALS):
            ax, ay = pairs[FROM_X, d] - from_x, pairs[FROM_Y, d] - from_y
            bx, by = pairs[TO_X, d] - to_x, pairs[TO_Y, d] - to_y
            mean_cos, mean_sin = (
                (cos + pairs[TURN_COS, d]) / f32(2),
                (sin + pairs[TURN_SIN, d]) / f32(2),
            )
            off = (mean_cos * ax - mean_sin * ay - bx) ** 2 + (
                mean_sin * ax + mean_cos * ay - by
            ) ** 2
            twist = (cos - pairs[TURN_COS, d]) ** 2 + (sin - pairs[TURN_SIN, d]) ** 2
            strain = off / (SLACK**2 + STRETCH**2 * (ax * ax + ay * ay)) + twist / TWIST**2
            agreement[c, d] = (
                max(ZERO, ONE - strain) * pairs[STRENGTH, d] * f32(bx * bx + by * by > 0)
            )
            total += agreement[c, d]
        support[c] = total * pairs[STRENGTH, c]
    seed, best = 0, -ONE
    for c in range(count):
        total = ZERO
        for d in range(PROPOSALS):
            total += agreement[c, d] * support[d]
        if total * pairs[STRENGTH, c] > best:
            seed, best = c, total * pairs[STRENGTH, c]
    agreement[seed, seed] = pairs[STRENGTH, seed] + f32(1e-3)
    for d in range(count):
        pairs[STRENGTH, d] = agreement[seed, d]
    return support[seed]


@inner_kernel
def _fit_motion(pairs: np.ndarray, count: int) -> tuple[f32, f32, f32, f32]:
    """The cosine, sine and shift of the rigid motion that fits the pairs best."""
    total = ax = ay = bx = by = cos = sin = ZERO
    for k in range(count):
        w = pairs[STRENGTH, k]
        total, cos, sin = total + w, cos + w * pairs[TURN_COS, k], sin + w * pairs[TURN_SIN, k]
        ax, ay = ax + w * pairs[FROM_X, k], ay + w * pairs[FROM_Y, k]
        bx, by = bx + w * pairs[TO_X, k], by + w * pairs[TO_Y, k]
    ax, ay, bx, by = ax / total, ay / total, bx / total, by / total
    cos, sin = cos * DIRECTION_LEVER**2, sin * DIRECTION_LEVER**2
    for k in range(count):
        px, py, qx, qy = (
            pairs[FROM_X, k] - ax,
            pairs[FROM_Y, k] - ay,
            pairs[TO_X, k] - bx,
            pairs[TO_Y, k] - by,
        )
        cos += pairs[STRENGTH, k] * (px * qx + py * qy)
        sin += pairs[STRENGTH, k] * (px * qy - py * qx)
    length = np.sqrt(cos * cos + sin * sin + f32(1e-9))
    cos, sin = cos / length, sin / length
    return cos, sin, bx - cos * ax + sin * ay, by - sin * ax - cos * ay


@inner_kernel
def _move(
    a: np.ndarray, a_count: int, motion: tuple, pairs: np.ndarray, count: int, moved: np.ndarray
) -> None:
    """Move a's minutiae rigidly, then each by what its neighbours' pairs are still off.

    No minutia is bent by its own pair, or it would vouch for itself.
    """
    cos, sin, right, down = motion
    for i in range(_padded(a_count)):
        moved[X, i], moved[Y, i], moved[PULL, i] = 0, 0, STIFFNESS
    for k in range(count):
        x, y, strength = pairs[FROM_X, k], pairs[FROM_Y, k], pairs[STRENGTH, k]
        off_x = pairs[TO_X, k] - (cos * x - sin * y + right)
        off_y = pairs[TO_Y, k] - (sin * x + cos * y + down)
        for i in range(_padded(a_count) if strength else 0):
            distance = ((a[X, i] - x) ** 2 + (a[Y, i] - y) ** 2) / BEND_REACH**2
            pull = strength * f32(distance > 0) / (ONE + distance) ** 2
            moved[X, i] += pull * off_x
            moved[Y, i] += pull * off_y
            moved[PULL, i] += pull
    for i in range(_padded(a_count)):
        moved[X, i] = moved[X, i] / moved[PULL, i] + cos * a[X, i] - sin * a[Y, i] + right
        moved[Y, i] = moved[Y, i] / moved[PULL, i] + sin * a[X, i] + cos * a[Y, i] + down
        moved[COS, i] = cos * a[COS, i] - sin * a[SIN, i]
        moved[SIN, i] = sin * a[COS, i] + cos * a[SIN, i]


@inner_kernel
def _meet(
    moved: np.ndarray,
    a_count: int,
    b: np.ndarray,
    b_count: int,
    radius: f32,
    keys: np.ndarray,
    claims: np.ndarray,
) -> None:
    """Leave in `keys` each moved minutia's nearest partner, or 0 if a nearer one claims it."""
    keys[:] = 0
    claims[:] = 0
    for j in range(b_count):
        x, y, cos, sin = b[X, j], b[Y, j], b[COS, j], b[SIN, j]
        for i in range(_padded(a_count)):
            apart = ((moved[X, i] - x) ** 2 + (moved[Y, i] - y) ** 2) / radius**2
            apart += ((moved[COS, i] - cos) ** 2 + (moved[SIN, i] - sin) ** 2) / MEETING_ANGLE**2
            keys[i] = max(keys[i], _key(max(ZERO, ONE - apart), j))
    for i in range(a_count):
        keys[i] |= i << INDEX_BITS
        claims[keys[i] & INDEX_MASK] = max(claims[keys[i] & INDEX_MASK], keys[i])
    for i in range(a_count):
        keys[i] *= claims[keys[i] & INDEX_MASK] == keys[i]


@inner_kernel
def _overlap(
    a: np.ndarray, a_count: int, motion: tuple, outline: np.ndarray, depth: np.ndarray
) -> f32:
    """The weight of a's minutiae that the motion takes inside the other template's outline."""
    cos, sin, right, down = motion
    depth[:] = OUTLINE_MARGIN
    for side in range(len(SIDES)):
        out_x, out_y = SIDES[side].real, SIDES[side].imag
        along_x, along_y = out_x * cos + out_y * sin, out_y * cos - out_x * sin
        limit = outline[side] - out_x * right - out_y * down
        for i in range(_padded(a_count)):
            depth[i] = min(depth[i], limit - along_x * a[X, i] - along_y * a[Y, i])
    total = ZERO
    for i in range(_padded(a_count)):
        total += a[WEIGHT, i] * max(ZERO, depth[i] + OUTLINE_MARGIN)
    return LEAST_OVERLAP + total / (f32(2) * OUTLINE_MARGIN)


@inner_kernel
def _flow_agreement(a_flows: np.ndarray, i: int, b_flows: np.ndarray, j: int) -> f32:
    """From 0 to 1. It is 1 where the flow is not known."""
    known = along = ZERO
    for k in range(FLOW_POINTS):
        along += a_flows[i, 0, k] * b_flows[j, 0, k] + a_flows[i, 1, k] * b_flows[j, 1, k]
        known += a_flows[i, 2, k] * b_flows[j, 2, k]
    return (known + FLOW_PRIOR) / (known + FLOW_PRIOR + FLOW_PENALTY * (known - along))


@inner_kernel
def _score(first: Packed, p: int, second: Packed, r: int, scratch: tuple) -> f32:
    likeness, agreement, pairs, moved, support, depth, keys, claims = scratch
    a, a_count, b, b_count = first.values[p], first.counts[p], second.values[r], second.counts[r]
    _compare_codes(a, first.codes[p], a_count, b, second.codes[r], b_count, likeness, keys)
    count = _propose(a, a_count, b, keys, pairs)
    seed_support = _consolidate(pairs, count, agreement, support)
    for radius in MEETING_RADII:
        if count < 2:
            return ZERO
        motion = _fit_motion(pairs, count)
        _move(a, a_count, motion, pairs, count, moved)
        _meet(moved, a_count, b, b_count, radius, keys, claims)
        count, evidence, met, agreed = 0, ZERO, f32(1e-6), ZERO
        for i in range(a_count):
            if _strength(keys[i]):
                j = keys[i] & INDEX_MASK
                _set_pair(
                    pairs, count, a, i, b, j, _strength(keys[i]) * (BARE_EVIDENCE + likeness[i, j])
                )
                if radius == MEETING_RADII[-1]:
                    row, other_row = first.starts[p] + i, second.starts[r] + j
                    agreement_of_flow = _flow_agreement(first.flows, row, second.flows, other_row)
                    worth = pairs[STRENGTH, count] * agreement_of_flow
                    evidence += worth * np.sqrt(a[WEIGHT, i] * b[WEIGHT, j])
                    met, agreed = met + pairs[STRENGTH, count], agreed + worth
                count += 1
    evidence += SEED_EVIDENCE * seed_support * agreed / met
    cos, sin, right, down = motion
    inverse = cos, -sin, -cos * right - sin * down, sin * right - cos * down
    chances = _overlap(a, a_count, motion, second.outlines[r], depth)
    chances *= _overlap(b, b_count, inverse, first.outlines[p], depth)
    return evidence / chances**OVERLAP_POWER


@fast_kernel
def score_templates(probes: Packed, references: Packed) -> np.ndarray:
    """float32 [probe, reference], from 0 up."""
    scratch = (
        np.zeros((MOST_MINUTIAE, MOST_MINUTIAE), f32),
        np.zeros((PROPOSALS, PROPOSALS), f32),
        np.zeros((STRENGTH + 1, MOST_MINUTIAE), f32),
        np.zeros((PULL + 1, MOST_MINUTIAE), f32),
        np.zeros(PROPOSALS, f32),
        np.zeros(MOST_MINUTIAE, f32),
        np.zeros(MOST_MINUTIAE, np.int32),
        np.zeros(MOST_MINUTIAE, np.int32),
    )
    scores = np.empty((len(probes.counts), len(references.counts)), f32)
    for p in range(len(probes.counts)):
        for r in range(len(references.counts)):
            in_order = probes.ranks[p] <= references.ranks[r]
            pair = (probes, p, references, r) if in_order else (references, r, probes, p)
            scores[p, r] = _score(*pair, scratch)
    return scores
