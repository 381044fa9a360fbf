"""A block of table rows, and the reading of its cells as ids or numbers."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coupdate.errors import InputError
from coupdate.samples.sample import clean_id

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none"]
NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)$"
MAYBE_THOUSANDS = r"^[+-]?(\d{1,3}|[1-9]\d{0,2}[.,]\d{3}|)$"
LEAST_CELLS_COMPARED = 5


@dataclass(frozen=True)
class Block:
    path: str
    header: list[str]
    columns: list[pa.Array]
    lines: np.ndarray
    """Each row's line in a text file, or its number in a Parquet file."""
    delimiter: str | None
    decimal: str | None

    def __len__(self) -> int:
        return len(self.lines)

    def fail(self, row: int, problem: str) -> NoReturn:
        unit = "line" if self.delimiter else "row"
        raise InputError(f"{self.path}, {unit} {self.lines[row]}: {problem}")

    def with_columns(
        self,
        columns: list[pa.Array],
        header: list[str] | None = None,
        lines: np.ndarray | None = None,
    ) -> Self:
        return replace(
            self,
            columns=columns,
            header=header or self.header,
            lines=self.lines if lines is None else lines,
        )

    def filtered(self, kept: pa.Array) -> Self:
        columns = [column.filter(kept) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[np.asarray(kept)])

    def without_empty_rows(self) -> Self:
        empty = pa.repeat(True, len(self))
        for column in self.columns:
            empty = pc.and_(empty, _blank(column))
            if not empty.true_count:
                return self
        return self.filtered(pc.invert(empty))

    def _plain(self, position: int) -> pa.Array:
        column = self.columns[position]
        kind = getattr(column.type, "storage_type", column.type)
        if pa.types.is_nested(kind) or "binary" in str(kind):
            raise InputError(
                f"{self.path}: the column '{self.header[position]}' holds {kind}, where numbers or"
                " text are needed. Save a vector as a list of numbers."
            )
        return column

    def codes(self, position: int) -> tuple[list[str], np.ndarray]:
        """A column's distinct ids, and each row's index into them. No cell may be blank."""
        column = self._plain(position)
        if (blank := _blank(column)).true_count:
            problem = f"the '{self.header[position]}' cell is empty"
            self.fail(_first(blank), f"{problem}. Fill it in, or remove the row.")
        coded = pc.dictionary_encode(column)
        ids = [clean_id(text) for text in coded.dictionary.cast(pa.string()).to_pylist()]
        return ids, coded.indices.to_numpy()

    def ids(self, position: int) -> list[str]:
        distinct, codes = self.codes(position)
        return [distinct[code] for code in codes]

    def numbers(self, position: int) -> np.ndarray:
        """float64, with NaN for a missing value. An infinity is an error."""
        column = self._plain(position)
        if not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
            column = self._parse(column.cast(pa.string()), self.header[position])
        values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if (huge := np.abs(values) > np.finfo(np.float32).max).any():
            self.fail(
                int(huge.argmax()),
                f"'{self.header[position]}' is infinite or too large. Write NaN for a failure.",
            )
        return values

    def matrix(self, positions: list[int]) -> np.ndarray:
        """[row, column]. The columns are read as one, so they share a decimal mark."""
        columns = [self.columns[position] for position in positions]
        if len({column.type for column in columns}) == 1 and not pa.types.is_nested(
            columns[0].type
        ):
            lines = np.tile(self.lines, len(columns))
            with suppress(InputError):  # read singly below, for a message that names the column
                joined = self.with_columns([pa.concat_arrays(columns)], lines=lines)
                return joined.numbers(0).reshape(len(columns), -1).T
        return np.column_stack([self.numbers(position) for position in positions])

    def _parse(self, text: pa.Array, name: str) -> pa.Array:
        if self.decimal != "," and self.delimiter != ";":
            with suppress(pa.ArrowInvalid):
                return text.cast(pa.float64())
        given = pc.utf8_trim_whitespace(text)
        text = pc.replace_substring(given, "\N{MINUS SIGN}", "-")
        text = pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), "", text)
        if self._decimal_mark(text, name) == ",":
            text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
        text = pc.if_else(pc.equal(text, ""), "nan", text)
        if (wrong := pc.invert(pc.match_substring_regex(text, NUMBER))).true_count:
            row = _first(wrong)
            self.fail(
                row,
                f"'{given[row]}' in column '{name}' is not a number. Use one decimal mark "
                "throughout, no thousands separators, and NaN for a failure.",
            )
        return text.cast(pa.float64())

    def _decimal_mark(self, text: pa.Array, name: str) -> str:
        if self.decimal:
            return self.decimal
        commas, points = (pc.match_substring(text, mark) for mark in ",.")
        marked = pc.or_(commas, points) if self.delimiter == ";" else commas
        if marked.true_count and not pc.match_substring_regex(text, MAYBE_THOUSANDS).false_count:
            row = _first(marked)
            self.fail(
                row,
                f"'{text[row]}' in column '{name}' could have a decimal mark or a thousands "
                "separator. Remove separators, or set decimal: ',' or decimal: '.' in the view.",
            )
        return "," if commas.true_count > points.true_count else "."

    def check_not_cut_short(self) -> None:
        """For a file's last block when no line break ends it: is the last number whole?"""
        cells = self.columns[-1].cast(pa.string())
        decimals = pc.binary_length(pc.replace_substring_regex(cells[-1000:], r"^.*?(\d*)$", r"\1"))
        above, last = decimals.to_numpy()[:-1], decimals[-1].as_py()
        numeric = pc.match_substring_regex(cells[-1000:-1], r"[.,]\d+$").false_count == 0
        unusual = numeric and len(above) >= LEAST_CELLS_COMPARED and last < above.min()
        if unusual and len(self.columns) > LEAST_CELLS_COMPARED:
            # A matrix ends on its diagonal, which may be a plain 0 or 1 throughout.
            steps = range(-LEAST_CELLS_COMPARED, 0)
            unusual = len({self.columns[step][step].as_py() for step in steps}) > 1
        if unusual or (not cells[-1].as_py() and len(above) and above.all()):
            self.fail(
                len(self) - 1,
                "the file seems cut short in this line. Copy it again; or, if it is whole, "
                "end it with a line break.",
            )


def _blank(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        blank = _blank(column.dictionary)
        return blank.take(column.indices).fill_null(True) if blank.true_count else column.is_null()
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True)
    return column.is_null()


def _first(flags: pa.Array) -> int:
    return pc.index(flags, True).as_py()
