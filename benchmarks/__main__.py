import argparse
import os
from importlib import import_module

QUICK = ["fingerprints", "faces", "photos", "scores", "models", "svm", "attempts"]
LONG = ["classifiers", "policies", "scale", "decisions", "changes", "stages", "paper_size"]

parser = argparse.ArgumentParser(description="Set COUPDATE_DATA to the public data sets' folder.")
parser.add_argument("names", nargs="*", help=f"default: {' '.join(QUICK)}; also {' '.join(LONG)}")
names = parser.parse_args().names or QUICK
if unknown := set(names) - {*QUICK, *LONG}:
    parser.error(f"no such benchmark: {', '.join(unknown)}")

# One core for ours and the peers alike. Workflows set this again for each of their jobs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
for name in names:
    print(f"\n## {name}\n", flush=True)
    import_module(f"benchmarks.{name}").main()
