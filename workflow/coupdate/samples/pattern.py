"""Patterns such as `s{subject}/{sample}.pgm`, which read a sample's identity from its name."""

import re
from dataclasses import dataclass
from functools import cached_property

from coupdate.errors import InputError
from coupdate.samples.sample import Sample, clean_id

TOKEN = re.compile(r"(\{\{|\}\}|\{[A-Za-z_]\w*\})")
EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")


@dataclass(frozen=True)
class Pattern:
    text: str
    spans_folders: bool = False

    def __post_init__(self) -> None:
        if "{subject}" not in TOKEN.findall(self.text):
            raise InputError(
                f"The pattern '{self.text}' has no {{subject}}. Write it like "
                "'s{subject}/{sample}.png', in quotes."
            )

    @cached_property
    def extension(self) -> str:
        found = EXTENSION.search(self.text)
        return found.group() if found else ""

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        stem = clean_id(self.text).replace("\\", "/").removeprefix("./")
        field = ".+" if self.spans_folders else "[^/]+"
        pieces, seen = [], set()
        for index, token in enumerate(TOKEN.split(stem.removesuffix(self.extension))):
            if index % 2 == 0:
                pieces.append(re.escape(token))
            elif token in ("{{", "}}"):
                pieces.append(re.escape(token[0]))
            else:
                name = token[1:-1]
                pieces.append(f"(?P={name})" if name in seen else f"(?P<{name}>{field})")
                seen.add(name)
        return re.compile("".join(pieces) + f"(?i:{re.escape(self.extension)})")

    def match(self, name: str, sample: str | None = None) -> Sample | None:
        """The identity that `name` spells, under the id `sample` (by default, the name)."""
        found = self._regex.fullmatch(clean_id(name))
        if not found:
            return None
        fields = found.groupdict()
        return Sample(
            sample or name,
            fields["subject"],
            fields.get("session", ""),
            fields.get("sample", ""),
            group=fields.get("group", ""),
        )

    def match_id(self, sample: str) -> Sample | None:
        """As `match`, for ids in score files, which may carry leading folders."""
        tail = "/".join(re.split(r"[/\\]", sample)[-self.text.count("/") - 1 :])
        return self.match(tail, sample) or self.match(tail + self.extension, sample)
