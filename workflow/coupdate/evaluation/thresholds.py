"""Each subject's zeroFAR threshold, estimated from a share of the samples."""

import numpy as np
import pandas as pd

from coupdate.scores.store import Store
from coupdate.seeds import generator


def subsets(store: Store, fraction: float, repeats: int, seed: int) -> np.ndarray:
    """bool [repeat, sample]: that share of each subject's samples, rounded up.

    Within a repeat, a smaller fraction's subset lies inside a larger one's.
    """
    usable = store.samples[store.samples["status"] == "ok"]
    groups = [usable["subject"], usable["role"]]
    chosen = np.zeros((repeats, len(store.samples)), bool)
    for repeat in range(repeats):
        draws = generator(seed, "subset", store.name, repeat).random(len(usable))
        own = pd.Series(draws, usable.index).groupby(groups)
        chosen[repeat, usable.index] = own.rank() - 1 < fraction * own.transform("size") - 1e-9
    return chosen


def zero_far_thresholds(store: Store, fraction: float, repeats: int, seed: int) -> pd.DataFrame:
    """The highest impostor score against any of the subject's references, within the subset."""
    chosen, subject_of = subsets(store, fraction, repeats, seed), store.subject_of
    highest = np.full((repeats, len(store.subjects)), -np.inf, np.float32)
    for block in store.blocks():
        for probe, reference in [block[:2], block[1::-1]][: 1 + store.about.symmetric]:
            rows = np.flatnonzero(block.score > highest.min(axis=0)[subject_of][reference])
            rows = rows[subject_of[probe[rows]] != subject_of[reference[rows]]]
            for in_subset, own in zip(chosen, highest, strict=True):
                seen = rows[in_subset[probe[rows]]]
                seen = seen[in_subset[reference[seen]]]
                np.maximum.at(own, subject_of[reference[seen]], block.score[seen])
    thresholds = np.where(np.isinf(highest), np.float32("nan"), highest).ravel()
    return pd.DataFrame(
        {
            "repeat": np.repeat(np.arange(repeats), len(store.subjects)),
            "subject": store.subjects * repeats,
            "threshold": thresholds,
            "native_threshold": store.about.native(thresholds),
        }
    )
