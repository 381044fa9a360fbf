rule audit_scores:
    """Wrong labels, copies and other faults that a view's scores show."""
    input:
        scores=STORE,
        plan=RUN.plan_for("audit_scores"),
    output:
        tables=RESULTS + "/.work/parts/audit_scores/{view}.zip",
    log:
        RESULTS + "/logs/audit_scores/{view}.log",
    benchmark:
        RESULTS + "/benchmarks/audit_scores/{view}.tsv"
    resources:
        **RUN.resources("audit_scores"),
    message:
        "Auditing {wildcards.view}"
    script:
        "../workflow/scripts/audit_scores.py"


rule evaluate_matcher:
    """A view's error rates, with intervals."""
    input:
        scores=STORE,
        plan=RUN.plan_for("evaluate_matcher"),
    output:
        tables=RESULTS + "/.work/parts/evaluate_matcher/{view}.zip",
    log:
        RESULTS + "/logs/evaluate_matcher/{view}.log",
    benchmark:
        RESULTS + "/benchmarks/evaluate_matcher/{view}.tsv"
    resources:
        **RUN.resources("evaluate_matcher"),
    params:
        seed=setting("seed"),
    message:
        "Error rates of {wildcards.view}"
    script:
        "../workflow/scripts/evaluate_matcher.py"


rule estimate_thresholds:
    """Each subject's zeroFAR threshold, from one fraction of the samples."""
    input:
        scores=STORE,
        plan=RUN.plan_for("estimate_thresholds"),
    output:
        tables=RESULTS + "/.work/parts/estimate_thresholds/{view}/{fraction}.zip",
    log:
        RESULTS + "/logs/estimate_thresholds/{view}/{fraction}.log",
    benchmark:
        RESULTS + "/benchmarks/estimate_thresholds/{view}/{fraction}.tsv"
    resources:
        **RUN.resources("estimate_thresholds"),
    params:
        seed=setting("seed"),
        repeats=setting("thresholds.repeats"),
    message:
        "Thresholds of {wildcards.view} at fraction {wildcards.fraction}"
    script:
        "../workflow/scripts/estimate_thresholds.py"
