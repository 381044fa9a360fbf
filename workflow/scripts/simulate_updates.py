from coupdate.pipeline.bundles import analysis
from coupdate.pipeline.simulated import setup_for
from coupdate.update.experiment import run_experiment

with analysis(snakemake) as tables:
    population, thresholds, settings, tables["left_out"] = setup_for(snakemake)
    tables |= run_experiment(population, thresholds, settings, snakemake.params.seed)
