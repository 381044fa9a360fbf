"""Minutiae from elsewhere: mindtct's .xyt files and ISO 19794-2:2005 records."""

import io
import struct
from dataclasses import dataclass

import numpy as np

from coupdate.errors import FailureToAcquire
from coupdate.samples.contents import read_sample_file

DPI = 500
ISO_HEADER = struct.Struct(">4s4sI6xHH5xB")
"""Magic, version, length, x and y pixels a centimetre, and the first finger's minutiae count."""
ISO_MINUTIA = np.dtype([("x", ">u2"), ("y", ">u2"), ("angle", "u1"), ("quality", "u1")])
ISO_COORDINATE = 0x3FFF
MINUTIAE_THAT_FACE_EVERY_WAY = 25


@dataclass(frozen=True)
class TemplateFiles:
    """Gives rows of x, y, direction and quality at 500 dpi, with y running down."""

    xyt: str = "nist"
    dpi: float = DPI

    def __call__(self, path: str, expected: str) -> np.ndarray:
        data = read_sample_file(path, expected)
        return self._from_iso(data) if data.startswith(b"FMR\0") else self._from_xyt(data)

    def _from_iso(self, data: bytes) -> np.ndarray:
        _, version, length, *per_cm, count = ISO_HEADER.unpack_from(data.ljust(ISO_HEADER.size))
        needed = ISO_HEADER.size + count * ISO_MINUTIA.itemsize
        if version != b" 20\0" or not needed <= length <= len(data):
            raise FailureToAcquire("not a whole ISO 19794-2:2005 record")
        records = np.frombuffer(data, ISO_MINUTIA, count, ISO_HEADER.size)
        x, y = (
            (records[axis] & ISO_COORDINATE) * (DPI / (resolution * 2.54 or self.dpi))
            for axis, resolution in zip("xy", per_cm, strict=True)
        )
        return np.column_stack([x, y, records["angle"] * (-np.pi / 128), records["quality"]])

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
        if self.xyt == "m1":
            if theta.max() > 180:
                raise FailureToAcquire("angles above 180 are not mindtct -m1's; set xyt: nist")
            return np.column_stack([x, y, np.pi - np.radians(2 * theta), quality])
        if theta.max() <= 180 and len(theta) >= MINUTIAE_THAT_FACE_EVERY_WAY:
            raise FailureToAcquire("no angle is above 180, as from mindtct -m1; set xyt: m1")
        return np.column_stack([x, -y, -np.radians(theta), quality])
