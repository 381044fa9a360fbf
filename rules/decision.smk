from coupdate.config.simulation import Traffic

TRAFFIC = [*(key for key in Traffic.model_fields if key != "runs"), "max_subjects"]


rule search_policies:
    """Choose settings on half the subjects, and confirm them on the rest."""
    input:
        scores=RUN.each_view(*STORE),
        plan=RUN.plan_for("search_policies"),
    output:
        tables=RESULTS + "/.work/parts/search_policies/{system}.zip",
    log:
        RESULTS + "/logs/search_policies/{system}.log",
    benchmark:
        RESULTS + "/benchmarks/search_policies/{system}.tsv"
    resources:
        **RUN.resources("search_policies"),
    params:
        seed=setting("seed"),
        system=setting("systems.{system}"),
        traffic=setting("simulation", only=TRAFFIC),
        decision=setting("decision"),
    message:
        "Deciding on {wildcards.system}"
    script:
        "../workflow/scripts/search_policies.py"


rule write_verdicts:
    """Every system's verdict, with thresholds to deploy."""
    input:
        parts=RUN.parts("decision"),
        plan=RUN.plan_for("write_verdicts"),
    output:
        decision=report(RESULTS + "/decision.json", category="Report"),
    log:
        RESULTS + "/logs/write_verdicts/all.log",
    benchmark:
        RESULTS + "/benchmarks/write_verdicts/all.tsv"
    resources:
        **RUN.resources("write_verdicts"),
    params:
        systems=lambda wildcards: list(STUDY.systems),
        lacking=RUN.lacking("decision"),
    message:
        "Writing decision.json"
    script:
        "../workflow/scripts/write_verdicts.py"
