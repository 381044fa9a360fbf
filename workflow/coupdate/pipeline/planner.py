"""Making a study's plan."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coupdate.files import digest, digest_file, write_json
from coupdate.pipeline.code import Code
from coupdate.pipeline.layout import restrict, umask_for
from coupdate.pipeline.matching import matching_keys, plan_cache
from coupdate.pipeline.plan import Plan
from coupdate.pipeline.run import Run
from coupdate.pipeline.survey import Survey, check_settings, survey_study
from coupdate.pipeline.watching import signature, state_of
from coupdate.stages import STAGES
from coupdate.stages.limits import check_limits

PACKAGE = Path(__file__).parents[1]


@dataclass
class Planner:
    run: Run
    plan: Plan
    code: Code = field(default_factory=Code)

    def add_code(self) -> None:
        plan, study = self.plan, self.run.study
        plan.states = {str(path): state_of(path) for path in PACKAGE.glob("**/*.py")}
        plan.states |= {str(path): state_of(path) for path in PACKAGE.glob("parts/[!_]*/")}
        check_settings(study)
        closures = {path.stem: self.code.closure([path]) for path in self.run.scripts.glob("*.py")}
        named = [function for stage in STAGES.values() for function in stage.sections.values()]
        for name in named + [plugin for _, _, plugin in study.plugins]:
            closures[name] = self.code.closure(classes=[name])
        for name, closure in closures.items():
            plan.code[name] = {"digests": closure.digests, "states": closure.states}
            plan.states |= closure.states
        for path in PACKAGE.glob("report/page.*"):
            state = plan.states[str(path)] = state_of(path)
            plan.code["write_report"]["states"][str(path)] = state
            plan.code["write_report"]["digests"][f"the report's {path.name}"] = digest_file(path)
        plan.versions = self.code.versions

    def add_views(self) -> None:
        """Raises InputError for any fault that can be seen without matching."""
        plan, study, layout = self.plan, self.run.study, self.run.layout
        data = list(study.inputs(layout.folder).values())
        plan.watched[signature(data)] = data  # before reading, so that a change meanwhile shows
        surveys = survey_study(study, layout)
        check_limits(study, {name: survey.extent for name, survey in surveys.items()})
        read = [path for survey in surveys.values() for path in survey.files]
        elsewhere = [path for path in read if ".." in path or not path.startswith(tuple(data))]
        plan.watched[signature(elsewhere)] = elsewhere
        plan.umask = umask_for(read, [layout.folder, layout.cache])
        restrict([layout.work], plan.umask)
        for name, survey in surveys.items():
            plan.views[name] = self._view(name, survey)
            plan.states |= plan.views[name]["states"]

    def _view(self, name: str, survey: Survey) -> dict[str, Any]:
        run, listing = self.run, dict[str, Any](data=survey.data, skipped=survey.skipped)
        view: dict[str, Any] = {
            "extent": survey.extent,
            "data": survey.data,
            "states": survey.states,
            "uses": [],
        }
        view |= {"matching": "", "verdict_reads": ["scores"]}
        if matching := survey.matching:
            planned = matching_keys(matching, self.code, run.scripts)
            is_stored = survey.pairs <= run.study.limits.pairs
            plan_cache(planned, matching, run.cache, run.whole_only, with_tiles=is_stored)
            # Vectors are scored faster than their scores are read, and a table is read as it is.
            view["verdict_reads"] = (
                ["scores"] if is_stored and not matching.traits["metric"] else []
            )
            if matching.matcher["name"] != "vectors":
                view["verdict_reads"].append("features")
            for path, job in planned.jobs.items():
                if path not in self.plan.cache_jobs or not job.get("partly"):
                    self.plan.cache_jobs[path] = job | {"view": name}
            listing |= vars(matching) | {"shards": planned.shards}
            view |= {
                # Without the shards and tiles: any cover of the same samples gives the same scores.
                "matching": f"{planned.features}/{planned.scoring}",
                "states": survey.states | planned.states,
                "uses": list(planned.jobs),
            }
        else:
            listing["view"] = run.study.located(name, run.layout.folder).model_dump()
            listing |= {"excluded": survey.excluded, "shelved": survey.shelved}
        path = f".work/listings/{digest(listing)}.json"
        write_json(run.layout.folder / path, listing)
        self.plan.states[str(run.layout.folder / path)] = state_of(run.layout.folder / path)
        left_out = {"skipped": len(survey.skipped), "excluded": len(survey.excluded)}
        return view | {"listing": path, **left_out}
