"""`decide` on many accounts of 50 logins x 512 numbers, at FAR 0.001%."""

import resource
from concurrent.futures import ProcessPoolExecutor
from time import process_time

import coupdate
import numpy as np

from benchmarks.common import seconds, show

LOGINS, SIZE = 50, 512


def run(accounts):
    rng, vectors = np.random.default_rng(0), np.empty((accounts, LOGINS, SIZE), np.float32)
    for own in vectors:
        steps, noise = rng.standard_normal((2, LOGINS, SIZE), np.float32)
        own[:] = rng.standard_normal(SIZE) + np.cumsum(0.45 * steps, axis=0) + 1.5 * noise
    vectors, subjects = vectors.reshape(-1, SIZE), np.repeat(np.arange(accounts), LOGINS)
    some = vectors[:10_000]
    one_pass = seconds(lambda: some @ some[:2000].T) * len(vectors) / len(some)
    coupdate.decide(vectors[:1000], subjects[:1000], folds=2, far=0.05)  # compiles
    start = process_time()
    decision = coupdate.decide(vectors, subjects, far=1e-5)
    spent, peak = process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    summary = decision.summary
    found = [summary[key] for key in ("verdict", "gallery", "normalisation", "shipped_far")]
    return [accounts, spent, spent / one_pass, peak / 1e6, *found]


def main():
    with ProcessPoolExecutor(1) as pool:
        rows = list(pool.map(run, [1000, 10_000]))
    show(
        [
            "Accounts",
            "CPU seconds",
            "Passes",
            "Peak GB",
            "Verdict",
            "Gallery",
            "Normalisation",
            "FAR",
        ],
        rows,
    )
