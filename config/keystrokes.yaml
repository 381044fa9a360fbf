# CMU keystroke timings: 51 typists over 8 sessions, with real drift. docs/data.md says how to get them.
name: keystrokes
data: data

views:
  typing:
    features: features/cmu_keystroke.csv
    subject: subject
    session: sessionIndex
    sample: rep
    metric: manhattan
    standardise: true

simulation:
  order: time  # the drift is the point
  templates: 10
  per_round: 10
  runs: 10
  policies: [static, supervised, self]
