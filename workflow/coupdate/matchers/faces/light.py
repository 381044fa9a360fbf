"""Tan and Triggs's normalisation, which takes most of the lighting out of a face."""

import cv2
import numpy as np

GAMMA = 0.2
FINE_BLUR, COARSE_BLUR = 3 / 196, 6 / 196
"""In widths of the face. Finer detail is mostly noise, and coarser detail mostly shading."""
ROBUST_POWER, HIGHLIGHT = 0.1, 10
SAMPLED = np.s_[::4, ::4]
"""The pixels from which the contrast is measured."""

_COMPRESSED = np.arange(1, 257, dtype=np.float32) ** GAMMA


def even_light(face: np.ndarray) -> np.ndarray:
    """float32 from 0 to 255: shadows lifted, shading removed, and the contrast made standard."""
    compressed, width = cv2.LUT(face, _COMPRESSED), face.shape[1]
    fine, coarse = (_blurred(compressed, blur * width) for blur in (FINE_BLUR, COARSE_BLUR))
    detail = fine - coarse
    contrast = _typical(np.abs(detail[SAMPLED]))
    contrast *= _typical(np.minimum(np.abs(detail[SAMPLED]) / contrast, HIGHLIGHT))
    return 127.5 * (1 + np.tanh(detail / (HIGHLIGHT * contrast)))


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * round(3 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def _typical(sizes: np.ndarray) -> float:
    """A mean that a few highlights cannot move."""
    return float(np.mean(sizes**ROBUST_POWER)) ** (1 / ROBUST_POWER) + 1e-9
