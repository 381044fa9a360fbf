for target in TABLES:
    tabulation = Jobs(RUN, f"write_{target}", "all")

    rule:
        name:
            tabulation.rule
        input:
            parts=tabulation.input("parts"),
            changes=tabulation.changes,
        output:
            **RUN.layout.tables(target),
        log:
            tabulation.log,
        benchmark:
            tabulation.benchmark
        resources:
            mem_mb=tabulation.resource("mem_mb"),
            runtime=tabulation.resource("runtime"),
        params:
            columns=tabulation.param("columns"),
            version=tabulation.version,
        message:
            f"Writing the tables of {target}"
        script:
            "../workflow/scripts/write_tables.py"


reporting = Jobs(RUN, "write_report", "all")


rule write_report:
    """The figures, and one page that holds them all."""
    input:
        parts=reporting.input("parts"),
        changes=reporting.changes,
    output:
        page=report(reporting.output, category="Report"),
        figures=report(
            directory(f"{RUN.layout.folder}/figures"), patterns=["{name}.png"], category="Figures"
        ),
        claims=f"{RUN.layout.folder}/tables/claims.csv",
    log:
        reporting.log,
    benchmark:
        reporting.benchmark
    threads: 4
    resources:
        mem_mb=reporting.resource("mem_mb"),
        runtime=reporting.resource("runtime"),
    params:
        about=reporting.param("about"),
        version=reporting.version,
    message:
        "Drawing the figures and the report"
    script:
        "../workflow/scripts/write_report.py"
