"""Score files of each format, read as blocks of comparisons."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coupdate.config.views import ScoreView
from coupdate.errors import InputError
from coupdate.samples.cells import MISSING, Block
from coupdate.samples.sample import clean_id
from coupdate.samples.tables import (
    first_lines,
    having,
    is_parquet,
    open_table,
    pandas_index,
    word_blocks,
)

Coded = tuple[list[str], np.ndarray]
"""Distinct ids, and each row's index into them."""

COLUMNS = {
    "probe": ("probe", "probe_id", "query", "probe_key", "probe_template_id"),
    "reference": (
        "reference",
        "reference_id",
        "gallery",
        "gallery_id",
        "template",
        "bio_ref_key",
        "bio_ref_template_id",
    ),
    "probe_subject": ("probe_subject", "probe_subject_id"),
    "reference_subject": (
        "reference_subject",
        "reference_subject_id",
        "gallery_subject",
        "bio_ref_subject_id",
    ),
    "score": ("score", "similarity", "distance"),
}
"""The names tried for each column, unless the view gives one."""
BOZORTH3_OVERFLOW = 4000


@dataclass(frozen=True)
class Side:
    """The probes or the references of a block. A file may lack either part."""

    ids: Coded | None = None
    subjects: Coded | None = None


@dataclass(frozen=True)
class Rows:
    lines: np.ndarray
    probe: Side
    reference: Side
    score: np.ndarray
    attacks: int = 0
    """Rows of presentation attacks that were set aside."""


def names_no_subjects(view: ScoreView) -> bool:
    """bob.measure's own files have only a label and a score, as `lists` does."""
    if view.format != "bob" or is_parquet(view.scores):
        return view.format == "lists"
    lines = [line.split() for line in first_lines(view.scores) if line.strip() and line[0] != "#"]
    return all(len(words) == 2 and words[0] in ("1", "-1") for words in lines)


def read_rows(view: ScoreView) -> Iterator[Rows]:
    """Blocks of the file's comparisons. A bob or bozorth3 file with a header is read as a table."""
    has_header = view.format in ("bob", "bozorth3") and (
        is_parquet(view.scores)
        or any(
            "score" in line.lower() and not any(map(str.isdigit, line)) and line[0] != "#"
            for line in first_lines(view.scores)
        )
    )
    return READERS["table" if has_header else view.format](view)


def _table(view: ScoreView) -> Iterator[Rows]:
    names = {
        key: (given,) if (given := getattr(view, key)) else usual for key, usual in COLUMNS.items()
    }
    has_score, has_probe = having(*names["score"]), having(*names["probe"], *names["probe_subject"])
    table = open_table(
        view.scores, lambda cells: has_score(cells) and has_probe(cells), view.decimal
    )
    at = {
        key: table.require(*n) if getattr(view, key) else table.find(*n) for key, n in names.items()
    }
    score, attack = table.require(*names["score"]), table.find("probe_attack_type", "attack_type")
    for side in ("probe", "reference"):
        if at[f"{side}_subject"] is None:
            table.require(*names[side])

    def coded(block: Block, key: str) -> Coded | None:
        return None if (position := at[key]) is None else block.codes(position)

    for block in table.blocks([p for p in at.values() if p is not None and p != score]):
        count = len(block)
        if attack is not None:
            kind = pc.utf8_lower(pc.utf8_trim_whitespace(block.columns[attack].cast(pa.string())))
            block = block.filtered(pc.is_in(kind.fill_null(""), pa.array(MISSING)))
        probe, reference = (
            Side(coded(block, s), coded(block, f"{s}_subject")) for s in ("probe", "reference")
        )
        yield Rows(block.lines, probe, reference, block.numbers(score), count - len(block))


def _matrix(view: ScoreView) -> Iterator[Rows]:
    table = open_table(view.scores, decimal=view.decimal, labels_first=True)
    labels = pandas_index(view.scores) if table.delimiter is None else None
    at = None if isinstance(labels, range) else table.require(labels) if labels else 0
    columns = [position for position, label in enumerate(table.header) if position != at and label]
    by_subject = not (view.pattern or view.manifest)

    def side(labels: list[str], codes: np.ndarray, seen: Counter[str]) -> Side:
        if not by_subject:
            return Side((labels, codes))
        ids = []
        for label in labels:
            seen[label] += 1
            ids.append(label if seen[label] == 1 else f"{label}#{seen[label]}")
        return Side((ids, codes), (labels, codes))

    def row_labels(block: Block) -> list[str]:
        if isinstance(labels, range):
            return [str(labels[line - 1]) for line in block.lines]
        if at == 0 and not labels and pa.types.is_floating(block.columns[0].type):
            block.fail(0, "the first column holds scores. Save the matrix with its row labels.")
        return block.ids(at or 0)

    probes_seen: Counter[str] = Counter()
    for block in table.blocks():
        down, across = np.indices((len(block), len(columns))).reshape(2, -1)
        yield Rows(
            block.lines[down],
            side(row_labels(block), down, probes_seen),
            side([clean_id(table.header[position]) for position in columns], across, Counter()),
            block.matrix(columns).ravel(),
        )


