"""What every script runs inside: a log, errors without tracebacks, and a checked hand-over.

A script writes drafts. They become results only if the job's code and inputs stayed as planned.
"""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coupdate.errors import InputError, changed_meanwhile
from coupdate.files import PARTIAL_PREFIX, digest_file, read_json, walk
from coupdate.pipeline.plan import Plan
from coupdate.pipeline.receipts import Receipt, Receipts
from coupdate.pipeline.watching import state_of

# Ctrl-C ends a job without a traceback. Scripts import this module first, for the same reason.
signal.signal(signal.SIGINT, signal.SIG_DFL)
# A job is short and makes little garbage. Searching for it while importing, and again at the
# exit, would take a quarter of a small job's time.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


class Job:
    def __init__(self, snakemake: Any, scratch: ExitStack) -> None:
        self.plan = Plan(**read_json(snakemake.input.plan))
        os.umask(os.umask(0o077) | self.plan.umask)
        self._scratch, self._drafts = scratch, dict[Path, Path]()
        self._receipts = Receipts(Path(snakemake.input.plan).parents[1])
        self._first_output = Path(snakemake.output[0])

        script, params = Path(sys.modules["__main__"].__file__ or "").stem, dict(snakemake.params)
        self._sources = self.plan.sources(script, params)
        self._watched = {path: state_of(path) for path in snakemake.input}
        for name in self.plan.code_run_by(script, params):
            self._watched |= self.plan.code[name]["states"]
        self._inputs = {
            self._receipts.name(path): digest_file(path)
            for path in snakemake.input
            if path != snakemake.input.plan and not self.plan.cached_name(path)
        }

    def listing(self, view: str | None = None) -> dict[str, Any]:
        """All that was planned for a view; by default, for the one that this cached file is of."""
        planned = self.plan.views[view or self.plan.cached(self._first_output)["view"]]
        self._watched |= planned["states"]
        return read_json(self._receipts.folder / planned["listing"])

    def draft(self, target: str | Path) -> Path:
        """Where to make a file, or a folder of files, that is to become `target`."""
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=Path(target).parent)
        self._drafts[Path(target)] = Path(self._scratch.enter_context(folder), Path(target).name)
        return self._drafts[Path(target)]

    def check_unchanged(self) -> None:
        for path, state in self._watched.items():
            if state_of(path) != state:
                raise changed_meanwhile(path)

    def publish(self) -> None:
        self.check_unchanged()
        if self.plan.cached_name(self._first_output):  # its name says all that a receipt would
            self._drafts[self._first_output].replace(self._first_output)
            return
        receipts, written = self._receipts, {}
        earlier = receipts.read(receipts.name(self._first_output))
        for target, draft in self._drafts.items():
            for below in list(walk(str(draft))) if draft.is_dir() else [""]:
                name = receipts.name(target / below)
                written[name] = digest_file(draft / below)
                receipts.protect(name, earlier)
                (target / below).parent.mkdir(parents=True, exist_ok=True)
                (draft / below).replace(target / below)
                receipts.unlink(receipts.copy_of(name, written[name]))  # an equal copy is no use
        receipts.remove({name: d for name, d in earlier.outputs.items() if name not in written})
        receipt = Receipt(self._sources, self._inputs, written)
        receipts.write(receipts.name(self._first_output), receipt)


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """Yield a script's job, and publish its drafts only if the block ends without an error."""
    try:
        with ExitStack() as scratch:
            job = Job(snakemake, scratch)
            logging.basicConfig(
                filename=snakemake.log[0],
                filemode="w",
                encoding="utf-8",
                level=logging.INFO,
                format="%(asctime)s %(message)s",
            )
            logging.captureWarnings(True)
            logging.raiseExceptions = False
            try:
                job.check_unchanged()
                yield job
            except Exception:
                job.check_unchanged()  # a half-saved file explains any failure
                raise
            job.publish()
    except (InputError, OSError) as error:
        remedy = "" if isinstance(error, InputError) else ". Mend that and run the same command."
        logging.error("%s%s", error, remedy)
        sys.exit(f"Error: {error}{remedy}")
    except Exception:
        logging.exception("Failed")
        raise
