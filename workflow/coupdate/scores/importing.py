"""A user's score file, checked and made ready for the store."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from coupdate.config.views import ScoreView
from coupdate.errors import InputError
from coupdate.samples.exclusion import is_kept
from coupdate.samples.sample import Sample, time_order
from coupdate.scores.direction import check_direction
from coupdate.scores.formats import BOZORTH3_OVERFLOW, names_no_subjects, read_rows
from coupdate.scores.panel import count_lacking
from coupdate.scores.roster import Roster
from coupdate.scores.store import About, Pairs, samples_table

MAX_ROWS = 100_000_000
ROWS_CHECKED_FOR_PRECISION = 100_000
"""Enough rows to see a fault that runs through the whole file."""
MOST_MERGED = 0.02
LEAST_OF_A_CONSTANT_RUN = 10
BOZORTH3_LOW = 5
STRIDE = 97
"""In a large file, one row in so many is enough to show that every sample's scores vary."""


@dataclass(frozen=True)
class Imported:
    samples: pd.DataFrame
    about: About
    pairs: Pairs
    missing_pairs: int
    missing_for_verdict: int


def import_scores(view: ScoreView, excluded: Collection[str] = ()) -> Imported:
    """A file's samples and float32 scores, higher for more alike. Faults raise InputError."""
    if not (named := not names_no_subjects(view)):
        view = view.model_copy(update={"format": "lists"})
    roster = Roster(view)
    pairs, lines, attacks = _read(view, roster)
    samples = roster.samples()
    remarks = [f"{attacks:,} rows of presentation attacks were set aside."] if attacks else []
    if named:
        samples, pairs = _with_anonymous_probes_numbered(roster, samples, pairs)
        samples = _renumber_in_time_order(samples, pairs)
        if excluded:
            kept = np.array(is_kept(samples, excluded))
            rows, place = (
                kept[pairs.probe] & kept[pairs.reference],
                np.cumsum(kept, dtype=np.int32) - 1,
            )
            pairs, lines = pairs.where(rows), lines[rows]
            pairs = Pairs(place[pairs.probe], place[pairs.reference], pairs.score)
            samples = list(compress(samples, kept))
        if (itself := pairs.probe == pairs.reference).any():
            remarks.append(f"{itself.sum():,} comparisons of a sample with itself were left out.")
            pairs, lines = pairs.where(~itself), lines[~itself]
        if len(repeats := _repeated_rows(view, samples, pairs, lines)):
            remarks.append(f"{len(repeats):,} rows that repeat another were left out.")
            pairs = Pairs(*(np.delete(column, repeats) for column in pairs))
        remarks += _constant_runs(samples, pairs)
    _check_classes(view, roster, samples, pairs)

    possible = len(samples) * (len(samples) - 1) // (2 if view.symmetric else 1)
    missing = possible - len(pairs.score) if named else 0
    if view.format == "bozorth3" and missing:
        _check_not_cut(view, samples, pairs)
    present = scored = _appearances(len(samples), pairs)
    if (unscored := np.isnan(pairs.score)).any():
        scored = _appearances(len(samples), pairs.where(~unscored))
    roles = np.select(
        [present.all(axis=0) | view.symmetric, present[0]], ["both", "probe"], "reference"
    )
    failed = dict.fromkeys(np.flatnonzero(~scored.any(axis=0)).tolist(), "every comparison failed")
    slope = 1 if view.higher_is == "similar" else -1
    about = About(view.symmetric, named and not missing, named, slope, remarks=remarks)
    table = samples_table(samples, failed, {}, roles.tolist())
    for_verdict = missing and count_lacking(table["subject"], pairs.in_blocks(), view.symmetric)
    return Imported(table, about, pairs, missing, for_verdict)


def _read(view: ScoreView, roster: Roster) -> tuple[Pairs, np.ndarray, int]:
    codes = [view.failure_score, BOZORTH3_OVERFLOW if view.format == "bozorth3" else None]
    blocks, lines, attacks = list[Pairs](), [], 0
    for rows in read_rows(view):
        attacks += rows.attacks
        if not blocks:
            _check_precision(view, rows.score[:ROWS_CHECKED_FOR_PRECISION])
        score = rows.score.astype(np.float32)
        for code in codes:
            if code is not None:
                score[score == np.float32(code)] = np.nan
        probe = roster.number("probe", rows.probe, rows.lines)
        reference = roster.number("reference", rows.reference, rows.lines)
        blocks.append(Pairs(probe, reference, score if view.higher_is == "similar" else 0 - score))
        lines.append(rows.lines.astype(np.int32))
        if sum(map(len, lines)) > MAX_ROWS:
            raise InputError(
                f"{view.scores} is over the limit of {MAX_ROWS:,} scores. Bring fewer subjects."
            )
    if all(np.isnan(block.score).all() for block in blocks):
        raise InputError(f"{view.scores} holds no scores: every one is empty or a failure.")
    return Pairs.joined(blocks), np.concatenate(lines), attacks


