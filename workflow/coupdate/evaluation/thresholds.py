"""Each subject's zeroFAR threshold, estimated from a share of the samples."""

import numpy as np
import pandas as pd

from coupdate.compiled import kernel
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
    bits = np.uint64(1) << np.arange(repeats, dtype=np.uint64)
    in_subset = bits @ subsets(store, fraction, repeats, seed).astype(np.uint64)
    highest = np.full((len(store.subjects), repeats), -np.inf, np.float32)
    for probe, reference, score in store.blocks():
        _raise_highest(probe, reference, score, store.subject_of, in_subset, highest)
        if store.about.symmetric:
            _raise_highest(reference, probe, score, store.subject_of, in_subset, highest)
    thresholds = np.where(np.isinf(highest), np.float32("nan"), highest).T.ravel()
    return pd.DataFrame(
        {
            "repeat": np.repeat(np.arange(repeats), len(store.subjects)),
            "subject": store.subjects * repeats,
            "threshold": thresholds,
            "native_threshold": store.about.native(thresholds),
        }
    )


@kernel
def _raise_highest(
    probe: np.ndarray,
    reference: np.ndarray,
    score: np.ndarray,
    subject_of: np.ndarray,
    in_subset: np.ndarray,
    highest: np.ndarray,
) -> None:
    lowest = np.full(len(highest), -np.inf, np.float32)
    for k in range(len(score)):
        subject = subject_of[reference[k]]
        if score[k] > lowest[subject] and subject != subject_of[probe[k]]:
            both = in_subset[probe[k]] & in_subset[reference[k]]
            for repeat in range(highest.shape[1]):
                if both >> np.uint64(repeat) & np.uint64(1):
                    highest[subject, repeat] = max(highest[subject, repeat], score[k])
            lowest[subject] = highest[subject].min()
