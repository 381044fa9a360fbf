"""The papers' simulation: a policy played over an account's streams, each view on its own."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from coupdate.compiled import calling_parts
from coupdate.config.simulation import Review
from coupdate.update.population import Population
from coupdate.update.recipe import Levels, Recipe, assemble, empty_holdings, scratch_for
from coupdate.update.records import NOBODY, PartsArray, Scratch
from coupdate.update.review import most_suspect
from coupdate.update.step import Account, Sources, drop, reset, step
from coupdate.update.streams import Streams

FOR_GOOD = np.iinfo(np.int32).max


@dataclass(frozen=True)
class History:
    """What happened at each [run, view, slot]."""

    until: np.ndarray
    """After t slots, the gallery is the slots below t with until > t. 0 means never admitted."""
    score: np.ndarray
    """The attempt's best score, before anything was learnt from it."""
    voucher: np.ndarray
    """The capture that gave that score."""
    reviewed: np.ndarray
    """How many members a supervisor looked at."""

    @property
    def admitted(self) -> np.ndarray:
        return self.until > 0

    @property
    def remains(self) -> np.ndarray:
        return self.until == FOR_GOOD


def simulate(
    population: Population,
    streams: Streams,
    recipe: Recipe,
    thresholds: np.ndarray,
    review: Review | None = None,
) -> History:
    """`thresholds` is [run, (accept, update, anchor), view]."""
    parts = _parts(recipe, tuple(population.spread), streams.enrolled).copy()
    shape = streams.captures.shape
    history = History(
        np.zeros(shape, np.int32),
        np.full(shape, -np.inf, np.float32),
        np.full(shape, NOBODY, np.int32),
        np.zeros(shape, np.int32),
    )
    _play(
        parts,
        population.sources,
        (empty_holdings(shape[2], 0), empty_holdings(shape[2], 0)),
        scratch_for(parts, shape[2]),
        (streams.captures, streams.genuine, streams.draws, streams.per_round),
        np.ascontiguousarray(thresholds, np.float32),
        (review.every * streams.per_round, review.samples) if review else (1, 0),
        tuple(vars(history).values()),
    )
    return history


@cache
def _parts(recipe: Recipe, spread: tuple[float, ...], templates: int) -> PartsArray:
    levels = Levels(0, spread)
    return assemble(recipe, levels, templates, as_one_system=False, learns_rejects=True)


@calling_parts
def _play(
    record: PartsArray,
    sources: Sources,
    account: Account,
    scratch: Scratch,
    streams: tuple[np.ndarray, np.ndarray, np.ndarray, int],
    thresholds: np.ndarray,
    review: tuple[int, int],
    history: tuple[np.ndarray, ...],
) -> None:
    parts, attempt = record[0], record[0].attempt
    captures, genuine, draws, per_round = streams
    until, score, voucher, reviewed = history
    for run in range(len(captures)):
        reset(account)
        for kind in range(3):
            for view in range(parts.views):
                parts.thresholds[kind, view] = thresholds[run, kind, view]
        for slot in range(captures.shape[2]):
            if captures[run, 0, slot] == NOBODY:
                break
            attempt.number, attempt.enrolling = slot, slot < parts.templates
            attempt.master = (slot - parts.templates) // per_round % parts.views
            attempt.vouched_for = genuine[run, slot] and parts.is_supervised
            for view in range(parts.views):
                attempt.captures[view] = captures[run, view, slot]
                attempt.draws[view] = draws[run, view, slot]
            step(parts, sources, account, scratch)
            for view in range(parts.views):
                score[run, view, slot] = attempt.scores[view]
                if not attempt.enrolling:
                    voucher[run, view, slot] = attempt.voucher[view]
                if attempt.learnt[view]:
                    until[run, view, slot] = FOR_GOOD
                if attempt.dropped[view] != NOBODY:
                    until[run, view, attempt.dropped[view]] = slot + 1
            every, count = review
            if count and not attempt.enrolling and (slot + 1 - parts.templates) % every == 0:
                for view in range(parts.views):
                    for _ in range(count):
                        held = account[view]
                        position = most_suspect(sources[view].panel[0], held, parts.templates)
                        if position == NOBODY:
                            break
                        reviewed[run, view, slot] += 1
                        held.members[position].cleared = True
                        if not genuine[run, held.members[position].number]:
                            until[run, view, drop(held, position)] = slot + 1
