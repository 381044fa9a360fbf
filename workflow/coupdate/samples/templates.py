"""Minutiae from elsewhere: mindtct's .xyt files, and ISO and ANSI records."""

import io
from dataclasses import dataclass

import numpy as np

from coupdate.errors import FailureToAcquire
from coupdate.samples.contents import read_sample_file
from coupdate.samples.records import MAGIC, read_record

DPI = 500
MINUTIAE_THAT_FACE_EVERY_WAY = 25
XYT_QUALITY_POWER = 0.15
"""mindtct gives many true minutiae a tenth of its top quality, so its scale is flattened."""


@dataclass(frozen=True)
class TemplateFiles:
    """Gives rows of x, y, direction and quality at 500 dpi, with y running down. Directions are in
    radians clockwise, and point as ISO's do."""

    xyt: str = "nist"
    dpi: float = DPI
    trust_headers: bool = True

    def __call__(self, path: str, expected: str) -> np.ndarray:
        data = read_sample_file(path, expected)
        if not data.startswith(MAGIC):
            return self._from_xyt(data)
        x, y, degrees, quality = read_record(data)[0].T
        x_scale, y_scale = DPI / self.resolution(data)
        return np.column_stack([x * x_scale, y * y_scale, -np.radians(degrees), quality])

    def resolution(self, data: bytes) -> np.ndarray:
        """In dpi, across and down."""
        stated = read_record(data)[1] if self.trust_headers and data.startswith(MAGIC) else (0, 0)
        return np.array([2.54 * per_centimetre or self.dpi for per_centimetre in stated])

    def _from_xyt(self, data: bytes) -> np.ndarray:
        if not data.strip():
            return np.empty((0, 4))
        try:
            rows = np.loadtxt(io.StringIO(data.decode("utf-8-sig"), newline=None), ndmin=2)
        except ValueError:
            rows = np.empty((0, 0))
        if rows.shape[1] not in (3, 4) or not np.isfinite(rows).all():
            raise FailureToAcquire("neither an ISO record nor lines of 'x y theta quality'")
        x, y = rows[:, :2].T * (DPI / self.dpi)
        theta, quality = rows[:, 2], rows[:, 3] if rows.shape[1] == 4 else np.ones(len(rows))
        quality = quality.clip(min=0) ** XYT_QUALITY_POWER
        if self.xyt == "m1":
            if theta.max() > 180:
                raise FailureToAcquire("angles above 180 are not mindtct -m1's; set xyt: nist")
            return np.column_stack([x, y, -np.radians(2 * theta), quality])
        if theta.max() <= 180 and len(theta) >= MINUTIAE_THAT_FACE_EVERY_WAY:
            raise FailureToAcquire("no angle is above 180, as from mindtct -m1; set xyt: m1")
        return np.column_stack([x, -y, np.pi - np.radians(theta), quality])
