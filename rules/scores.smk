# Files in the cache are named by keys of all that they follow from, so these rules need no params.
SHARD = CACHE + "/extract_features/{features}/{shard}.npz"
IMAGES = ancient([RESULTS + "/.work/synthetic.txt"] if STUDY.synthetic else [])


wildcard_constraints:
    features=r"\w+-[0-9a-f]+",
    scoring="[0-9a-f]+",
    shard="[0-9a-f]+",
    columns="[-0-9a-f]+",


rule fit_matcher:
    """The model of a matcher that learns, such as eigenfaces."""
    input:
        images=IMAGES,
        plan=RUN.plan_for("fit_matcher"),
    output:
        model=CACHE + "/fit_matcher/{features}.npz",
    log:
        RESULTS + "/logs/fit_matcher/{features}.log",
    benchmark:
        RESULTS + "/benchmarks/fit_matcher/{features}.tsv"
    priority: RUN.longest_first("fit_matcher")
    resources:
        **RUN.resources("fit_matcher"),
    message:
        "Fitting the matcher {wildcards.features}"
    script:
        "../workflow/scripts/fit_matcher.py"


rule extract_features:
    """The features of one shard of samples."""
    input:
        images=IMAGES,
        model=RUN.cached("fit_matcher"),
        plan=RUN.plan_for("extract_features"),
    output:
        shard=SHARD,
    log:
        RESULTS + "/logs/extract_features/{features}/{shard}.log",
    benchmark:
        RESULTS + "/benchmarks/extract_features/{features}/{shard}.tsv"
    priority: RUN.longest_first("extract_features")
    resources:
        **RUN.resources("extract_features"),
    message:
        "Extracting features with {wildcards.features}"
    script:
        "../workflow/scripts/extract_features.py"


rule score_tile:
    """One shard against itself or against others."""
    input:
        model=RUN.cached("fit_matcher"),
        rows=SHARD,
        columns=lambda w: expand(SHARD, features=w.features, shard=w.columns.split("-")),
        plan=RUN.plan_for("score_tile"),
    output:
        tile=CACHE + "/score_tile/{features}/{scoring}/{shard}-{columns}.npz",
    log:
        RESULTS + "/logs/score_tile/{features}/{scoring}/{shard}-{columns}.log",
    benchmark:
        RESULTS + "/benchmarks/score_tile/{features}/{scoring}/{shard}-{columns}.tsv"
    priority: RUN.longest_first("score_tile")
    resources:
        **RUN.resources("score_tile"),
    message:
        "Scoring a tile with {wildcards.features}"
    script:
        "../workflow/scripts/score_tile.py"


rule write_scores:
    """A view's Parquet store, from its tiles."""
    input:
        shards=RUN.cached("extract_features"),
        tiles=RUN.cached("score_tile"),
        plan=RUN.plan_for("write_scores"),
    output:
        STORE,
    log:
        RESULTS + "/logs/write_scores/{view}.log",
    benchmark:
        RESULTS + "/benchmarks/write_scores/{view}.tsv"
    wildcard_constraints:
        view=RUN.one_of(STUDY.views.keys() - STUDY.imported_views),
    resources:
        **RUN.resources(lambda wildcards: costs.storing(RUN.extents[wildcards.view])),
    params:
        view=setting("views.{view}"),
        data=RUN.of_view("data", "the data of the view {view}"),
        matching=RUN.of_view("matching", "the matcher of the view {view}"),
    message:
        "Writing the scores of {wildcards.view}"
    script:
        "../workflow/scripts/write_scores.py"
