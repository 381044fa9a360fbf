"""A service that runs a policy on fresh subjects, through the public interface alone.

It is the yardstick for every figure that a verdict states.
"""

from dataclasses import dataclass

import numpy as np


@dataclass
class People:
    views: list
    """For each view, a row a sample."""
    subjects: np.ndarray
    """Numbers, with each subject's rows together and in time order."""

    @property
    def vectors(self):
        return self.views[0] if len(self.views) == 1 else tuple(self.views)

    def sample(self, row):
        return self.views[0][row] if len(self.views) == 1 else [view[row] for view in self.views]

    def only(self, subjects):
        kept = np.isin(self.subjects, subjects)
        return People([view[kept] for view in self.views], self.subjects[kept])

    @property
    def histories(self):
        starts = np.flatnonzero(np.diff(self.subjects)) + 1
        return np.split(np.arange(len(self.subjects)), starts)


def serve(policy, people, probes=10, impostor_rate=0.1, seed=0):
    """Means over the accounts of FRR, FAR and contamination. `probes` impostors are tried before
    each login, and then forgotten."""
    rng, figures = np.random.default_rng(seed), []
    histories = [own for own in people.histories if len(own) > policy.templates]
    for index, own in enumerate(histories):

        def stranger(index=index):
            theirs = histories[(index + rng.integers(1, len(histories))) % len(histories)]
            return people.sample(theirs[rng.integers(len(theirs))])

        account = policy.enrol([people.sample(row) for row in own[: policy.templates]])
        rejected, accepted, contaminated = [], [], False
        for row in own[policy.templates :]:
            accepted += [policy.attempt(account, stranger()).accepted for _ in range(probes)]
            while rng.random() < impostor_rate:
                outcome = policy.attempt(account, stranger())
                account, contaminated = outcome.account, contaminated or outcome.learnt
            outcome = policy.attempt(account, people.sample(row))
            rejected.append(not outcome.accepted)
            account = outcome.account if outcome.accepted else policy.confirm(outcome)
        figures.append((np.mean(rejected), np.mean(accepted or [np.nan]), contaminated))
    return dict(zip(["frr", "far", "contaminated"], np.mean(figures, axis=0), strict=True))


def taken_over(policy, people, attempts=30):
    """The share of accounts that end up accepting, more often than not, the subject whose mean
    cosine with the enrolment is highest."""
    units = [view / np.linalg.norm(view, axis=1, keepdims=True) for view in people.views]
    joined, histories, taken = np.hstack(units), people.histories, []
    centres = np.array([joined[own].mean(axis=0) for own in histories])
    for index, own in enumerate(histories):
        likeness = centres @ joined[own[: policy.templates]].mean(axis=0)
        likeness[index] = -np.inf
        theirs, logins = histories[likeness.argmax()], own[policy.templates :]
        tries = np.resize(np.setdiff1d(theirs, theirs[1::3]), max(attempts, len(logins)))
        account = policy.enrol([people.sample(row) for row in own[: policy.templates]])
        for login, before in zip(logins, np.array_split(tries, len(logins)), strict=True):
            for row in [*before, login]:
                account = policy.attempt(account, people.sample(row)).account
        results = [policy.attempt(account, people.sample(row)).accepted for row in theirs[1::3]]
        taken.append(np.mean(results) > 0.5)
    return np.mean(taken)


def drifting(seed, subjects=150, samples=16, size=32, drift=0.4, noise=0.15, views=1, **kinds):
    """Synthetic people who each walk away from their own starting point.

    With `twins`, that share start near another person. With `uneven`, histories differ in length.
    """
    rng, tables = np.random.default_rng(seed), []
    counts = np.full(subjects, samples)
    if kinds.get("uneven"):
        counts = np.clip(
            rng.lognormal(np.log(samples) - 0.2, 0.6, subjects), 4, 4 * samples
        ).astype(int)
    pairs = round(kinds.get("twins", 0) * subjects / 2)
    for _ in range(views):
        centres = rng.normal(size=(subjects, 1, size))
        centres[:pairs] = centres[pairs : 2 * pairs] + 0.1 * centres[:pairs]
        walks = np.cumsum(rng.normal(0, drift, (subjects, counts.max(), size)), axis=1)
        walks[:pairs] = walks[pairs : 2 * pairs]
        table = centres + walks + rng.normal(0, noise, walks.shape)
        tables.append(table[np.arange(counts.max()) < counts[:, None]].astype(np.float32))
    return People(tables, np.repeat(np.arange(subjects), counts))