def _check_not_cut(view: ScoreView, samples: list[Sample], pairs: Pairs) -> None:
    """bozorth3 gives many impostors 5 or less. With -T those lines are gone, and FAR is wrong."""
    lowest = np.nanmin(pairs.score)
    sides = [np.unique(side) for side in pairs[:2]]
    grid = len(sides[0]) * len(sides[1]) - len(np.intersect1d(sides[0], sides[1]))
    if lowest > BOZORTH3_LOW and len(pairs.score) < min(
        grid, len(samples) * (len(samples) - 1) // 2
    ):
        raise InputError(
            f"{view.scores} lacks pairs, and has no score under {lowest:g}, as if bozorth3 ran with"
            " -T. The missing scores are then the low ones, so every rate would be wrong. Run it"
            " again without -T."
        )


def _check_not_a_histogram(view: ScoreView, genuine: np.ndarray, impostor: np.ndarray) -> None:
    """PyEER also takes an impostor file whose line n counts the scores that equal n."""
    counts, scores = np.abs(impostor), np.abs(genuine)
    are_whole = not (np.nan_to_num(counts) % 1).any() and not (np.nan_to_num(scores) % 1).any()
    # Scores in any order of capture jump about. Counts of neighbouring scores are alike.
    if are_whole and len(counts) > 10 and np.ptp(counts) and len(counts) < 5 * np.nanmax(scores):
        is_smooth = np.corrcoef(np.log1p(counts[1:]), np.log1p(counts[:-1]))[0, 1] > 0.7
        if is_smooth and np.nanmax(counts) > np.nanmedian(scores):
            raise InputError(
                f"{view.impostor_scores} looks like a histogram, with a count on each line. Write"
                " each score on a line of its own: np.repeat(range(len(counts)), counts)."
            )


def _check_precision(view: ScoreView, scores: np.ndarray) -> None:
    # Digits past the twelfth are the noise of arithmetic, not information.
    mantissa, exponent = np.frexp(scores)
    distinct = len(np.unique(np.ldexp(mantissa.round(12), exponent)))
    if len(np.unique(scores.astype(np.float32))) < (1 - MOST_MERGED) * distinct - 1:
        raise InputError(
            f"{view.scores}: many scores differ only past their seventh digit, and would be stored "
            "as equal. Subtract their common part, or take the logit of probabilities."
        )


def _with_anonymous_probes_numbered(
    roster: Roster, samples: list[Sample], pairs: Pairs
) -> tuple[list[Sample], Pairs]:
    """Where all probes have one dummy label or none, a pair's k-th row is of the k-th probe."""
    is_probe = np.array([mention.side == "probe" for mention in roster.numbers])
    if len({mention.id for mention in roster.numbers if mention.side == "probe"}) != 1:
        return samples, pairs
    turn = pd.Series(pairs.score).groupby([pairs.probe, pairs.reference]).cumcount().to_numpy()
    counts = np.ones(len(samples), int)
    np.maximum.at(counts, pairs.probe, turn + 1)
    numbered = [
        sample._replace(sample=f"{sample.subject}/{k + 1}", capture=str(k + 1)) if probe else sample
        for sample, count, probe in zip(samples, counts, is_probe, strict=True)
        for k in range(count)
    ]
    first = (np.cumsum(counts) - counts).astype(np.int32)
    return numbered, Pairs(
        first[pairs.probe] + turn.astype(np.int32), first[pairs.reference], pairs.score
    )


def _renumber_in_time_order(samples: list[Sample], pairs: Pairs) -> list[Sample]:
    """The same order whatever the order of the rows."""
    is_probe = _among(len(samples), pairs.probe)
    order = sorted(range(len(samples)), key=lambda i: (time_order(samples[i]), is_probe[i]))
    place = np.argsort(order).astype(np.int32)
    for block in pairs.in_blocks():  # in place: fresh memory costs more than the lookup
        block.probe[:], block.reference[:] = place.take(block.probe), place.take(block.reference)
    return [samples[i] for i in order]


