"""The same sample given twice."""

from collections import defaultdict
from collections.abc import Sequence

from coupdate.samples.sample import Sample


def find_duplicates(samples: Sequence[Sample], contents: Sequence[str | None]) -> dict[int, str]:
    """The samples to leave out, with the reason. A content of None is never a duplicate.

    Under one subject the first copy stays. Under several all go: nothing says which label is
    right, and the wrong one would set a threshold.
    """
    copies = defaultdict(list)
    for index, content in enumerate(contents):
        if content is not None:
            copies[content].append(index)
    left_out: dict[int, str] = {}
    for first, *others in copies.values():
        left_out |= dict.fromkeys(others, f"the same as {samples[first].sample}")
        if strangers := [i for i in others if samples[i].subject != samples[first].subject]:
            left_out[first] = f"the same as {samples[strangers[0]].sample}, of another subject"
    return left_out
