"""NIST's mindtct and bozorth3, the template-update paper's fingerprint matcher."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.matchers.base import BaseMatcher
from coupdate.matchers.prints import DPI, Dpi, at_standard_resolution, check_enough

try:
    import nbis
except ImportError:
    raise InputError("The nbis matcher needs its extra: pip install 'coupdate[nbis]'") from None

OVERFLOW = 4000
"""What bozorth3 returns when its tables fill up."""


@dataclass
class NbisMatcher(BaseMatcher):
    """nbis-py scores both directions and keeps the higher, which makes it symmetric."""

    dpi: Dpi = DPI

    comparisons_per_second = 400

    def __post_init__(self) -> None:
        self._extractor = nbis.new_nbis_extractor(
            nbis.NbisExtractorSettings(
                min_quality=0.0,
                get_center=False,
                check_fingerprint=False,
                compute_nfiq2=False,
                ppi=DPI,
            )
        )

    def features(self, image: np.ndarray) -> np.ndarray:
        """The bytes of an ISO 19794-2 template."""
        _, encoded = cv2.imencode(".png", at_standard_resolution(image, self.dpi))
        try:
            minutiae = self._extractor.extract_minutiae(encoded.tobytes())
        except nbis.NbisError as error:
            raise FailureToAcquire(f"mindtct failed ({error})") from None
        check_enough(len(minutiae.get()))
        return np.frombuffer(minutiae.to_iso_19794_2_2005(), np.uint8)

    def quality(self, features: np.ndarray) -> float:
        """The mean of mindtct's qualities."""
        return float(np.mean([each.reliability() for each in self.pack([features])[0].get()]))

    def pack(self, features: list[np.ndarray]) -> list[Any]:
        return [self._extractor.load_iso_19794_2_2005(item.tobytes()) for item in features]

    def scores(self, probes: list[Any], references: list[Any]) -> np.ndarray:
        scores = np.array([[a.compare(b) for b in references] for a in probes], np.float32)
        return np.where(scores == OVERFLOW, np.float32("nan"), scores)
