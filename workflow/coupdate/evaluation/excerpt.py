"""Keeping the tail of many scores, and thinning the rest."""

from dataclasses import dataclass, field

import numpy as np

from coupdate.scores.store import Pairs


@dataclass
class Excerpt:
    """Some of one class's comparisons, which stand for all of them.

    The tail where errors begin is kept whole. The rest is thinned by a hash of the pair, so the
    order in which pairs are added does not matter.
    """

    total: int
    tail_sign: int
    """1 to keep the highest scores, -1 the lowest."""
    tail_size: int = 50_000
    body_size: int = 50_000
    tail: list[Pairs] = field(default_factory=list)
    body: list[Pairs] = field(default_factory=list)
    cut: float = -np.inf

    def add(self, pairs: Pairs) -> None:
        one, other = pairs.probe.astype(np.uint32), pairs.reference.astype(np.uint32)
        mixed = ((one + 1) * (other + 1) * np.uint32(0x9E3779B1) + one + other) >> 3
        stride = 1 + self.total // self.body_size
        self.body.append(pairs.where(mixed * np.uint32(0x85EBCA6B) <= (2**32 - 1) // stride))
        tail = Pairs.joined([*self.tail, pairs.where(self.tail_sign * pairs.score > self.cut)])
        if len(signed := self.tail_sign * tail.score) >= self.tail_size:
            self.cut = np.partition(signed, -self.tail_size)[-self.tail_size]
        self.tail = [tail.where(signed > self.cut)]

    def kept(self) -> tuple[Pairs, np.ndarray]:
        """The pairs, and how many each stands for."""
        body = Pairs.joined(self.body)
        body = body.where(self.tail_sign * body.score <= self.cut)
        tail = Pairs.joined(self.tail)
        share = (self.total - len(tail.score)) / max(len(body.score), 1)
        weights = np.concatenate([np.ones(len(tail.score)), np.full(len(body.score), share)])
        return Pairs.joined([tail, body]), weights
