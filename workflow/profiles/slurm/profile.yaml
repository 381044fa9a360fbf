# `coupdate run study.yaml --slurm`, or `snakemake --profile workflow/profiles/slurm`.
# Add your site's options on the command line: --default-resources slurm_account=A slurm_partition=P
executor: slurm
jobs: 200
cores: 2  # the most that one Slurm job asks for
# Memory and time come from the size of the data, and double at each retry.
retries: 2
latency-wait: 60

# A job of a second or two would spend longer in the queue than running.
groups:
  - evaluate_matcher=rates
  - estimate_thresholds=thresholds
  - write_matchers=tables
  - write_thresholds=tables
  - write_simulations=tables
  - write_models=tables
  - write_classifiers=tables
  - write_decision=tables
  - write_verdicts=tables
group-components:
  - rates=4
  - thresholds=10
  - tables=7
