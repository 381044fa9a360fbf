"""The samples that reach one account: enrolment first, then genuine and impostor attempts.

A stream depends on the seed, the subject and the traffic alone, so every policy meets the same one.
"""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from coupdate.config.simulation import Traffic
from coupdate.seeds import generator
from coupdate.update.population import Population
from coupdate.update.records import NOBODY


@dataclass(frozen=True)
class Streams:
    captures: np.ndarray
    """int32 [run, view, slot]. The first slots are the enrolment. NOBODY pads the end."""
    enrolled: int
    per_round: int
    genuine: np.ndarray
    """bool [run, slot]."""
    tested: np.ndarray
    """bool [run, own capture]: where FRR is measured."""
    draws: np.ndarray
    """[run, view, slot], uniform from 0 to 1, for policies that choose at random."""

    @property
    def impostor(self) -> np.ndarray:
        return ~self.genuine & (self.captures[:, 0] != NOBODY)

    @property
    def round_ends(self) -> np.ndarray:
        """How many slots have passed after 0, 1, 2, ... rounds."""
        return np.arange(self.enrolled, self.captures.shape[2] + 1, self.per_round)


def count_rounds(population: Population, traffic: Traffic) -> int:
    """In time order: as many as it takes for the longest history to pass, all but surely."""
    if traffic.order == "replacement":
        return traffic.rounds
    longest = max(span.stop - span.start for span in population.spans) - traffic.templates
    burst = traffic.burst if traffic.impostors == "bursts" else 1
    slack = 4 * sqrt(longest * burst * traffic.impostor_rate)
    return ceil((longest + slack) / (1 - traffic.impostor_rate) / traffic.per_round)


def draw_streams(
    population: Population,
    subject: int,
    traffic: Traffic,
    seed: int,
    held_out: float = 0,
    attackers: np.ndarray | None = None,
) -> Streams:
    """`attackers` masks the subjects who may make impostor attempts; by default, all others."""
    rng = generator(seed, "stream", population.members[subject].name)
    span = population.spans[subject]
    usable = population.usable[:, span]
    shape = (
        traffic.runs,
        len(population.views),
        count_rounds(population, traffic) * traffic.per_round,
    )

    enrolment = _enrolment(usable, traffic, rng)
    withheld = _withheld(enrolment, usable.shape[1], held_out, rng)
    others = np.flatnonzero(np.ones(len(population.members)) if attackers is None else attackers)
    attacks, impostor = _attacks(
        population, subject, others[others != subject], traffic, shape, rng
    )
    if traffic.order == "time":
        own = _in_time_order(enrolment, withheld, impostor)
    else:
        offered = np.argsort(withheld, axis=1, kind="stable")
        picks = (_uniform(traffic, shape, rng) * (~withheld).sum(axis=1)[:, None, None]).astype(int)
        own = np.take_along_axis(offered[:, None], picks, axis=2)
    attempts = np.where(
        own == NOBODY, NOBODY, np.where(impostor[:, None], attacks, span.start + own)
    )
    captures = np.concatenate([span.start + enrolment, attempts], axis=2).astype(np.int32)
    return Streams(
        captures,
        traffic.templates,
        traffic.per_round,
        genuine=(captures[:, 0] >= span.start) & (captures[:, 0] < span.stop),
        tested=withheld if held_out else ~withheld,
        draws=rng.random(captures.shape, np.float32),
    )


def _uniform(traffic: Traffic, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """[run, view, n]: one draw for all views when samples go as they were captured."""
    together = traffic.pairing == "as_captured"
    return np.broadcast_to(rng.random((shape[0], 1 if together else shape[1], shape[2])), shape)


def _enrolment(usable: np.ndarray, traffic: Traffic, rng: np.random.Generator) -> np.ndarray:
    shape = traffic.runs, *usable.shape
    if traffic.order == "time" or traffic.pairing == "as_captured":
        usable = np.logical_and.reduce(usable)
    order = np.zeros(shape) if traffic.order == "time" else _uniform(traffic, shape, rng)
    return np.argsort(order + ~usable, axis=2, kind="stable")[:, :, : traffic.templates]


def _withheld(
    enrolment: np.ndarray, count: int, share: float, rng: np.random.Generator
) -> np.ndarray:
    draws = rng.random((len(enrolment), count))
    np.put_along_axis(draws, enrolment.reshape(len(draws), -1), 2, axis=1)
    return (draws.argsort(axis=1).argsort(axis=1) < ceil(share * count)) & (draws < 2)


def _in_time_order(enrolment: np.ndarray, withheld: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """The next own capture at each attempt, and NOBODY once they have all passed."""
    waiting = ~withheld & (np.arange(withheld.shape[1]) > enrolment.max())
    queue = np.argsort(~waiting, axis=1, kind="stable")
    passed = np.cumsum(~impostor, axis=1) - ~impostor
    upcoming = np.take_along_axis(queue, np.minimum(passed, queue.shape[1] - 1), axis=1)
    own = np.where(passed < waiting.sum(axis=1, keepdims=True), upcoming, NOBODY)
    return np.repeat(own[:, None], enrolment.shape[1], axis=1)


def _attacks(
    population: Population,
    subject: int,
    others: np.ndarray,
    traffic: Traffic,
    shape: tuple[int, int, int],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """An impostor's captures for every attempt, and which attempts are in fact an impostor's."""
    runs, _, attempts = shape
    if traffic.impostors == "look_alike":
        others = others[[np.argmax(resemblance(population, subject)[others])]]
    visit = np.arange(attempts) // (traffic.burst if traffic.impostors == "bursts" else 1)
    impostor = rng.random((runs, visit[-1] + 1))[:, visit] < traffic.impostor_rate
    who = rng.choice(others, (runs, 1, visit[-1] + 1))[:, :, visit]
    starts, stops = np.array([(span.start, span.stop) for span in population.spans]).T
    return (
        starts[who] + (_uniform(traffic, shape, rng) * (stops - starts)[who]).astype(int),
        impostor,
    )


def resemblance(population: Population, subject: int) -> np.ndarray:
    """Each subject's mean score against this one's captures, summed over the views."""
    scores = population.scores[:, population.spans[subject]]
    finite = np.isfinite(scores)
    starts = [span.start for span in population.spans]
    totals = np.add.reduceat(np.where(finite, scores, 0).sum(axis=1, dtype=float), starts, axis=1)
    counts = np.add.reduceat(finite.sum(axis=1), starts, axis=1)
    means = np.where(counts > 0, totals / counts.clip(min=1), -np.inf)
    return (means / population.spread[:, None]).sum(axis=0)
