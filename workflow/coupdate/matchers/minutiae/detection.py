"""Minutiae on the skeleton, and which of them to believe."""

import cv2
import numpy as np

from coupdate.compiled import kernel
from coupdate.matchers.minutiae.network import BLOCK
from coupdate.matchers.minutiae.skeleton import RING

TRACE_STEPS = 10
ENDING_OVERSHOOT = 3.0
"""Pressure turns an ending into a fork, which lies this much further on; both go to that spot."""
EDGE_BLOCKS = 1
LEAST_QUALITY = 0.4
CROWD_REACH, CROWD_POWER = 22, 0.15
"""False minutiae come in crowds, so each is trusted less by the number within this many pixels."""
TWIN_PERIODS, TWIN_COSINE = 0.85, -0.5
"""How close, and how opposed, two minutiae must be to cancel."""


def find_minutiae(skeleton: np.ndarray, orientation: np.ndarray, quality: np.ndarray) -> np.ndarray:
    """Rows of x, y, direction and quality. A direction points into the ridge, or into the fork."""
    neighbours = cv2.boxFilter(skeleton, -1, (3, 3), normalize=False) * skeleton
    rows, columns = np.divmod(
        np.flatnonzero((neighbours == 2) | (neighbours > 3)), skeleton.shape[1]
    )
    traced = _trace_all(skeleton, rows, columns)
    y, x, heading, is_ending = traced[traced[:, 3] >= 0].T
    block = (y // BLOCK).astype(int), (x // BLOCK).astype(int)
    # The flow gives the more exact line; the trace only tells which way along it.
    direction = orientation[block] + np.pi * (np.cos(orientation[block] - heading) < 0)
    back = ENDING_OVERSHOOT * is_ending
    return np.column_stack(
        [x - back * np.cos(direction), y - back * np.sin(direction), direction, quality[block]]
    )


@kernel
def _branches(skeleton: np.ndarray, y: int, x: int, starts: np.ndarray) -> int:
    """How many lines leave a pixel. `starts` gets each one's first step, as an index into RING."""
    count = 0
    for k in range(8):
        before, after = (k + 7) % 8, (k + 1) % 8
        if (
            skeleton[y + RING[k, 0], x + RING[k, 1]]
            > skeleton[y + RING[before, 0], x + RING[before, 1]]
        ):
            starts[count] = (
                after if k % 2 and skeleton[y + RING[after, 0], x + RING[after, 1]] else k
            )
            count += 1
    return count


@kernel
def _follow(skeleton: np.ndarray, y: int, x: int, step: int) -> complex:
    """The unit vector to where a line leads within TRACE_STEPS, keeping as straight as it can."""
    down = across = 0
    for _ in range(TRACE_STEPS):
        down, across = down + RING[step, 0], across + RING[step, 1]
        for turn in (0, 1, 7, 2, 6):
            onward = (step + turn) % 8
            if skeleton[y + down + RING[onward, 0], x + across + RING[onward, 1]]:
                step = onward
                break
        else:
            break
    return complex(across, down) / max(np.hypot(across, down), 1.0)


@kernel
def _trace_all(skeleton: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Rows of y, x, heading, and 1 for an ending, 0 for a fork or -1 for neither."""
    traced, starts = np.full((len(rows), 4), -1.0), np.empty(4, np.int64)
    for i in range(len(rows)):
        y, x = rows[i], columns[i]
        count = _branches(skeleton, y, x, starts)
        if count in (1, 3):
            # Two arms of a fork outweigh its stem, so the sum points into the fork.
            heading = 0j
            for branch in range(count):
                heading += _follow(skeleton, y, x, starts[branch])
            traced[i, 0], traced[i, 1] = y, x
            traced[i, 2], traced[i, 3] = np.arctan2(heading.imag, heading.real), count == 1
    return traced


def without_false_ones(minutiae: np.ndarray, depth: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Drops those at the print's edge, in unclear ridges, or in opposed pairs.

    A break, a spur, a pore and a bridge each leave two minutiae close together that face apart.
    """
    block = tuple((minutiae[:, 1::-1] // BLOCK).astype(int).clip(0, np.subtract(depth.shape, 1)).T)
    inside = depth[block] > EDGE_BLOCKS
    minutiae, reach = minutiae[inside], TWIN_PERIODS * period[block][inside]
    minutiae = minutiae[_single(minutiae, reach) & (minutiae[:, 3] > LEAST_QUALITY)]
    places = minutiae[:, 0] + 1j * minutiae[:, 1]
    minutiae[:, 3] /= (abs(places[:, None] - places) < CROWD_REACH).sum(axis=1) ** CROWD_POWER
    return minutiae


@kernel
def _single(minutiae: np.ndarray, reach: np.ndarray) -> np.ndarray:
    single = np.ones(len(minutiae), np.bool_)
    for i in range(len(minutiae)):
        twin, nearest = -1, reach[i] ** 2
        for j in range(i + 1, len(minutiae) if single[i] else 0):
            gap = (minutiae[i, 0] - minutiae[j, 0]) ** 2 + (minutiae[i, 1] - minutiae[j, 1]) ** 2
            if (
                gap < nearest
                and single[j]
                and np.cos(minutiae[i, 2] - minutiae[j, 2]) < TWIN_COSINE
            ):
                twin, nearest = j, gap
        if twin >= 0:
            single[i] = single[twin] = False
    return single
