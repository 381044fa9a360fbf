from coupdate.files import atomic
from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.report.document import write_report
from coupdate.report.export import to_csv
from coupdate.report.results import Results
from coupdate.report.sections.claims import judge_claims

if __name__ == "__main__":  # worker processes may import this file
    output = snakemake.output
    with running(snakemake), atomic(output.page) as page, atomic(output.figures) as figures:
        results = Results(read_bundles(snakemake.input.parts), snakemake.params.about)
        write_report(results, page, figures)
        with atomic(output.claims) as claims:
            claims.write_text(to_csv(judge_claims(results)), encoding="utf-8")
