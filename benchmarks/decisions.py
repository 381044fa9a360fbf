"""Verdicts on synthetic populations whose truth is known, with the default settings."""

from collections import Counter

from coupdate.config.decision import Decision

from benchmarks.common import show
from tests.populations import known_truth
from tests.test_decision import answer

VERDICTS = ["enable", "do_not_enable", "not_enough_data"]


def main():
    rows = []
    for truth in "drift", "flawless", "no identity", "probe quality":
        counts = Counter(
            answer(known_truth(truth, seed), seed, Decision()).entry["verdict"]
            for seed in range(100)
        )
        rows.append([truth, *(counts[verdict] for verdict in VERDICTS)])
    show(["100 seeds of", *VERDICTS], rows)
