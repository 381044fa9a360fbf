"""Searching a photo for its one face: at any size, tilted or sideways, whatever the detector."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from coupdate.errors import FailureToAcquire

SHARES = (3, 9, 27, 48)
"""Faces are looked for down to these parts of the photo's shorter side, the largest first."""
LEAST_SIDE = 24
TILTS = (0, -25, 25)
ANGLES = [(0,), (-25, 25), (90, -90, 180), (65, 115, -65, -115)]
"""In degrees, the likeliest first."""
RIVAL_SIDE = 0.55
"""A second face of this share of the first one's side could as well be the subject."""
RIVAL_PASSES = (1, 0.85, 1.35)
FEW_PLACES, DOUBT_A_DOUBLING = 16, 0.18
NO_FACE = "no face found (if the faces are already cropped, set cropped: true)"

Part = tuple[complex, complex]
"""Of a photo, by its top left and bottom right corners."""


class Face(NamedTuple):
    centre: complex
    """x + iy, in pixels from the top left."""
    side: float
    angle: float
    """Degrees clockwise from upright."""
    strength: float = 0
    """1 is just enough to believe in a large face."""

    @property
    def turn(self) -> complex:
        return complex(np.exp(1j * np.radians(self.angle)))

    def is_believed(self, image: np.ndarray) -> bool:
        """The smaller it is in the photo, the more places could have looked like it by chance."""
        places = max(1, image.size / self.side**2 / FEW_PLACES)
        return self.strength >= 1 + DOUBT_A_DOUBLING * np.log2(places)

    def overlaps(self, other: "Face") -> bool:
        return abs(self.centre - other.centre) < 0.55 * max(self.side, other.side)


class Frame(NamedTuple):
    """A picture cut from a photo, and how to find its points in the photo again."""

    pixels: np.ndarray
    origin: complex
    step: complex
    """Where one pixel to the right leads in the photo."""

    def in_photo(self, points: complex | np.ndarray) -> np.ndarray:
        return np.asarray(self.origin + self.step * points)


def cut(image: np.ndarray, centre: complex, step: complex, size: complex) -> Frame:
    """`size` is the frame's width + i height. Its edges repeat the photo's where it reaches out."""
    origin = centre - step * (size - 1 - 1j) / 2
    halvings = int(np.log2(max(abs(step), 1)) + 0.3)  # warping alone would alias
    reach = abs(step * size) / 2 + 2**halvings
    left, top = (max(0, int(middle - reach)) for middle in (centre.real, centre.imag))
    part = image[
        top : max(top, int(centre.imag + reach)) + 1, left : max(left, int(centre.real + reach)) + 1
    ]
    for _ in range(halvings):
        part = cv2.pyrDown(part)
    a, b = step / 2**halvings, (origin - complex(left, top)) / 2**halvings
    pixels = cv2.warpAffine(
        part,
        np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]]),
        (round(size.real), round(size.imag)),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Frame(pixels, origin, step)


@dataclass(frozen=True)
class Finder:
    window: int
    """The side of the smallest face that `detect` finds."""
    detect: Callable[[np.ndarray], Iterable[tuple[complex, float]]]
    """The centre and the side of each upright face in a picture."""
    examine: Callable[[np.ndarray, Face], Face]
    """A closer look at a face in the photo, which gives its true angle and its strength."""
    sure: float
    """The strength at which no other angle needs trying."""

    def subject(self, image: np.ndarray) -> Face:
        """The photo's one face. Raises FailureToAcquire if there is none, or a second."""
        face = self._largest(image)
        angles = {*TILTS, *(90 * round(face.angle / 90) + tilt for tilt in TILTS)}
        least = max(LEAST_SIDE, RIVAL_SIDE * face.side)
        for part, smallest in _around(face, image.shape, least):
            for other in self._candidates(image, part, smallest, sorted(angles)):
                if other.overlaps(face):
                    continue
                other = self.examine(image, other)
                if other.is_believed(image) and other.side >= least and not other.overlaps(face):
                    raise FailureToAcquire("two faces, either of which could be the subject")
        return face

    def _largest(self, image: np.ndarray) -> Face:
        height, width = image.shape
        for least in sorted({max(LEAST_SIDE, min(image.shape) / n) for n in SHARES}, reverse=True):
            faces: list[Face] = []
            for angles in ANGLES:
                found = self._candidates(image, (0j, complex(width, height)), least, angles)
                faces += [self.examine(image, face) for face in found]
                if any(face.strength >= self.sure for face in faces):
                    break
            if faces := [face for face in faces if face.is_believed(image)]:
                largest = max(faces, key=lambda face: face.side * min(face.strength, self.sure))
                return max(filter(largest.overlaps, faces), key=lambda face: face.strength)
        raise FailureToAcquire(NO_FACE)

    def _candidates(
        self, image: np.ndarray, part: Part, least: float, angles: Iterable[float]
    ) -> Iterator[Face]:
        """A margin lets a face that touches the edge be found."""
        scale, size = least / self.window, part[1] - part[0] + least * (0.6 + 0.6j)
        for angle in angles:
            turn = Face(0, 0, angle).turn
            cos, sin = abs(turn.real), abs(turn.imag)
            turned = complex(size.real * cos + size.imag * sin, size.real * sin + size.imag * cos)
            frame = cut(image, sum(part) / 2, scale * turn, turned / scale)
            for centre, side in self.detect(frame.pixels):
                x, y = (place := complex(frame.in_photo(centre))).real, place.imag
                if 0 <= x < image.shape[1] and 0 <= y < image.shape[0]:
                    yield Face(place, side * scale, angle)


def _around(face: Face, shape: tuple[int, ...], least: float) -> Iterator[tuple[Part, float]]:
    """Where to look for a second face, and down to what side.

    A detector misses a faint face at some sizes. Where there is ample room, it looks at several.
    """
    (height, width), x, y, half = shape, face.centre.real, face.centre.imag, face.side / 2
    parts = [
        (0j, complex(x - half, height)),
        (complex(x + half, 0), complex(width, height)),
        (0j, complex(width, y - half)),
        (complex(0, y + half), complex(width, height)),
    ]
    rooms = {(a, b): min((b - a).real, (b - a).imag) for a, b in parts}
    if sum((b - a).real * (b - a).imag for a, b in parts) > 1.5 * width * height:
        rooms = {(0j, complex(width, height)): min(shape)}  # they overlap too much to be worth it
    for part, room in rooms.items():
        sizes = RIVAL_PASSES if room > face.side else RIVAL_PASSES[:1] if room > 0.9 * least else ()
        yield from ((part, size * least) for size in sizes)
