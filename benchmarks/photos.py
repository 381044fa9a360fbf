"""The face matchers on harsh light, and on photos as people take them."""

import os
import time

import numpy as np
from coupdate import make_matcher

from benchmarks.common import data, show
from tests.photos import CHANGES, beside, eer_of, faces94, labelled, quality_gate

SETS = {"ORL": ("orl/*/*.pgm", 1), "Yale B": ("yale_b/*/*.png", 4)}
MODELS = os.environ.get("COUPDATE_DLIB_MODELS")


def cropped_faces():
    sets = [labelled(data(), *each) for each in SETS.values()]
    matchers = [(name, {}) for name in ("pca", "surf", "uclbp")] + [("uclbp", {"cell": 14})]
    matchers += [("dlib", {"models": MODELS})] if MODELS else []
    for name, options in matchers:
        row = [f"{name} {options.get('cell', '')}"]
        for faces in sets:
            usual = make_matcher(name, cropped=True, **options)
            other = make_matcher(
                name, cropped=True, normalise_light=not usual.normalise_light, **options
            )
            gate = quality_gate(usual, *faces)
            row += [f"{gate['eer']:.2%} ({eer_of(other, *faces):.2%})"]
            row += [f"{gate['worst']:.1%} ({gate['random']:.1%})"]
        yield row


def whole_photos(matcher, people):
    """Every other photo is changed. Small faces take long, so there are fewer of them."""
    rng, photos = np.random.default_rng(0), faces94(data(), people, 4)
    for name, change in {"plain": lambda photo, rng: photo, **CHANGES}.items():
        some = photos[: len(photos) // 4] if name == "small" else photos
        changed = [change(photo, rng) if k % 2 else photo for k, photo in enumerate(some)]
        start = time.process_time()
        failures = sum(not isinstance(each, np.ndarray) for each in matcher.extract(changed))
        spent = 1e3 * (time.process_time() - start) / len(some)
        yield [
            name,
            len(some),
            f"{eer_of(matcher, changed, np.arange(len(some)) // 4):.2%}",
            failures,
            spent,
        ]
    pairs = [beside(photo, photos[k - 9], rng) for k, photo in enumerate(photos)]
    failures = sum(not isinstance(each, np.ndarray) for each in matcher.extract(pairs))
    yield ["two faces", len(pairs), "", failures, ""]


def main():
    figures = (
        "EER (with the other setting of normalise_light)",
        "FRR less the worst (a random) tenth",
    )
    show(["Matcher", *(f"{name}: {each}" for name in SETS for each in figures)], cropped_faces())
    columns = ["Photos", "EER", "Failures", "ms a photo"]
    show(["uclbp", *columns], whole_photos(make_matcher("uclbp"), 76))
    if MODELS:
        show(["dlib", *columns], whole_photos(make_matcher("dlib", models=MODELS), 12))
