# faces94: 152 people in uncropped photos, on the classifier-update paper's matchers. See docs/data.md.
name: faces94
data: data

views:
  surf: {images: faces/faces94, pattern: "{group}/{subject}/{sample}.jpg", matcher: surf}
  uclbp: {images: faces/faces94, pattern: "{group}/{subject}/{sample}.jpg", matcher: uclbp}

systems:
  faces: {views: [surf, uclbp]}

simulation:
  pairing: as_captured  # both views are of the same photo
  runs: 20
