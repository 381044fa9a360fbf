from coupdate.pipeline.bundles import analysis
from coupdate.classifiers.experiment import run_protocols
from coupdate.classifiers.trials import load_trials
from coupdate.config.classifiers import Classifiers
from coupdate.scores.store import open_stores

with analysis(snakemake) as tables:
    params, stores = snakemake.params, open_stores(snakemake.input.scores)
    settings = Classifiers(**params.classifiers)
    trials = load_trials(stores, params.system["chimeric"], params.seed, settings.fusion_labels)
    tables |= run_protocols(trials, settings, params.seed)
