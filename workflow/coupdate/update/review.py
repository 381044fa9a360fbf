"""A supervisor's look at the most suspect templates of a gallery."""

import numpy as np

from coupdate.compiled import kernel
from coupdate.update.records import NOBODY, SIZE, Holdings

TRUST_ROUNDS = 3


@kernel
def suspicion(scores: np.ndarray, gallery: np.ndarray, enrolled: int) -> np.ndarray:
    """How weakly each member is tied to the trusted part of the gallery. Uses no labels.

    Trust starts at the enrolment and spreads to the members that score well against it, so a
    clique of one impostor's samples cannot vouch for itself.
    """
    size = len(gallery)
    trust, support = np.zeros(size), np.zeros(size)
    trust[:enrolled] = 1
    for _ in range(TRUST_ROUNDS):
        for i in range(size):
            total = weight = 0.0
            for j in range(size):
                score = scores[gallery[j], gallery[i]]
                if score > -np.inf:
                    total += trust[j] * score
                    weight += trust[j]
            support[i] = total / weight if weight else -np.inf
        for i in range(enrolled, size):
            beaten = 1
            for j in range(enrolled, size):
                beaten += support[j] < support[i]
            trust[i] = (beaten / (size - enrolled + 1)) ** 2
    support[:enrolled] = np.inf
    return -support


@kernel
def most_suspect(scores: np.ndarray, held: Holdings, templates: int) -> int:
    """The position of the member to review next, or NOBODY when all have been cleared."""
    members = held.members[: held.counts[SIZE]]
    gallery, enrolled, worst = np.empty(len(members), np.int32), 0, NOBODY
    for position, member in enumerate(members):
        gallery[position] = member.capture
        enrolled += member.number < templates
    doubts = suspicion(scores, gallery, max(enrolled, 1))
    for position in range(max(enrolled, 1), len(members)):
        if not members[position].cleared and (worst == NOBODY or doubts[position] > doubts[worst]):
            worst = position
    return worst
