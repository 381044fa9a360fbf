from pathlib import Path

from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.report.document import write_report
from coupdate.report.export import to_csv
from coupdate.report.results import Results
from coupdate.report.sections.claims import judge_claims

if __name__ == "__main__":  # worker processes may import this file
    with running(snakemake) as job:
        page, params = Path(snakemake.output.page), snakemake.params
        about = params.about | {"config": params.config, "lacking": params.lacking}
        results = Results(read_bundles(snakemake.input.parts), about)
        write_report(results, job.draft(page), job.draft(page.with_name("figures")))
        job.draft(snakemake.output.claims).write_text(to_csv(judge_claims(results)), "utf-8")
