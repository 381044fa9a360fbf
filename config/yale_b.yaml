# Extended Yale B, cropped: 38 faces under harsh light. docs/data.md says how to get it.
name: yale_b
data: data

views:
  surf: {images: faces/yale_b, pattern: "yaleB{subject}/{sample}.png", matcher: surf, cropped: true}
  uclbp: {images: faces/yale_b, pattern: "yaleB{subject}/{sample}.png", matcher: uclbp, cropped: true}

systems:
  faces: {views: [surf, uclbp]}

simulation:
  pairing: as_captured  # both views are of the same photo
