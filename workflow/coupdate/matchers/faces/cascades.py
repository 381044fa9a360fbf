"""Finding a face and its eyes with OpenCV's Haar cascades."""

import threading
from pathlib import Path

import cv2
import numpy as np

from coupdate.errors import InputError
from coupdate.matchers.faces.alignment import Eyes
from coupdate.matchers.faces.search import Face, Finder, cut

WINDOW = 22
CLOSE_SIDE = 30
"""A face's side in pixels when it is examined. Each place and size that passes is then a vote."""
LEAST_VOTES, SURE_VOTES = 10, 23
TILT_STEP, UPRIGHT = 15, 6
"""In degrees. The votes cannot tell a tilt of less than UPRIGHT from none; the eyes can."""
FACE_SIDE = 160
USUAL_EYES = np.array([-0.19 - 0.11j, 0.19 - 0.11j])
"""Where the eyes lie from the middle of the detector's box, in units of its side."""
EYE_REACH = 0.11
"""How far from there a detection may be, and still be an eye."""
USUAL_HITS = 5
"""What the usual place is worth. An open eye gets dozens of hits; a blink or glare, a stray few."""

_per_thread = threading.local()


def find_eyes(image: np.ndarray) -> Eyes:
    """The eyes of the photo's one face, its own right eye first. Raises FailureToAcquire."""
    face = Finder(WINDOW, _detect, _examine, SURE_VOTES / LEAST_VOTES).subject(image)
    eyes = _eyes(image, face)[0]
    return np.column_stack([eyes.real, eyes.imag]).ravel().tolist()


def _detect(pixels: np.ndarray) -> list[tuple[complex, float]]:
    return list(zip(*_hits("frontalface_alt2", pixels, 1.25, 1), strict=True))


def _examine(image: np.ndarray, face: Face) -> Face:
    """Votes fall off on both sides of the true tilt, so it is at the middle of their peak."""
    looks = {
        tilt: _votes(image, face._replace(angle=face.angle + tilt))
        for tilt in (-TILT_STEP, 0, TILT_STEP)
    }
    for _ in range(2):
        best = max(looks, key=lambda tilt: looks[tilt].strength)
        if not looks[best].strength:
            break
        for tilt in {best - TILT_STEP, best + TILT_STEP} - looks.keys():
            looks[tilt] = _votes(image, looks[best]._replace(angle=face.angle + tilt))
    centres, sides, angles, votes = map(np.array, zip(*looks.values(), strict=True))
    if not votes.any():
        return face
    centre, side, angle = (np.average(each, weights=votes**2) for each in (centres, sides, angles))
    square = 90 * round(angle / 90)
    face = Face(centre, side, square if abs(angle - square) < UPRIGHT else angle, votes.max())
    if LEAST_VOTES / 2 < face.strength * LEAST_VOTES < SURE_VOTES:  # the eyes decide
        with_eyes = min(SURE_VOTES - 1, face.strength * LEAST_VOTES + _eyes(image, face)[1] / 2)
        return face._replace(strength=with_eyes / LEAST_VOTES)
    return face


def _votes(image: np.ndarray, face: Face) -> Face:
    frame = cut(
        image, face.centre, face.turn * face.side / CLOSE_SIDE, 1.33 * CLOSE_SIDE * (1 + 1j)
    )
    centres, sides = _hits(
        "frontalface_alt2", cv2.pyrUp(frame.pixels), 1.1, 0, least=1.6 * CLOSE_SIDE
    )
    if not len(sides):
        return face._replace(strength=0)
    centre = complex(frame.in_photo(centres.mean() / 2))
    return Face(centre, sides.mean() / 2 * abs(frame.step), face.angle, len(sides) / LEAST_VOTES)


def _eyes(image: np.ndarray, face: Face) -> tuple[np.ndarray, int]:
    """Each eye is the mean of the detector's raw hits and of the usual place. Also counts hits."""
    step, eyes, count = face.turn * face.side / FACE_SIDE, [], 0
    for usual in face.centre + face.turn * face.side * USUAL_EYES:
        frame = cut(image, usual, step, 0.4 * FACE_SIDE * (1 + 1j))
        hits = frame.in_photo(_hits("eye", frame.pixels, 1.1, 0, least=FACE_SIDE / 7)[0])
        hits = hits[abs(hits - usual) < EYE_REACH * face.side]
        eyes.append((hits.sum() + USUAL_HITS * usual) / (len(hits) + USUAL_HITS))
        count += len(hits)
    return np.array(eyes), count


def _hits(
    name: str, pixels: np.ndarray, growth: float, neighbours: int, least: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and sides, in a fixed order: OpenCV's depends on its threads."""
    boxes = _cascade(name).detectMultiScale(pixels, growth, neighbours, minSize=[int(least)] * 2)
    x, y, side, _ = np.reshape(sorted(map(tuple, boxes)), (-1, 4)).T
    return x + 1j * y + (side - 1) * (0.5 + 0.5j), side


def _cascade(name: str) -> "cv2.CascadeClassifier":
    """A classifier holds scratch memory, so each thread has its own."""
    if not hasattr(_per_thread, name):
        path = Path(cv2.__file__).parent / "data" / f"haarcascade_{name}.xml"
        # Every OpenCV package installs as `cv2`, so another one can overwrite ours.
        if not (hasattr(cv2, "CascadeClassifier") and path.is_file()):
            raise InputError(
                f"Finding faces needs Haar cascades, and the OpenCV in use ({cv2.__version__}) has"
                " none. Uninstall any other OpenCV package, such as opencv-python, then run: pip"
                " install --force-reinstall --no-deps 'opencv-python-headless<5'. Or, if the faces"
                " are already cropped, set cropped: true."
            )
        setattr(_per_thread, name, cv2.CascadeClassifier(str(path)))
    return getattr(_per_thread, name)
