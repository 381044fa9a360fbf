"""From a fingerprint to its minutiae, step by step."""

from dataclasses import dataclass

import cv2
import numpy as np

from coupdate.matchers.minutiae import fields, network
from coupdate.matchers.minutiae.detection import find_minutiae, without_false_ones
from coupdate.matchers.minutiae.enhancement import PERIODS, enhance
from coupdate.matchers.minutiae.network import BLOCK
from coupdate.matchers.minutiae.skeleton import thin
from coupdate.matchers.minutiae.template import FLOW_RING

SCALE = 0.75
"""Of 500 dpi. Ridges are still five pixels apart or more, and there is half as much to filter."""
RAW_SHARE = 0.2
"""Of the image itself, added to the network's wave so that it cannot invent freely."""


@dataclass(frozen=True)
class Steps:
    """What each step made. Maps have one value for each block of the image."""

    image: np.ndarray
    origin: tuple[int, int]
    """Where `image` was cut from the scaled print."""
    mask: np.ndarray
    flow: np.ndarray
    orientation: np.ndarray
    enhanced: np.ndarray
    skeleton: np.ndarray
    found: np.ndarray
    """Rows of x, y, direction and quality, in `image`."""

    @property
    def minutiae(self) -> np.ndarray:
        """The same at 500 dpi. y runs down, and directions turn from x towards y."""
        return np.column_stack([(self.found[:, :2] + self.origin) / SCALE, self.found[:, 2:]])

    def flow_around(self, minutiae: np.ndarray) -> np.ndarray:
        """Complex [minutia, point of FLOW_RING], as each minutia at 500 dpi sees it."""
        facing = np.exp(1j * minutiae[:, 2:3])
        points = minutiae[:, :1] + 1j * minutiae[:, 1:2] + facing * FLOW_RING
        x, y = (
            ((along * SCALE - start + 0.5) / BLOCK - 0.5).astype(np.float32)
            for along, start in zip((points.real, points.imag), self.origin, strict=True)
        )
        return cv2.remap(self.flow, x, y, cv2.INTER_LINEAR) @ [1, 1j] / facing**2


def analyse(print_at_500_dpi: np.ndarray) -> Steps:
    """Raises FailureToAcquire if the image is no fingerprint."""
    scaled = cv2.resize(print_at_500_dpi, None, fx=SCALE, fy=SCALE)
    image, origin = fields.crop_to_texture(scaled)
    given = network.prepare(image)
    seen = network.see(given)
    mask = fields.segment(given, seen)
    flow = network.smooth(seen.flow, fields.SMOOTHING)
    orientation = np.arctan2(flow[..., 1], flow[..., 0]) / 2 + np.float32(np.pi / 2)
    flow *= mask[..., None]
    period = np.exp(network.smooth(seen.log_period, fields.SMOOTHING)).clip(*PERIODS)
    fields.check_is_print(given.ridges, flow, orientation, period)
    enhanced = enhance(seen.wave + RAW_SHARE * given.ridges, orientation, period, mask)
    skeleton, depth = thin(enhanced > 0), fields.depth_in(mask)
    candidates = find_minutiae(skeleton, orientation, fields.rate_trust(seen.wave, depth))
    found = without_false_ones(candidates, depth, period)
    return Steps(image, origin, mask, flow, orientation, enhanced, skeleton, found)
