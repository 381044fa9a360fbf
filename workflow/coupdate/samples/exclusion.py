"""The samples and subjects that a view's `exclude` names."""

from collections.abc import Collection, Sequence

from coupdate.config.views import View
from coupdate.errors import InputError, suggest
from coupdate.samples.sample import Sample, clean_id
from coupdate.samples.tables import having, open_table
from coupdate.spreadsheets import as_text


def excluded_ids(view: View, name: str) -> list[str]:
    """From a list, or from a table with the column `sample` or `subject`, such as the audit's. Its
    rows of other views are passed over."""
    if not isinstance(view.exclude, str):
        return list(map(clean_id, view.exclude))
    table, ids = open_table(view.exclude, having("sample", "subject")), list[str]()
    positions = [table.find(column) for column in ("view", "sample", "subject")]
    if positions[1] is None:
        table.require("subject")
    for block in table.blocks(may_be_empty=True):
        columns = [
            [""] * len(block) if p is None else block.columns[p].to_pylist() for p in positions
        ]
        rows = ([clean_id(str(cell or "")) for cell in row] for row in zip(*columns, strict=True))
        ids += [sample or subject for of, sample, subject in rows if of in ("", name)]
    return list(filter(None, ids))


def is_kept(samples: Sequence[Sample], excluded: Collection[str]) -> list[bool]:
    """Raises InputError for an id that names nothing, since a typing error would keep it in."""
    ids = [
        {each.sample, each.subject, as_text(each.sample), as_text(each.subject)} for each in samples
    ]
    known, unwanted = set[str]().union(*ids), set(excluded)
    for unknown in sorted(unwanted - known):
        raise InputError(
            f"exclude: there is no sample or subject '{unknown}'. {suggest(unknown, known)}"
        )
    if not any(kept := [unwanted.isdisjoint(each) for each in ids]):
        raise InputError("exclude: it names every sample.")
    return kept
