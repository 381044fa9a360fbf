"""What the scores say is wrong with the data."""

from collections.abc import Iterator

from coupdate.audit.wording import sentence
from coupdate.report.blocks import Block, Table, Text, labels
from coupdate.report.results import Results


def blocks(results: Results) -> Iterator[Block]:
    """A notice for each kind of finding and a table of them all, or a line that there are none."""
    if not len(costs := results.rows("audit_costs")):
        yield Text("The scores show no wrong labels, near-copies or sessions that match nothing.")
        return
    yield from (Text(sentence(cost), "notice") for cost in costs.to_dict("records"))
    yield Table(
        "audit",
        results.rows("audit"),
        labels("view", "finding", "subject", "sample", "detail"),
        "Nothing was relabelled or dropped. To leave these out, copy tables/audit.csv to your"
        " data, keep the rows that you agree with, and name the copy under the view's exclude.",
    )
