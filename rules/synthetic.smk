generation = Jobs(RUN, "generate_images", "all")


checkpoint generate_images:
    """Synthetic faces and fingerprints, which are then listed like any others."""
    input:
        changes=generation.changes,
    output:
        images=directory(generation.output),
    log:
        generation.log,
    benchmark:
        generation.benchmark
    threads: 4
    resources:
        mem_mb=generation.resource("mem_mb"),
        runtime=generation.resource("runtime"),
    params:
        settings=generation.param("settings"),
        version=generation.version,
    message:
        "Generating synthetic images"
    script:
        "../workflow/scripts/generate_images.py"
