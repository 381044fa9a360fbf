"""Tables as people save them, read in blocks. Every cell stays text until asked for as a number."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset

from coupdate.errors import InputError, suggest
from coupdate.files import walk
from coupdate.samples.cells import Block
from coupdate.samples.sample import natural

DELIMITERS = ",;\t| "
HEADER_SEARCH_LINES = 50
BLOCK_BYTES = 8 << 20
BLOCK_ROWS = 1 << 20
NO_DELIMITER = "\x1f"


def simplified(name: str) -> str:
    """'Probe Subject', 'probe_subject' and ' probe-subject ' are one column name."""
    return "".join(c for c in name.casefold() if c not in "_-" and not c.isspace())


@dataclass(frozen=True)
class Table:
    path: str
    header: list[str]
    delimiter: str | None = None
    """None for Parquet."""
    header_line: int = 0
    decimal: str | None = None
    has_long_cells: bool = False
    """Whether a quoted cell may span lines, as a printed array does. That is slower to read."""

    def find(self, *names: str) -> int | None:
        """The position of the column with the first of these names that the table has."""
        for name in names:
            found = [
                i for i, cell in enumerate(self.header) if simplified(cell) == simplified(name)
            ]
            if len(found) > 1:
                raise InputError(f"{self.path} has two columns named '{name}'. Rename one.")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        position = self.find(*names)
        if position is None:
            raise InputError(
                f"{self.path} has no column '{names[0]}'. {suggest(names[0], self.header)} "
                "Rename the column, or give its name in the config."
            )
        return position

    def blocks(self, repetitive: Sequence[int] = (), may_be_empty: bool = False) -> Iterator[Block]:
        """Rows that are not empty. Columns in `repetitive` are dictionary-encoded as they come."""
        line, rows = self.header_line + 1, 0
        for batch in self._text_batches(repetitive) if self.delimiter else self._parquet_batches():
            lines = np.arange(line, line + batch.num_rows)
            line += batch.num_rows
            block = Block(
                self.path, self.header, batch.columns, lines, self.delimiter, self.decimal
            )
            if len(block := block.without_empty_rows()):
                rows += len(block)
                yield (last := block)
        if not rows and may_be_empty:
            return
        if not rows:
            raise InputError(f"{self.path} has no rows of data.")
        if self.delimiter and not _ends_with_line_break(self.path):
            last.check_not_cut_short()

    def _parquet_batches(self) -> Iterator[pa.RecordBatch]:
        try:
            yield from _parquet(self.path).to_batches(batch_size=BLOCK_ROWS, use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{self.path} is damaged, or its parts differ: {error}") from None

    def _text_batches(self, repetitive: Sequence[int]) -> Iterator[pa.RecordBatch]:
        names = [str(position) for position in range(len(self.header))]
        coded = pa.dictionary(pa.int32(), pa.string())
        misfits = []

        def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
            if not row.text.strip(DELIMITERS):
                return "skip"
            misfits.append(row)
            return "error"

        try:
            yield from pyarrow.csv.open_csv(
                self.path,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows=self.header_line,
                    block_size=BLOCK_BYTES,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    quote_char=self.delimiter != NO_DELIMITER and '"',
                    ignore_empty_lines=False,
                    newlines_in_values=self.has_long_cells,
                    invalid_row_handler=on_misfit,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types={n: coded if int(n) in repetitive else pa.string() for n in names}
                ),
            )
        except (pa.ArrowInvalid, OSError) as error:
            if not misfits:
                raise InputError(f"{self.path}: {error}. Save it as UTF-8 CSV.") from None
            row = misfits[0]
            raise InputError(
                f"{self.path}, line {row.number}: {row.actual_columns} cell(s) where the header "
                f"has {row.expected_columns}: '{row.text[:80]}'. Is the file cut short, or does "
                "a cell hold the separator? Mend or remove that line."
            ) from None


def open_table(
    path: str,
    is_header: Callable[[list[str]], bool] | None = None,
    decimal: str | None = None,
    labels_first: bool = False,
) -> Table:
    """A CSV, TSV or Parquet file. Lines above the header, such as a title, are passed over.

    With `labels_first` the first column holds row labels, and may have no heading.
    """
    if is_parquet(path):
        return Table(path, _parquet(path).schema.names, decimal=decimal)
    lines = first_lines(path)
    candidates = [
        (
            number,
            delimiter,
            [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))],
        )
        for number, line in enumerate(lines, start=1)
        for delimiter in DELIMITERS
        if delimiter in line.strip()
    ]
    if not any(is_header and is_header(cells) for _, _, cells in candidates):
        for number, line in enumerate(lines, start=1):
            if is_header and is_header(cells := [line.strip(' "')]):  # a table of one column
                return Table(path, cells, ",", number, decimal)
    if not candidates:
        raise InputError(f"{path} holds no table: no commas, semicolons or tabs part its cells.")
    if labels_first:
        return _labelled_table(path, candidates, decimal)
    fitting = [found for found in candidates if is_header and is_header(found[2])]
    # With no line that fits, the likeliest header serves to name the missing column.
    number, delimiter, header = fitting[0] if fitting else max(candidates, key=_filled_cells)
    return Table(
        path, header, delimiter, number, decimal, any(line.count('"') % 2 for line in lines)
    )


def is_parquet(path: str) -> bool:
    """True for a file that starts as Parquet does, whatever its name, and for any folder."""
    return Path(path).is_dir() or _first_bytes(path, 4) == b"PAR1"


def pandas_index(path: str) -> str | range | None:
    """Where a Parquet file from pandas has its row labels: in this column, or only as a range."""
    schema = _parquet(path).schema
    (index, *others) = (schema.pandas_metadata or {}).get("index_columns") or [None]
    if not isinstance(index, dict):
        return None if others else index
    labels = range(index["start"], index["stop"], index["step"])
    has_own_labels = not (
        pa.types.is_floating(schema.types[0]) or schema.types[0] == schema.types[-1]
    )
    is_default = labels.start == 0 and not index["name"] and len(schema) == len(labels) + 1
    return None if has_own_labels or is_default else labels


def files_of(path: str) -> list[str]:
    """A table's file or, of a folder of Parquet parts, those in order."""
    if not Path(path).is_dir():
        check_is_file(path)
        return [path]
    parts = [name for name in walk(path) if not re.search(r"(^|/)[._]", name)]
    if not parts:
        raise InputError(f"The folder {path} holds no Parquet files.")
    return [str(Path(path, name)) for name in sorted(parts, key=natural)]


