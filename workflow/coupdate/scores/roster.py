"""The samples that a score file mentions, and whose they are."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from coupdate.config.views import ScoreView
from coupdate.errors import InputError
from coupdate.samples.manifest import read_manifest
from coupdate.samples.pattern import Pattern
from coupdate.samples.sample import Sample
from coupdate.scores.formats import Side


class Mention(NamedTuple):
    side: str
    """'probe' or 'reference' where one id on the two sides means two samples, else ''."""
    id: str
    subject: str


@dataclass
class Roster:
    view: ScoreView
    numbers: dict[Mention, int] = field(default_factory=dict)
    first_lines: list[int] = field(default_factory=list)

    @property
    def ids_are_subjects(self) -> bool:
        view = self.view
        return view.pattern == "{subject}" or (
            view.format == "matrix" and not (view.pattern or view.manifest)
        )

    def number(self, name: str, side: Side, lines: np.ndarray) -> np.ndarray:
        """A number for each row's sample, the same wherever in the file it appears."""
        two_sided = self.ids_are_subjects or self.view.format in ("bob", "lists") or not side.ids
        ids, codes = side.ids or ([""], np.zeros(len(lines), np.int32))
        if side.subjects:
            subjects, subject_codes = side.subjects
            codes, both = pd.factorize(codes.astype(np.int64) * len(subjects) + subject_codes)
            found = [
                (ids[code // len(subjects)], subjects[code % len(subjects)])
                for code in both.tolist()
            ]
        else:
            found = [(sample, "") for sample in ids]
        mentions = [Mention(name if two_sided else "", *each) for each in found]
        if new := [code for code, mention in enumerate(mentions) if mention not in self.numbers]:
            first_line = np.zeros(len(found), lines.dtype)  # 0 for an id that no row has
            first_line[codes[::-1]] = lines[::-1]
            for code in new:
                if first_line[code] and mentions[code] not in self.numbers:
                    self.numbers[mentions[code]] = len(self.numbers)
                    self.first_lines.append(int(first_line[code]))
        return np.array([self.numbers.get(each, 0) for each in mentions], np.int32).take(codes)

    def samples(self) -> list[Sample]:
        """By number. An id that is unique only within its subject gets the subject before it."""
        describe = self._describer()
        uses = Counter((mention.side, mention.id) for mention in self.numbers)
        relative = {
            side: 2 * sum(n for (s, _), n in uses.items() if s == side and n > 1) > total
            for side, total in Counter(mention.side for mention in self.numbers).items()
        }
        samples, seen = [], set()
        for (side, name, subject), line in zip(self.numbers, self.first_lines, strict=True):
            place = f"{self.view.scores}, line {line}"
            if (side, name) in seen and not relative[side]:
                raise InputError(
                    f"{place}: '{name}' is of subject '{subject}' here and of another above."
                    " Correct one."
                )
            seen.add((side, name))
            capture = name if relative[side] else ""
            sample = describe(name) or Sample(name, subject, capture=capture)
            if not (subject := subject or sample.subject):
                raise InputError(f"{place}: {self._why_unknown(name)}")
            full_name = (
                "/".join(filter(None, [subject, name])) if relative[side] or not name else name
            )
            samples.append(sample._replace(sample=full_name, subject=subject))
        return samples

    def _describer(self) -> Callable[[str], Sample | None]:
        if self.view.manifest:
            return {sample.sample: sample for sample in read_manifest(self.view.manifest)}.get
        return Pattern(self.view.pattern).match_id if self.view.pattern else lambda _: None

    def _why_unknown(self, name: str) -> str:
        if self.view.manifest:
            return f"'{name}' is not in {self.view.manifest}. Add a row for it."
        if self.view.pattern:
            return f"'{name}' does not fit the pattern '{self.view.pattern}'. Correct one of them."
        return (
            f"nothing says whose sample '{name}' is. Give a pattern such as"
            " '{subject}_{sample}', a manifest, or the columns probe_subject and"
            " reference_subject."
        )
