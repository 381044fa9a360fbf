from coupdate.files import atomic
from coupdate.pipeline.bundles import read_bundles
from coupdate.pipeline.job import running
from coupdate.report.document import write_report
from coupdate.report.results import Results

if __name__ == "__main__":  # worker processes may import this file
    output = snakemake.output
    with running(snakemake), atomic(output.page) as page, atomic(output.figures) as figures:
        results = Results(read_bundles(snakemake.input.parts), snakemake.params.about)
        write_report(results, page, figures)
