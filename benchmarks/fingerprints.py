import os
import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from coupdate import error_rates, make_matcher
from coupdate.scores.shards import Entry, Shard
from coupdate.scores.tiles import score_tile

from benchmarks.common import SPEED, against, images, seconds, show
from tests.photos import quality_gate

FVC = ["fvc2002_db1", "fvc2002_db3", "fvc2002_db4", "fvc2004_db1"]
DPI = dict.fromkeys([*FVC, "fvc2004_db2", "crossmatch"], 500) | {"uareu": 512}
IMPRESSIONS = 8


def measure(matcher, prints):
    """EER, zeroFAR, ms an image and microseconds a pair. A failure counts as the lowest score."""
    warm = matcher.extract(prints[:2])
    matcher.compare(warm, warm)
    start = time.process_time()
    shard = Shard([Entry("", None, None)] * len(prints), matcher.extract(prints))
    extracted = time.process_time()
    tile = score_tile(matcher, shard, shard)[0]
    compared = time.process_time()
    one, other = np.triu_indices(len(prints), 1)
    scores, same = (
        np.nan_to_num(tile[one, other], nan=-1),
        one // IMPRESSIONS == other // IMPRESSIONS,
    )
    rates = error_rates(scores[same], scores[~same])
    costs = 1e3 * (extracted - start) / len(prints), 1e6 * (compared - extracted) / len(one)
    return rates.eer, rates.zero_far, *costs


def main():
    sets = {name: images(f"fingers/{name}", "*.png", "*.tif") for name in DPI}
    matchers = {"minutiae": ("minutiae", {}), "nbis": ("nbis", {})}
    if find_spec("pyfing"):
        matchers["leader"] = "minutiae", {"extractor": "leader"}
    found = {
        label: {
            name: measure(make_matcher(kind, dpi=DPI[name], **options), sets[name]) for name in sets
        }
        for label, (kind, options) in matchers.items()
    }
    for figures in found.values():
        figures["mean of FVC"] = np.mean([figures[name] for name in FVC], axis=0)
    show(
        ["EER / zeroFAR", *found],
        [
            [name, *(f"{f[name][0]:.2%} / {f[name][1]:.1%}" for f in found.values())]
            for name in found["nbis"]
        ],
    )
    hard = sets["fvc2004_db2"]
    ours, theirs = (
        np.mean([found[label][name] for name in sets], axis=0) for label in ("minutiae", "nbis")
    )
    show(
        SPEED,
        [
            against("Extraction", "nbis-py", ours[2], theirs[2], "ms"),
            against("Comparison", "nbis-py", ours[3], theirs[3], "µs"),
            against("A 40 x 40 block of fvc2004_db2", "nbis-py", *_block(hard), "µs"),
        ],
    )
    gates = {
        name: quality_gate(make_matcher(name), hard, np.arange(80) // 8)
        for name in ("minutiae", "nbis")
    }
    show(
        ["FRR at FAR 1% on fvc2004_db2", "Without the worst tenth", "Without a random tenth"],
        [[name, f"{gate['worst']:.1%}", f"{gate['random']:.1%}"] for name, gate in gates.items()],
    )
    _two_cores(sets["crossmatch"])


def _block(prints):
    """Microseconds a pair, of ours and of the peer."""
    for matcher in map(make_matcher, ("minutiae", "nbis")):
        features = matcher.extract(prints)
        yield 1e6 * seconds(partial(matcher.compare, features[:40], features[40:])) / 40**2


def _two_cores(prints):
    matcher = make_matcher("minutiae")
    features = matcher.extract(prints)
    rows = []
    for name, work in {
        "extract": lambda: matcher.extract(prints),
        "compare": lambda: matcher.compare(features, features[:]),
    }.items():
        walls = {}
        for threads in "21":
            os.environ["OMP_NUM_THREADS"] = threads
            walls[threads] = seconds(work, 7, time.perf_counter)
        rows.append([name, walls["1"] / walls["2"]])
    show(["Two cores against one", "Faster by"], rows)
