"""The `coupdate` command."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from coupdate.errors import InputError, suggest

PACKAGE = Path(__file__).parent
HOME = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
"""The folder of the Snakefile: inside the package when installed, else the checkout."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    given, others = parser.parse_known_args(arguments)
    if others and given.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        given.action(given, *others)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coupdate", description="Does biometric template update help, and at what risk?"
    )
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a study.yaml to start from")
    init.add_argument("folder", nargs="?", default=".", type=Path)
    init.add_argument("--example", default="demo", help="a shipped config (default: demo)")
    init.set_defaults(action=_init)

    run = commands.add_parser(
        "run",
        help="run a study; other arguments go to Snakemake",
        usage="coupdate run CONFIG [--slurm] [TARGET ...] [SNAKEMAKE OPTION ...]",
        allow_abbrev=False,
    )
    run.add_argument("config")
    run.add_argument("--slurm", action="store_true", help="submit the jobs to Slurm")
    run.set_defaults(action=_run)
    return parser


def _init(given: argparse.Namespace) -> None:
    examples = {path.stem: path for path in (HOME / "config").glob("*.yaml")}
    examples["demo"] = examples.pop("config")
    if given.example not in examples:
        raise InputError(f"There is no example '{given.example}'. {suggest(given.example, examples)}")
    target = given.folder / "study.yaml"
    if target.exists():
        raise InputError(f"{target} exists, and was left as it is. Give another folder.")
    given.folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(examples[given.example], target)
    print(f"Wrote {target}. Every key is described in {HOME / 'config' / 'README.md'}.")
    print("In that folder, run: coupdate run study.yaml")


def _run(given: argparse.Namespace, *options: str) -> None:
    from coupdate.config.file import read_config

    read_config(given.config)  # Snakemake's own message for bad YAML gives no line
    profile = ["--profile", str(HOME / "profiles" / "slurm")] if given.slurm else ["--cores", "all"]
    # The config comes first because --configfile would swallow a target that followed it.
    fixed = ["--configfile", given.config, *profile, "--snakefile", str(HOME / "Snakefile")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *fixed, *options])
