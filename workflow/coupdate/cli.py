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
    """Run one subcommand. Bad input ends the process with a message and no traceback."""
    parser = _parser()
    given, others = parser.parse_known_args(arguments)
    if others and given.command not in ("run", "inspect"):
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        given.action(given, *others)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import, so only when asked

        print(f"coupdate {version('coupdate')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coupdate", description="Does biometric template update help, and at what risk?"
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a study.yaml to start from")
    init.add_argument("folder", nargs="?", default=".", type=Path)
    init.add_argument("--example", default="demo", help="a shipped config (default: demo)")
    init.set_defaults(action=_init)

    run = commands.add_parser(
        "run",
        help="run a study; other arguments go to Snakemake",
        usage="coupdate run CONFIG [--slurm] [--verbose] [TARGET ...] [SNAKEMAKE OPTION ...]",
        allow_abbrev=False,
    )
    run.add_argument("config")
    run.add_argument("--slurm", action="store_true", help="submit the jobs to Slurm")
    run.add_argument("--verbose", action="store_true", help="show Snakemake's log, not a bar")
    run.set_defaults(action=_run)

    check = commands.add_parser(
        "check", help="say what a study holds and needs, without running it"
    )
    check.add_argument("config")
    check.set_defaults(action=_check)

    clean = commands.add_parser(
        "clean", help="drop from the cache all that these studies no longer use"
    )
    clean.add_argument("configs", nargs="+", metavar="config", help="all studies that share it")
    clean.set_defaults(action=_clean)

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
    from coupdate.command.progress import run_workflow
    from coupdate.config.file import read_config

    read_config(given.config)  # Snakemake's own message for bad YAML gives no line
    sys.exit(run_workflow(given.config, list(options), given.slurm, given.verbose))


def _check(given: argparse.Namespace) -> None:
    from coupdate.command.check import describe_study
    from coupdate.command.opening import open_study

    for line in describe_study(open_study(given.config)):
        print(line)


def _clean(given: argparse.Namespace) -> None:
    from coupdate.command.clean import clean
    from coupdate.command.opening import open_study

    for line in clean([open_study(config) for config in given.configs]):
        print(line)


def _prepare(output: Path, made_from: Path) -> None:
    """Never write over a file, and let no one read the output who cannot read its source."""
    from coupdate.pipeline.layout import umask_for

    if output.exists() or output.is_symlink():
        raise InputError(f"{output} exists, and was left as it is. Give another name.")
    os.umask(os.umask(0o077) | umask_for([str(made_from)], [output.parent]))


def _export(given: argparse.Namespace) -> None:
    from coupdate.scores.export import export_bob, export_csv
    from coupdate.scores.store import ABOUT, SCORES, Store

    if not all((given.scores / name).is_file() for name in (ABOUT, SCORES)):
        raise InputError(
            f"{given.scores} holds no scores. Give results/NAME/scores/VIEW, after a run."
        )
    _prepare(given.output, made_from=given.scores / SCORES)
    (export_bob if given.format == "bob" else export_csv)(Store(given.scores), given.output)
    print(f"Wrote {given.output}.")


def _inspect(given: argparse.Namespace, *settings: str) -> None:
    from coupdate import load_image, make_matcher
    from coupdate.matchers.picture import picture

    options = dict(setting.partition("=")[::2] for setting in settings)
    output = given.output or Path(f"{given.image.stem}.inspect.png")
    if output.suffix.lower() not in (".png", ".pdf"):
        raise InputError(f"Cannot write {output}: name a .png or .pdf file.")
    _prepare(output, made_from=given.image)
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
