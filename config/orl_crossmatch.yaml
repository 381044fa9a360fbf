# ORL faces with CrossMatch fingers, on the paper's own matchers. Needs the `nbis` extra.
# Say where the folders are, here or on the command line:
#   --config "views={face: {images: /path/to/orl}, finger: {images: /path/to/crossmatch}}"
name: orl_crossmatch
data: data

views:
  face: {images: faces/orl, pattern: "s{subject}/{sample}.pgm", matcher: pca, components: 50}
  finger: {images: fingers/crossmatch, pattern: "{subject}_{sample}.png", matcher: nbis}

systems:
  M2: {views: [face, finger], chimeric: true}  # the two sets are of different people
