"""What every script runs inside: a log, errors without tracebacks, and a record of success."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coupdate.errors import InputError
from coupdate.files import write_json


@contextmanager
def running(snakemake: Any) -> Iterator[None]:
    version, key = snakemake.params.get("version", (None, None))
    try:
        logging.basicConfig(
            filename=snakemake.log[0],
            filemode="w",
            encoding="utf-8",
            level=logging.INFO,
            format="%(asctime)s %(message)s",
        )
        logging.captureWarnings(True)
        logging.raiseExceptions = False
        if version:
            Path(version).unlink(missing_ok=True)
        yield
        if version:
            write_json(version, key)
    except (InputError, OSError) as error:
        remedy = "" if isinstance(error, InputError) else ". Mend that and run the same command."
        logging.error("%s%s", error, remedy)
        sys.exit(f"Error: {error}{remedy}")
    except Exception:
        logging.exception("Failed")
        raise
