"""A small network that sees a print's ridges through creases, blots and dry skin.

It was trained on synthetic prints alone, by training/ridge_network.py.
"""

import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

BLOCK = 4
"""The side in pixels of the blocks for which the network gives one value."""
WEIGHTS = Path(__file__).with_name("ridges.onnx")
ON_FINGER, MINUTIA, FLOW, PERIOD, WAVE = 0, 1, slice(2, 4), 4, slice(5, None)
"""Its channels. Finding minutiae is only an exercise in training; the skeleton does it better."""
USUAL_LOG_PERIOD = 2
LEVEL_WINDOW, SHADE_WINDOW = 9, 31
"""The sides of the surroundings with which a pixel is compared: one ridge period, and several."""
LEAST_CONTRAST = 1.5
"""In grey levels. Less is sensor noise."""

_per_thread = threading.local()


class Given(NamedTuple):
    ridges: np.ndarray
    """Ridges as positive waves of even height."""
    shade: np.ndarray
    """How dark each pixel is against its surroundings, in units of the typical contrast."""
    contrast: np.ndarray
    """Of each block, as a share of the typical."""


class Seen(NamedTuple):
    """Where the network is unsure, `flow` and `wave` fade to 0."""

    on_finger: np.ndarray
    flow: np.ndarray
    """[row, column, (cos, sin)] of twice the angle across the ridges."""
    log_period: np.ndarray
    wave: np.ndarray
    """For each pixel, from -1 in a valley to 1 on a ridge."""


def prepare(image: np.ndarray) -> Given:
    """The network's float32 inputs and each block's contrast, from a grey image of a print."""
    grey = image.astype(np.float32)
    waves = cv2.blur(grey, (LEVEL_WINDOW, LEVEL_WINDOW)) - grey
    contrast = np.sqrt(smooth(blocks(waves * waves), 1))
    typical = np.quantile(contrast[::2, ::2], 0.9) + np.float32(LEAST_CONTRAST)
    return Given(
        waves * cv2.resize(1 / (contrast + LEAST_CONTRAST), image.shape[::-1]),
        ((cv2.blur(image, (SHADE_WINDOW, SHADE_WINDOW)) - grey) / typical).clip(-4, 4),
        contrast / typical,
    )


def see(given: Given) -> Seen:
    """The image's sides must be multiples of four blocks."""
    if not hasattr(_per_thread, "network"):  # it holds scratch memory
        _per_thread.network = cv2.dnn.readNetFromONNX(np.fromfile(WEIGHTS, np.uint8))
    _per_thread.network.setInput(np.array([given[:2]], np.float32))
    (found,) = _per_thread.network.forward()
    wave = found[WAVE].reshape(BLOCK, BLOCK, *found.shape[1:]).transpose(2, 0, 3, 1)
    return Seen(
        found[ON_FINGER] > 0,
        cv2.merge(list(found[FLOW])),
        found[PERIOD] + USUAL_LOG_PERIOD,
        wave.reshape(given.ridges.shape),
    )


def blocks(values: np.ndarray, side: int = BLOCK) -> np.ndarray:
    """The mean of each block."""
    return cv2.resize(values, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)


def smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur of the same shape, with `sigma` in cells of the array."""
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(values, (side, side), sigma)
