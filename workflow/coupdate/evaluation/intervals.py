"""Intervals that resample subjects: one subject's scores are not independent of each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, stdtrit

from coupdate.evaluation.rates import ErrorRates, Scores
from coupdate.scores.store import Pairs

REPLICATES = 400
TAIL = 0.025
EXACT_TAIL = 50_000
THINNED_BODY = 50_000


def resampled_subjects(subjects: int, rng: np.random.Generator) -> np.ndarray:
    """[replicate, subject]: how often each subject is drawn."""
    return rng.multinomial(subjects, np.full(subjects, 1 / subjects), REPLICATES)


def interval(replicates: np.ndarray | list[float], subjects: int) -> tuple[float, float]:
    """95%. Plain percentiles are too narrow for few subjects, so Student's t widens them."""
    values = np.asarray(replicates, float)
    if np.isnan(values).all():
        return np.nan, np.nan
    freedom = max(subjects - 1, 1)
    tail = ndtr(np.sqrt(subjects / freedom) * stdtrit(freedom, TAIL))
    low, high = np.nanquantile(values, [tail, 1 - tail])
    return float(low), float(high)


def mean_interval(values: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
    """For the mean of one value a subject."""
    return interval(resampled_subjects(len(values), rng) @ values / len(values), len(values))


def bound_without_errors(subjects: int) -> float:
    """The rate at which this many subjects would all be free of errors one time in twenty."""
    return 1 - 0.05 ** (1 / subjects)


@dataclass
class Excerpt:
    """As many of one class's comparisons as a bootstrap can afford.

    The tail where errors begin is kept whole, and the rest is thinned by a hash of the pair.
    """

    total: int
    tail_sign: int
    """1 to keep the highest scores, -1 the lowest."""
    tail: list[Pairs] = field(default_factory=list)
    body: list[Pairs] = field(default_factory=list)
    cut: float = -np.inf

    @property
    def stride(self) -> int:
        return 1 + self.total // THINNED_BODY

    def add(self, pairs: Pairs) -> None:
        one, other = pairs.probe.astype(np.uint32), pairs.reference.astype(np.uint32)
        mixed = ((one + 1) * (other + 1) * np.uint32(0x9E3779B1) + one + other) >> 3
        self.body.append(pairs.where(mixed * np.uint32(0x85EBCA6B) <= (2**32 - 1) // self.stride))
        tail = Pairs.joined([*self.tail, pairs.where(self.tail_sign * pairs.score > self.cut)])
        if len(signed := self.tail_sign * tail.score) >= EXACT_TAIL:
            self.cut = np.partition(signed, -EXACT_TAIL)[-EXACT_TAIL]
        self.tail = [tail.where(signed > self.cut)]

    def sampler(self, subject_of: np.ndarray) -> Callable[[np.ndarray], Scores]:
        """Gives the scores as they would be with each subject drawn so many times."""
        body = Pairs.joined(self.body)
        body = body.where(self.tail_sign * body.score <= self.cut)
        tail = Pairs.joined(self.tail)
        share = (self.total - len(tail.score)) / max(len(body.score), 1)
        weights = np.concatenate([np.ones(len(tail.score)), np.full(len(body.score), share)])
        pairs = Pairs.joined([tail, body])
        one, other = np.sort([subject_of[pairs.probe], subject_of[pairs.reference]], axis=0)
        order = np.lexsort((other, one, pairs.score))
        one, other, scores, weights = one[order], other[order], pairs.score[order], weights[order]
        if np.array_equal(one, other):
            return lambda drawn: Scores.weighted(scores, weights * drawn[one])
        return lambda drawn: Scores.weighted(scores, weights * drawn[one] * drawn[other])


def replicated_rates(
    genuine: Excerpt, impostor: Excerpt, subject_of: np.ndarray, rng: np.random.Generator
) -> Iterator[ErrorRates]:
    samplers = genuine.sampler(subject_of), impostor.sampler(subject_of)
    for drawn in resampled_subjects(subject_of.max() + 1, rng):
        rates = ErrorRates(samplers[0](drawn), samplers[1](drawn))
        if rates.genuine.count and rates.impostor.count:
            yield rates
