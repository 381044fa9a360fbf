"""ScoreSVM against scikit-learn's SVC on all 267,289 scores of each BSSR1 matcher."""

import time

import numpy as np
import pandas as pd
from coupdate import ScoreSVM
from sklearn.svm import SVC

from benchmarks.common import data, seconds, show
from tests.test_svm import objectives


def row(name, kernel):
    scores = pd.read_csv(data() / f"scores/bssr1/{name}.csv", index_col=0).to_numpy()
    X, y = (
        ((scores - scores.mean()) / scores.std()).reshape(-1, 1),
        2 * np.eye(len(scores)).ravel() - 1,
    )
    ours, usual = ScoreSVM(kernel), SVC(kernel=kernel, gamma=1)
    fit, their_fit = seconds(lambda: ours.fit(X, y)), seconds(lambda: usual.fit(X, y), 1)
    decide = (
        seconds(lambda: ours.decision_function(X)),
        seconds(lambda: usual.decision_function(X), 1),
    )

    tight = SVC(kernel=kernel, gamma=1, tol=1e-5).fit(X, y)
    gap, same = (
        ours.objective_ / objectives(tight, X, y)[1] - 1,
        np.mean(ours.predict(X) == tight.predict(X)),
    )
    start = time.process_time()
    for score in np.linspace(2, 4, 10):  # errors, which move the boundary
        ours.partial_fit([[score]], [-ours.predict([[score]])[0]])
    update = (time.process_time() - start) / 10
    ratios = their_fit / fit, decide[1] / decide[0], their_fit / update
    return name, kernel, f"{gap:+.0e}", f"{same:.4%}", 1e3 * fit, their_fit, *map(round, ratios)


def main():
    names = ["face-C", "face-G", "finger-left", "finger-right"]
    rows = [row(name, kernel) for name in names for kernel in ("linear", "rbf")]
    means = np.exp(np.log([each[-3:] for each in rows]).mean(axis=0)).round().astype(int)
    header = [
        "Matcher",
        "Kernel",
        "Objective over SVC's dual",
        "Same decisions",
        "Fit (ms)",
        "SVC (s)",
    ]
    show(
        [*header, "Fit, x", "Decide, x", "Update against refit, x"],
        [*rows, ["geometric mean", *[""] * 5, *means]],
    )
