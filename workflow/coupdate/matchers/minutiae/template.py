"""Templates: minutiae, each with a bit code of its neighbourhood (a cylinder code)."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import require_fields

from coupdate.compiled import kernel
from coupdate.matchers.prints import check_enough

MOST_MINUTIAE = 96
BANDS = 6
"""Of relative direction. Each is a 64-bit word, with a bit for each cell of an 8 x 8 grid."""
CELL, CELL_REACH = 19.0, 17.0
"""A cell's side, and how far from its centre a neighbour sets its bit, in pixels at 500 dpi."""
BAND_REACH = 0.75
"""The same for bands, in radians."""
EMPTY_CODE_BITS = 2.5
"""Added to each code's count of bits, so that two nearly empty codes do not look alike."""
LEAST_QUALITY, QUALITY_POWER = 0.5, 2.5
"""A minutia weighs its quality, as a share of the template's best, raised to this power."""
SIDES = np.exp(2j * np.pi * np.arange(16) / 16).astype(np.complex64)
"""The outward normals of the polygon that stands for a template's area."""
FLOW_RING = 45 * np.exp(2j * np.pi * np.arange(8) / 8)
"""Where the ridges' flow is sampled, from a minutia that faces along x."""
FAR_AWAY = 1e5

X, Y, COS, SIN, WEIGHT, CODE_SCALE = range(6)
MINUTIA = np.dtype(
    [
        ("values", "f4", 6),
        ("code", "u8", BANDS),
        ("flow", "f4", (3, len(FLOW_RING))),
        ("quality", "f4"),
    ]
)
"""`flow` holds cosines, sines and sizes. They are 0 where the flow is not known."""


class Packed(NamedTuple):
    """Templates laid out so that a loop over minutiae reads straight through memory."""

    values: np.ndarray
    """[template, X ... CODE_SCALE, minutia]."""
    codes: np.ndarray
    """[template, band, minutia]."""
    flows: np.ndarray
    """[minutia of all templates, (cos, sin, size), point]."""
    starts: np.ndarray
    """Each template's first row of `flows`."""
    outlines: np.ndarray
    """[template, side]: how far the minutiae reach along each of SIDES."""
    counts: np.ndarray
    ranks: np.ndarray
    """Of two templates, the lower rank is moved onto the higher, whichever is the probe."""


def make_template(minutiae: np.ndarray, flow: np.ndarray | None = None) -> np.ndarray:
    """From rows of x, y, direction and quality at 500 dpi, in any order and any unit of quality.

    `flow` [minutia, point of FLOW_RING] is complex: twice the angle, and as long as it is sure.
    """
    check_enough(len(minutiae))
    best_first = np.lexsort((*minutiae[:, :3].T, -minutiae[:, 3]))[:MOST_MINUTIAE]
    x, y, direction, quality = minutiae[best_first].T.astype(float, order="C")
    template = np.zeros(len(x), MINUTIA)
    template["quality"] = quality
    quality = quality / quality[0] if quality[0] > 0 else np.ones(len(x))
    if flow is not None:
        weighted = flow[best_first] * abs(flow[best_first])
        template["flow"] = np.stack([weighted.real, weighted.imag, abs(weighted)], axis=1)
    template["code"] = _cylinder_codes(x, y, direction)
    template["values"] = np.column_stack(
        [
            x - x.mean(),
            y - y.mean(),
            np.cos(direction),
            np.sin(direction),
            quality.clip(min=LEAST_QUALITY) ** QUALITY_POWER,
            (np.bitwise_count(template["code"]).sum(axis=1) + EMPTY_CODE_BITS) ** -0.5,
        ]
    )
    return template


def pack_templates(templates: list[np.ndarray]) -> Packed:
    """Arrays of MINUTIA records, copied into the layout that the comparison reads."""
    counts = np.array([len(template) for template in templates])
    data = [_as_current(template).tobytes() for template in templates]
    minutiae = np.frombuffer(b"".join(data), MINUTIA)
    values, codes, outlines = _lay_out(minutiae["values"].copy(), minutiae["code"].copy(), counts)
    ranks = counts << 32 | [zlib.crc32(each) for each in data]
    flows, starts = minutiae["flow"].copy(), counts.cumsum() - counts
    return Packed(values, codes, flows, starts, outlines, counts, ranks)


def _as_current(template: np.ndarray) -> np.ndarray:
    """Templates that were stored without a flow still match, as minutiae from files do."""
    return template if template.dtype == MINUTIA else require_fields(template, MINUTIA)


@kernel
def _lay_out(
    rows: np.ndarray, row_codes: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values = np.zeros((len(counts), rows.shape[1], MOST_MINUTIAE), np.float32)
    codes = np.zeros((len(counts), BANDS, MOST_MINUTIAE), np.uint64)
    outlines = np.zeros((len(counts), len(SIDES)), np.float32)
    values[:, X] = FAR_AWAY
    row = 0
    for template, count in enumerate(counts):
        for i in range(count):
            for k in range(rows.shape[1]):
                values[template, k, i] = rows[row, k]
            for band in range(BANDS):
                codes[template, band, i] = row_codes[row, band]
            for k, side in enumerate(SIDES):
                reach = rows[row, X] * side.real + rows[row, Y] * side.imag
                outlines[template, k] = max(outlines[template, k], reach)
            row += 1
    return values, codes, outlines


@kernel
def _cylinder_codes(x: np.ndarray, y: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """A bit is set when a neighbour is near that cell and that band, as seen from the minutia."""
    codes = np.zeros((len(x), BANDS), np.uint64)
    for i in range(len(x)):
        facing = np.exp(-1j * direction[i])
        for j in range(len(x)):
            seen = complex(x[j] - x[i], y[j] - y[i]) * facing
            if j == i or seen.real**2 + seen.imag**2 > (5 * CELL) ** 2:
                continue
            for band in range(BANDS):
                turn = direction[j] - direction[i] - 2 * np.pi * band / BANDS
                turn -= 2 * np.pi * np.rint(turn / (2 * np.pi))
                room = 1 - (turn / BAND_REACH) ** 4
                for cell in range(64 if room > 0 else 0):
                    across = (cell % 8 - 3.5) * CELL - seen.real
                    down = (cell // 8 - 3.5) * CELL - seen.imag
                    if across**2 + down**2 < room * CELL_REACH**2:
                        codes[i, band] |= np.uint64(1) << np.uint64(cell)
    return codes
