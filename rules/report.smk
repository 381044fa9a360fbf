from coupdate.pipeline.provenance import about_the_study

for stage in STAGES.values():

    rule:
        name:
            f"write_{stage.name}"
        input:
            parts=RUN.parts(stage.name),
            plan=RUN.plan_for(f"write_{stage.name}"),
        output:
            **{table: RESULTS + f"/tables/{table}.csv" for table in stage.tables},
        log:
            RESULTS + f"/logs/write_{stage.name}/all.log",
        benchmark:
            RESULTS + f"/benchmarks/write_{stage.name}/all.tsv"
        resources:
            **RUN.resources(f"write_{stage.name}"),
        params:
            columns=stage.tables,
        message:
            f"Writing the tables of {stage.name}"
        script:
            "../workflow/scripts/write_tables.py"


rule write_report:
    """One page that holds all the results, and its figures in figures/."""
    input:
        parts=RUN.parts(*STAGES),
        plan=RUN.plan_for("write_report"),
    output:
        page=report(RESULTS + "/report.html", category="Report"),
        claims=RESULTS + "/tables/claims.csv",
    log:
        RESULTS + "/logs/write_report/all.log",
    benchmark:
        RESULTS + "/benchmarks/write_report/all.tsv"
    threads: 4
    resources:
        **RUN.resources(lambda wildcards: costs.report(STUDY)),
    params:
        config=STUDY.as_config(),
        lacking=RUN.lacking(*STAGES),
        about=lambda wildcards: about_the_study(RUN.plan, RUN.run),
    message:
        "Drawing the figures and the report"
    script:
        "../workflow/scripts/write_report.py"
