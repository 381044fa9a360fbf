"""Synthetic subjects written as ordinary image files."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import cv2

from coupdate.parallel import thread_count
from coupdate.seeds import generator
from coupdate.synthetic.faces import portraits
from coupdate.synthetic.prints import impressions

DIFFICULTY_SPREAD = 0.22
FAMILY_SIZE = 5


def write_images(
    folder: Path,
    seed: int,
    subjects: int,
    sessions: int,
    samples_per_session: int,
    traits: list[str],
) -> None:
    """As <trait>/<subject>/<session>_<sample>.png. A subject is the same in a study of any size."""
    write = partial(_write_trait, folder, seed, sessions, samples_per_session)
    with ProcessPoolExecutor(thread_count()) as pool:
        list(pool.map(write, product(range(1, subjects + 1), traits)))


def _write_trait(
    folder: Path, seed: int, sessions: int, per_session: int, which: tuple[int, str]
) -> None:
    subject, trait = which
    rng = generator(seed, "synthetic", subject, trait)
    home = folder / trait / f"s{subject:03}"
    home.mkdir(parents=True)
    course = rng, sessions, per_session, float(rng.lognormal(0, DIFFICULTY_SPREAD))
    family = generator(seed, "family", (subject - 1) // FAMILY_SIZE)
    images = portraits(*course, family) if trait == "face" else impressions(*course)
    names = product(range(1, sessions + 1), range(1, per_session + 1))
    for (session, sample), image in zip(names, images, strict=True):
        (home / f"{session}_{sample}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
