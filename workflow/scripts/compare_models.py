from coupdate.pipeline.bundles import analysis, read_bundles
from coupdate.models.comparison import compare_models
from coupdate.pipeline.simulated import setup_for

with analysis(snakemake) as tables:
    population, thresholds, settings, _ = setup_for(snakemake)
    simulated = read_bundles([snakemake.input.simulated], ["subject_curves"])["subject_curves"]
    tables |= compare_models(population, thresholds, settings, simulated, snakemake.params.seed)
