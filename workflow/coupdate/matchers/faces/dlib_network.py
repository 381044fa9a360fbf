"""dlib's face detector, 5-point landmarks and face network."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from coupdate.errors import InputError
from coupdate.matchers.base import check_grey
from coupdate.matchers.distances import EUCLIDEAN, score_rows
from coupdate.matchers.faces.alignment import Eyes, left_first
from coupdate.matchers.faces.base import LEAST_SIDE, FaceMatcher
from coupdate.matchers.faces.light import brightened
from coupdate.matchers.faces.search import Face, Finder, Frame, cut

LANDMARKS, NETWORK = (
    "shape_predictor_5_face_landmarks.dat",
    "dlib_face_recognition_resnet_model_v1.dat",
)
WINDOW = 72
CLOSE_SIDE, CLOSE_FRAME = 100, 190
"""A face's side, and its picture's, when it is examined."""
DOUBTFUL, SURE = -0.3, 1.4
"""The least score worth a look, and the strength (1 plus the score) that leaves no doubt."""
EYES_APART, EYES_ABOVE = 0.41, 0.2
"""In sides of the detector's box, from its middle."""
CHIP, CHIP_PADDING = 150, 0.25
"""What the network was trained on."""
FILLING_SIDE = 1.15
"""The box of a face that fills its image, in widths of the image."""

_one_at_a_time = Lock()
"""dlib's models hold scratch memory."""


@dataclass
class DlibMatcher(FaceMatcher):
    """128 numbers a face, compared by Euclidean distance. `models` is the folder of its files."""

    models: str
    cropped: bool = False
    normalise_light: bool = True

    comparisons_per_second = 3e7
    samples_per_second = 30
    metric = "euclidean"
    negated_distance = True

    @property
    def model_files(self) -> list[Path]:
        """Checked only when needed, so that a policy runs on vectors without them."""
        if not find_spec("dlib"):
            raise InputError(
                "The dlib matcher needs dlib: install conda-forge's, or run pip install"
                " 'coupdate[dlib]', which compiles it."
            )
        files = [Path(self.models).expanduser() / name for name in (LANDMARKS, NETWORK)]
        if missing := [file.name for file in files if not file.is_file()]:
            raise InputError(
                f"models: the folder {self.models} lacks {' and '.join(missing)}. Download the .bz2"
                " file of each from https://github.com/davisking/dlib-models, and unpack it there."
            )
        return files

    def face(self, image: np.ndarray, eyes: Eyes | None = None) -> np.ndarray:
        """The aligned picture that the network sees."""
        import dlib

        check_grey(image, LEAST_SIDE)
        detector, landmarks, _ = _loaded(*self.model_files)
        bright = brightened(image) if self.cropped else image
        with _one_at_a_time:
            if eyes is not None:
                face = _face_with(left_first(eyes))
            elif self.cropped:
                face = _in_frame(bright, detector, landmarks)
            else:
                face = _finder(detector, landmarks).subject(image)
            plain, lit = (_close_up(each, face).pixels for each in (image, bright))
            lit = (
                lit if self.cropped else brightened(lit)
            )  # a whole photo's light is not its face's
            shown = lit if self.normalise_light else plain
            return dlib.get_face_chip(shown, landmarks(lit, _box()), CHIP, CHIP_PADDING)

    def describe(self, face: np.ndarray) -> np.ndarray:
        network = _loaded(*self.model_files)[2]
        with _one_at_a_time:
            return np.array(network.compute_face_descriptor(np.dstack([face] * 3)), np.float32)

    def quality(self, features: np.ndarray) -> float:
        """The network gives longer vectors for faces that it makes less of."""
        return -float(np.linalg.norm(features))

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        return score_rows(probes, references, EUCLIDEAN)


@cache
def _loaded(landmarks: Path, network: Path) -> tuple[Any, Any, Any]:
    import dlib

    try:
        models = dlib.shape_predictor(str(landmarks)), dlib.face_recognition_model_v1(str(network))
    except RuntimeError:
        raise InputError(
            f"models: dlib cannot read its files in {network.parent}. Download them again."
        ) from None
    return dlib.get_frontal_face_detector(), *models


def _finder(detector: Any, landmarks: Any) -> Finder:
    def detect(pixels: np.ndarray) -> list[tuple[complex, float]]:
        return [(_middle(box), box.width()) for box in detector.run(pixels, 0, DOUBTFUL)[0]]

    def examine(image: np.ndarray, face: Face) -> Face:
        face = _by_landmarks(image, _by_landmarks(image, face, landmarks), landmarks)
        boxes, scores, _ = detector.run(brightened(_close_up(image, face).pixels), 0, DOUBTFUL)
        own = [
            s
            for b, s in zip(boxes, scores, strict=True)
            if abs(_middle(b) - _middle(_box())) < CLOSE_SIDE / 4
        ]
        return face._replace(strength=1 + max(own, default=-1))

    return Finder(WINDOW, detect, examine, SURE)


def _in_frame(image: np.ndarray, detector: Any, landmarks: Any) -> Face:
    """A face that is known to fill its image, even if it is too dark to detect."""
    height, width = image.shape
    face = Face(complex(width, height) / 2, FILLING_SIDE * width, 0)
    frame = _close_up(image, face)
    if boxes := detector.run(frame.pixels, 0, DOUBTFUL)[0]:
        face = Face(
            complex(frame.in_photo(_middle(boxes[0]))), boxes[0].width() * abs(frame.step), 0
        )
    return _by_landmarks(image, face, landmarks)


def _by_landmarks(image: np.ndarray, face: Face, landmarks: Any) -> Face:
    frame = _close_up(image, face)
    corners = frame.in_photo(
        np.array([complex(p.x, p.y) for p in landmarks(frame.pixels, _box()).parts()])
    )
    left, right = corners[2:4].mean(), corners[:2].mean()
    return _face_with([left.real, left.imag, right.real, right.imag])


def _face_with(eyes: Eyes) -> Face:
    left, right = complex(*eyes[:2]), complex(*eyes[2:])
    across = (right - left) / EYES_APART
    return Face(
        (left + right) / 2 + 1j * EYES_ABOVE * across,
        max(abs(across), 1),
        np.angle(across, deg=True),
    )


def _close_up(image: np.ndarray, face: Face) -> Frame:
    return cut(image, face.centre, face.turn * face.side / CLOSE_SIDE, CLOSE_FRAME * (1 + 1j))


def _box() -> Any:
    """Where the face is in a close-up."""
    import dlib

    return dlib.rectangle(
        *[(CLOSE_FRAME - CLOSE_SIDE) // 2] * 2, *[(CLOSE_FRAME + CLOSE_SIDE) // 2] * 2
    )


def _middle(box: Any) -> complex:
    return complex(box.left() + box.right(), box.top() + box.bottom()) / 2
