"""One invocation of Snakemake on a study: the Snakefile's only way into the library."""

import fcntl
import os
import re
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from coupdate.config.file import read_config
from coupdate.config.study import parse_study
from coupdate.config.views import ScoreView
from coupdate.errors import InputError
from coupdate.files import PARTIAL_PREFIX, digest, read_json, write_json
from coupdate.pipeline.code import version_of
from coupdate.pipeline.layout import Layout
from coupdate.pipeline.plan import Cost, Plan
from coupdate.pipeline.watching import signature

THREAD_LIMITS = (
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
"""Snakemake limits only BLAS and OpenMP. Jobs with more than one core use processes."""

NO_SUCH_JOB = {
    "key": "",
    "inputs": defaultdict(lambda: "(this study has no such job)"),
    "params": defaultdict(str),
    **Cost().resources,
}
"""Its inputs are missing, so Snakemake takes a cached file as given. An exception would instead
make it drop the jobs downstream, and keep their stale outputs."""


def with_demo(config: dict[str, Any], demo: Path) -> dict[str, Any]:
    """A config that names neither a study nor views adjusts the demo. Any other stands alone."""
    if "name" in config or "views" in config:
        return config
    from snakemake.utils import update_config

    merged = read_config(demo)
    update_config(merged, config)
    return merged


class Run:
    def __init__(self, config: dict[str, Any], home: str, files: list[str], is_job: bool) -> None:
        """`is_job` is true where Snakemake reads the Snakefile again only to run one job."""
        self.is_job = is_job
        for variable in THREAD_LIMITS:
            os.environ.setdefault(variable, "1")
        self.scripts = Path(home, "workflow", "scripts")
        try:
            for file in [] if is_job else files:
                read_config(file)  # stricter than Snakemake's reading of it
            source = ", ".join(map(str, files)) or "the config"
            self.study = parse_study(with_demo(config, Path(home, "config", "config.yaml")), source)
            self.layout = Layout.of(self.study)
            if not is_job:
                self._check_before_any_work()
        except (InputError, OSError) as error:
            sys.exit(f"Error: {error}")

    def _check_before_any_work(self) -> None:
        os.environ.pop(self._handover, None)
        write_json(self.layout.start_marker, time.time_ns())
        if not self._images_are_to_come():
            self.plan  # noqa: B018 (making it checks the data)
            return
        from coupdate.pipeline.survey import check_matchers

        check_matchers(self.study)

    @property
    def _handover(self) -> str:
        """The variable that tells cluster jobs which plan they belong to."""
        return f"COUPDATE_PLAN_{digest(self.study.name)[:8]}"

    @cached_property
    def plan(self) -> dict[str, Any]:
        if self.is_job and self._handover in os.environ:
            return read_json(os.environ[self._handover])
        settings = digest(self.study.as_config(), self.scripts, sys.prefix, Path.cwd())
        stored = sorted((self.layout.work / "plans").glob(f"{settings}-*.json"))
        if not (stored and _still_holds(plan := read_json(stored[-1]))):
            from coupdate.pipeline.planner import make_plan  # an idle run need not load it

            stored.append(self.layout.work / "plans" / f"{settings}-{time.time_ns()}.json")
            write_json(stored[-1], make_plan(self.study, self.layout, self.scripts))
            plan = read_json(stored[-1])
        os.environ[self._handover] = str(stored[-1].absolute())
        return plan

    @cached_property
    def _generation(self) -> dict[str, Any]:
        """The job that makes synthetic images. It comes before the plan, which lists them."""
        assert self.study.synthetic is not None
        plan, settings = Plan(self.layout, self.scripts), self.study.synthetic
        params = {"settings": settings.model_dump() | {"seed": self.study.seed}}
        plan.derive("generate_images", "all", {}, params, Cost(5e8, settings.subjects))
        return plan.jobs["generate_images"]["all"]

    def _images_are_to_come(self) -> bool:
        return self.study.synthetic is not None and not (
            self.is_current("generate_images", "all")
            and Path(self.layout.output("generate_images")).is_dir()
        )

    def views(self, imported: bool) -> str:
        """A regular expression for the views whose scores are imported, or for the others."""
        views = self.study.views.items()
        names = [name for name, view in views if isinstance(view, ScoreView) == imported]
        return "|".join(map(re.escape, names)) or "/"

    def job(self, rule: str, name: str) -> dict[str, Any]:
        if rule == "generate_images":
            return self._generation
        return self.plan["jobs"].get(rule, {}).get(name, NO_SUCH_JOB)

    def is_current(self, rule: str, name: str) -> bool:
        version = self.layout.version(rule, name)
        return version.exists() and read_json(version) == self.job(rule, name)["key"]

    def target(self, name: str, await_images: Callable[[], Any]) -> Callable[[Any], list[str]]:
        """An input function for the files of a named target."""

        def files(wildcards: Any) -> list[str]:
            if self.study.synthetic:
                await_images()
            return self.plan["targets"].get(name, [])

        return files

    def lock(self) -> None:
        """Unlike Snakemake's lock, this one ends with the process, so a killed run just resumes."""
        self._lock = (self.layout.work / "lock").open("w")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(
                f"Error: another run is writing {self.layout.folder}. Wait for it, or stop it."
            )

    def tidy(self) -> None:
        """Remove this study's results that its config no longer asks for. The cache is kept."""
        if "plan" not in vars(self):
            return
        folder, jobs = Path(self.layout.folder), self.plan["jobs"]
        wanted = {Path(self.layout.output(rule, name)) for rule in jobs for name in jobs[rule]}
        wanted.add(Path(os.environ[self._handover]).relative_to(Path.cwd()))
        made = (".work/parts/*/*", ".work/plans/*", "scores/*/_about.json", "missing_pairs/*.csv")
        for pattern in (*made, f"{PARTIAL_PREFIX}*", f"*/{PARTIAL_PREFIX}*"):
            for path in folder.glob(pattern):
                path = path.parent if path.name == "_about.json" else path
                if path not in wanted:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _still_holds(plan: dict[str, Any]) -> bool:
    return (
        all(signature(paths) == then for then, paths in plan["watched"].items())
        and all(version_of(library) == then for library, then in plan["versions"].items())
        and all(Path(path).exists() for path in plan["reused"])
    )