def _parquet(path: str) -> pyarrow.dataset.Dataset:
    files = files_of(path)
    # Folders named subject=007 are a column too, and ids stay text.
    keys = dict.fromkeys(
        re.findall(r"([^/=]+)=[^/]*/", str(Path(files[0]).relative_to(path))), pa.string()
    )
    partitioning = pyarrow.dataset.partitioning(pa.schema(keys), flavor="hive")
    try:
        table = pyarrow.dataset.dataset(
            files, format="parquet", partitioning=partitioning, partition_base_dir=str(Path(path))
        )
        columns = {tuple(sorted(part.physical_schema.names)) for part in table.get_fragments()}
    except (pa.ArrowException, OSError):
        raise InputError(
            f"{path} is cut short, damaged or not all Parquet. Write it again."
        ) from None
    if len(columns) > 1:
        raise InputError(f"The parts in {path} have different columns. Write them alike.")
    return table


def _labelled_table(
    path: str, candidates: list[tuple[int, str, list[str]]], decimal: str | None
) -> Table:
    last = [found for found in candidates if found[0] == candidates[-1][0]]
    # Decimal commas can outnumber the semicolons, so a comma counts only when nothing else does.
    delimiter = min((found[1] for found in last), key=";\t|, ".index)
    rows = [found for found in candidates if found[1] == delimiter]
    width = max(len(cells) for _, _, cells in rows)
    filled = max(sum(map(bool, cells)) for _, _, cells in rows)
    number, _, header = next(row for row in rows if sum(map(bool, row[2])) >= max(2, filled - 1))
    return Table(path, [""] * (width - len(header)) + header, delimiter, number, decimal)


def _filled_cells(candidate: tuple[int, str, list[str]]) -> int:
    return 0 if candidate[1] == " " else sum(map(bool, candidate[2]))


def having(*names: str) -> Callable[[list[str]], bool]:
    """Recognises a header by any one of these names."""
    wanted = {simplified(name) for name in names}
    return lambda cells: any(simplified(cell) in wanted for cell in cells)


def word_blocks(path: str, decimal: str | None = None) -> Iterator[tuple[Block, pa.ListArray]]:
    """For files with no header: blocks of whole lines, and each line's words."""
    first_lines(path)
    for block in Table(path, ["score"], NO_DELIMITER, decimal=decimal).blocks():
        lines = pc.utf8_trim_whitespace(block.columns[0])
        remarks = pc.starts_with(lines, "#")
        if len(block := block.with_columns([lines]).filtered(pc.invert(remarks))):
            yield block, pc.utf8_split_whitespace(block.columns[0])


def first_lines(path: str) -> list[str]:
    """HEADER_SEARCH_LINES lines, padded with "". Raises InputError unless there is UTF-8 text."""
    if _first_bytes(path, 2) in (b"PK", b"\xd0\xcf"):
        raise InputError(f"{path} is a workbook or an archive. Save the table as UTF-8 CSV.")
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding="utf-8-sig") as file:
            lines = [file.readline(BLOCK_BYTES).rstrip("\n") for _ in range(HEADER_SEARCH_LINES)]
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 CSV.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}. Copy it again.") from None
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty.")
    return lines


def check_is_file(path: str) -> None:
    """Raise InputError, with the absolute path, if there is no file there."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {Path(path).absolute()}. Correct the path.")


def _first_bytes(path: str, count: int) -> bytes:
    check_is_file(path)
    with Path(path).open("rb") as file:
        return file.read(count)


def _ends_with_line_break(path: str) -> bool:
    if Path(path).suffix in (".gz", ".bz2", ".zst"):  # those notice for themselves if they are cut
        return True
    with Path(path).open("rb") as file:
        file.seek(-1, 2)
        return file.read(1) in b"\r\n"
