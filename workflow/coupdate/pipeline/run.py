"""A study's folder during one run: its lock, its plan, and the files that belong in it."""

import fcntl
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from coupdate.config.study import Study
from coupdate.errors import InputError
from coupdate.files import PARTIAL_PREFIX, digest, write_json
from coupdate.pipeline.cache import Cache
from coupdate.pipeline.code import version_of
from coupdate.pipeline.layout import STORE_FILES, Layout, restrict
from coupdate.pipeline.plan import Plan
from coupdate.pipeline.receipts import Receipts, digest_if_present
from coupdate.pipeline.watching import Memory, read_record, signature, state_of
from coupdate.scores.extent import Extents
from coupdate.stages import STAGES
from coupdate.stages.costs import Cost

GENERATED = ".work/synthetic.txt"
"""Stands for the synthetic images, which its receipt lists."""


def parts(study: Study, extents: Extents, stages: Iterable[str]) -> dict[str, Cost]:
    """The bundles of tables that make up these stages, and the cost of each."""
    jobs = [STAGES[name].jobs(study, extents) for name in stages]
    return {f".work/parts/{path}.zip": cost for each in jobs for path, cost in each.items()}


def published(extents: Extents, target: str) -> list[str]:
    """The files of any target but `features`, in the study's folder."""
    if target == "scores":
        stores = [f"scores/{view}/{file}" for view in extents for file in STORE_FILES]
        return stores + [f"missing_pairs/{v}.csv" for v in extents if extents[v].missing_pairs]
    if target == "report":
        return ["report.html", *(file for stage in STAGES for file in published(extents, stage))]
    return [*STAGES[target].files, *(f"tables/{name}.csv" for name in STAGES[target].tables)]


class Run:
    def __init__(self, study: Study, layout: Layout, home: Path) -> None:
        self.study, self.layout = study, layout
        self.whole_only = False
        """Whether to plan no shard that could not be made again, since that is being forced."""
        self.scripts, self.plan_file = home / "workflow/scripts", layout.work / "plan.json"
        self.memory = Memory(layout.work / "outputs.json")
        self.cache = Cache(layout.cache, self.memory)
        self.receipts = Receipts(
            layout.folder, lambda path: self.memory.of(path, digest_if_present)
        )
        self.plan = Plan("", {}, "")
        with suppress(TypeError):
            self.plan = Plan(**read_record(self.plan_file))

    @cached_property
    def has_lock(self) -> bool:
        """Unlike Snakemake's lock, this one ends with the process, so a killed run just resumes."""
        try:
            lock = os.open(self.layout.work / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def require_lock(self) -> None:
        if not self.has_lock:
            raise InputError(f"another run is using {self.layout.folder}. Wait for it, or stop it.")

    def update_plan(self, has_data: Callable[[], bool] = lambda: True) -> None:
        """`has_data` is asked once the code is known. Until it is true, there are no views."""
        config = self.study.as_config()
        order = list(self.study.views), list(self.study.systems)
        key = digest(
            config, order, self.scripts, self.layout, sys.prefix, Path.cwd(), self.whole_only
        )
        if not (self.plan.key == key and self._plan_holds() and self.plan.views and has_data()):
            from coupdate.pipeline.planner import Planner  # an idle run need not load it

            self.plan = Plan(key, config, str(self.layout.cache))
            planner = Planner(self, self.plan)
            planner.add_code()
            if has_data():
                planner.add_views()
        self.plan.started = time.time_ns()
        if self.has_lock:
            write_json(self.plan_file, vars(self.plan))

    def _plan_holds(self) -> bool:
        plan = self.plan
        partly_used = (path for path, job in plan.cache_jobs.items() if job.get("partly"))
        return (
            all(state_of(path) == then for path, then in plan.states.items())
            and all(signature(paths) == then for then, paths in plan.watched.items())
            and all(version_of(library) == then for library, then in plan.versions.items())
            and all(self.cache.is_whole(self.layout.cache / path) for path in partly_used)
        )

    @property
    def results(self) -> list[str]:
        return published(self.plan.extents, "report") + published(self.plan.extents, "scores")

    def tidy(self) -> None:
        """Remove the results that the config no longer asks for. The cache is kept."""
        folder, work = self.layout.folder, self.layout.work
        wanted = {*self.results, *parts(self.study, self.plan.extents, STAGES)}
        wanted |= {view["listing"] for view in self.plan.views.values()}
        wanted |= {f".work/digests/{view}.json" for view in self.study.views}
        wanted |= {GENERATED} if self.study.synthetic else set()
        for name in set(self.receipts.names()) - wanted:
            self.receipts.withdraw(name)
        for path in [*work.glob("parts/**/*.zip"), *work.glob("*/*.json")]:
            if path.parent.name != "receipts" and self.receipts.name(path) not in wanted:
                self.receipts.unlink(path)
        for shelf in set(work.glob("imported/*")) - {
            work / "imported" / v for v in self.study.views
        }:
            shutil.rmtree(shelf, ignore_errors=True)
        for depth in ("", "*/", ".work/**/"):
            for draft in list(folder.glob(f"{depth}{PARTIAL_PREFIX}*/")):
                shutil.rmtree(draft, ignore_errors=True)

    def restrict_outputs(self) -> None:
        """Also those made while the inputs were open to more people."""
        if self.plan.umask:
            folder, receipts = self.layout.folder, self.receipts
            paths = [
                folder / name for job in receipts.names() for name in receipts.read(job).outputs
            ]
            paths += [self.layout.cache / name for name in self.plan.cache_jobs]
            paths += [*self.layout.work.rglob("*"), *folder.glob("logs/**/*.log")]
            restrict([*paths, *folder.glob("benchmarks/**/*.tsv")], self.plan.umask)
