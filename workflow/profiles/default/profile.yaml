# `coupdate run` names this file. Plain Snakemake finds it through the link `profiles`.

# Receipts decide what is out of date (docs/architecture.md). The other triggers would only add reruns.
rerun-triggers: [mtime]
# A killed run resumes with the same command: outputs are atomic, and the workflow holds its own lock.
rerun-incomplete: true
nolock: true
# The default scheduler spends longer choosing a small job than the job takes.
scheduler: greedy
quiet: [host]
# All but source-cache, which Snakemake would keep in a home that may be read-only.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
