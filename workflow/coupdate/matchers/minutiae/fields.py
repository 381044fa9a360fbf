"""Maps of a print, one value a block: where it is, and how far its ridges can be trusted."""

import cv2
import numpy as np

from coupdate.errors import FailureToAcquire
from coupdate.matchers.minutiae.network import BLOCK, Given, Seen, blocks, smooth

BACKGROUND_SHARE = 0.14
"""Of the print's typical contrast. Fainter ridges are what earlier fingers left on the sensor."""
SMOOTHING, WIDE_SMOOTHING = 1.5, 4.0
"""In blocks."""
TRUSTED_DEPTH, DEPTH_POWER = 5, 0.2
"""Within so many blocks of the print's edge, trust falls off by this power."""
LEAST_FLOW, LEAST_RHYTHM, LEAST_RIDGED_BLOCKS = 0.6, 0.12, 120
"""Ridges keep one direction over a wide area, unlike noise, and repeat, unlike edges."""


def crop_to_texture(image: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Cut off plain margins, to whole blocks. Also gives the corner of what is left."""
    side = 4 * BLOCK
    image = cv2.copyMakeBorder(
        image, 0, -image.shape[0] % side, 0, -image.shape[1] % side, cv2.BORDER_REFLECT
    )
    texture = blocks(cv2.absdiff(image, cv2.blur(image, (7, 7))), side)
    textured = cv2.morphologyEx((texture >= 1).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    x, y, width, height = (side * value for value in cv2.boundingRect(textured))
    if not width:
        raise FailureToAcquire("no ridges")
    return image[y : y + height, x : x + width], (x, y)


def segment(given: Given, seen: Seen) -> np.ndarray:
    """1 on the print, with any holes filled and any small islands dropped."""
    mask = (seen.on_finger & (given.contrast > BACKGROUND_SHARE)).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _disc(5))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _disc(7))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline) for outline in outlines]
    large = [o for o, area in zip(outlines, areas, strict=True) if 4 * area >= max(areas)]
    return cv2.drawContours(np.zeros_like(mask), large, -1, (1,), cv2.FILLED)


def depth_in(mask: np.ndarray) -> np.ndarray:
    """How many blocks from the print's edge each one is."""
    return cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def rate_trust(wave: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """From 0 to about 1: the height of the network's wave, which fades where it has to guess."""
    height = np.sqrt(2 * smooth(blocks(wave * wave), SMOOTHING))
    return height * (depth / TRUSTED_DEPTH).clip(0, 1) ** DEPTH_POWER


def check_is_print(
    ridges: np.ndarray, flow: np.ndarray, orientation: np.ndarray, period: np.ndarray
) -> None:
    """Asks the image itself, since the network makes ridges of almost anything."""
    steady = np.hypot(*cv2.split(smooth(flow, WIDE_SMOOTHING))) > LEAST_FLOW
    ridged = steady & (_rhythm(ridges, orientation, period) > LEAST_RHYTHM)
    if np.count_nonzero(ridged) < LEAST_RIDGED_BLOCKS:
        raise FailureToAcquire("no fingerprint ridges at this dpi")


def _rhythm(ridges: np.ndarray, orientation: np.ndarray, period: np.ndarray) -> np.ndarray:
    """How well the image repeats itself one period across the ridges, as a correlation."""
    y, x = (np.indices(period.shape, np.float32) + 0.5) * BLOCK
    across_x, across_y = -np.sin(orientation) * period / 2, np.cos(orientation) * period / 2
    one, other = (
        cv2.remap(ridges, x + side * across_x, y + side * across_y, cv2.INTER_LINEAR)
        for side in (-1, 1)
    )
    power = smooth(one**2 + other**2, WIDE_SMOOTHING)
    return smooth(2 * one * other, WIDE_SMOOTHING) / (power + 0.1)


def _disc(diameter: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))
