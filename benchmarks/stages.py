"""Each stage of one of the demo's systems, small and ten times as large, through each interface."""

import os
import shutil
import time
from functools import partial

from coupdate.pipeline.bundles import read_bundles
from coupdate import load_image, make_matcher
from coupdate.classifiers.experiment import run_protocols
from coupdate.classifiers.trials import load_trials
from coupdate.config.study import parse_study
from coupdate.decision.loading import Listed, load_data
from coupdate.decision.training import Context
from coupdate.decision.verdict import decide
from coupdate.evaluation.summary import evaluate
from coupdate.evaluation.thresholds import subsets, zero_far_thresholds
from coupdate.models.comparison import compare_models
from coupdate.report.document import write_report
from coupdate.report.results import Results
from coupdate.scores.store import Store
from coupdate.update.experiment import run_experiment
from coupdate.update.operating import operating_thresholds
from coupdate.update.population import choose_members, load_population

from benchmarks.common import demo, show, stage_costs, workspace

STAGES = {
    "features": ["fit_matcher", "extract_features"],
    "scores": ["score_tile", "write_scores"],
    "matchers": ["evaluate_matcher"],
    "thresholds": ["estimate_thresholds"],
    "simulations": ["simulate_updates"],
    "models": ["compare_models", "explore_graphs"],
    "classifiers": ["update_classifiers"],
    "decision": ["search_policies"],
    "report": ["write_report"],
}


def through_workflow(place, command):
    """Wall seconds of the whole run; and each stage's seconds in its jobs, and peak megabytes."""
    shutil.rmtree(place.path / "results", ignore_errors=True)
    start = time.perf_counter()
    assert place.call(command).code == 0
    wall, costs = time.perf_counter() - start, stage_costs(place)
    spent = {stage: costs["s"][rules].sum() for stage, rules in STAGES.items()}
    return wall, spent, {stage: costs["mb"][rules].max() for stage, rules in STAGES.items()}


def through_library(place, study):
    """Each stage's seconds in one process, on the images and the stores of the last run."""
    spent = dict.fromkeys(STAGES, 0.0)

    def timed(stage, function, *arguments):
        start = time.perf_counter()
        result = function(*arguments)
        spent[stage] += time.perf_counter() - start
        return result

    os.environ["OMP_NUM_THREADS"] = "2"
    for view in study.views.values():
        matcher = make_matcher(view.matcher, **view.options)
        paths = sorted((place.results / "synthetic" / view.images).glob("*/*"))
        features = timed(
            "features", matcher.extract, timed("features", list, map(load_image, paths))
        )
        timed("scores", matcher.compare, features, features)
    analyse(place, study, timed)
    about = {"config": study.as_config(), "versions": {}}
    about["systems"] = [(name, system.views) for name, system in study.systems.items()]
    about |= {"skipped": {}, "images": {}, "lacking": {stage: {} for stage in STAGES}}
    results = Results(read_bundles(place.results.glob(".work/parts/**/*.zip")), about)
    timed("report", write_report, results, place.path / "page.html", place.path / "figures")
    os.environ["OMP_NUM_THREADS"] = "1"
    return spent


def analyse(place, study, timed):
    seed, simulation, repeats = study.seed, study.simulation, study.thresholds.repeats
    stores = {view: Store(place.results / "scores" / view) for view in study.views}
    zero_far = {}
    for view, store in stores.items():
        timed("matchers", evaluate, store, seed)
        for fraction in study.thresholds.fractions:
            estimate = partial(zero_far_thresholds, store, fraction, repeats, seed)
            zero_far[view, fraction] = timed("thresholds", estimate)
    for system in study.systems.values():
        own = [stores[view] for view in system.views]
        chosen, _ = choose_members(own, False, seed, simulation.templates, simulation.max_subjects)
        population = timed("simulations", load_population, own, chosen)
        for fraction in study.thresholds.fractions:
            tables = [zero_far[view, fraction] for view in system.views]
            seen = [subsets(store, fraction, repeats, seed) for store in own]
            setup = (
                population,
                operating_thresholds(population, tables, seen, simulation),
                simulation,
            )
            curves = timed("simulations", run_experiment, *setup, seed)["subject_curves"]
            timed("models", compare_models, *setup, curves, seed)
        trials = timed("classifiers", load_trials, own, False, seed)
        timed("classifiers", run_protocols, trials, study.classifiers, seed)
        views = [Listed(each.name, each.samples, {"name": None}, store=each) for each in own]
        data = timed("decision", load_data, views, False, seed, 1, study.decision.far)
        in_time = simulation.model_copy(update={"order": "time"})
        timed("decision", decide, Context(data, in_time, study.decision, seed))


def main():
    for subjects in 20, 200:
        config = demo()
        config["synthetic"] |= {"subjects": subjects, "traits": ["face", "thumb"]}
        config["views"] = {name: config["views"][name] for name in ("face", "thumb")}
        config["systems"] = {"M3": config["systems"]["M3"]}
        config["thresholds"]["fractions"] = [0.2, 1.0]
        with workspace() as place:
            wall, spent, peak = through_workflow(place, place.command(config, cores=2))
            by_command = through_workflow(place, ["coupdate", "run", "study.yaml", "--cores", "2"])
            by_library = through_library(place, parse_study(config, "the demo"))
        show(
            [f"{subjects} subjects", "Snakemake", "Command", "Library", "Peak MB"],
            [
                *([s, spent[s], by_command[1][s], round(by_library[s]), peak[s]] for s in STAGES),
                ["wall", round(wall), round(by_command[0]), round(sum(by_library.values())), ""],
            ],
        )