def _words(view: ScoreView, layouts: dict[int, str]) -> Iterator[tuple[Block, dict[str, int]]]:
    """Blocks with a column for each word, named by the layout that the first line has."""
    count = 0
    for block, words in word_blocks(view.scores, view.decimal):
        lengths = pc.list_value_length(words).to_numpy()
        count = count or lengths[0]
        if count not in layouts or (lengths != count).any():
            row = int((lengths != count).argmax())
            expected = layouts.get(count) or "' or '".join(layouts.values())
            block.fail(
                row,
                f"{lengths[row]} word(s) where '{expected}' was expected. Is the file cut short, or"
                " has an id a space in it?",
            )
        names = layouts[count].split()
        columns = [pc.list_element(words, index) for index in range(count)]
        yield block.with_columns(columns, names), {name: i for i, name in enumerate(names)}


def _trials(view: ScoreView) -> Iterator[Rows]:
    layouts = {3: "enrolment test score", 4: "enrolment test score label"}
    for block, at in _words(view, layouts):
        probe, reference = (Side(block.codes(at[side])) for side in ("test", "enrolment"))
        yield Rows(block.lines, probe, reference, block.numbers(at["score"]))


def _bob(view: ScoreView) -> Iterator[Rows]:
    for block, at in _words(
        view, {4: "claimed real probe score", 5: "claimed model real probe score"}
    ):
        probe = Side(block.codes(at["probe"]), block.codes(at["real"]))
        reference = Side(block.codes(at.get("model", at["claimed"])), block.codes(at["claimed"]))
        yield Rows(block.lines, probe, reference, block.numbers(at["score"]))


def _bozorth3(view: ScoreView) -> Iterator[Rows]:
    for block, _ in _words(view, {3: "score probe gallery"}):
        yield Rows(block.lines, Side(block.codes(1)), Side(block.codes(2)), block.numbers(0))


def _lists(view: ScoreView) -> Iterator[Rows]:
    """The two classes stand in for subjects, so that a genuine pair is one of equal subjects."""
    classes = ["genuine", "impostor"]
    for block, impostor, score in (
        _two_lists(view) if view.impostor_scores else _labelled_list(view)
    ):
        probe, reference = (
            (classes, impostor.astype(np.int32)),
            (classes, np.zeros(len(block), np.int32)),
        )
        yield Rows(block.lines, Side(probe, probe), Side(reference, reference), score)


def _two_lists(view: ScoreView) -> Iterator[tuple[Block, np.ndarray, np.ndarray]]:
    for impostor, path in enumerate([view.scores, str(view.impostor_scores)]):
        for block, words in word_blocks(path, view.decimal):
            last = words.values.take(pa.array(words.offsets.to_numpy()[1:] - 1))
            yield block, np.full(len(block), impostor), block.with_columns([last]).numbers(0)


def _labelled_list(view: ScoreView) -> Iterator[tuple[Block, np.ndarray, np.ndarray]]:
    if len(" ".join(first_lines(view.scores)).split()) == sum(map(bool, first_lines(view.scores))):
        raise InputError(
            f"{view.scores} has one word a line. Give the genuine scores as 'scores' and the others"
            " as 'impostor_scores', or start each line with 1 or -1 and a space."
        )
    for block, _ in _words(view, {2: "label score"}):
        label = block.numbers(0)
        if (wrong := ~np.isin(label, (1, 0, -1))).any():
            block.fail(int(wrong.argmax()), "the label must be 1 (genuine), or -1 or 0 (impostor).")
        yield block, label < 1, block.numbers(1)


READERS: dict[str, Callable[[ScoreView], Iterator[Rows]]] = {
    "table": _table,
    "matrix": _matrix,
    "bob": _bob,
    "bozorth3": _bozorth3,
    "lists": _lists,
    "trials": _trials,
}
