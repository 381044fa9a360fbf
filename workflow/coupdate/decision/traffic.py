"""Who tries each account, and in what order. No owner's sample comes twice."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coupdate.config.simulation import Traffic
from coupdate.decision.data import Data, ranges
from coupdate.decision.look_alikes import look_alikes
from coupdate.update.records import NOBODY

LEAST_LOOK_ALIKE_ATTEMPTS = 30
HELD_BACK = 3
"""One in so many of a look-alike's samples is kept for the test at the end."""
MOST_TESTED = 15


class Streams(NamedTuple):
    owners: np.ndarray
    """The account of each stream."""
    starts: np.ndarray
    """Of each stream's slots, and the end of the last."""
    captures: np.ndarray
    own_number: np.ndarray
    """For each slot, how many of the owner's samples came before; NOBODY for an impostor's."""
    probes: np.ndarray
    """[stream, probe]: impostors' captures that are scored and never learnt. NOBODY pads."""
    probes_at_end: bool
    """Otherwise they are spread evenly over the stream."""

    @property
    def stream_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.owners)), np.diff(self.starts))


@dataclass(frozen=True)
class Visitors:
    data: Data
    accounts: np.ndarray
    impostors: np.ndarray
    traffic: Traffic
    rng: np.random.Generator

    def usual(self, runs: int, probes: int) -> Streams:
        """The owners' logins among the configured impostors, and `probes` for each stream."""
        owners, traffic = np.tile(self.accounts, runs), self.traffic
        own, number = self._own(owners)
        burst = traffic.burst if traffic.impostors == "bursts" else 1
        visits_a_login = traffic.impostor_rate / (1 - traffic.impostor_rate) / burst
        visits = self.rng.geometric(1 / (1 + visits_a_login), len(own)) - 1
        visits[number < traffic.templates] = 0
        visited = np.repeat(self.data.subject_of[own], visits)
        if traffic.impostors == "look_alike":
            who = self._look_alike_of(visited)
        else:
            who = self._others(visited)
        attacks = self._sample_of(np.repeat(who, burst))
        tests = np.empty((len(owners), probes), np.int32)
        for rows in np.array_split(np.arange(len(owners)), 1 + tests.size // 1_000_000):
            others = self._others(np.repeat(owners[rows], probes))
            tests[rows] = self._sample_of(others).reshape(len(rows), probes)
        return self._woven(owners, own, number, visits * burst, attacks, tests, False)

    def look_alike(self) -> Streams:
        """A look-alike tries as often as the owner does, all along. There are two streams for each
        account: first with whoever is most like the enrolment, then like the whole history."""
        owners, templates = np.tile(self.accounts, 2), self.traffic.templates
        own, number = self._own(owners, keeping_enrolment=True)
        logins = self.data.counts[owners] - templates
        attempts = np.maximum(logins, LEAST_LOOK_ALIKE_ATTEMPTS)
        pace, turn = np.repeat(attempts / logins, logins + templates), number - templates
        before = np.where(turn < 0, 0, np.rint((turn + 1) * pace) - np.rint(turn * pace))
        who = [self._look_alike_of(self.accounts, first) for first in (templates, None)]
        theirs = self.data.panel_captures(np.concatenate(who))
        attacks, tests = [], np.full((len(owners), MOST_TESTED), NOBODY, np.int32)
        for samples, count, row in zip(theirs, attempts, tests, strict=True):
            held_back = np.arange(len(samples))[min(1, len(samples) - 1) :: HELD_BACK]
            held_back = held_back[:: -(-len(held_back) // MOST_TESTED)]
            row[: len(held_back)] = samples[held_back]
            rest = np.delete(samples, held_back) if len(samples) > 1 else samples
            attacks.append(np.resize(self.rng.permutation(rest), count))
        return self._woven(
            owners, own, number, before.astype(int), np.concatenate(attacks), tests, True
        )

    def _own(
        self, owners: np.ndarray, keeping_enrolment: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The owners' captures, stream after stream, and the number of each in its stream."""
        counts = self.data.counts[owners]
        own, number = self.data.captures(owners), ranges(np.zeros_like(counts), counts)
        if self.traffic.order != "time":
            stream = np.repeat(np.arange(len(owners)), counts)
            draws = self.rng.random(len(own))
            if keeping_enrolment:
                draws[number < self.traffic.templates] = 0
            own = own[np.argsort(stream + draws, kind="stable")]
            usable = self.data.usable[own]
            so_far = np.cumsum(usable)
            so_far -= np.repeat((so_far - usable)[number == 0], counts)
            enrols = usable & (so_far <= self.traffic.templates)
            own = own[np.argsort(2 * stream + ~enrols, kind="stable")]
        return own, number

    def _look_alike_of(self, owners: np.ndarray, first: int | None = None) -> np.ndarray:
        found = np.empty(len(self.data.names), int)
        found[self.accounts] = look_alikes(self.data, self.accounts, self.impostors, first)
        return found[owners]

    def _others(self, owners: np.ndarray) -> np.ndarray:
        who = self.rng.choice(self.impostors, len(owners))
        while len(same := np.flatnonzero(who == owners)):
            who[same] = self.rng.choice(self.impostors, len(same))
        return who

    def _sample_of(self, people: np.ndarray) -> np.ndarray:
        starts = self.data.panel_starts
        picks = self.rng.random(len(people)) * np.diff(starts)[people]
        return self.data.panel[starts[people] + picks.astype(int)]

    def _woven(
        self,
        owners: np.ndarray,
        own: np.ndarray,
        number: np.ndarray,
        before: np.ndarray,
        attacks: np.ndarray,
        probes: np.ndarray,
        at_end: bool,
    ) -> Streams:
        """`before` says how many of the attacks come before each of the owner's samples."""
        slots = np.cumsum(before + 1) - 1
        captures, own_number = np.full((2, slots[-1] + 1), NOBODY, np.int32)
        captures[slots], own_number[slots] = own, number
        captures[own_number == NOBODY] = attacks
        starts = np.append(slots[number == 0], len(captures))
        return Streams(owners.astype(np.int64), starts, captures, own_number, probes, at_end)
