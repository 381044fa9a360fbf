# The demo: synthetic subjects, put through the same rules as real ones. README.md has every key.
name: demo
seed: 1

# Written to results/demo/synthetic/, from where the views' paths then start.
synthetic: {subjects: 50, sessions: 6, samples_per_session: 5}

views:
  face: {images: face, pattern: "{subject}/{session}_{sample}.png", matcher: pca, components: 50}
  surf: {images: face, pattern: "{subject}/{session}_{sample}.png", matcher: surf, cropped: true}
  uclbp: {images: face, pattern: "{subject}/{session}_{sample}.png", matcher: uclbp, cropped: true}
  thumb: {images: thumb, pattern: "{subject}/{session}_{sample}.png", matcher: minutiae}
  index: {images: index, pattern: "{subject}/{session}_{sample}.png", matcher: minutiae}

systems:
  M1: {views: [thumb, index]}
  M2: {views: [face, index]}
  M3: {views: [face, thumb]}
  faces: {views: [surf, uclbp]}  # the classifier-update paper's

thresholds:
  repeats: 3  # random subsets at each fraction; the models are computed once for each

simulation:
  runs: 50  # the noise of a mean curve falls with the square root of runs x subjects

decision:
  far: 0.001
  max_contamination: 0.1  # 50 subjects cannot show a risk to be under the default of 5%
  max_takeover: 0.1
