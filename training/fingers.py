"""Synthetic fingers whose ridges, flow, period and minutiae are known."""

from typing import NamedTuple

import cv2
import numpy as np
from coupdate.matchers.minutiae.skeleton import thin
from coupdate.synthetic.fields import smooth_field
from coupdate.synthetic.prints import grow_ridges

SIDE = 192
"""In pixels at the extractor's scale."""


class Finger(NamedTuple):
    wave: np.ndarray
    """From -1 in a valley to 1 on a ridge."""
    flow: np.ndarray
    """The gradient's direction at twice its angle, as a complex number of size 1."""
    log_period: np.ndarray
    minutiae: np.ndarray
    """1 at a minutia, falling off around it."""


def make_finger(rng):
    master = cv2.GaussianBlur(grow_ridges(rng, rng.choice([0.004, 0.004, 0.012])), (0, 0), 0.7)
    y, x = np.indices((SIDE, SIDE), np.float32) - SIDE / 2
    zoom, squeeze = np.exp(rng.uniform(0.17, 0.72)), np.exp(rng.normal(0, 0.1))
    turn = np.exp(1j * rng.uniform(0, 2 * np.pi))
    places = (x * squeeze + 1j * y / squeeze) * turn / zoom + complex(
        *rng.normal((95, 115), (6, 16))
    )
    for size, depth in (
        (110, rng.uniform(0, 6)),
        (35, rng.uniform(0, 0.9)),
        (10, rng.uniform(0, 0.3)),
    ):
        places += depth * (_field(rng, size) + 1j * _field(rng, size))
    across, down = np.float32([places.real, places.imag])
    wave = cv2.remap(master, across, down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    wave = (wave / np.sqrt(2 * _blur(wave**2, 5) + 1e-4)).clip(-1, 1)

    gradient = cv2.Scharr(wave, -1, 1, 0) + 1j * cv2.Scharr(wave, -1, 0, 1)
    flow = _blur((gradient**2).real, 4) + 1j * _blur((gradient**2).imag, 4)
    bending = _blur(wave * cv2.Laplacian(wave, -1), 8) / _blur(wave**2, 8)
    period = 2 * np.pi / np.arccos((1 + bending / 2).clip(-1, 0.95))
    flow = (flow / (abs(flow) + 1e-6)).astype(np.complex64)
    return Finger(wave, flow, np.log(period), _minutiae(wave))


def _minutiae(wave):
    """A ridge's ending and a valley's: each is a fork of the other."""
    ends = np.zeros(wave.shape, np.float32)
    for lines in thin(wave > 0), thin(wave < 0):
        ends += cv2.boxFilter(lines, -1, (3, 3), normalize=False) * lines == 2
    ends[:6] = ends[-6:] = ends[:, :6] = ends[:, -6:] = 0
    return (_blur(ends, 3.5) * 2 * np.pi * 3.5**2).clip(0, 1)


def _field(rng, size):
    return smooth_field(rng, (SIDE, SIDE), size)


def _blur(image, sigma):
    return cv2.GaussianBlur(np.float32(image), (0, 0), sigma)
