"""Ridges thinned to lines one pixel wide."""

from functools import cache

import numpy as np

from coupdate.compiled import kernel

RING = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
"""A pixel's neighbours as (row, column), in turn. Even ones share a side with it."""


@cache
def _removable() -> np.ndarray:
    """[side, neighbourhood]: whether a pixel open on that side can go without breaking a line."""
    ring = (np.arange(256)[:, None] >> np.arange(8)) & 1
    gaps = 1 - ring
    # Yokoi's connectivity number: the separate pieces that touch the pixel.
    pieces = (gaps - gaps * np.roll(gaps, -1, 1) * np.roll(gaps, -2, 1))[:, ::2].sum(axis=1)
    simple = (pieces == 1) & (ring.sum(axis=1) > 1)
    return np.array([simple & (gaps[:, side] == 1) for side in (0, 4, 2, 6)], np.uint8)


def thin(ridges: np.ndarray) -> np.ndarray:
    """uint8 [y, x]: 1 along the middle of each ridge of a boolean image, and 0 on the border."""
    skeleton = ridges.astype(np.uint8)
    skeleton[[0, -1]] = skeleton[:, [0, -1]] = 0
    _peel(skeleton.ravel(), skeleton.shape[1], _removable())
    return skeleton


@kernel
def _peel(pixels: np.ndarray, width: int, removable: np.ndarray) -> None:
    """Take a layer from each side in turn until none comes off. Free of branches, for speed."""
    active = np.flatnonzero(pixels).astype(np.uint32)
    to_remove = np.empty(len(active) + 1, np.uint32)
    above, below = pixels[: -2 * width], pixels[2 * width :]
    level = pixels[width:]
    count, side, idle = len(active), 0, 0
    while idle < 4:
        kept, removed = np.int64(0), 0
        for i in range(count):
            pixel = active[i]
            left = np.uint32(pixel - width - 1)
            middle, right = np.uint32(left + 1), np.uint32(left + 2)
            ring = level[right] | below[right] << 1 | below[middle] << 2 | below[left] << 3
            ring |= level[left] << 4 | above[left] << 5 | above[middle] << 6 | above[right] << 7
            goes = removable[side, np.uint8(ring)]
            to_remove[removed] = active[kept] = pixel
            removed += goes
            kept += 1 - np.int64(goes)
        for i in range(removed):
            pixels[to_remove[i]] = 0
        count, side, idle = int(kept), (side + 1) % 4, 0 if removed else idle + 1
