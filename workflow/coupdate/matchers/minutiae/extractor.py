"""From a fingerprint to its minutiae, step by step."""

from dataclasses import dataclass

import cv2
import numpy as np

from coupdate.matchers.minutiae import fields
from coupdate.matchers.minutiae.detection import find_minutiae, without_false_ones
from coupdate.matchers.minutiae.enhancement import enhance
from coupdate.matchers.minutiae.skeleton import thin

SCALE = 0.75
"""Of 500 dpi. Ridges are still five pixels apart or more, and there is half as much to filter."""


@dataclass(frozen=True)
class Steps:
    """What each step made. Maps have one value for each block of the image."""

    image: np.ndarray
    origin: tuple[int, int]
    """Where `image` was cut from the scaled print."""
    mask: np.ndarray
    orientation: np.ndarray
    period: np.ndarray
    enhanced: np.ndarray
    quality: np.ndarray
    skeleton: np.ndarray
    found: np.ndarray
    """Rows of x, y, direction and quality, in `image`."""

    @property
    def minutiae(self) -> np.ndarray:
        """The same at 500 dpi. y runs down, and directions turn from x towards y."""
        return np.column_stack([(self.found[:, :2] + self.origin) / SCALE, self.found[:, 2:]])


def analyse(print_at_500_dpi: np.ndarray) -> Steps:
    scaled = cv2.resize(print_at_500_dpi, None, fx=SCALE, fy=SCALE)
    image, origin = fields.crop_to_texture(scaled)
    ridges, contrast = fields.normalise(image)
    tensor = fields.structure_tensor(ridges, contrast)
    coherence = fields.coherence_of(tensor)
    mask = fields.segment(contrast, coherence)
    orientation = fields.estimate_orientation(tensor)
    period = fields.estimate_period(ridges, mask * coherence)
    fields.check_is_print(ridges, tensor, orientation, period, mask)
    enhanced = enhance(ridges, orientation, period, mask)
    quality = fields.rate_quality(ridges, enhanced, mask)
    skeleton = thin(enhanced > 0)
    candidates = find_minutiae(skeleton, orientation, quality)
    found = without_false_ones(candidates, mask, period)
    return Steps(image, origin, mask, orientation, period, enhanced, quality, skeleton, found)
