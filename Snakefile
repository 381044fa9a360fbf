from snakemake.utils import min_version

from coupdate.pipeline.layout import STORE_FILES
from coupdate.pipeline.rules import Rules
from coupdate.stages import STAGES, costs

min_version("9.27")

# No `configfile:` here: Snakemake would merge the demo's views into every study.
RUN = Rules(workflow, config, rules, checkpoints)
STUDY, setting = RUN.study, RUN.setting
RESULTS, CACHE = RUN.results, RUN.cache  # results/<name>, and the config's `cache`
STORE = [RESULTS + "/scores/{view}/" + file for file in STORE_FILES]


wildcard_constraints:
    view=RUN.one_of(STUDY.views),
    system=RUN.one_of(STUDY.systems),
    fraction=RUN.one_of(STUDY.thresholds.fractions),


rule all:
    default_target: True
    input:
        scores=RUN.target("scores"),
        report=RUN.target("report"),
    message:
        "Done"


for target in ["features", "scores", *STAGES, "report"]:

    rule:
        name:
            target
        input:
            files=RUN.target(target),
        message:
            f"Done: {target}"


for file in RUN.rule_files:

    include: file


RUN.start()


onstart:
    RUN.note_jobs(succeeded=False)


onsuccess:
    RUN.note_jobs(succeeded=True)
