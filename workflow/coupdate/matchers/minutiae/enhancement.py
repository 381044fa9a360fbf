"""Each pixel filtered by the Gabor filter that suits the ridges around it."""

from functools import cache

import numpy as np

from coupdate.compiled import fast_kernel
from coupdate.matchers.minutiae.network import BLOCK

PERIODS = (4.5, 10.0)
"""The ridge periods expected, in pixels at the extractor's scale."""
DIRECTIONS, PERIOD_STEPS = 32, 12
REACH = 7
WIDTH = 16
"""A filter's 15 columns, padded to what the processor adds at once."""
ALONG = 2.6
"""The filter's standard deviation along the ridges, in pixels."""
ACROSS = 0.42
"""The same across them, in periods."""


@cache
def _filters() -> np.ndarray:
    """[direction, period, weights]."""
    angle = np.arange(DIRECTIONS)[:, None, None, None] * np.pi / DIRECTIONS
    period = np.linspace(*PERIODS, PERIOD_STEPS)[:, None, None]
    y, x = np.mgrid[-REACH : REACH + 1, -REACH : WIDTH - REACH]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    window = np.exp(-((along / ALONG) ** 2 + (across / (ACROSS * period)) ** 2) / 2) * (x <= REACH)
    window /= window.sum(axis=(2, 3), keepdims=True)
    filters = window * np.cos(2 * np.pi * across / period)
    filters -= window * filters.sum(axis=(2, 3), keepdims=True)
    return filters.reshape(DIRECTIONS, PERIOD_STEPS, -1).astype(np.float32)


def enhance(
    ridges: np.ndarray, orientation: np.ndarray, period: np.ndarray, mask: np.ndarray
) -> np.ndarray:
    """float32 [y, x]: the filtered ridges, 0 outside the mask. The three maps are of blocks."""
    direction = np.rint(orientation * (DIRECTIONS / np.pi)).astype(np.int32) % DIRECTIONS
    step = np.rint((period - PERIODS[0]) * (PERIOD_STEPS - 1) / np.ptp(PERIODS)).astype(np.int32)
    padded = np.pad(ridges, ((REACH, REACH), (REACH, WIDTH - REACH)))
    return _convolve(padded, _filters(), direction, step, mask)


@fast_kernel
def _convolve(
    padded: np.ndarray,
    filters: np.ndarray,
    direction: np.ndarray,
    step: np.ndarray,
    mask: np.ndarray,
) -> np.ndarray:
    height, width = mask.shape[0] * BLOCK, mask.shape[1] * BLOCK
    enhanced = np.zeros((height, width), np.float32)
    # In a copy of one strip of columns, each pixel's window is a single run of memory.
    strip = np.empty(len(padded) * WIDTH, np.float32)
    for x in range(width):
        for y in range(len(padded)):
            source, target = padded[y, x:], strip[y * WIDTH :]
            for k in range(WIDTH):
                target[k] = source[k]
        for row in range(len(mask)):
            if mask[row, x // BLOCK]:
                weights = filters[direction[row, x // BLOCK], step[row, x // BLOCK]]
                window = strip[row * BLOCK * WIDTH :]
                a = b = c = d = np.float32(0)
                for k in range((2 * REACH + 1) * WIDTH):
                    a += weights[k] * window[k]
                    b += weights[k] * window[k + WIDTH]
                    c += weights[k] * window[k + 2 * WIDTH]
                    d += weights[k] * window[k + 3 * WIDTH]
                for offset, value in enumerate((a, b, c, d)):
                    enhanced[row * BLOCK + offset, x] = value
    return enhanced
