checkpoint generate_images:
    """Synthetic faces and fingerprints in synthetic/, which are then listed like any others."""
    input:
        plan=RUN.plan_for("generate_images"),
    output:
        note=RESULTS + "/.work/synthetic.txt",
    log:
        RESULTS + "/logs/generate_images/all.log",
    benchmark:
        RESULTS + "/benchmarks/generate_images/all.tsv"
    threads: 4
    resources:
        **RUN.resources(lambda wildcards: costs.generation(STUDY)),
    params:
        seed=setting("seed"),
        synthetic=setting("synthetic"),
    message:
        "Generating synthetic images"
    script:
        "../workflow/scripts/generate_images.py"
