"""Maps of a print, one value a block: where it is, how its ridges run, and how clear they are."""

import cv2
import numpy as np

from coupdate.errors import FailureToAcquire

BLOCK = 4
PERIODS = (4.5, 10.0)
"""The ridge periods expected, in pixels at the extractor's scale."""
LEAST_CONTRAST = 1.5
"""In grey levels. Less is sensor noise."""
BACKGROUND_SHARE = 0.2
"""Of the print's typical contrast."""
LEVEL_WINDOW = 9
"""A pixel is ridge or valley against the mean of this many around it: just over a period."""
FINE_FLOW, COARSE_FLOW, PERIOD_SMOOTHING, QUALITY_SMOOTHING = 1.6, 4.0, 5.0, 1.5
"""Widths of smoothing, in blocks."""
LEAST_COHERENCE = 0.2
STEADY_COHERENCE, LEAST_RHYTHM, LEAST_RIDGED_BLOCKS = 0.28, 0.12, 120
"""Ridges keep one direction over a wide area, unlike noise, and repeat, unlike edges."""
PERIOD_GAIN = 0.87
"""Smoothing favours long waves, so the measured period is too long."""


def _blocks(values: np.ndarray, side: int = BLOCK) -> np.ndarray:
    return cv2.resize(values, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)


def _smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(values, (side, side), sigma)


def _disc(diameter: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))


def crop_to_texture(image: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Cut off plain margins, to whole blocks. Also gives the corner of what is left."""
    side = 4 * BLOCK
    image = cv2.copyMakeBorder(
        image, 0, -image.shape[0] % side, 0, -image.shape[1] % side, cv2.BORDER_REFLECT
    )
    texture = _blocks(cv2.absdiff(image, cv2.blur(image, (7, 7))), side)
    textured = cv2.morphologyEx((texture >= 1).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    x, y, width, height = (side * value for value in cv2.boundingRect(textured))
    if not width:
        raise FailureToAcquire("no ridges")
    return image[y : y + height, x : x + width], (x, y)


def normalise(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridges as positive waves of even height, and the map of the contrast they had."""
    grey = image.astype(np.float32)
    waves = cv2.blur(grey, (LEVEL_WINDOW, LEVEL_WINDOW)) - grey
    contrast = np.sqrt(_smooth(_blocks(waves * waves), 1))
    return waves * cv2.resize(1 / (contrast + LEAST_CONTRAST), image.shape[::-1]), contrast


def structure_tensor(ridges: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """Gradients at twice their angle, so that opposite ones add up, and their energy."""
    soft = _smooth(ridges, 1)
    dx, dy = cv2.Scharr(soft, -1, 1, 0), cv2.Scharr(soft, -1, 0, 1)
    xx, yy, xy = _blocks(dx * dx), _blocks(dy * dy), _blocks(dx * dy)
    return _smooth(cv2.merge([xx - yy, 2 * xy, xx + yy]) * _inked(contrast)[..., None], FINE_FLOW)


def _agreement(tensor: np.ndarray) -> np.ndarray:
    return np.hypot(tensor[..., 0], tensor[..., 1]) / (tensor[..., 2] + 1e-3)


def coherence_of(tensor: np.ndarray) -> np.ndarray:
    return _smooth(_agreement(tensor), 2)


def _inked(contrast: np.ndarray) -> np.ndarray:
    return contrast > max(LEAST_CONTRAST, BACKGROUND_SHARE * np.quantile(contrast[::2, ::2], 0.9))


def estimate_orientation(tensor: np.ndarray) -> np.ndarray:
    """The direction along the ridges, from 0 to pi.

    The fine estimate follows tight curves. Where it is weak, as in a crease, the coarse one wins.
    """
    flow = tensor[..., :2] * (_agreement(tensor) ** 2)[..., None]
    flow += _smooth(flow, COARSE_FLOW)
    return np.arctan2(flow[..., 1], flow[..., 0]) / 2 + np.float32(np.pi / 2)


def segment(contrast: np.ndarray, coherence: np.ndarray) -> np.ndarray:
    """1 on the print: where there is contrast that runs one way, with any holes filled."""
    mask = (_inked(contrast) & (coherence > LEAST_COHERENCE)).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _disc(5))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _disc(7))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline) for outline in outlines]
    large = [o for o, area in zip(outlines, areas, strict=True) if 4 * area >= max(areas)]
    return cv2.drawContours(np.zeros_like(mask), large, -1, (1,), cv2.FILLED)


def estimate_period(ridges: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """For a wave of frequency w, the second difference across it is (2 cos w - 2) times itself."""
    soft = _smooth(ridges, 1.2)
    weight = trust.astype(np.float32) ** 4
    power = _smooth(_blocks(soft * soft) * weight, PERIOD_SMOOTHING)
    bending = _smooth(_blocks(soft * cv2.Laplacian(soft, -1)) * weight, PERIOD_SMOOTHING)
    frequency = np.arccos((1 + bending / (2 * power + 1e-9)).clip(-1, 0.99))
    return (PERIOD_GAIN * 2 * np.pi / frequency).clip(*PERIODS)


def _rhythm(ridges: np.ndarray, orientation: np.ndarray, period: np.ndarray) -> np.ndarray:
    """How well the image repeats itself one period across the ridges, as a correlation."""
    y, x = (np.indices(period.shape, np.float32) + 0.5) * BLOCK
    across_x, across_y = -np.sin(orientation) * period / 2, np.cos(orientation) * period / 2
    one, other = (
        cv2.remap(ridges, x + side * across_x, y + side * across_y, cv2.INTER_LINEAR)
        for side in (-1, 1)
    )
    return _smooth(2 * one * other, COARSE_FLOW) / (_smooth(one**2 + other**2, COARSE_FLOW) + 0.1)


def check_is_print(
    ridges: np.ndarray,
    tensor: np.ndarray,
    orientation: np.ndarray,
    period: np.ndarray,
    mask: np.ndarray,
) -> None:
    steady = _agreement(_smooth(tensor, COARSE_FLOW + 1)) > STEADY_COHERENCE
    # In a poor print the period may be well off, so a few are tried.
    rhythms = (_rhythm(ridges, orientation, period * gain) for gain in (1.1, 0.85))
    if all(
        np.count_nonzero(mask & steady & (r > LEAST_RHYTHM)) < LEAST_RIDGED_BLOCKS for r in rhythms
    ):
        raise FailureToAcquire("no fingerprint ridges at this dpi")


def rate_quality(ridges: np.ndarray, enhanced: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The local correlation of the print with its enhancement: low where ridges were guessed."""
    products = cv2.merge([_blocks(ridges * enhanced), _blocks(ridges**2), _blocks(enhanced**2)])
    both, given, made = cv2.split(_smooth(products, QUALITY_SMOOTHING))
    return mask * both / np.sqrt(given * made + 1e-6)
