TRAFFIC = ["order", "templates", "impostor_rate", "impostors", "burst"]


rule search_policies:
    """Choose a policy and test it in folds, and fit the one to ship."""
    input:
        scores=RUN.stores_for_verdict(*STORE),
        shards=RUN.cached("extract_features"),
        models=RUN.cached("fit_matcher"),
        plan=RUN.plan_for("search_policies"),
    output:
        tables=RESULTS + "/.work/parts/search_policies/{system}.zip",
        policy=RESULTS + "/policies/{system}.policy",
    log:
        RESULTS + "/logs/search_policies/{system}.log",
    benchmark:
        RESULTS + "/benchmarks/search_policies/{system}.tsv"
    priority: RUN.one_goes_first(others=-1)
    resources:
        **RUN.resources("search_policies"),
    params:
        seed=setting("seed"),
        system=setting("systems.{system}"),
        traffic=setting("simulation", only=TRAFFIC),
        decision=setting("decision"),
        data=RUN.of_views("data", "the data of the view {view}"),
        matching=RUN.of_views("matching", "the matcher of the view {view}"),
    message:
        "Deciding on {wildcards.system}"
    script:
        "../workflow/scripts/search_policies.py"


rule write_verdicts:
    """Every system's verdict, with thresholds to deploy."""
    input:
        parts=RUN.parts("decision"),
        audits=RUN.audits_for_verdicts,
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
        systems=lambda wildcards: [[name, each.views] for name, each in STUDY.systems.items()],
        lacking=RUN.lacking("decision"),
    message:
        "Writing decision.json"
    script:
        "../workflow/scripts/write_verdicts.py"
