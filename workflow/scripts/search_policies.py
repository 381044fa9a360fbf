import json

import pandas as pd
from coupdate.pipeline.bundles import analysis
from coupdate.config.decision import Decision
from coupdate.config.simulation import Simulation
from coupdate.decision.verdict import decide
from coupdate.scores.store import open_stores
from coupdate.update.population import choose_members, load_population

with analysis(snakemake) as tables:
    params, stores = snakemake.params, open_stores(snakemake.input.scores)
    chimeric = params.system["chimeric"]
    # Two views of one photo would otherwise gain from an attempt that brings two photos.
    traffic = Simulation(**params.traffic | ({} if chimeric else {"pairing": "as_captured"}))
    chosen, _ = choose_members(
        stores, chimeric, params.seed, traffic.templates, traffic.max_subjects
    )
    units, settings = [store.about for store in stores], Decision(**params.decision)
    answer = decide(load_population(stores, chosen), units, traffic, settings, params.seed)
    tables |= answer.tables | {"verdicts": pd.DataFrame({"entry": [json.dumps(answer.entry)]})}
