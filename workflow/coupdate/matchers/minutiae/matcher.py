"""The `minutiae` matcher, on images or on minutiae from elsewhere."""

from dataclasses import dataclass
from importlib.util import find_spec
from threading import Lock
from typing import Literal

import numpy as np

from coupdate.errors import InputError
from coupdate.matchers.base import BaseMatcher
from coupdate.matchers.minutiae.comparison import score_templates
from coupdate.matchers.minutiae.extractor import Steps, analyse
from coupdate.matchers.minutiae.network import WEIGHTS
from coupdate.matchers.minutiae.template import Packed, make_template, pack_templates
from coupdate.matchers.prints import DPI, Dpi, at_standard_resolution, check_enough

AMPLE_MINUTIAE = 35

_leaders_turn = Lock()


@dataclass
class TemplateMatcher(BaseMatcher):
    """Takes arrays of x, y, direction and quality in place of images."""

    comparisons_per_second = 200_000

    def features(self, minutiae: np.ndarray) -> np.ndarray:
        return make_template(minutiae)

    def quality(self, features: np.ndarray) -> float:
        """The mean quality of the minutiae, lowered where there are few."""
        return float(features["quality"].mean() * min(1, len(features) / AMPLE_MINUTIAE) ** 0.5)

    def pack(self, features: list[np.ndarray]) -> Packed:
        return pack_templates(features)

    def scores(self, probes: Packed, references: Packed) -> np.ndarray:
        return score_templates(probes, references)


@dataclass
class MinutiaeMatcher(TemplateMatcher):
    dpi: Dpi = DPI
    extractor: Literal["classic", "leader"] = "classic"

    model_files = (WEIGHTS,)
    samples_per_second = 150

    def __post_init__(self) -> None:
        if self.extractor == "classic":
            return
        if not find_spec("pyfing"):
            raise InputError("The leader extractor needs its extra: pip install 'coupdate[neural]'")
        self.samples_per_second, self.extraction_mb = 1, 2500

    def features(self, image: np.ndarray) -> np.ndarray:
        steps, minutiae = self.analysed(at_standard_resolution(image, self.dpi))
        check_enough(len(minutiae))
        return make_template(minutiae, steps.flow_around(minutiae))

    def analysed(self, image: np.ndarray) -> tuple[Steps, np.ndarray]:
        """The steps taken on a print at 500 dpi, and its minutiae."""
        steps = analyse(image)  # for LEADER too: it finds minutiae even in noise
        return steps, _leader(image) if self.extractor == "leader" else steps.minutiae


def _leader(image: np.ndarray) -> np.ndarray:
    import pyfing

    with _leaders_turn:  # one shared model, which has threads of its own
        found = pyfing.minutiae_extraction(image, dpi=DPI)
    return np.array([(m.x, m.y, -m.direction, m.quality) for m in found]).reshape(-1, 4)
