from coupdate.pipeline.bundles import analysis
from coupdate.models.design import attempts_needed
from coupdate.pipeline.simulated import setup_for
from coupdate.update.graphs import describe_graphs, example_edges, first_template_effect
from coupdate.update.independence import independence_of_views

with analysis(snakemake) as tables:
    params = snakemake.params
    population, thresholds, settings, _ = setup_for(snakemake)
    tables |= describe_graphs(population, thresholds)
    tables |= example_edges(population, thresholds, tables["clusters"], params.examples)
    tables["first_template"] = first_template_effect(population, thresholds, settings, params.seed)
    if len(population.views) == 2:
        tables["independence"] = independence_of_views(population, params.seed)
    tables["design"] = attempts_needed(population, thresholds, settings, params.target_frr)
