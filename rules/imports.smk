rule import_scores:
    """A view's Parquet store, from the user's score file."""
    input:
        plan=RUN.plan_for("import_scores"),
    output:
        STORE,
    log:
        RESULTS + "/logs/import_scores/{view}.log",
    benchmark:
        RESULTS + "/benchmarks/import_scores/{view}.tsv"
    wildcard_constraints:
        view=RUN.one_of(STUDY.imported_views),
    resources:
        **RUN.resources(lambda wildcards: costs.importing(RUN.extents[wildcards.view])),
    params:
        view=setting("views.{view}"),
        data=RUN.of_view("data", "the data of the view {view}"),
    message:
        "Importing the scores of {wildcards.view}"
    script:
        "../workflow/scripts/import_scores.py"


rule list_missing_pairs:
    """The pairs that template update needs and the file lacks."""
    input:
        scores=STORE,
        plan=RUN.plan_for("list_missing_pairs"),
    output:
        pairs=RESULTS + "/missing_pairs/{view}.csv",
    log:
        RESULTS + "/logs/list_missing_pairs/{view}.log",
    benchmark:
        RESULTS + "/benchmarks/list_missing_pairs/{view}.tsv"
    resources:
        **RUN.resources(lambda wildcards: costs.importing(RUN.extents[wildcards.view])),
    message:
        "Listing the pairs that {wildcards.view} lacks"
    script:
        "../workflow/scripts/list_missing_pairs.py"
