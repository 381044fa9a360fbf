from coupdate.classifiers.experiment import run_protocols
from coupdate.classifiers.trials import load_trials
from coupdate.config.classifiers import Classifiers
from coupdate.pipeline.bundles import analysis
from coupdate.scores.store import Store

with analysis(snakemake) as tables:
    params = snakemake.params
    trials = load_trials(
        [Store(folder) for folder in snakemake.input.scores], params.chimeric, params.seed
    )
    tables |= run_protocols(trials, Classifiers(**params.classifiers), params.seed)
