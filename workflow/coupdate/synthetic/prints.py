"""Synthetic fingerprints: ridges grown along a flow field, then pressed on a sensor."""

import math
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from coupdate.synthetic.fields import smooth_field, to_image, wander

SENSOR = (300, 240)
"""Height and width at 500 dpi."""
MASTER = (230, 190)
"""The whole finger, grown at half the resolution for speed."""
DIRECTIONS = 10
GROWTH_STEPS = 14
POOR_CAPTURES = 0.015


def impressions(
    rng: np.random.Generator, sessions: int, per_session: int, difficulty: float
) -> Iterator[np.ndarray]:
    """One finger's images. Its placement drifts, its skin dries, and it may get a scar."""
    master = cv2.resize(grow_ridges(rng), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    scarred_from = rng.integers(1, 3 * sessions + 1)
    for session, (across, down, turn, dryness) in enumerate(wander(rng, sessions, (4,), 0.75)):
        if session == scarred_from:
            ends = rng.uniform(0.25, 0.75, (2, 2)) * master.shape[::-1]
            cv2.line(master, *ends.astype(int).tolist(), -1.0, 7)  # type: ignore[call-overload]
        for _ in range(per_session):
            shift = difficulty * (complex(across * 13, down * 20) + complex(*rng.normal(0, 8, 2)))
            angle = np.radians(6 * turn + rng.normal(0, 6))
            wear = difficulty * (3.6 if rng.random() < POOR_CAPTURES else 1)
            yield _press(rng, master, shift, angle, 0.15 * dryness, wear)


def _flow(rng: np.random.Generator) -> np.ndarray:
    """Ridge directions of a loop, a whorl or a tented arch, by the zero-pole model."""
    rows, columns = np.indices(MASTER)
    points = columns - MASTER[1] / 2 + 1j * (rows - MASTER[0] / 2)
    core = complex(*rng.normal((0, -12), 7))

    def delta(side: float) -> complex:
        return core + complex(side * rng.uniform(35, 65), rng.uniform(45, 75))

    kind = rng.choice(["loop", "whorl", "tented"], p=[0.6, 0.3, 0.1])
    if kind == "whorl":
        cores, deltas = [core, core + complex(*rng.normal((0, 16), 5))], [delta(-1), delta(1)]
    else:
        cores, deltas = [core], [delta(rng.choice([-1, 1]) if kind == "loop" else 0.1)]
    turning = sum(
        np.angle(points - c) - np.angle(points - d) for c, d in zip(cores, deltas, strict=True)
    )
    return turning / 2 + 0.1 * smooth_field(rng, MASTER, 50)


def grow_ridges(rng: np.random.Generator, seed_density: float = 0.004) -> np.ndarray:
    """Noise filtered along the flow again and again. Minutiae form where ridge fronts meet."""
    period = rng.uniform(4.2, 4.9)
    direction = np.rint(_flow(rng) / np.pi * DIRECTIONS).astype(int)[None] % DIRECTIONS
    filters = [
        cv2.getGaborKernel((9, 9), 1.9, np.pi * (k / DIRECTIONS + 0.5), period, 1, 0, cv2.CV_32F)
        for k in range(DIRECTIONS)
    ]
    seeds = rng.random(MASTER) < seed_density
    ridges = (seeds * rng.choice([-1, 1], MASTER)).astype(np.float32)
    for _ in range(GROWTH_STEPS):
        responses = np.array([cv2.filter2D(ridges, -1, f - f.mean()) for f in filters])
        ridges = np.tanh(0.3 * np.take_along_axis(responses, direction, axis=0)[0])
    return ridges


@cache
def _sensor_grid() -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.indices(SENSOR, np.float32)
    return columns - SENSOR[1] / 2, rows - SENSOR[0] / 2


def _press(
    rng: np.random.Generator,
    master: np.ndarray,
    shift: complex,
    angle: float,
    dryness: float,
    wear: float,
) -> np.ndarray:
    x, y = _sensor_grid()
    cos, sin = math.cos(angle), math.sin(angle)
    centre = float(master.shape[1] / 2 + shift.real), float(master.shape[0] / 2 + shift.imag)
    ridges = cv2.remap(
        master,
        cos * x - sin * y + centre[0] + 2.5 * smooth_field(rng, SENSOR, 110),
        sin * x + cos * y + centre[1] + 2.5 * smooth_field(rng, SENSOR, 110),
        cv2.INTER_LINEAR,
        borderValue=(-1.0,),
    )
    reach = (rng.uniform(0.44, 0.52, 2) * SENSOR / max(1, wear) ** 0.25).tolist()
    contact = (6 * (1 - (y / reach[0]) ** 2 - (x / reach[1]) ** 2)).clip(0, 1)
    lost = (smooth_field(rng, SENSOR, 45) + np.float32(0.45 * wear - 1.9)).clip(0, 1)
    grain = np.float32(0.25 + 0.2 * wear) * smooth_field(rng, SENSOR, 3)
    ink = (ridges * (1 - lost) + grain - lost - np.float32(dryness)).clip(-0.7, 0.7) + 0.7
    # Coarse grey levels keep the files small and quick to write.
    return to_image(250 - np.float32(rng.uniform(110, 160)) * ink * contact) & 0xF0
