"""One pass over a view's scores, for all that the audit asks of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, SupportsIndex

import numpy as np
import pandas as pd

from coupdate.compiled import kernel
from coupdate.evaluation.rates import ErrorRates, error_rates
from coupdate.scores.store import Pairs, Store

NEAREST = 3
MOST_IMPOSTOR_SCORES = 1_000_000


class Finding(NamedTuple):
    finding: str
    subject: str
    sample: str
    detail: str
    rows: tuple[int, ...] = ()
    """The samples without which the fault would be gone."""


@dataclass(frozen=True)
class Facts:
    samples: pd.DataFrame
    genuine: Pairs
    impostor: Pairs
    """All of them, or a random share."""
    nearest: np.ndarray
    nearest_scores: np.ndarray
    """[sample, NEAREST]: its best matches among other subjects' samples, best first."""

    @cached_property
    def subjects(self) -> np.ndarray:
        return self.samples["subject"].to_numpy()

    @cached_property
    def rates(self) -> ErrorRates:
        return error_rates(self.genuine.score, self.impostor.score)

    @cached_property
    def own_scores(self) -> pd.Series:
        """By (sample, another of its subject): the better of the pair's two directions."""
        one, other, score = self.genuine
        both_ways = [np.concatenate([one, other]), np.concatenate([other, one])]
        return pd.Series(np.tile(score, 2)).groupby(both_ways).max()

    @cached_property
    def own(self) -> pd.DataFrame:
        """For each sample, the `size`, `median` and `max` of its scores with its own subject."""
        found = self.own_scores.groupby(level=0).agg(["size", "median", "max"])
        return found.reindex(range(len(self.samples)))

    def about(self, row: SupportsIndex, finding: str, detail: str) -> Finding:
        row = int(row)
        return Finding(finding, self.subjects[row], self.samples["sample"][row], detail, (row,))


def read_facts(store: Store) -> Facts:
    """A view's genuine scores, a share of its impostor scores, and each sample's best strangers."""
    shape, stride = (len(store.samples), NEAREST), 1 + len(store) // MOST_IMPOSTOR_SCORES
    nearest, scores = np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32)
    genuine, impostor, rng = [], [], np.random.default_rng(0)
    for block in store.blocks():
        same = store.is_genuine(block)
        genuine.append(block.where(same & ~np.isnan(block.score)))
        _keep_nearest(*block, same, nearest, scores)
        size = len(same)
        rows = rng.integers(size, size=size // stride) if stride > 1 else np.arange(size)
        impostor.append(block.where(rows[~same[rows] & ~np.isnan(block.score[rows])]))
    return Facts(store.samples, Pairs.joined(genuine), Pairs.joined(impostor), nearest, scores)


@kernel
def _keep_nearest(
    probes: np.ndarray,
    references: np.ndarray,
    scores: np.ndarray,
    is_genuine: np.ndarray,
    nearest: np.ndarray,
    best: np.ndarray,
) -> None:
    for k, score in enumerate(scores):
        for one, other in ((probes[k], references[k]), (references[k], probes[k])):
            if is_genuine[k] or not score > best[one, -1]:
                continue
            place = NEAREST - 1
            for held in range(NEAREST):  # the pair's other direction may be there already
                if nearest[one, held] == other:
                    place = held
            if score > best[one, place]:
                while place and score > best[one, place - 1]:
                    best[one, place] = best[one, place - 1]
                    nearest[one, place] = nearest[one, place - 1]
                    place -= 1
                best[one, place], nearest[one, place] = score, other
