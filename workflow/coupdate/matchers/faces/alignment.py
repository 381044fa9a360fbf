"""Moving a face's eyes to fixed places."""

from collections.abc import Sequence

import cv2
import numpy as np

from coupdate.errors import FailureToAcquire

Eyes = Sequence[float]
"""x and y of one eye, then of the other, in pixels from the top left."""

WIDTH, HEIGHT = 196, 224
LEFT_EYE, RIGHT_EYE = 56 + 80j, 140 + 80j


def left_first(eyes: Eyes) -> Eyes:
    """For eyes that a user marked on an upright face, whichever they call the left."""
    return eyes if eyes[0] <= eyes[2] else [*eyes[2:], *eyes[:2]]


def align(image: np.ndarray, eyes: Eyes) -> np.ndarray:
    """The face turned, scaled and cut to WIDTH x HEIGHT. The first eye goes to the left."""
    left, right = complex(*eyes[:2]), complex(*eyes[2:])
    inside = all(
        0 <= e.real < image.shape[1] and 0 <= e.imag < image.shape[0] for e in (left, right)
    )
    if not inside or abs(right - left) < 4:
        raise FailureToAcquire("the eye positions are outside the image or at one spot")
    turn = (RIGHT_EYE - LEFT_EYE) / (right - left)
    shift = LEFT_EYE - turn * left
    if abs(turn) < 0.7:  # warping alone would alias
        image = cv2.GaussianBlur(image, (0, 0), 0.4 / abs(turn))
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(image, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def at_standard_size(face: np.ndarray) -> np.ndarray:
    """The face resized to [HEIGHT, WIDTH], whatever its own proportions."""
    method = cv2.INTER_AREA if face.shape[1] > WIDTH else cv2.INTER_LINEAR
    return cv2.resize(face, (WIDTH, HEIGHT), interpolation=method)
