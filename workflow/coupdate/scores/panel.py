"""The panel: the samples that stand in for all impostors in a verdict.

A verdict needs each subject's own pairs, and every sample against the panel.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from coupdate.files import digest

ASKED_OF_A_FILE = 2000
"""The panel's size, where a score file has to be filled in for it."""
LEAST_EACH = 10


def choose_panel(subjects: Iterable[str], size: int = ASKED_OF_A_FILE) -> np.ndarray:
    """A mask of about `size` samples, given each one's subject. Each subject's are together."""
    codes, names = pd.factorize(np.asarray(subjects, object))
    counts, chosen = np.bincount(codes), np.zeros(len(codes), bool)
    if len(codes) <= size:
        return ~chosen
    each, starts = max(LEAST_EACH, size // len(names)), np.cumsum(counts) - counts
    for subject in np.argsort([digest(name) for name in names]):
        if size <= 0:
            break
        count = min(each, counts[subject])
        chosen[starts[subject] + np.linspace(0, counts[subject] - 1, count, dtype=int)] = True
        size -= count
    return chosen


def is_needed(
    subjects: np.ndarray, panel: np.ndarray, one: np.ndarray, other: np.ndarray
) -> np.ndarray:
    """Whether a verdict needs the pairs of these samples. `subjects` are numbers."""
    return panel[one] | panel[other] | (subjects[one] == subjects[other])


def count_lacking(
    subjects: Iterable[str], blocks: Iterable[Sequence[np.ndarray]], symmetric: bool
) -> int:
    """The pairs that a verdict needs and that these blocks of pairs do not have."""
    codes, panel = pd.factorize(np.asarray(subjects, object))[0], choose_panel(subjects)
    outside = np.bincount(codes[~panel])
    needless = int(outside.sum()) ** 2 - int((outside**2).sum())
    needed = (len(codes) * (len(codes) - 1) - needless) // (2 if symmetric else 1)
    return needed - sum(int(is_needed(codes, panel, *block[:2]).sum()) for block in blocks)
