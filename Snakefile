from snakemake.utils import min_version

from coupdate.pipeline.layout import TABLES
from coupdate.pipeline.rules import Jobs
from coupdate.pipeline.run import Run

min_version("9.27")

# No `configfile:` here: Snakemake would merge the demo's views into every study.
RUN = Run(
    config,
    home=str(workflow.current_basedir),
    files=workflow.overwrite_configfiles,
    is_job=not workflow.is_main_process,
)
TARGETS = ["features", "scores", *TABLES]


def files_of(target):
    return RUN.target(target, await_images=lambda: checkpoints.generate_images.get())


rule all:
    default_target: True
    input:
        scores=files_of("scores"),
        report=files_of("report"),
    message:
        "Done"


include: "rules/synthetic.smk"
include: "rules/scores.smk"
include: "rules/imports.smk"
include: "rules/evaluation.smk"
include: "rules/update.smk"
include: "rules/classifiers.smk"
include: "rules/decision.smk"
include: "rules/report.smk"


for target in [*TARGETS, "report"]:

    rule:
        name:
            target
        input:
            files=files_of(target),
        message:
            f"Done: {target}"


onstart:
    RUN.lock()


onsuccess:
    RUN.tidy()
    if os.path.exists(page := RUN.layout.output("write_report")):
        if RUN.is_current("write_report", "all"):
            print(f"Report: {os.path.abspath(page)}")
