"""Taking the lighting out of a face."""

import cv2
import numpy as np

GAMMA = 0.2
FINE_BLUR, COARSE_BLUR = 3 / 196, 6 / 196
"""In widths of the face. Finer detail is mostly noise, and coarser detail mostly shading."""
ROBUST_POWER, HIGHLIGHT = 0.1, 10
SHADOW_SHARE = 0.35
SAMPLED = np.s_[::4, ::4]
"""The pixels from which the contrast is measured."""

_COMPRESSED = np.arange(1, 257, dtype=np.float32) ** GAMMA


def even_light(face: np.ndarray) -> np.ndarray:
    """Tan and Triggs's method: shadows lifted, shading removed, the contrast made standard.

    The result is float32, from 0 to 255.
    """
    compressed, width = cv2.LUT(face, _COMPRESSED), face.shape[1]
    fine, coarse = (_blurred(compressed, blur * width) for blur in (FINE_BLUR, COARSE_BLUR))
    detail = fine - coarse
    contrast = _typical(np.abs(detail[SAMPLED]))
    contrast *= _typical(np.minimum(np.abs(detail[SAMPLED]) / contrast, HIGHLIGHT))
    return 127.5 * (1 + np.tanh(detail / (HIGHLIGHT * contrast)))


def brightened(face: np.ndarray) -> np.ndarray:
    """A milder way, which leaves a photo that a network still knows as one.

    The grey levels are stretched, and a dark face's shadows are lifted towards mid grey.
    """
    darkest, shadow, brightest = np.quantile(face[SAMPLED], [0.01, SHADOW_SHARE, 0.99])
    span = max(brightest - darkest, 1)
    gamma = np.log(0.5) / np.log(np.clip((shadow - darkest) / span, 0.1, 0.5))
    levels = ((np.arange(256) - darkest) / span).clip(0, 1) ** gamma
    return cv2.LUT(face, (255 * levels).astype(np.uint8))


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * round(3 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def _typical(sizes: np.ndarray) -> float:
    """A mean that a few highlights cannot move."""
    return float(np.mean(sizes**ROBUST_POWER)) ** (1 / ROBUST_POWER) + 1e-9
