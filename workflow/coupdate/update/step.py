"""The one step: score an attempt, accept or reject it, learn it or not, and drop a template.

The papers' simulations, the verdict and a deployed policy all call `step`. `parts` is a PARTS
record, whose `attempt` says what comes in and what came of it. `sources` and `account` have an
entry for each of two views; a system of one view gives its own twice.
"""

import numpy as np

from coupdate.compiled import inlined
from coupdate.matchers.distances import score_pair
from coupdate.update import dispatch
from coupdate.update.records import (
    ACCEPT,
    ANCHOR,
    BY_TABLE,
    NO_SCORE,
    NOBODY,
    SAMPLES_LEARNT,
    SIZE,
    UPDATE,
    Holdings,
    PartsRecord,
    Scratch,
    Source,
)

GOLDEN_RATIO = (1 + 5**0.5) / 2

Sources = tuple[Source, Source]
Account = tuple[Holdings, Holdings]


@inlined
def step(parts: PartsRecord, sources: Sources, account: Account, scratch: Scratch) -> None:
    """Play one attempt: the results go into `parts.attempt`, and the account changes in place."""
    # Each view is named, since picking one by a variable would copy all its arrays' headers.
    score_view(parts, np.intp(0), sources[0], account[0], scratch)
    if parts.views == 2:
        score_view(parts, np.intp(1), sources[1], account[1], scratch)
    accept_or_reject(parts)
    attempt = parts.attempt
    # A second factor is asked for only after a rejection.
    attempt.trusted = attempt.vouched_for and (parts.is_supervised or not attempt.accepted)
    _update(parts, np.intp(0), sources[0], account[0], scratch)
    if parts.views == 2:
        _update(parts, np.intp(1), sources[1], account[1], scratch)


@inlined
def accept_or_reject(parts: PartsRecord) -> None:
    """From the views' scores, set the attempt's summed score, update margin and acceptance."""
    attempt, total = parts.attempt, 0.0
    margin = update_margin = np.float32(0)
    for view in range(parts.views):
        score, scale = attempt.scores[view], parts.scale[view]
        total += score / scale
        margin += (score - parts.thresholds[ACCEPT, view]) / scale
        update_margin += (score - parts.thresholds[UPDATE, view]) / scale
    attempt.score, attempt.update_margin, attempt.accepted = total, update_margin, margin > 0
    attempt.near_miss = parts.near_margin < margin <= 0


@inlined
def similarity(source: Source, reference: int, probe: int) -> np.float32:
    """A sample has no score against itself, and a failure to acquire has none at all."""
    if reference == probe:
        return NO_SCORE
    if source.metric != BY_TABLE:
        if not (source.captures[reference].usable and source.captures[probe].usable):
            return NO_SCORE
        return score_pair(
            source.vectors[source.rows[reference]],
            source.vectors[source.rows[probe]],
            source.metric,
        )
    if source.captures[probe].column != NOBODY:
        return source.panel[0, reference, source.captures[probe].column]
    if source.captures[reference].column != NOBODY:
        return source.panel[-1, probe, source.captures[reference].column]
    return source.own[source.captures[reference].own_row + probe]


@inlined
def _row(source: Source, capture: int) -> int:
    return 0 if source.metric == BY_TABLE else source.rows[capture]


@inlined
def score_sample(
    parts: PartsRecord, view: int, source: Source, held: Holdings, scratch: Scratch
) -> np.float32:
    """Against the account. It leaves each template's own score in `scratch.scores`."""
    size, probe = held.counts[SIZE], parts.attempt.captures[view]
    scores = scratch.scores[:size]
    # In a study nearly every probe has a column, and this loop is much of its time.
    column = source.captures[probe].column if source.metric == BY_TABLE else NOBODY
    if column == NOBODY:
        for position in range(size):
            scores[position] = similarity(source, held.members[position].capture, probe)
    else:
        for position in range(size):
            template = np.uint32(held.members[position].capture)
            scores[position] = source.panel[0, template, np.uint32(column)]

    parts.attempt.metric = source.metric
    if not (source.captures[probe].usable and held.counts[SAMPLES_LEARNT]):
        return NO_SCORE
    given = scores, held.model, source.vectors[_row(source, probe)]
    found = dispatch.score(parts.gallery, parts, given) - _offset(parts, source, probe, scratch)
    if parts.growth[view] and size:
        found -= parts.growth[view] * (1 / parts.templates - 1 / size)
    return np.float32(found) if np.isfinite(found) else NO_SCORE


