evaluation = Jobs(RUN, "evaluate_matcher")


rule evaluate_matcher:
    """A view's error rates, with intervals."""
    input:
        scores=evaluation.input("scores"),
    output:
        tables=evaluation.output,
    log:
        evaluation.log,
    benchmark:
        evaluation.benchmark
    resources:
        mem_mb=evaluation.resource("mem_mb"),
        runtime=evaluation.resource("runtime"),
    params:
        labels=evaluation.param("labels"),
        seed=evaluation.param("seed"),
    message:
        "Error rates of {params.labels[view]}"
    script:
        "../workflow/scripts/evaluate_matcher.py"


estimation = Jobs(RUN, "estimate_thresholds")


rule estimate_thresholds:
    """Each subject's zeroFAR threshold, from one fraction of the samples."""
    input:
        scores=estimation.input("scores"),
    output:
        tables=estimation.output,
    log:
        estimation.log,
    benchmark:
        estimation.benchmark
    resources:
        mem_mb=estimation.resource("mem_mb"),
        runtime=estimation.resource("runtime"),
    params:
        labels=estimation.param("labels"),
        seed=estimation.param("seed"),
        repeats=estimation.param("repeats"),
    message:
        "Thresholds of {params.labels[view]} at fraction {params.labels[fraction]}"
    script:
        "../workflow/scripts/estimate_thresholds.py"
