import json

import pandas as pd
from coupdate.config.decision import Decision
from coupdate.config.simulation import Traffic
from coupdate.decision.verdict import decide
from coupdate.pipeline.bundles import analysis
from coupdate.scores.store import Store
from coupdate.update.population import choose_members, load_population

with analysis(snakemake) as tables:
    params, traffic = snakemake.params, Traffic(**snakemake.params.traffic)
    stores = [Store(folder) for folder in snakemake.input.scores]
    chosen, _ = choose_members(
        stores, params.chimeric, params.seed, traffic.templates, params.max_subjects
    )
    units, settings = [store.about for store in stores], Decision(**params.decision)
    answer = decide(load_population(stores, chosen), units, traffic, settings, params.seed)
    tables |= answer.tables | {"verdicts": pd.DataFrame({"entry": [json.dumps(answer.entry)]})}
