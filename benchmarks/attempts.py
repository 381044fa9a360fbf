"""One login through a policy, beside the few lines of NumPy that would do the same."""

import coupdate
import numpy as np

from benchmarks.common import SPEED, against, seconds, show
from tests.service import drifting


def by_average(state, x, accept, update, rate):
    x = x / np.linalg.norm(x)
    score = state @ x
    if score > update:
        state = state + rate * (x - state)
        state = state / np.linalg.norm(state)
    return score > accept, state


def by_best(state, x, accept, update, cohort, starts):
    x = x / np.linalg.norm(x)
    score = (state @ x).max()
    if len(cohort):
        score -= np.sort(np.maximum.reduceat(cohort @ x, starts))[-5:].mean()
    return score > accept, np.vstack([state[-19:], x]) if score > update else state


def row(people, gallery, normalisation):
    asked = {"galleries": [gallery], "normalisations": [normalisation], "update_far": [0.01]}
    policy = coupdate.decide(
        people.vectors, people.subjects, caps=[20], keep=["oldest"], folds=2, **asked
    ).candidate
    own = people.vectors[people.histories[0]]
    enrolled, logins = policy.enrol(own[:3]), list(own[3:]) * 50
    limits = [float(level[0]) for level in policy.levels.thresholds[:2]]
    first = own[:3] / np.linalg.norm(own[:3], axis=1, keepdims=True)

    def ours():
        account = enrolled
        for x in logins:
            account = policy.attempt(account, x).account

    def theirs():
        if gallery == "average":
            step, state, more = by_average, first[0], [0.2]
        else:
            step, state, more = by_best, first, [policy.views[0].cohort, policy.cohort_starts[:-1]]
        for x in logins:
            state = step(state, x, *limits, *more)[1]

    times = (seconds(work, 5) / len(logins) * 1e6 for work in (ours, theirs))
    return against(f"`{gallery}`, `{normalisation}`, 512 numbers", "NumPy", *times, "µs")


def main():
    people = drifting(0, subjects=60, samples=40, size=512, drift=0.15)
    kinds = ("average", "none"), ("best", "none"), ("best", "cohort")
    show(SPEED, [row(people, *kind) for kind in kinds])
