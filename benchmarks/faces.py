import cv2
import numpy as np
from coupdate import make_matcher
from coupdate.matchers.faces.alignment import at_standard_size
from skimage.feature import local_binary_pattern
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import additive_chi2_kernel

from benchmarks.common import SPEED, against, images, seconds, show


def skimage_histograms(face):
    codes = local_binary_pattern(face, 8, 2, "nri_uniform").astype(int)
    cells = codes.reshape(8, 28, 7, 28).swapaxes(1, 2).reshape(56, -1)
    return np.bincount((cells + 59 * np.arange(56)[:, None]).ravel(), minlength=56 * 59)


def main():
    orl = images("faces/orl", "*/*.pgm")
    faces = [at_standard_size(face) for face in orl]
    uclbp, surf = (make_matcher(n, cropped=True, normalise_light=False) for n in ("uclbp", "surf"))
    histograms, keypoints = uclbp.extract(faces), surf.extract(faces[:100])
    matrix = np.array(histograms, np.float32)
    descriptors = [points["descriptor"].astype(np.float32) for points in keypoints]
    brute_force, pixels = cv2.BFMatcher(), np.array(orl, np.float32).reshape(len(orl), -1)
    cases = [  # a copy of the references, or each pair would be scored only once
        (
            "`uclbp` extraction",
            "scikit-image",
            len(faces),
            lambda: uclbp.extract(faces),
            lambda: [skimage_histograms(face) for face in faces],
        ),
        (
            "`uclbp` comparison",
            "scikit-learn",
            len(faces) ** 2,
            lambda: uclbp.compare(histograms, histograms[:]),
            lambda: additive_chi2_kernel(matrix),
        ),
        (
            "`surf` comparison",
            "OpenCV BFMatcher",
            len(keypoints) ** 2,
            lambda: surf.compare(keypoints, keypoints[:]),
            lambda: [brute_force.match(a, b) for a in descriptors for b in descriptors],
        ),
        (
            "`pca` fit and extraction",
            "scikit-learn, exact",
            len(orl),
            lambda: make_matcher("pca").extract(orl),
            lambda: PCA(50, svd_solver="full").fit_transform(pixels),
        ),
    ]
    show(
        SPEED,
        [
            against(name, peer, *(1e6 * seconds(work) / count for work in works), "µs")
            for name, peer, count, *works in cases
        ],
    )
