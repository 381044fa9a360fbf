"""What a simulated gallery is like after each round."""

import numpy as np

from coupdate.compiled import kernel
from coupdate.update.population import Population
from coupdate.update.records import NOBODY
from coupdate.update.simulator import History
from coupdate.update.streams import Streams

NOT_SCORED = np.float32(-np.inf)


def gallery_counts(streams: Streams, history: History) -> dict[str, np.ndarray]:
    """Arrays [run, view, round]."""
    ends = streams.round_ends
    intruders = history.admitted & streams.impostor[:, None]

    def so_far(events: np.ndarray) -> np.ndarray:
        return events.cumsum(axis=2)[:, :, ends - 1]

    def present(members: np.ndarray) -> np.ndarray:
        departures = np.zeros(members.shape, int)
        run, view, slot = np.nonzero(members & ~history.remains)
        np.add.at(departures, (run, view, history.until[run, view, slot] - 1), 1)
        return so_far(members - departures)

    impostors_admitted = so_far(intruders)
    return {
        "gallery_size": present(history.admitted),
        "impostors_in_gallery": present(intruders),
        "admitted": so_far(history.admitted) - streams.enrolled,
        "impostors_admitted": impostors_admitted,
        "contaminated": impostors_admitted > 0,
        "reviewed": so_far(history.reviewed),
    }


def gallery_rates(
    population: Population,
    subject: int,
    streams: Streams,
    history: History,
    accept: np.ndarray,
    with_impostors: bool = True,
) -> dict[str, np.ndarray]:
    """Arrays [run, view, round]: FRR on the subject's captures, FAR on the panel's others.

    A gallery's only template is no probe, since there is nothing else to compare it with.
    """
    span = population.spans[subject]
    panel = population.against_panel
    frr, far, area = _rates(
        np.ascontiguousarray(population.scores[:, :, span]),
        panel if with_impostors else np.empty((*panel.shape[:2], 0), np.float32),
        *np.searchsorted(population.panel, [span.start, span.stop]) * with_impostors,
        span.start,
        streams.captures,
        history.until,
        streams.round_ends,
        streams.tested,
        np.ascontiguousarray(accept, np.float32),
    )
    return {"frr": frr, "far": far, "roc_error_area": area}


@kernel
def _advance(
    best: np.ndarray,
    scores: np.ndarray,
    captures: np.ndarray,
    until: np.ndarray,
    then: int,
    now: int,
) -> bool:
    """Bring each probe's best score from `then` slots to `now`. True if the gallery changed."""
    changed = False
    for slot in range(then):
        changed |= then < until[slot] <= now
    if changed or then == 0:
        then = 0
        best[:] = NOT_SCORED
    for slot in range(then, now):
        if until[slot] > now:
            changed = True
            row = scores[captures[slot]]
            for probe in range(len(best)):
                best[probe] = row[probe] if row[probe] > best[probe] else best[probe]
    return changed


@kernel
def best_scores(
    scores: np.ndarray, captures: np.ndarray, until: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """[run, view, time, probe] from `scores` [view, reference, probe]; times count slots."""
    runs, views, _ = captures.shape
    result = np.empty((runs, views, len(times), scores.shape[2]), np.float32)
    best = np.empty(scores.shape[2], np.float32)
    for run in range(runs):
        for view in range(views):
            then = 0
            for index, now in enumerate(times):
                _advance(best, scores[view], captures[run, view], until[run, view], then, now)
                for probe in range(len(best)):
                    result[run, view, index, probe] = best[probe]
                then = now
    return result


@kernel
def _above(scores: np.ndarray, threshold: np.float32) -> int:
    count = np.int32(0)
    for i in range(len(scores)):
        count = np.int32(count + (scores[i] > threshold))
    return int(count)


@kernel
def _outscoring(scores: np.ndarray, value: np.float32) -> float:
    """How many are above the value, with ties counting half."""
    halves = np.int32(0)
    for i in range(len(scores)):
        halves = np.int32(halves + (scores[i] > value) + (scores[i] >= value))
    return float(halves) / 2


@kernel
def _lone_template(captures: np.ndarray, until: np.ndarray, now: int) -> int:
    """The gallery's capture if it holds just one, else NOBODY."""
    lone = NOBODY
    for slot in range(now):
        if until[slot] > now:
            if lone != NOBODY:
                return NOBODY
            lone = captures[slot]
    return lone


@kernel
def _rates(
    against_own: np.ndarray,
    against_panel: np.ndarray,
    own_start: int,
    own_stop: int,
    first_capture: int,
    captures: np.ndarray,
    until: np.ndarray,
    times: np.ndarray,
    tested: np.ndarray,
    accept: np.ndarray,
) -> np.ndarray:
    """[(FRR, FAR, ROC error area), run, view, time]."""
    runs, views, _ = captures.shape
    result = np.empty((3, runs, views, len(times)))
    own = np.empty(against_own.shape[2], np.float32)
    panel = np.empty(against_panel.shape[2], np.float32)
    before, after = panel[:own_start], panel[own_stop:]
    impostors = np.float64(len(before) + len(after))
    for run in range(runs):
        for view in range(views):
            stream, stays, threshold = captures[run, view], until[run, view], accept[run, view]
            then, frr, far, area = 0, 0.0, 0.0, 0.0
            for index, now in enumerate(times):
                if _advance(own, against_own[view], stream, stays, then, now):
                    _advance(panel, against_panel[view], stream, stays, then, now)
                    accepted = _above(before, threshold) + _above(after, threshold)
                    probes, rejected, outscored = 0.0, 0, 0.0
                    clear = threshold if accepted == 0 else np.float32(np.inf)
                    lone = _lone_template(stream, stays, now) - first_capture
                    for probe in range(len(own)):
                        if tested[run, probe] and probe != lone:
                            probes += 1
                            rejected += not own[probe] > threshold
                            if own[probe] <= clear:
                                losses = _outscoring(before, own[probe])
                                losses += _outscoring(after, own[probe])
                                outscored += losses
                                if losses == 0:  # no higher score can lose either
                                    clear = own[probe]
                    frr, far = rejected / probes, accepted / impostors
                    area = outscored / (probes * impostors)
                result[0, run, view, index], result[1, run, view, index] = frr, far
                result[2, run, view, index] = area
                then = now
    return result
