import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from coupdate import error_rates
from coupdate.config.views import ScoreView
from coupdate.scores.importing import import_scores
from coupdate.scores.store import write_store
from sklearn.metrics import roc_curve

from benchmarks.common import SPEED, against, seconds, show

ROWS = 10_000_000


def rates_row(rng, dtype, genuine_share):
    labels = rng.random(ROWS) < genuine_share
    scores = (rng.standard_normal(ROWS) + 3 * labels).astype(dtype)
    genuine, impostor = scores[labels], scores[~labels]

    def ours():
        rates = error_rates(genuine, impostor)
        return rates.eer, rates.zero_far, rates.frr_at(1e-4)

    name = f"`error_rates`, 10 million {dtype.__name__}, {genuine_share:.0%} genuine"
    return against(
        name, "`roc_curve`", seconds(ours), seconds(lambda: roc_curve(labels, scores), 2), "s"
    )


def import_rows(rng, folder):
    side = int(ROWS**0.5) + 1
    ids = pa.array([f"s{index // 10}_{index % 10}" for index in range(side)])
    probe, reference = np.divmod(np.arange(ROWS), side)
    scores = (rng.standard_normal(ROWS) + 3 * (probe // 10 == reference // 10)).round(6)
    table = pa.table({"probe": ids.take(probe), "reference": ids.take(reference), "score": scores})
    pyarrow.csv.write_csv(table, path := folder / "scores.csv")

    def ours():
        imported = import_scores(
            ScoreView(scores=str(path), pattern="{subject}_{sample}", higher_is="similar")
        )
        write_store(folder / "view", imported.samples, imported.about, imported.pairs.in_blocks())

    def bare():
        pq.write_table(pyarrow.csv.read_csv(path), folder / "bare.parquet")

    timings = (seconds(work, clock=time.perf_counter) for work in (ours, bare))
    return against("Importing 10 million CSV rows", "pyarrow, no checks", *timings, "s")


def main():
    rng = np.random.default_rng(0)
    rows = [
        rates_row(rng, *case)
        for case in ((np.float32, 0.01), (np.float64, 0.01), (np.float64, 0.5))
    ]
    with tempfile.TemporaryDirectory() as folder:
        show(SPEED, [*rows, import_rows(rng, Path(folder))])
