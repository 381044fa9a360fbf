"""A picture of what a matcher sees in one image."""

from typing import Any

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coupdate.errors import InputError
from coupdate.matchers.base import Matcher
from coupdate.matchers.faces.alignment import at_standard_size
from coupdate.matchers.faces.base import FaceMatcher
from coupdate.matchers.faces.cascades import find_eyes
from coupdate.matchers.faces.dlib_network import DlibMatcher
from coupdate.matchers.faces.surf import SurfMatcher
from coupdate.matchers.faces.uclbp import UclbpMatcher, lbp_codes
from coupdate.matchers.minutiae.extractor import SCALE
from coupdate.matchers.minutiae.matcher import MinutiaeMatcher
from coupdate.matchers.minutiae.network import BLOCK
from coupdate.matchers.prints import at_standard_resolution

MARK = "#d55e00"
FLOW_STEP = 3


def picture(matcher: Matcher, image: np.ndarray) -> Figure:
    """A panel for each step that the matcher takes. Raises InputError if it has none to show."""
    if isinstance(matcher, MinutiaeMatcher):
        return _print(matcher, at_standard_resolution(image, matcher.dpi))
    if isinstance(matcher, FaceMatcher):
        return _face(matcher, image)
    raise InputError("Only the matchers minutiae, pca, uclbp, surf and dlib can be inspected.")


def _panels(images: dict[str, np.ndarray]) -> tuple[Figure, list[Axes]]:
    figure = Figure((3.6 * len(images), 4.6), layout="constrained")
    axes = list(figure.subplots(1, len(images)))
    for ax, (title, image) in zip(axes, images.items(), strict=True):
        ax.imshow(image, cmap="gray")
        ax.set(title=title, xticks=[], yticks=[])
    return figure, axes


def _print(matcher: MinutiaeMatcher, image: np.ndarray) -> Figure:
    steps, minutiae = matcher.analysed(image)
    figure, (masked, _, _, marked) = _panels(
        {
            "Mask and orientation": steps.image,
            "Enhanced": -steps.enhanced,
            "Skeleton": 1 - steps.skeleton,
            f"{len(minutiae)} minutiae": steps.image,
        }
    )
    masked.contour(cv2.resize(steps.mask, steps.image.shape[::-1]), [0.5], colors="#0072b2")
    rows, columns = FLOW_STEP * np.array(np.nonzero(steps.mask[::FLOW_STEP, ::FLOW_STEP]))
    along = steps.orientation[rows, columns]
    _strokes(masked, (columns + 0.5) * BLOCK, (rows + 0.5) * BLOCK, along, pivot="middle")
    x, y = (minutiae[:, :2] * SCALE - steps.origin).T
    marked.scatter(x, y, s=30, facecolors="none", edgecolors=MARK, linewidths=1.5)
    _strokes(marked, x, y, minutiae[:, 2], pivot="tail")
    return figure


def _strokes(ax: Axes, x: np.ndarray, y: np.ndarray, angle: np.ndarray, pivot: str) -> None:
    headless: Any = {"headwidth": 0, "headlength": 0, "headaxislength": 0}
    ax.quiver(
        x, y, np.cos(angle), np.sin(angle),
        angles="xy", scale_units="xy", scale=0.1, pivot=pivot, color=MARK, **headless,
    )  # fmt: skip


def _face(matcher: FaceMatcher, image: np.ndarray) -> Figure:
    face = matcher.face(image)
    images = {"Image": image, "Face": face}
    if isinstance(matcher, UclbpMatcher):
        images["Local binary patterns"] = lbp_codes(
            matcher.lit(at_standard_size(face)), matcher.radius
        )
    if isinstance(matcher, SurfMatcher):
        images["Keypoints"] = at_standard_size(face)
    figure, axes = _panels(images)
    if not matcher.cropped and not isinstance(matcher, DlibMatcher):
        eyes = find_eyes(image)
        axes[0].plot(eyes[::2], eyes[1::2], "+", color=MARK, markersize=14)
    if isinstance(matcher, SurfMatcher):
        keypoints = matcher.describe(face)
        axes[2].plot(keypoints["x"], keypoints["y"], ".", color=MARK)
    return figure
