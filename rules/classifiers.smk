rule update_classifiers:
    """Every protocol of classifier update on one system."""
    input:
        scores=RUN.each_view(*STORE),
        plan=RUN.plan_for("update_classifiers"),
    output:
        tables=RESULTS + "/.work/parts/update_classifiers/{system}.zip",
    log:
        RESULTS + "/logs/update_classifiers/{system}.log",
    benchmark:
        RESULTS + "/benchmarks/update_classifiers/{system}.tsv"
    resources:
        **RUN.resources("update_classifiers"),
    params:
        seed=setting("seed"),
        system=setting("systems.{system}"),
        classifiers=setting("classifiers"),
    message:
        "Updating the classifiers of {wildcards.system}"
    script:
        "../workflow/scripts/update_classifiers.py"
