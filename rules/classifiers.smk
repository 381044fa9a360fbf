learning = Jobs(RUN, "update_classifiers")


rule update_classifiers:
    """Every protocol of classifier update on one system."""
    input:
        scores=learning.input("scores"),
    output:
        tables=learning.output,
    log:
        learning.log,
    benchmark:
        learning.benchmark
    resources:
        mem_mb=learning.resource("mem_mb"),
        runtime=learning.resource("runtime"),
    params:
        labels=learning.param("labels"),
        seed=learning.param("seed"),
        chimeric=learning.param("chimeric"),
        classifiers=learning.param("classifiers"),
    message:
        "Updating the classifiers of {params.labels[system]}"
    script:
        "../workflow/scripts/update_classifiers.py"