@inlined
def score_view(
    parts: PartsRecord, view: int, source: Source, held: Holdings, scratch: Scratch
) -> None:
    """Note in the attempt one view's score, its best template, and whether it may be learnt."""
    attempt, size, scores = parts.attempt, held.counts[SIZE], scratch.scores
    probe = attempt.captures[view]
    sample, score = source.captures[probe], score_sample(parts, view, source, held, scratch)
    best, anchor, nearest, is_new = NO_SCORE, NO_SCORE, NOBODY, True
    for position in range(size):
        is_new &= held.members[position].capture != probe
        if scores[position] > best:
            best, nearest = scores[position], position
    for position in range(min(size, parts.templates) if parts.anchored else 0):
        anchor = max(anchor, scores[position])

    attempt.scores[view], attempt.nearest[view] = score, nearest
    attempt.voucher[view] = NOBODY if nearest == NOBODY else held.members[nearest].capture
    attempt.quality[view] = sample.quality
    if view == 0:
        attempt.time = sample.time
    near_enough = not parts.anchored or anchor > parts.thresholds[ANCHOR, view]
    good_enough = (
        parts.least_quality[view] == -np.inf or sample.quality >= parts.least_quality[view]
    )
    attempt.eligible[view] = sample.usable and is_new and near_enough and good_enough


@inlined
def _offset(parts: PartsRecord, source: Source, probe: int, scratch: Scratch) -> float:
    count = 0
    if parts.cohort_nearest:
        for neighbour in source.cohort[source.rows[probe]]:
            if count == parts.cohort_nearest or neighbour.score == NO_SCORE:
                break
            if neighbour.subject != parts.attempt.owner:
                scratch.neighbours[count] = neighbour.score
                count += 1
    return dispatch.offset(parts.normalisation, parts, (scratch.neighbours[:count],))


@inlined
def _update(
    parts: PartsRecord, view: int, source: Source, held: Holdings, scratch: Scratch
) -> None:
    attempt = parts.attempt
    attempt.metric, attempt.draw, attempt.dropped[view] = source.metric, attempt.draws[view], NOBODY
    attempt.samples_learnt = held.counts[SAMPLES_LEARNT]
    passed = attempt.scores[view] > parts.thresholds[ACCEPT, view]
    if not attempt.enrolling and (attempt.accepted if parts.as_one_system else passed):
        _note_use(parts, view, held)

    learnt = attempt.enrolling
    may_learn = attempt.accepted or attempt.trusted or parts.learns_rejects
    if not learnt and may_learn and attempt.eligible[view]:
        given = view, attempt.scores[: parts.views], parts.thresholds[UPDATE][: parts.views]
        learnt = dispatch.admit(parts.admission, parts, given) != 0
    attempt.learnt[view] = learnt
    if not learnt:
        return
    vector = source.vectors[_row(source, attempt.captures[view])]
    dispatch.learn(parts.gallery, parts, (held.model, vector))
    held.counts[SAMPLES_LEARNT] += 1
    if parts.keeps_templates or (attempt.enrolling and parts.anchored):
        member = held.members[held.counts[SIZE]]
        member.capture, member.number = attempt.captures[view], attempt.number
        member.uses = member.idle = member.cleared = 0
        member.provisional = parts.expiry > 0 and attempt.trusted and not attempt.enrolling
        held.counts[SIZE] += 1
    if held.counts[SIZE] > parts.cap:
        attempt.dropped[view] = drop(held, _leaver(parts, source, held, scratch))


@inlined
def _note_use(parts: PartsRecord, view: int, held: Holdings) -> None:
    """Credit the best template, and let one provisional template expire."""
    nearest, expired = parts.attempt.nearest[view], NOBODY
    if nearest != NOBODY:
        held.members[nearest].uses += 1
    if parts.expiry:
        for position in range(held.counts[SIZE] - 1, -1, -1):
            member = held.members[position]
            member.idle = 0 if position == nearest else member.idle + 1
            if member.provisional and member.idle >= parts.expiry:
                expired = position
        if expired != NOBODY:
            parts.attempt.dropped[view] = drop(held, expired)


@inlined
def _leaver(parts: PartsRecord, source: Source, held: Holdings, scratch: Scratch) -> int:
    size, first = held.counts[SIZE], parts.templates if parts.anchored else 0
    for one in range(size):
        scratch.uses[one] = held.members[one].uses
        for other in range(size if parts.reads_scores else 0):
            captures = held.members[one].capture, held.members[other].capture
            scratch.mutual[one, other] = similarity(source, *captures)
    return int(dispatch.evict(parts.retention, parts, (scratch.mutual, scratch.uses, first)))


@inlined
def drop(held: Holdings, position: int) -> int:
    """Returns the template's number."""
    number = held.members[position].number
    held.counts[SIZE] -= 1
    for later in range(position, held.counts[SIZE]):
        held.members[later] = held.members[later + 1]
    return number


@inlined
def begin_deployed(parts: PartsRecord, number: int) -> None:
    """Ready the attempt as a service would, which has no rounds and no seed."""
    attempt = parts.attempt
    attempt.number, attempt.enrolling = number, number < parts.templates
    attempt.master = (number - parts.templates) % parts.views
    attempt.draws[0] = attempt.draws[1] = number * GOLDEN_RATIO % 1  # spreads evenly from 0 to 1


@inlined
def reset(account: Account) -> None:
    """Empty both views of an account in place, ready for a new enrolment."""
    for held in account:
        held.counts.fill(0)
        held.model.fill(0)
