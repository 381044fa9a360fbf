"""Why a job's results are out of date, in words."""

from collections.abc import Iterator

from coupdate.pipeline.receipts import Receipt
from coupdate.pipeline.run import Run
from coupdate.pipeline.watching import read_record
from coupdate.wording import some

LONGEST_VALUE = 30
"""Longer values, such as digests, are not shown."""


def changes(
    run: Run, receipt: Receipt, sources: dict[str, str], labels: dict[str, str]
) -> Iterator[str]:
    """`labels` says what each param stands for, such as a key of the config."""
    for key in sorted(sources.keys() | receipt.sources.keys()):
        then, now = receipt.sources.get(key, "unset"), sources.get(key, "unset")
        if then != now:
            param, dot, rest = key.partition(".")
            label = (labels.get(param, param) + dot + rest).removeprefix("config.")
            if param in ("data", "matching"):
                label = labels.get(param, param).replace("{view}", rest)
            if param == "data":
                yield f"{label} changed{_which_samples(run, then, now)}"
            elif param == "matching" or max(len(then), len(now)) > LONGEST_VALUE:
                yield f"{label} changed"
            else:
                yield f"{label} changed from {then} to {now}"
    for name in run.receipts.altered(receipt.outputs):
        yield f"{run.layout.folder / name} is missing, damaged or edited"
    for name in run.receipts.altered(receipt.inputs):
        yield f"{run.layout.folder / name} changed"


def _which_samples(run: Run, *digests: str) -> str:
    listings = [read_record(path) for path in run.layout.work.glob("listings/*.json")]
    by_data = {f'"{listing.get("data")}"': listing for listing in listings}
    then, now = (
        {(sample[0], item[1]) for sample, item in zip(each["samples"], each["items"], strict=True)}
        if "samples" in (each := by_data.get(digest, {}))
        else set()
        for digest in digests
    )
    names = sorted({name for name, _ in then ^ now}) if then and now else []
    return f": {some(names)}" if names else ""
