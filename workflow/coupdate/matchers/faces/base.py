"""What face matchers share: every photo becomes a face before it is described."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat

import numpy as np

from coupdate.errors import FailureToAcquire
from coupdate.matchers.base import BaseMatcher, Features, check_grey
from coupdate.matchers.faces.alignment import Eyes, align, left_first
from coupdate.matchers.faces.cascades import find_eyes
from coupdate.matchers.faces.light import even_light
from coupdate.parallel import thread_map

__all__ = ["Eyes", "FaceMatcher"]

LEAST_SIDE = 16


class FaceMatcher(BaseMatcher):
    cropped: bool
    """The images are faces already, so none is searched for."""
    normalise_light: bool
    takes_eyes = True

    @abstractmethod
    def describe(self, face: np.ndarray) -> np.ndarray:
        """The features of a cropped or aligned face."""

    def face(self, image: np.ndarray, eyes: Eyes | None = None) -> np.ndarray:
        """The face, aligned by its eyes; a `cropped` image with no eyes given stays as it is."""
        check_grey(image, LEAST_SIDE)
        if eyes is None and self.cropped:
            return image
        return align(image, find_eyes(image) if eyes is None else left_first(eyes))

    def lit(self, face: np.ndarray) -> np.ndarray:
        """The face with its light evened out if `normalise_light` is set, and else unchanged."""
        return even_light(face) if self.normalise_light else face

    def faces(
        self, images: Iterable[np.ndarray], eyes: Iterable[Eyes | None] | None
    ) -> Iterator[np.ndarray]:
        """The face in each image, passing over the images that are failures to acquire."""
        for image, known in zip(images, repeat(None) if eyes is None else eyes, strict=False):
            with suppress(FailureToAcquire):
                yield self.face(image, known)

    def features(self, image: np.ndarray, eyes: Eyes | None = None) -> np.ndarray:
        """Find or align the face in one image, and describe it. Raises FailureToAcquire."""
        return self.describe(self.face(image, eyes))

    def extract(
        self, images: Sequence[np.ndarray], eyes: Sequence[Eyes | None] | None = None
    ) -> list[Features]:
        """Each image's features or `Failure`. `eyes` has their positions in each, or None."""
        known = [None] * len(images) if eyes is None else eyes
        return thread_map(
            lambda index: self.features_or_failure(images[index], eyes=known[index]),
            range(len(images)),
        )
