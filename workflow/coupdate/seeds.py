"""Random numbers that depend on what they are for, never on cores or job order."""

import numpy as np

from coupdate.files import digest


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """A new stream of random numbers, always the same for the same seed and purpose."""
    return np.random.default_rng(int(digest(seed, purpose), 16))
