importing = Jobs(RUN, "import_scores")


rule import_scores:
    """A view's Parquet store, from the user's score file."""
    input:
        changes=importing.changes,
    output:
        scores=directory(importing.output),
    log:
        importing.log,
    benchmark:
        importing.benchmark
    wildcard_constraints:
        job=RUN.views(imported=True),
    resources:
        mem_mb=importing.resource("mem_mb"),
        runtime=importing.resource("runtime"),
    params:
        view=importing.param("view"),
        version=importing.version,
    message:
        "Importing the scores of {wildcards.job}"
    script:
        "../workflow/scripts/import_scores.py"


listing = Jobs(RUN, "list_missing_pairs")


rule list_missing_pairs:
    """The pairs that template update needs and the file lacks."""
    input:
        scores=listing.input("scores"),
        changes=listing.changes,
    output:
        pairs=listing.output,
    log:
        listing.log,
    benchmark:
        listing.benchmark
    resources:
        mem_mb=listing.resource("mem_mb"),
        runtime=listing.resource("runtime"),
    params:
        version=listing.version,
    message:
        "Listing the pairs that {wildcards.job} lacks"
    script:
        "../workflow/scripts/list_missing_pairs.py"
