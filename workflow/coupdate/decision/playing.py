"""A policy played over many accounts' streams, as a service would run it."""

from typing import NamedTuple

import numpy as np

from coupdate.compiled import calling_parts, inlined
from coupdate.decision.traffic import Streams
from coupdate.update.recipe import empty_holdings, scratch_for
from coupdate.update.records import NOBODY, SIZE, Holdings, PartsArray, PartsRecord, Scratch, Source
from coupdate.update.step import Account, Sources, begin_deployed, reset, score_sample, step


class Played(NamedTuple):
    score: np.ndarray
    """The system's, for each slot, before anything was learnt from it."""
    accepted: np.ndarray
    learnt: np.ndarray
    probe_scores: np.ndarray
    """[view, stream, probe]. NaN pads."""
    probe_sizes: np.ndarray
    """[view, stream, probe]: the gallery's size at the time."""
    scale: np.ndarray
    growth: np.ndarray
    """As they were in this play."""

    @property
    def probe_score(self) -> np.ndarray:
        """The system's."""
        return system_scores(self.probe_scores, self.scale)


def system_scores(views: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """From scores [view, ...]: a lone view's own, or the sum of two, each over its scale."""
    return views[0] if len(views) == 1 else views[0] / scale[0] + views[1] / scale[1]


def play(parts: PartsArray, sources: Sources, streams: Streams, vouched: np.ndarray) -> Played:
    """`vouched` marks the slots that a supervisor or a second factor would vouch for."""
    slots, shape, views = len(streams.captures), streams.probes.shape, int(parts["views"][0])
    played = Played(
        np.empty(slots, np.float32),
        np.empty(slots, bool),
        np.empty(slots, bool),
        np.full((views, *shape), np.nan, np.float32),
        np.empty((views, *shape), np.uint16),
        parts["scale"][0, :views].copy(),
        parts["growth"][0, :views].copy(),
    )
    room = int(np.diff(streams.starts).max()) + 1
    first, second = (empty_holdings(room, source.vectors.shape[1]) for source in sources)
    _play(parts, sources, (first, second), scratch_for(parts, room), streams, vouched, played)
    return played


@calling_parts
def _play(
    record: PartsArray,
    sources: Sources,
    account: Account,
    scratch: Scratch,
    streams: Streams,
    vouched: np.ndarray,
    played: Played,
) -> None:
    parts, attempt, probes = record[0], record[0].attempt, streams.probes.shape[1]
    for stream, owner in enumerate(streams.owners):
        reset(account)
        attempt.owner, first, probe = owner, streams.starts[stream], 0
        length = streams.starts[stream + 1] - first
        for number in range(length):
            begin_deployed(parts, number)
            slot = first + number
            attempt.captures[0] = attempt.captures[1] = streams.captures[slot]
            attempt.vouched_for = vouched[slot]
            step(parts, sources, account, scratch)
            played.score[slot], played.accepted[slot] = attempt.score, attempt.accepted
            played.learnt[slot] = attempt.learnt[0] or (parts.views == 2 and attempt.learnt[1])

            # Probes meet the gallery as the attempts after the enrolment do.
            due = probes * (number + 2 - parts.templates) // (length - parts.templates)
            if streams.probes_at_end:
                due = probes if number == length - 1 else 0
            if probe < min(due, probes):
                tried = streams.probes[stream], probe, min(due, probes)
                for view in range(parts.views):
                    found = played.probe_scores[view, stream]
                    _score_probes(parts, view, sources[view], account[view], scratch, tried, found)
                    for each in range(probe, min(due, probes)):
                        played.probe_sizes[view, stream, each] = account[view].counts[SIZE]
                probe = due


@inlined
def _score_probes(
    parts: PartsRecord,
    view: int,
    source: Source,
    held: Holdings,
    scratch: Scratch,
    tried: tuple[np.ndarray, int, int],
    found: np.ndarray,
) -> None:
    probes, start, stop = tried
    for probe in range(start, stop):
        if probes[probe] != NOBODY:
            parts.attempt.captures[view] = probes[probe]
            found[probe] = score_sample(parts, view, source, held, scratch)
