"""One user's templates, and what comes of an attempt on them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from coupdate.errors import InputError
from coupdate.runtime.packing import pack, unpack
from coupdate.update.records import MEMBER, MODEL_ROWS, SIZE, Holdings


class Kept(NamedTuple):
    """What an account keeps for one view: the members' features, and the step's holdings."""

    templates: Any
    holdings: Holdings


@dataclass(frozen=True, eq=False, slots=True)
class Account:
    """An immutable value. Make one with `Policy.enrol`, and store `outcome.account` after each
    attempt. It holds templates, which are biometric data."""

    key: str
    """Of the matcher and the kind of gallery that it was enrolled with."""
    enrolled: int
    samples_seen: int
    subject: str | None
    views: tuple[Kept, ...] = field(repr=False)

    def to_bytes(self) -> bytes:
        """Versioned and checksummed, with no pickle."""
        arrays = []
        for templates, (members, model, counts) in self.views:
            held = np.stack([members[name][: counts[SIZE]] for name in MEMBER.names or ()], axis=1)
            arrays += [counts, held, model, *templates]
        fields = {
            name: getattr(self, name) for name in ("key", "enrolled", "samples_seen", "subject")
        }
        return pack("account", fields, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises InputError if the bytes are cut short, damaged or of a later format."""
        fields, arrays = unpack("account", data, "The stored account")
        views = []
        while arrays:
            (counts, held, model), rest = arrays[:3], arrays[3:]
            templates, arrays = rest[: len(held)], rest[len(held) :]
            if not (counts[SIZE] == len(held) == len(templates) and len(model) == MODEL_ROWS):
                raise InputError("The stored account is damaged. Enrol the user again.")
            members = np.zeros(len(held) + 1, MEMBER)
            for name, column in zip(MEMBER.names or (), held.T, strict=True):
                members[name][:-1] = column
            members["capture"] = np.arange(len(members))
            if features := model.shape[1]:
                templates = np.array(templates, np.float32).reshape(-1, features)  # type: ignore[assignment]
            views.append(Kept(templates, Holdings(members, model, counts)))
        return cls(**fields, views=tuple(views))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Account) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())


class Outcome(NamedTuple):
    accepted: bool
    score: float
    """Higher is more alike, so distances are negated. -inf for a sample with no features."""
    learnt: bool
    account: Account
    """The account after the attempt."""
    given: tuple[Any, ...]
    """The account before it and the sample, for `Policy.confirm`."""

    def __repr__(self) -> str:
        return f"Outcome(accepted={self.accepted}, score={self.score:.6g}, learnt={self.learnt})"
