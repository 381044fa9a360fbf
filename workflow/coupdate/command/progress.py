"""`coupdate run`: Snakemake behind a progress bar, with its log in a file."""

import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from coupdate import SNAKEFILE

PROFILES = SNAKEFILE.parent / "profiles"
LOG_FOLDER = Path(".snakemake/log")
STEPS_DONE = re.compile(r"(\d+) of (\d+) steps")
JOB_STARTED = re.compile(r"Job \d+: (.*)")
LAST_LINES = 15
INTERRUPTED = 128 + signal.SIGINT


def run_workflow(config: str, options: list[str], slurm: bool, verbose: bool) -> int:
    """The exit code. What Snakemake prints as its answer, such as a dry run's jobs, is shown."""
    where = ["--profile", str(PROFILES / "slurm")] if slurm else ["--cores", "all"]
    # The config comes first because --configfile would swallow a target that followed it.
    command = [sys.executable, "-m", "snakemake", "--configfile", config, *where]
    command += ["--workflow-profile", str(PROFILES / "default/profile.yaml")]
    command += ["--snakefile", str(SNAKEFILE), *options]

    interruptions: list[int] = []  # Ctrl-C reaches Snakemake too, which then stops its jobs
    signal.signal(signal.SIGINT, lambda number, _: interruptions.append(number))
    LOG_FOLDER.mkdir(parents=True, exist_ok=True)
    log = LOG_FOLDER / f"{time.strftime('%Y-%m-%dT%H%M%S')}.coupdate.log"
    with log.open("a", buffering=1) as file, tempfile.TemporaryFile("w+") as answer:
        process = subprocess.Popen(
            command, stdout=answer, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        lines = _copied(process.stderr or [], [file, sys.stderr] if verbose else [file])
        printed = list(_with_progress_bar(lines) if sys.stderr.isatty() and not verbose else lines)
        code = process.wait()
        answer.seek(0)
        sys.stdout.writelines(answer)
    if interruptions:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return INTERRUPTED
    if code and not verbose:
        errors = dict.fromkeys(line for line in printed if line.startswith(("Error:", "In ")))
        sys.stderr.writelines(errors or printed[-LAST_LINES:])
        print(f"The whole log: {log.absolute()}", file=sys.stderr)
    return code


def _copied(lines: Iterable[str], files: list[TextIO]) -> Iterator[str]:
    for line in lines:
        for file in files:
            file.write(line)
        yield line


def _with_progress_bar(lines: Iterable[str]) -> Iterator[str]:
    from rich import progress  # only on a terminal, to keep it out of an idle run elsewhere
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    message = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(*columns, message, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Checking the data", total=None)
        for line in lines:
            if steps := STEPS_DONE.match(line):
                bar.update(task, completed=int(steps[1]), total=int(steps[2]), refresh=True)
            elif job := JOB_STARTED.match(line):
                bar.update(task, description=job[1])
            yield line
