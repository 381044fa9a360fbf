"""Sessions and groups that match nothing outside themselves, as when a model was changed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coupdate.audit.facts import Facts, Finding
from coupdate.evaluation.rates import error_rates

CHANCE_EER, WORKING_EER = 0.4, 0.3
LEAST_PAIRS, MOST_PAIRS = 20, 100_000
MOST_LABELS = 100


def isolated(facts: Facts, column: str) -> Iterator[Finding]:
    """The largest part of the data is taken to be the right one."""
    if column not in facts.samples or not 1 < facts.samples[column].nunique() <= MOST_LABELS:
        return
    codes, names = pd.factorize(facts.samples[column])
    classes = [
        pairs.where(slice(None, None, 1 + len(pairs.score) // MOST_PAIRS))
        for pairs in (facts.genuine, facts.impostor)
    ]

    def eer(one: np.ndarray, other: np.ndarray) -> float:
        """Between two sets of samples; NaN with too few pairs."""
        scores = [
            score[(one[probe] & other[reference]) | (other[probe] & one[reference])]
            for probe, reference, score in classes
        ]
        return error_rates(*scores).eer if min(map(len, scores)) >= LEAST_PAIRS else np.nan

    rest = np.ones(len(codes), bool)
    for code in np.argsort(-np.bincount(codes), kind="stable")[:0:-1]:
        inside = codes == code
        outside = rest & ~inside
        if eer(inside, outside) > CHANCE_EER and eer(outside, outside) < WORKING_EER:
            rest = outside
            detail = f"The {column} {names[code]} matches nothing outside itself."
            yield from (facts.about(row, "isolated", detail) for row in np.flatnonzero(inside))
