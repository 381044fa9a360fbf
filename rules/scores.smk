fitting = Jobs(RUN, "fit_matcher")


rule fit_matcher:
    """The model of a matcher that learns, such as eigenfaces."""
    output:
        model=fitting.output,
    log:
        fitting.log,
    benchmark:
        fitting.benchmark
    priority: fitting.longest_first
    resources:
        mem_mb=fitting.resource("mem_mb"),
        runtime=fitting.resource("runtime"),
    params:
        view=fitting.param("view"),
        matcher=fitting.param("matcher"),
        reader=fitting.param("reader"),
        samples=fitting.param("samples"),
    message:
        "Fitting the matcher of {params.view}"
    script:
        "../workflow/scripts/fit_matcher.py"


extraction = Jobs(RUN, "extract_features")


rule extract_features:
    """One shard of samples that the cache does not hold yet."""
    input:
        model=extraction.input("model"),
    output:
        shard=extraction.output,
    log:
        extraction.log,
    benchmark:
        extraction.benchmark
    priority: extraction.longest_first
    resources:
        mem_mb=extraction.resource("mem_mb"),
        runtime=extraction.resource("runtime"),
    params:
        view=extraction.param("view"),
        matcher=extraction.param("matcher"),
        reader=extraction.param("reader"),
        samples=extraction.param("samples"),
    message:
        "Extracting features of {params.view}"
    script:
        "../workflow/scripts/extract_features.py"


scoring = Jobs(RUN, "score_tile")


rule score_tile:
    """One shard against itself or against others."""
    input:
        model=scoring.input("model"),
        rows=scoring.input("rows"),
        columns=scoring.input("columns"),
    output:
        tile=scoring.output,
    log:
        scoring.log,
    benchmark:
        scoring.benchmark
    priority: scoring.longest_first
    resources:
        mem_mb=scoring.resource("mem_mb"),
        runtime=scoring.resource("runtime"),
    params:
        view=scoring.param("view"),
        matcher=scoring.param("matcher"),
    message:
        "Scoring a tile of {params.view}"
    script:
        "../workflow/scripts/score_tile.py"


assembly = Jobs(RUN, "write_scores")


rule write_scores:
    """A view's Parquet store, from its tiles."""
    input:
        shards=assembly.input("shards"),
        tiles=assembly.input("tiles"),
        changes=assembly.changes,
    output:
        scores=directory(assembly.output),
    log:
        assembly.log,
    benchmark:
        assembly.benchmark
    wildcard_constraints:
        job=RUN.views(imported=False),
    resources:
        mem_mb=assembly.resource("mem_mb"),
        runtime=assembly.resource("runtime"),
    params:
        listing=assembly.param("listing"),
        parts=assembly.param("parts"),
        traits=assembly.param("traits"),
        version=assembly.version,
    message:
        "Writing the scores of {wildcards.job}"
    script:
        "../workflow/scripts/write_scores.py"
