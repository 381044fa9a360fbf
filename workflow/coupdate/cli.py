"""The `coupdate` command."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from coupdate import SNAKEFILE
from coupdate.errors import FailureToAcquire, InputError, suggest

HOME = SNAKEFILE.parent


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    given, others = parser.parse_known_args(arguments)
    if others and given.command not in ("run", "inspect"):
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

    check = commands.add_parser(
        "check", help="say what a study holds and needs, without running it"
    )
    check.add_argument("config")
    check.set_defaults(action=_check)

    export = commands.add_parser("export", help="write a view's scores as text")
    export.add_argument("scores", type=Path, help="a folder results/NAME/scores/VIEW")
    export.add_argument("output", type=Path)
    export.add_argument("--format", choices=["csv", "bob"], default="csv")
    export.set_defaults(action=_export)

    inspect = commands.add_parser(
        "inspect",
        help="draw what a matcher sees in an image",
        epilog="Give the matcher's options as KEY=VALUE, such as dpi=1000 or cropped=true.",
    )
    inspect.add_argument("image", type=Path)
    inspect.add_argument("--matcher", help="default: uclbp if there is a face, else minutiae")
    inspect.add_argument("--output", "-o", type=Path, help="default: ./IMAGE.inspect.png")
    inspect.set_defaults(action=_inspect)
    return parser


def _init(given: argparse.Namespace) -> None:
    examples = {path.stem: path for path in (HOME / "config").glob("*.yaml")}
    examples["demo"] = examples.pop("config")
    if given.example not in examples:
        raise InputError(
            f"There is no example '{given.example}'. {suggest(given.example, examples)}"
        )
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
    fixed = ["--configfile", given.config, *profile, "--snakefile", str(SNAKEFILE)]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *fixed, *options])


def _check(given: argparse.Namespace) -> None:
    from coupdate.config.file import read_config
    from coupdate.config.study import parse_study
    from coupdate.pipeline.check import describe_study

    study = parse_study(read_config(given.config), given.config)
    for line in describe_study(study, HOME / "workflow" / "scripts"):
        print(line)


def _export(given: argparse.Namespace) -> None:
    from coupdate.scores.export import export_bob, export_csv
    from coupdate.scores.store import ABOUT, Store

    if not (given.scores / ABOUT).is_file():
        raise InputError(
            f"{given.scores} holds no scores. Give results/NAME/scores/VIEW, after a run."
        )
    if given.output.exists():
        raise InputError(f"{given.output} exists, and was left as it is. Give another name.")
    (export_bob if given.format == "bob" else export_csv)(Store(given.scores), given.output)
    print(f"Wrote {given.output}.")


def _inspect(given: argparse.Namespace, *settings: str) -> None:
    from coupdate import load_image, make_matcher
    from coupdate.matchers.picture import picture

    options = dict(setting.partition("=")[::2] for setting in settings)
    output = given.output or Path(f"{given.image.stem}.inspect.png")
    if output.suffix.lower() not in (".png", ".pdf") or output.resolve() == given.image.resolve():
        raise InputError(f"Cannot write {output}: name a .png or .pdf file other than the image.")
    try:
        image = load_image(given.image)
        is_face = "cropped" in options or (
            not (given.matcher or options)
            and hasattr(make_matcher("uclbp").extract([image])[0], "shape")
        )
        name = given.matcher or ("uclbp" if is_face else "minutiae")
        picture(make_matcher(name, **options), image).savefig(output, dpi=120)
    except FailureToAcquire as failure:
        raise InputError(f"{given.image} is a failure to acquire: {failure}.") from None
    print(f"Wrote {output}, with the matcher {name}.")
