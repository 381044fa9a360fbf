"""Smooth random fields, and the way a subject's appearance moves from session to session."""

import cv2
import numpy as np


def smooth_field(rng: np.random.Generator, shape: tuple[int, int], cell: float) -> np.ndarray:
    """Noise of about unit size whose features are `cell` pixels across."""
    coarse = rng.standard_normal([int(side / cell) + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def wander(
    rng: np.random.Generator, steps: int, size: tuple[int, ...], memory: float
) -> np.ndarray:
    """[step, *size]: a walk of unit variance in which each step keeps `memory` of the last."""
    walk = rng.standard_normal((steps, *size), np.float32)
    for step in range(1, steps):
        walk[step] = memory * walk[step - 1] + np.sqrt(1 - memory**2) * walk[step]
    return walk


def to_image(values: np.ndarray) -> np.ndarray:
    """uint8 grey levels, with values outside 0 to 255 clipped."""
    return values.clip(0, 255).astype(np.uint8)
