"""What the Snakefile and its rules call: the only module that knows Snakemake's objects."""

import atexit
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial, reduce
from math import ceil
from operator import getitem
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.iocontainers import Wildcards
from snakemake.logging import logger
from snakemake.utils import update_config

from coupdate.config.file import read_config
from coupdate.config.study import Study, parse_study
from coupdate.errors import InputError
from coupdate.pipeline.answer import answer
from coupdate.pipeline.changes import changes
from coupdate.pipeline.layout import Layout
from coupdate.pipeline.plan import Plan
from coupdate.pipeline.run import Run, parts, published
from coupdate.scores.extent import Extent
from coupdate.stages import STAGES
from coupdate.stages.costs import Cost
from coupdate.stages.limits import too_many_pairs

THREAD_LIMITS = (
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
"""Snakemake limits only BLAS and OpenMP. Jobs with more than one core use processes."""
URGENT = 1000
INTERPRETER_MB = 600
SPARE_MINUTES, SPARE_FACTOR = 5, 10
QUICKLY_SCORED = 20_000_000


@dataclass(frozen=True)
class Param:
    """A param that can say what it stands for, when it has changed."""

    label: str
    value: Callable[[Any], Any]

    def __call__(self, wildcards: Any) -> Any:
        return self.value(wildcards)


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


def _study(workflow: Any, config: dict[str, Any], home: Path) -> Study:
    """A config that names neither a study nor views adjusts the demo. Any other stands alone."""
    files = workflow.overwrite_configfiles if workflow.modifier.is_main_snakefile() else []
    # Files are read again, more strictly than Snakemake reads them.
    layers = (
        [*map(read_config, files), dict(workflow.config_settings.config)] if files else [config]
    )
    if not any("name" in layer or "views" in layer for layer in layers):
        layers.insert(0, read_config(home / "config/config.yaml"))
    merged: dict[str, Any] = {}
    for layer in layers:
        update_config(merged, layer)
    return parse_study(merged, ", ".join(map(str, files)) or "the config")


class Rules:
    def __init__(self, workflow: Any, config: dict[str, Any], rules: Any, checkpoints: Any) -> None:
        self._workflow, self._rules, self._checkpoints = workflow, rules, checkpoints
        self._is_job = not workflow.is_main_process  # read again only to run one job
        self._is_module = not workflow.modifier.is_main_snakefile()
        self._names: list[str] = []
        self._why = cache(self._why_outdated)
        self._tell = cache(lambda reason: logger.info(f"Out of date: {reason}"))
        self._begin = cache(self._begin_building)
        self._costs = cache(lambda: parts(self.study, self.extents, STAGES))
        self._failed = False
        for variable in THREAD_LIMITS:
            os.environ.setdefault(variable, "1")
        with _without_traceback():
            home = Path(str(workflow.current_basedir))
            self.rule_files = sorted(map(str, home.glob("rules/*.smk")))
            study = _study(workflow, config, home)
            self.results, self.cache = study.results, study.cache_folder
            # Rules leave a module's prefix to Snakemake; the library needs the real places.
            places = [workflow.modifier.modify_path(path) for path in (self.results, self.cache)]
            self.run = Run(study, Layout(*map(Path, places)), home)
            if self._is_job and self.run.plan.config:  # the file may have been edited since
                self.run.study = parse_study(self.run.plan.config)
        self.study, self._config = self.run.study, self.run.study.as_config()

    def start(self) -> None:
        """Check the config and the data before any work. Comes after all the rules."""
        if self._is_job:
            return
        with _without_traceback():
            self.run.layout.prepare(self.study.inputs(self.run.layout.folder))
            self.run.has_lock  # noqa: B018 (taken before anything is planned)
            synthetic = self.study.synthetic
            self.run.update_plan(lambda: not (synthetic and self._why("generate_images", ())))

    @property
    def plan(self) -> Plan:
        """With its views, which for a synthetic study have to wait for the images."""
        run, asked = self.run, self._workflow.dag_settings
        if not run.plan.views:
            self._checkpoints.generate_images.get()
        is_forced = asked.forceall or any("extract_features" in name for name in asked.forcerun)
        if not self._is_job and (not run.plan.views or (is_forced and not run.whole_only)):
            run.whole_only = is_forced
            with _without_traceback():
                run.update_plan()
        return run.plan

    @property
    def extents(self) -> dict[str, Extent]:
        return self.plan.extents

    def setting(self, key: str, only: Iterable[str] = ()) -> Param:
        """A param that is part of the config, such as "systems.{system}"."""

        def value(wildcards: Any) -> Any:
            steps = [step.format_map(dict(wildcards)) for step in key.split(".")]
            found = reduce(getitem, steps, self._config)
            return {name: found[name] for name in only} if only else found

        return Param(key, value)

    def of_view(self, field: str, label: str) -> Param:
        return Param(label, lambda wildcards: self.plan.views[wildcards.view][field])

    def of_views(self, field: str, label: str) -> Param:
        """As `of_view`, for each view of the job's system."""
        systems = self.study.systems
        return Param(
            label, lambda w: {v: self.plan.views[v][field] for v in systems[w.system].views}
        )

    def each_view(self, *patterns: str) -> Callable[[Any], list[str]]:
        """An input: these files for each view of the job's system."""
        return lambda wildcards: [
            pattern.format(view=view, **wildcards)
            for view in self.study.systems[wildcards.system].views
            for pattern in patterns
        ]

    def parts(self, *stages: str) -> Callable[[Any], list[str]]:
        """An input: the bundles of tables of these stages."""
        return lambda _: [f"{self.results}/{p}" for p in parts(self.study, self.extents, stages)]

    def audits_for_verdicts(self, wildcards: Any) -> list[str]:
        """An input. A large view of vectors is not scored in full just for this."""
        small = min(QUICKLY_SCORED, self.study.limits.pairs)
        extents = {
            name: extent
            for name, extent in self.extents.items()
            if "scores" in self.plan.views[name]["verdict_reads"] or extent.pairs <= small
        }
        return [f"{self.results}/{path}" for path in parts(self.study, extents, ["audit"])]

    def target(self, name: str) -> Callable[[Any], list[str]]:
        def files(wildcards: Any) -> list[str]:
            if name == "features":
                return self.cached("extract_features")(wildcards)
            return [f"{self.results}/{file}" for file in published(self.extents, name)]

        return files

    def cached(self, rule: str) -> Callable[[Any], list[str]]:
        """An input: the cached files of one rule, for the job's view or features, or for all."""

        def files(wildcards: Any) -> list[str]:
            plan, features = self.plan, wildcards.get("features", "")
            paths: Iterable[str] = plan.cache_jobs
            if views := self._views(wildcards, "features"):
                paths = dict.fromkeys(path for view in views for path in plan.views[view]["uses"])
            elif views is not None:
                return []
            if rule == "score_tile" and (
                excess := too_many_pairs(self.study, wildcards.view, plan.extents[wildcards.view])
            ):
                sys.exit(f"Error: {excess}")
            found = [f"{self.cache}/{p}" for p in paths if p.startswith(f"{rule}/{features}")]
            shard = plan.cache_jobs.get(f"extract_features/{features}/{wildcards.get('shard')}.npz")
            return ancient(found) if shard and shard["partly"] else found  # it cannot be remade

        return files

    def _views(self, wildcards: Any, verdict_reads: str) -> list[str] | None:
        """A job's view; or those of its system, of which the verdict reads this."""
        if system := wildcards.get("system"):
            views = self.study.systems[system].views
            return [
                view for view in views if verdict_reads in self.plan.views[view]["verdict_reads"]
            ]
        return [wildcards.view] if wildcards.get("view") else None

    def stores_for_verdict(self, *patterns: str) -> Callable[[Any], list[str]]:
        """An input: these files for each view of the job's system that is not of vectors."""
        return lambda wildcards: [
            pattern.format(view=view)
            for view in self._views(wildcards, "scores") or []
            for pattern in patterns
        ]

    def lacking(self, *stages: str) -> Param:
        """A param: for each of these stages, the systems that cannot have it, and why."""
        return Param(
            "what the data lack for",
            lambda _: {name: STAGES[name].lacking(self.study, self.extents) for name in stages},
        )

    @staticmethod
    def one_of(names: Iterable[object]) -> str:
        """A wildcard's constraint."""
        return "|".join(sorted(re.escape(str(name)) for name in names)) or "/"

    def resources(self, cost: str | Callable[[Any], Cost]) -> dict[str, Any]:
        """From the planned cost of a rule's job, or a function of its wildcards. Doubled at each
        retry."""
        found = partial(self._cost, cost) if isinstance(cost, str) else cost

        return {
            "mem_mb": lambda wildcards, attempt: (
                (INTERPRETER_MB + ceil(found(wildcards).bytes / 1e6)) * 2 ** (attempt - 1)
            ),
            "runtime": lambda wildcards, attempt: (
                (SPARE_MINUTES + ceil(SPARE_FACTOR * found(wildcards).seconds / 60))
                * 2 ** (attempt - 1)
            ),
        }

    def longest_first(self, rule: str) -> Callable[[Any], int]:
        """A priority, so that no core idles while another starts on a long job."""
        return lambda wildcards: ceil(10 * self._cost(rule, wildcards).seconds)

    def one_goes_first(self, others: int) -> Callable[[Any], int]:
        """A priority. One job starts early and compiles the step, so that the others need not."""
        system, fraction = next(iter(self.study.systems)), self.study.thresholds.fractions[0]

        def priority(wildcards: Any) -> int:
            job = wildcards.system, float(wildcards.get("fraction", fraction))
            return URGENT if job == (system, fraction) else others

        return priority

    def _cost(self, rule: str, wildcards: Any) -> Cost:
        output = self._outputs(rule, wildcards)[0]
        if cached := self.plan.cached(output):
            return Cost(*cached["cost"])
        return self._costs().get(output.removeprefix(f"{self.run.layout.folder}/"), Cost())

    def plan_for(self, rule: str) -> Callable[[Any], str]:
        """An input: the plan, which counts as new exactly when the job's results are out of date.

        Snakemake's own triggers miss edits to imported code, and live in .snakemake/, which may go.
        """
        self._names.append(rule)
        path = f"{self.results}/.work/plan.json"

        def file(wildcards: Any) -> str:
            if self._is_job:
                return ancient(path)
            if rule != "generate_images":
                self.plan  # noqa: B018 (waits for the images)
            is_building, reasons = self._begin(), self._why(rule, tuple(wildcards.items()))
            outputs = self._outputs(rule, wildcards)
            for reason in reasons if any(Path(output).exists() for output in outputs) else []:
                self._tell(reason)
            if reasons and is_building and not self.run.plan.cached(outputs[0]):
                with _without_traceback():
                    self.run.receipts.protect_outputs(outputs)
            return path if reasons else ancient(path)

        return file

    def _outputs(self, rule: str, wildcards: Any) -> list[str]:
        return [str(path).format_map(dict(wildcards)) for path in getattr(self._rules, rule).output]

    def _why_outdated(self, rule: str, values: tuple[tuple[str, str], ...]) -> list[str]:
        run, declared = self.run, getattr(self._rules, rule)
        wildcards = Wildcards(fromdict=dict(values))
        output = self._outputs(rule, wildcards)[0]
        if Path(output).is_relative_to(run.layout.cache / rule):
            is_damaged = Path(output).exists() and not run.cache.is_whole(output)
            return [f"{output} is damaged"] if is_damaged else []
        if not (receipt := run.receipts.read(run.receipts.name(output))).outputs:
            return [f"nothing records how {output} was made"]
        params = dict(declared.params.items())
        known = {"view": "{view}", **dict(values)}
        labels = {k: p.label.format_map(known) for k, p in params.items() if type(p) is Param}
        params = {
            key: value(wildcards) if callable(value) else value for key, value in params.items()
        }
        sources = run.plan.sources(Path(declared.rule.script).stem, params)
        if reasons := list(changes(run, receipt, sources, labels)):
            return reasons
        inputs = [
            item(wildcards) if callable(item) else str(item).format_map(dict(values))
            for item in declared.input
            if item is not declared.input.plan
        ]
        paths = [path for each in inputs for path in ([each] if isinstance(each, str) else each)]
        names = [run.receipts.name(path) for path in paths if not run.plan.cached(path)]
        return [f"{output} is of other inputs"] if list(receipt.inputs) != names else []

    def _is_current(self, name: str) -> bool:
        """Whether a file in the study's folder is up to date, and so is all that it came from."""
        path = str(self.run.layout.folder / name)
        for rule in self._names:
            if (declared := getattr(self._rules, rule).rule).is_producer(path):
                wildcards = declared.get_wildcards(path)
                first = self.run.receipts.name(self._outputs(rule, wildcards)[0])
                inputs = self.run.receipts.read(first).inputs
                return not self._why(rule, tuple(wildcards.items())) and all(
                    map(self._is_current, inputs)
                )
        return False

    def _begin_building(self) -> bool:
        """False for a dry run, --touch, --summary and the like, which are to change nothing."""
        workflow = self._workflow
        if workflow.executor_plugin is None or workflow.dryrun or workflow.touch:
            return False
        with _without_traceback():
            self.run.require_lock()
        atexit.register(self._finish)  # `onsuccess` is skipped in a module, and in an idle run
        return True

    def note_jobs(self, succeeded: bool) -> None:
        self._failed = not succeeded
        self._why.cache_clear()

    def _finish(self) -> None:
        if self._failed or not self.run.plan.views:
            return
        self.run.tidy()
        if not self._is_module:
            self._is_current = cache(self._is_current)  # type: ignore[method-assign]
            print("\n".join(answer(self.run, self._is_current)))
        self.run.memory.save()
        self.run.restrict_outputs()
