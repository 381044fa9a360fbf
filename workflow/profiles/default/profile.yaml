# Snakemake loads this by itself, through the link `profiles` beside the Snakefile.

# Keys decide what is out of date (docs/architecture.md). The other triggers would only add reruns.
rerun-triggers: [mtime]
# A killed run resumes with the same command: outputs are atomic, and the workflow holds its own lock.
rerun-incomplete: true
nolock: true
# The default scheduler spends longer choosing a small job than the job takes.
scheduler: greedy
quiet: [host, reason]