def _appearances(samples: int, pairs: Pairs) -> np.ndarray:
    """bool [(as a probe, as a reference), sample]."""
    return np.array([_among(samples, side) for side in pairs[:2]])


def _among(samples: int, numbers: np.ndarray) -> np.ndarray:
    found = np.zeros(samples, bool)
    found[numbers] = True
    return found


def _repeated_rows(
    view: ScoreView, samples: list[Sample], pairs: Pairs, lines: np.ndarray
) -> np.ndarray:
    """Rows that say what an earlier one did. One that says otherwise is an error."""
    one, other = pairs[:2]
    if view.symmetric:
        one, other = np.minimum(one, other), np.maximum(one, other)
    dtype = np.min_scalar_type(len(samples) ** 2)
    keys = one.astype(dtype) * dtype.type(len(samples)) + other.astype(dtype)
    if np.diff(np.sort(keys)).all():
        return np.empty(0, int)
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    earlier, later = order[again], order[again + 1]
    differ = ~np.isclose(pairs.score[earlier], pairs.score[later], rtol=0, atol=0, equal_nan=True)
    if differ.any():
        first = np.flatnonzero(differ)[np.argmin(later[differ])]
        row, swapped = later[first], pairs.probe[earlier[first]] != pairs.probe[later[first]]
        raise InputError(
            f"{view.scores}, line {lines[row]}: '{samples[pairs.probe[row]].sample}' against"
            f" '{samples[pairs.reference[row]].sample}' has another score in line"
            f" {lines[earlier[first]]}. "
            + ("The matcher is not symmetric; remove 'symmetric'." if swapped else "Remove one.")
        )
    return later


def _constant_runs(samples: list[Sample], pairs: Pairs) -> Iterator[str]:
    for side, sample_of in (("probe", pairs.probe), ("reference", pairs.reference)):
        if not _is_constant(len(samples), sample_of[::STRIDE], pairs.score[::STRIDE]).any():
            continue
        many = np.bincount(sample_of, minlength=len(samples)) >= LEAST_OF_A_CONSTANT_RUN
        constant = np.flatnonzero(many & _is_constant(len(samples), sample_of, pairs.score))
        if len(constant):
            yield (
                f"{len(constant)} {side}(s), such as '{samples[constant[0]].sample}', have one and"
                " the same score in every comparison. If that is a failure code, set"
                " failure_score."
            )


def _is_constant(samples: int, sample_of: np.ndarray, score: np.ndarray) -> np.ndarray:
    value = np.zeros(samples, np.float32)
    value[sample_of] = score
    return ~_among(samples, sample_of[score != value.take(sample_of)])


def _check_classes(view: ScoreView, roster: Roster, samples: list[Sample], pairs: Pairs) -> None:
    subject = pd.factorize(pd.Series([sample.subject for sample in samples]))[0].astype(np.int32)
    same = subject.take(pairs.probe) == subject.take(pairs.reference)
    genuine, impostor = pairs.score[same], pairs.score[~same]
    if np.isnan(genuine).all() or np.isnan(impostor).all():
        raise InputError(
            f"{view.scores} has no {'genuine' if np.isnan(genuine).all() else 'impostor'} scores. "
            "Check that probes and references spell their subjects alike."
        )
    if view.format == "matrix" and roster.ids_are_subjects and len(genuine) > 2:
        spread = np.ptp(genuine) / (np.nanmax(impostor) - np.nanmin(impostor) or 1)
        if spread < 1e-5 and _mirrored(subject, pairs):
            raise InputError(
                f"{view.scores} is symmetric with a constant diagonal, so its labels seem to name"
                " samples, not subjects. Give a pattern such as '{subject}_{sample}', or a"
                " manifest."
            )
    if view.impostor_scores:
        _check_not_a_histogram(view, genuine, impostor)
    other = "different" if view.higher_is == "similar" else "similar"
    check_direction(
        genuine, impostor, view.scores, f"Set 'higher_is: {other}', or check the labels."
    )


def _mirrored(subject: np.ndarray, pairs: Pairs) -> bool:
    one, other = subject[pairs.probe], subject[pairs.reference]
    forward, backward = (pairs.score[np.lexsort(sides)] for sides in ((one, other), (other, one)))
    return np.allclose(forward, backward, rtol=1e-5, equal_nan=True)
