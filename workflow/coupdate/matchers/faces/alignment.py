"""Finding a face's eyes, and moving them to fixed places."""

import threading
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from coupdate.errors import FailureToAcquire, InputError

Eyes = Sequence[float]
"""x and y of one eye, then of the other, in pixels from the top left."""

WIDTH, HEIGHT = 196, 224
LEFT_EYE, RIGHT_EYE = 56 + 80j, 140 + 80j
SEARCH_SIDE = 320
"""Photos are searched at this size at most: a portrait's face is large."""
FACE_SIDE = 160
USUAL_EYES = np.array([0.31 + 0.39j, 0.69 + 0.39j])
"""Where the eyes lie in the detector's box, in units of its side."""
EYE_REACH = 0.11
"""How far from there a detection may be, and still be an eye."""
USUAL_HITS = 5
"""What the usual place is worth. An open eye gets dozens of hits; a blink or glare, a stray few."""
TILTS = (0, -20, 20)

_per_thread = threading.local()


def align(image: np.ndarray, eyes: Eyes) -> np.ndarray:
    """The face turned, scaled and cut to WIDTH x HEIGHT."""
    left, right = sorted([complex(*eyes[:2]), complex(*eyes[2:])], key=lambda eye: eye.real)
    inside = all(
        0 <= e.real < image.shape[1] and 0 <= e.imag < image.shape[0] for e in (left, right)
    )
    if not inside or abs(right - left) < 4:
        raise FailureToAcquire("the eye positions are outside the image or at one spot")
    turn = (RIGHT_EYE - LEFT_EYE) / (right - left)
    shift = LEFT_EYE - turn * left
    if abs(turn) < 0.7:  # warping alone would alias
        image = cv2.GaussianBlur(image, (0, 0), 0.4 / abs(turn))
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(image, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def at_standard_size(face: np.ndarray) -> np.ndarray:
    method = cv2.INTER_AREA if face.shape[1] > WIDTH else cv2.INTER_LINEAR
    return cv2.resize(face, (WIDTH, HEIGHT), interpolation=method)


def find_eyes(image: np.ndarray) -> Eyes:
    """The eyes of the largest face."""
    scale = min(1, SEARCH_SIDE / max(image.shape))
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    margin = min(small.shape) // 8  # the detector misses a face that touches the edge
    small = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    height, width = small.shape
    for tilt in TILTS:
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
        upright = cv2.warpAffine(small, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
        if (box := _largest_face(upright)) is not None:
            x, y, side, _ = box
            eyes = complex(x, y) + side * _eyes_in(upright[y : y + side, x : x + side])
            points = np.column_stack([eyes.real, eyes.imag, [1, 1]])
            return (
                (((points @ cv2.invertAffineTransform(turn).T) - margin) / scale).ravel().tolist()
            )
    raise FailureToAcquire("no face found (if the faces are already cropped, set cropped: true)")


def _largest_face(image: np.ndarray) -> Sequence[int] | None:
    for share in (3, 12):  # small faces cost the most to look for, so they come second
        side = max(24, min(image.shape) // share)
        boxes = _cascade("frontalface_alt2").detectMultiScale(image, 1.1, 3, minSize=(side, side))
        if len(boxes):
            return max(boxes, key=lambda box: (box[2], box[0], box[1]))
    return None


def _eyes_in(face: np.ndarray) -> np.ndarray:
    """Complex positions in units of the side."""
    face = cv2.resize(face, (FACE_SIDE, FACE_SIDE), interpolation=cv2.INTER_AREA)
    return np.array([_eye_near(face, usual) for usual in USUAL_EYES])


def _eye_near(face: np.ndarray, usual: complex) -> complex:
    """The mean of the detector's raw hits and of the usual place."""
    x, y, half = int(usual.real * FACE_SIDE), int(usual.imag * FACE_SIDE), FACE_SIDE // 5
    window = face[y - half : y + half, x - half : x + half]
    smallest = (FACE_SIDE // 7, FACE_SIDE // 7)
    boxes = np.reshape(_cascade("eye").detectMultiScale(window, 1.1, 0, minSize=smallest), (-1, 4))
    centres = (boxes[:, :2] + boxes[:, 2:] / 2 + [x - half, y - half]) @ [1, 1j] / FACE_SIDE
    hits = centres[abs(centres - usual) < EYE_REACH]
    return (hits.sum() + USUAL_HITS * usual) / (len(hits) + USUAL_HITS)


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
