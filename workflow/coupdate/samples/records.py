"""Standard minutiae records: ISO 19794-2 of 2005 and 2011, and ANSI 378 of 2004 and 2009."""

import struct
from typing import NamedTuple

import numpy as np

from coupdate.errors import FailureToAcquire

MAGIC = b"FMR\0"
COORDINATE = 0x3FFF
ISO_STEP, ANSI_STEP = 360 / 256, 2
"""Degrees in a unit of direction."""


class Layout(NamedTuple):
    """Of a record's first finger."""

    length: int
    resolution_at: int
    count_at: int
    degrees: float
    minutia_bytes: int = 6


def read_record(data: bytes) -> tuple[np.ndarray, tuple[int, int]]:
    """Rows of x, y (running down), degrees anticlockwise and quality; and pixels a centimetre."""
    try:
        layout = _layout(data)
        count, size = data[layout.count_at], layout.minutia_bytes
        if size not in (5, 6) or not layout.count_at + count * size < layout.length <= len(data):
            raise ValueError
    except (ValueError, IndexError, struct.error):
        raise FailureToAcquire("not a whole ISO 19794-2 or ANSI 378 record") from None
    rows = (
        np.frombuffer(data, np.uint8, count * size, layout.count_at + 1)
        .reshape(-1, size)
        .astype(int)
    )
    x, y = ((256 * rows[:, k] + rows[:, k + 1]) & COORDINATE for k in (0, 2))
    quality = rows[:, 5] if size == 6 else np.ones(count)
    minutiae = np.column_stack([x, y, layout.degrees * rows[:, 4], quality])
    return minutiae, struct.unpack_from(">HH", data, layout.resolution_at)


def _layout(data: bytes) -> Layout:
    """ISO and ANSI share their version strings, so the lengths tell them apart."""
    (long_length,), (short_length,) = (
        struct.unpack_from(">I", data, 8),
        struct.unpack_from(">H", data, 8),
    )
    if data[4:8] == b" 20\0":
        if short_length:  # no ISO record is 64 kB long
            return Layout(short_length, 20, 29, ANSI_STEP)
        return Layout(long_length, 18, 27, ISO_STEP)
    if data[4:8] not in (b"030\0", b"035\0"):
        raise ValueError
    (fingers, certified, first_length) = struct.unpack_from(">HBI", data, 12)
    if not (0 < fingers <= 176 and certified < 2 and 0 < first_length <= long_length - 15):
        return Layout(long_length, 33, 37, ANSI_STEP)
    position = 34 + 5 * data[33]  # past the date, the sensor and the quality blocks
    if certified:
        position += 1 + 3 * data[position]
    return Layout(long_length, position + 2, position + 12, ISO_STEP, data[position + 11] >> 4)
