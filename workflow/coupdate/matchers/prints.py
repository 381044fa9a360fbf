"""What fingerprint matchers share: one resolution, and the least that counts as a print."""

from typing import Annotated

import cv2
import numpy as np
from annotated_types import Interval

from coupdate.errors import FailureToAcquire
from coupdate.matchers.base import check_grey

Dpi = Annotated[float, Interval(ge=100, le=4000)]

DPI = 500
LEAST_SIDE = 64
LARGEST_SIDE = 2000
LEAST_MINUTIAE = 5


def at_standard_resolution(image: np.ndarray, dpi: float) -> np.ndarray:
    """The print scaled to 500 dpi. Raises FailureToAcquire if it is blank, tiny or huge."""
    scale = DPI / dpi
    check_grey(image, round(LEAST_SIDE / scale))
    if max(image.shape) * scale > LARGEST_SIDE:
        raise FailureToAcquire(f"over {LARGEST_SIDE / DPI:g} inches a side; is 'dpi' right?")
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=method)


def check_enough(minutiae: int) -> None:
    """Raise FailureToAcquire if a print has too few minutiae to be matched."""
    if minutiae < LEAST_MINUTIAE:
        raise FailureToAcquire(f"fewer than {LEAST_MINUTIAE} minutiae")
