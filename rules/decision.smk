searching = Jobs(RUN, "search_policies")


rule search_policies:
    """Choose settings on half the subjects, and confirm them on the rest."""
    input:
        scores=searching.input("scores"),
    output:
        tables=searching.output,
    log:
        searching.log,
    benchmark:
        searching.benchmark
    resources:
        mem_mb=searching.resource("mem_mb"),
        runtime=searching.resource("runtime"),
    params:
        labels=searching.param("labels"),
        seed=searching.param("seed"),
        chimeric=searching.param("chimeric"),
        traffic=searching.param("traffic"),
        max_subjects=searching.param("max_subjects"),
        decision=searching.param("decision"),
    message:
        "Deciding on {params.labels[system]}"
    script:
        "../workflow/scripts/search_policies.py"


ruling = Jobs(RUN, "write_verdicts", "all")


rule write_verdicts:
    """Every system's verdict, with thresholds to deploy."""
    input:
        parts=ruling.input("parts"),
        changes=ruling.changes,
    output:
        decision=report(ruling.output, category="Report"),
    log:
        ruling.log,
    benchmark:
        ruling.benchmark
    resources:
        mem_mb=ruling.resource("mem_mb"),
        runtime=ruling.resource("runtime"),
    params:
        needs=ruling.param("needs"),
        version=ruling.version,
    message:
        "Writing decision.json"
    script:
        "../workflow/scripts/write_verdicts.py"
