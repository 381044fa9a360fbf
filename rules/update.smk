THRESHOLDS = RESULTS + "/.work/parts/estimate_thresholds/{view}/{fraction}.zip"


rule simulate_updates:
    """Every policy on one system, at one fraction's thresholds."""
    input:
        scores=RUN.each_view(*STORE),
        thresholds=RUN.each_view(THRESHOLDS),
        plan=RUN.plan_for("simulate_updates"),
    output:
        tables=RESULTS + "/.work/parts/simulate_updates/{system}/{fraction}.zip",
    log:
        RESULTS + "/logs/simulate_updates/{system}/{fraction}.log",
    benchmark:
        RESULTS + "/benchmarks/simulate_updates/{system}/{fraction}.tsv"
    priority: RUN.one_goes_first(others=-2)
    resources:
        **RUN.resources("simulate_updates"),
    params:
        seed=setting("seed"),
        system=setting("systems.{system}"),
        simulation=setting("simulation"),
    message:
        "Simulating {wildcards.system} at fraction {wildcards.fraction}"
    script:
        "../workflow/scripts/simulate_updates.py"


rule compare_models:
    """What the models predict of that simulation, and their errors."""
    input:
        scores=RUN.each_view(*STORE),
        thresholds=RUN.each_view(THRESHOLDS),
        simulated=RESULTS + "/.work/parts/simulate_updates/{system}/{fraction}.zip",
        plan=RUN.plan_for("compare_models"),
    output:
        tables=RESULTS + "/.work/parts/compare_models/{system}/{fraction}.zip",
    log:
        RESULTS + "/logs/compare_models/{system}/{fraction}.log",
    benchmark:
        RESULTS + "/benchmarks/compare_models/{system}/{fraction}.tsv"
    resources:
        **RUN.resources("compare_models"),
    params:
        seed=setting("seed"),
        system=setting("systems.{system}"),
        simulation=setting("simulation"),
    message:
        "Modelling {wildcards.system} at fraction {wildcards.fraction}"
    script:
        "../workflow/scripts/compare_models.py"


rule explore_graphs:
    """Each subject's clusters, the best enrolment, and the attempts that a target FRR takes."""
    input:
        scores=RUN.each_view(*STORE),
        thresholds=RUN.each_view(THRESHOLDS),
        plan=RUN.plan_for("explore_graphs"),
    output:
        tables=RESULTS + "/.work/parts/explore_graphs/{system}/{fraction}.zip",
    log:
        RESULTS + "/logs/explore_graphs/{system}/{fraction}.log",
    benchmark:
        RESULTS + "/benchmarks/explore_graphs/{system}/{fraction}.tsv"
    priority: -2
    resources:
        **RUN.resources("explore_graphs"),
    params:
        seed=setting("seed"),
        system=setting("systems.{system}"),
        simulation=setting("simulation"),
        examples=setting("report.subjects"),
        target_frr=setting("models.target_frr"),
    message:
        "Exploring the graphs of {wildcards.system}"
    script:
        "../workflow/scripts/explore_graphs.py"
