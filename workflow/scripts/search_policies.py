import json

import pandas as pd
from coupdate.pipeline.bundles import save_bundle
from coupdate.pipeline.job import running
from coupdate.config.decision import Decision
from coupdate.config.simulation import Traffic
from coupdate.decision.loading import load_data
from coupdate.decision.training import Context
from coupdate.decision.verdict import decide
from coupdate.decision.wording import without_verdict
from coupdate.errors import Unsupported
from coupdate.pipeline.listed import listed_view
from coupdate.runtime.policy_file import refusal

with running(snakemake) as job:
    params, system = snakemake.params, snakemake.params.system
    settings = Decision(**params.decision)
    if settings.current and settings.current.system not in (None, snakemake.wildcards.system):
        settings = settings.model_copy(update={"current": None})
    views = [
        listed_view(name, job.listing(name), matching.partition("/")[0], snakemake.input)
        for name, matching in params.matching.items()
    ]
    is_dated = any(view.samples[["session", "date"]].any(axis=None) for view in views)
    order = settings.order or ("time" if is_dated else params.traffic["order"])
    traffic = Traffic(**params.traffic | {"order": order})
    try:
        data = load_data(views, system["chimeric"], params.seed, traffic.templates, settings.far)
        del views  # their features may be large
        decision = decide(Context(data, traffic, settings, params.seed))
        assert decision.policy is not None
        entry, tables, policy = decision.summary, decision.tables, decision.policy.to_bytes()
    except Unsupported as reason:
        entry, tables, policy = without_verdict(str(reason)), {}, refusal(str(reason))
    tables |= {"verdicts": pd.DataFrame({"entry": [json.dumps(entry, allow_nan=False)]})}
    save_bundle(job.draft(snakemake.output.tables), tables, dict(snakemake.wildcards))
    job.draft(snakemake.output.policy).write_bytes(policy)
