"""Finding each account's nearest look-alike."""

from itertools import pairwise

import numpy as np

from coupdate.decision.data import BLOCK_ROWS, Data, evenly, starts_of
from coupdate.update.records import NO_SCORE

CANDIDATES = 300
SAMPLES_EACH, MANY_SUBJECTS = 10, 1000
"""Half as many samples are compared where there are so many subjects."""


def look_alikes(
    data: Data, accounts: np.ndarray, among: np.ndarray, first: int | None
) -> np.ndarray:
    """For each account, the other subject whose samples score highest against the owner's `first`
    so many, or against all."""
    if (key := ("resemblance", first)) not in data.remembered:
        data.remembered[key] = _resemblance(data, first)
    people, resemblance = data.remembered[key]
    allowed = np.isin(people, among)
    scores, is_owner = resemblance[:, accounts][:, :, allowed], accounts[:, None] == people[allowed]
    scores[:, is_owner] = NO_SCORE
    total = sum(view / (view[np.isfinite(view)].std() or 1) for view in scores)
    lowest = np.where(is_owner, -np.inf, np.finfo(np.float32).min)
    return people[allowed][np.maximum(total, lowest).argmax(axis=1)]


def _resemblance(data: Data, first: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Some impostors, and the mean scores [view, subject, impostor]."""
    most = SAMPLES_EACH if len(data.names) < MANY_SUBJECTS else SAMPLES_EACH // 2
    people = data.impostors[:CANDIDATES]
    theirs = data.panel_captures(people, most)
    people, theirs = people[[len(each) > 0 for each in theirs]], [t for t in theirs if len(t)]
    own = [evenly(np.arange(*ends)[:first], most) for ends in pairwise(data.starts)]
    means, step = np.empty((len(data.views), len(own), len(people)), np.float32), BLOCK_ROWS // most
    for view, result in zip(data.views, means, strict=True):
        for start in range(0, len(own), step):
            ours = own[start : start + step]
            scores = view.against(np.concatenate(ours), np.concatenate(theirs))
            finite = np.isfinite(scores)
            totals = _block_sums(np.where(finite, scores, 0), ours, theirs)
            counts = _block_sums(finite.astype(np.float32), ours, theirs)
            result[start : start + step] = np.where(counts, totals / counts.clip(1), NO_SCORE)
    return people, means


def _block_sums(
    values: np.ndarray, rows: list[np.ndarray], columns: list[np.ndarray]
) -> np.ndarray:
    return np.add.reduceat(
        np.add.reduceat(values, starts_of(rows)[:-1]), starts_of(columns)[:-1], 1
    )
