"""Synthetic faces: drawn from a few proportions and a skin texture, both of which drift."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from coupdate.synthetic.fields import smooth_field, to_image, wander

SHAPE = (112, 98)
MIDDLE, EYE_LINE = 49, 40
PROPORTIONS = 16
KINSHIP = (0.5, 0.92)
POOR_CAPTURES = 0.01
SUBPIXEL_BITS = 4


def portraits(
    rng: np.random.Generator,
    sessions: int,
    per_session: int,
    difficulty: float,
    family: np.random.Generator | None = None,
) -> Iterator[np.ndarray]:
    """One face's images. It drifts, and glasses or a beard may come at some session.

    Faces drawn with equal `family` generators look alike, and so set each other's thresholds.
    """
    likeness, family = rng.uniform(*KINSHIP), family or rng

    def inherited(draw: Callable[[np.random.Generator], np.ndarray]) -> np.ndarray:
        return likeness * draw(family) + (1 - likeness**2) ** 0.5 * draw(rng)

    identity = inherited(lambda source: source.standard_normal(PROPORTIONS))
    skin = 13 * inherited(lambda source: smooth_field(source, SHAPE, 14)) + 4 * smooth_field(
        rng, SHAPE, 5
    )
    drift = wander(rng, sessions, (PROPORTIONS,), 0.8)
    ageing = wander(rng, sessions, (14, 12), 0.8)
    glasses_from, beard_from = rng.integers(1, 4 * sessions + 1, 2)
    for session in range(sessions):
        aged = cv2.resize(ageing[session], SHAPE[::-1], interpolation=cv2.INTER_CUBIC)
        for _ in range(per_session):
            change = 0.35 * drift[session] + 0.15 * rng.standard_normal(PROPORTIONS)
            face = _draw(
                identity + difficulty * change, session >= glasses_from, session >= beard_from
            )
            strain = difficulty * (4.5 if rng.random() < POOR_CAPTURES else 1)
            yield _photograph(rng, face + skin + 6.5 * difficulty * aged, strain)


def _draw(proportions: np.ndarray, glasses: bool, beard: bool) -> np.ndarray:
    width, length, tone, hair, fringe, eye_gap, eye_size, brow, *rest = proportions
    slant, brow_weight, nose, nose_width, mouth, mouth_width, lips, iris = rest
    canvas = np.full(SHAPE, 110, np.uint8)
    skin = 160 + 9 * tone

    def oval(
        x: float, y: float, a: float, b: float, grey: float, tilt: float = 0, line: int = -1
    ) -> None:
        centre, axes = (np.abs([[MIDDLE + x, y], [a, b]]) * 2**SUBPIXEL_BITS).astype(int).tolist()
        cv2.ellipse(canvas, centre, axes, tilt, 0, 360, (grey,), line, cv2.LINE_AA, SUBPIXEL_BITS)

    oval(0, 34, 47 + 2 * width, 44, 65 + 14 * hair)
    oval(0, 58 + 1.5 * fringe, 41 + 2 * width, 48 + 2 * length, skin)
    if beard:
        oval(0, 92, 25, 15, skin - 40)
    for side in (-1, 1):
        x = side * (21 + 1.2 * eye_gap)
        oval(x, EYE_LINE, 8 + eye_size, 3.8 + 0.5 * eye_size, 215)
        oval(x, EYE_LINE, 3.4, 3.4, 55 + 12 * iris)
        oval(x, EYE_LINE - 10 + 1.3 * brow, 10, 2 + 0.6 * brow_weight, 65, side * 7 * slant)
        oval(side * (5 + nose_width), 66 + 2.2 * nose, 3, 1.8, skin - 75)
        if glasses:
            oval(x, EYE_LINE + 1, 14, 10, 75, line=2)
    oval(2, 55 + nose, 2, 9 + nose, skin - 22)
    oval(0, 84 + 2.2 * mouth, 15 + 2.2 * mouth_width, 3.6 + 0.9 * lips, skin - 60)
    return canvas.astype(np.float32)


def _photograph(rng: np.random.Generator, face: np.ndarray, strain: float) -> np.ndarray:
    pose: np.ndarray = cv2.getRotationMatrix2D(
        (MIDDLE, 56), rng.normal(0, 1.1 * strain), rng.normal(1, 0.01 * strain)
    )
    pose[:, 2] += rng.normal(0, 0.4 * strain, 2)
    face = cv2.warpAffine(face, pose, SHAPE[::-1], borderMode=cv2.BORDER_REPLICATE)
    light = 1 + 0.02 * strain * smooth_field(rng, SHAPE, 120)
    blurred = cv2.GaussianBlur(face * light, (0, 0), 0.5 + 0.2 * strain)
    return to_image(blurred + 2 * strain * rng.standard_normal(SHAPE, np.float32))
