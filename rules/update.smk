simulation = Jobs(RUN, "simulate_updates")


rule simulate_updates:
    """Every policy on one system, at one fraction's thresholds."""
    input:
        scores=simulation.input("scores"),
        thresholds=simulation.input("thresholds"),
    output:
        tables=simulation.output,
    log:
        simulation.log,
    benchmark:
        simulation.benchmark
    resources:
        mem_mb=simulation.resource("mem_mb"),
        runtime=simulation.resource("runtime"),
    params:
        labels=simulation.param("labels"),
        seed=simulation.param("seed"),
        chimeric=simulation.param("chimeric"),
        simulation=simulation.param("simulation"),
    message:
        "Simulating {params.labels[system]} at fraction {params.labels[fraction]}"
    script:
        "../workflow/scripts/simulate_updates.py"


comparison = Jobs(RUN, "compare_models")


rule compare_models:
    """What the models predict of that simulation, and their errors."""
    input:
        scores=comparison.input("scores"),
        thresholds=comparison.input("thresholds"),
        simulated=comparison.input("simulated"),
    output:
        tables=comparison.output,
    log:
        comparison.log,
    benchmark:
        comparison.benchmark
    resources:
        mem_mb=comparison.resource("mem_mb"),
        runtime=comparison.resource("runtime"),
    params:
        labels=comparison.param("labels"),
        seed=comparison.param("seed"),
        chimeric=comparison.param("chimeric"),
        simulation=comparison.param("simulation"),
    message:
        "Modelling {params.labels[system]} at fraction {params.labels[fraction]}"
    script:
        "../workflow/scripts/compare_models.py"


exploration = Jobs(RUN, "explore_graphs")


rule explore_graphs:
    """Each subject's clusters, the best enrolment, and the attempts that a target FRR takes."""
    input:
        scores=exploration.input("scores"),
        thresholds=exploration.input("thresholds"),
    output:
        tables=exploration.output,
    log:
        exploration.log,
    benchmark:
        exploration.benchmark
    resources:
        mem_mb=exploration.resource("mem_mb"),
        runtime=exploration.resource("runtime"),
    params:
        labels=exploration.param("labels"),
        seed=exploration.param("seed"),
        chimeric=exploration.param("chimeric"),
        simulation=exploration.param("simulation"),
        examples=exploration.param("examples"),
        target_frr=exploration.param("target_frr"),
    message:
        "Exploring the graphs of {params.labels[system]}"
    script:
        "../workflow/scripts/explore_graphs.py"
