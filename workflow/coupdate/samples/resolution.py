"""Judging a view's resolution by its prints, since files' headers are often wrong."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from coupdate.errors import FailureToAcquire, InputError
from coupdate.samples.contents import read_sample_file
from coupdate.samples.images import ImageFiles
from coupdate.samples.templates import TemplateFiles

Files = Sequence[tuple[str, str]]
"""Paths, with the digests of their contents."""

SAMPLES_JUDGED = 12
RIDGE_PERIOD = 8.7
"""In pixels at 500 dpi. Sets of adults' prints lie between 7.5 and 9.3."""
MINUTIA_SPACING = 37
"""From a minutia to its third nearest neighbour, likewise. It depends on the extractor too."""
RIDGE_TOLERANCE, SPACING_TOLERANCE = 1.35, 1.6
USUAL_DPI = np.array([125, 250, 300, 333, 500, 600, 750, 1000, 1200, 1500, 2000, 2400, 4000])
PERIODS = np.geomspace(2.5, 90, 73)
LARGEST_SIDE = 1024
LEAST_PEAK = 3
"""Times the median power, for an image to show ridges at all."""


def check_prints(files: Files, dpi: float) -> None:
    """Raise InputError if the spacing of the ridges in these images is far from that at `dpi`."""
    images = _readable(files, ImageFiles())
    periods = [period for image in images if (period := ridge_period(image))]
    if 2 * len(periods) > len(images):
        _check(500 * np.median(periods) / RIDGE_PERIOD / dpi, RIDGE_TOLERANCE, dpi, "ridges", "dpi")


def check_templates(files: Files, reader: TemplateFiles) -> None:
    """Raise InputError if the spacing of the minutiae does not fit the stated resolution."""
    templates = _readable(files, reader)
    points = [rows[:, 0] + 1j * rows[:, 1] for rows in templates if len(rows) >= 15]
    spacings = [np.median(np.sort(abs(each[:, None] - each), axis=1)[:, 3]) for each in points]
    if spacings:
        stated = _readable(files, lambda *file: reader.resolution(read_sample_file(*file)))
        dpi = float(np.median(stated))
        remedy = "dpi" if dpi == reader.dpi else "trust_headers: false and dpi"
        _check(np.median(spacings) / MINUTIA_SPACING, SPACING_TOLERANCE, dpi, "minutiae", remedy)


def _readable(files: Files, read: Callable[[str, str], np.ndarray]) -> list[np.ndarray]:
    found = []
    for file in files:
        with suppress(FailureToAcquire):
            found.append(read(*file))
    return found


def _check(ratio: float, tolerance: float, dpi: float, evidence: str, key: str) -> None:
    if not 1 / tolerance < ratio < tolerance:
        likely = USUAL_DPI[np.abs(np.log(USUAL_DPI / max(ratio * dpi, 1))).argmin()]
        raise InputError(
            f"the {evidence} are {ratio:.1f} times as far apart as they would be at {dpi:.0f} dpi."
            f" The prints seem to be at about {likely} dpi. Set {key}: {likely}. For children's"
            " prints too, that is the value that suits the matcher."
        )


def ridge_period(image: np.ndarray) -> float | None:
    """In pixels: the peak of the spectrum of the image's middle. None if there is no clear one."""
    top, left = (max(0, (side - LARGEST_SIDE) // 2) for side in image.shape)
    middle = image[top : top + LARGEST_SIDE, left : left + LARGEST_SIDE].astype(np.float32)
    window = np.outer(*map(np.hanning, middle.shape))
    power = abs(np.fft.rfft2((middle - middle.mean()) * window)) ** 2
    frequency = np.hypot(np.fft.fftfreq(len(middle))[:, None], np.fft.rfftfreq(middle.shape[1]))
    # Weighting by the frequency evens out the shading, which is strongest at long periods.
    bands = np.histogram(1 / frequency.clip(min=1e-9), PERIODS, weights=power * frequency)[0]
    smooth = np.convolve(bands, [1, 2, 3, 2, 1], "same")
    if not 1 < (peak := smooth.argmax()) < len(smooth) - 2 or smooth[
        peak
    ] <= LEAST_PEAK * np.median(smooth):
        return None
    return float(np.sqrt(PERIODS[peak] * PERIODS[peak + 1]))
