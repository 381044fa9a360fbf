import cv2
import numpy as np
import pytest
from coupdate import load_image, make_matcher
from coupdate.matchers.base import Failure
from coupdate.matchers.faces import alignment, surf
from coupdate.matchers.faces.uclbp import lbp_codes, uniform_bins
from coupdate.synthetic.faces import portraits
from scipy.spatial.distance import cdist
from skimage.feature import local_binary_pattern
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import additive_chi2_kernel


@pytest.fixture(scope="module")
def faces():
    return [
        image for seed in range(4) for image in portraits(np.random.default_rng(seed), 1, 3, 1.0)
    ]


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_lbp_codes_agree_with_scikit_image(faces, radius):
    image = faces[0]
    ours, theirs = lbp_codes(image, radius), local_binary_pattern(image, 8, radius).astype(np.uint8)
    # Where an interpolated point ties with its centre, scikit-image's answer is a rounding error.
    assert (ours == theirs).mean() > 0.99
    noise = np.random.default_rng(0).integers(0, 256, (50, 60), np.uint8)
    assert np.array_equal(lbp_codes(noise, radius), local_binary_pattern(noise, 8, radius))
    bins = uniform_bins()[lbp_codes(noise, radius)].ravel()
    labels = local_binary_pattern(noise, 8, radius, "nri_uniform").ravel()
    assert len(set(zip(bins, labels, strict=True))) == len(set(bins)) == len(set(labels))


def test_uclbp_scores_are_chi_square(faces):
    matcher = make_matcher("uclbp", cropped=True)
    features = matcher.extract(faces)
    expected = additive_chi2_kernel(np.array(features, float)) / (196 * 224)
    assert matcher.compare(features, features) == pytest.approx(expected, rel=1e-5)


def test_surf_scores_agree_with_brute_force(faces):
    matcher = make_matcher("surf", cropped=True)
    features = matcher.extract(faces[:6])
    scores = matcher.compare(features, features[:])  # a copy, so that nothing is mirrored
    assert np.array_equal(scores, scores.T)
    for (i, j), score in np.ndenumerate(scores):
        a, b = features[i][:, None], features[j]
        one, other = a["descriptor"].astype(float), b["descriptor"].astype(float)
        distance = ((one - other) ** 2 / (abs(one) + abs(other) + 1e-9)).sum(axis=2)
        near = (
            (abs(a["x"] - b["x"]) <= 16)
            & (abs(a["y"] - b["y"]) <= 16)
            & (a["bright"] == b["bright"])
        )
        distance = np.where(near, distance, np.inf).clip(max=surf.UNMATCHED)
        assert score == pytest.approx(-np.r_[distance.min(0), distance.min(1)].mean(), abs=1e-4)


@pytest.mark.parametrize("size", [(98, 112), (16, 16)], ids=["fewer images than pixels", "more"])
@pytest.mark.parametrize("most_for_gram", [0, 1000], ids=["Lanczos", "Gram"])
def test_eigenfaces_agree_with_scikit_learn(size, most_for_gram, monkeypatch):
    monkeypatch.setattr("coupdate.matchers.faces.pca.MOST_FOR_GRAM", most_for_gram)
    images = [cv2.resize(image, size) for image in portraits(np.random.default_rng(0), 30, 10, 1.0)]
    matcher = make_matcher("pca", components=5)
    features = matcher.extract(images)
    expected = PCA(5, svd_solver="full").fit_transform(np.reshape(images, (300, -1)).astype(float))
    assert matcher.compare(features, features) == pytest.approx(
        -cdist(expected, expected), abs=0.01
    )


def test_given_eyes_land_on_their_places():
    image = np.zeros((300, 400), np.uint8)
    for eye in (120, 100), (250, 160):
        cv2.circle(image, eye, 3, 255, -1)
    face = alignment.align(image, [250, 160, 120, 100])
    assert (
        face.shape == (224, 196) and face[80, 56] > 200 and face[80, 140] > 200 and face.mean() < 1
    )


def test_no_face_is_a_failure_to_acquire():
    noise = np.random.default_rng(0).integers(0, 256, (200, 180), np.uint8)
    features = make_matcher("uclbp").extract([noise, noise * 0, noise[:5, :5]])
    assert all(isinstance(each, Failure) for each in features)
    assert "cropped: true" in features[0].reason


def test_faces_are_found_and_follow_a_rotation(data):
    photos = [load_image(path) for path in sorted(data.glob("faces/faces94/*/*/*.7.jpg"))]
    assert (
        np.mean([isinstance(f, np.ndarray) for f in make_matcher("uclbp").extract(photos)]) >= 0.98
    )
    turn, errors = (
        cv2.getRotationMatrix2D((90, 100), 10, 2.0) + np.array([[0, 0, 200], [0, 0, 150]]),
        [],
    )
    for photo in photos[::5]:
        expected = np.c_[np.reshape(alignment.find_eyes(photo), (2, 2)), [1, 1]] @ turn.T
        found = alignment.find_eyes(cv2.warpAffine(photo, turn, (640, 480), borderValue=90))
        errors.append(
            np.abs(expected.ravel() - found).max() / np.linalg.norm(expected[0] - expected[1])
        )
    assert np.median(errors) < 0.1


def test_eyes_from_a_manifest_and_a_fixed_training_set(workspace):
    workspace.images(subjects=3)
    paths = sorted(workspace.path.glob("images/face/*/*"))
    rows = [f"{path.parent.name}/{path.name},{path.parent.name},28,40,70,40" for path in paths]
    (workspace.path / "m.csv").write_text(
        "\n".join(["file,subject,left_eye_x,left_eye_y,right_eye_x,right_eye_y", *rows])
    )
    view = {"images": "images/face", "manifest": "m.csv"}
    views = {
        "lbp": view | {"matcher": "uclbp"},
        "pca": view | {"matcher": "pca", "training": "images/face/s001", "components": 3},
    }
    assert workspace.run({"views": views}, "matchers").jobs["fit_matcher"] == 1
    assert not workspace.table("matchers")["failed_samples"].any()
    (workspace.path / "m.csv").write_text(
        (workspace.path / "m.csv").read_text().replace("s003,28", "s003,29")
    )
    jobs = workspace.run({"views": views}, "scores").jobs
    assert (jobs["fit_matcher"], jobs["extract_features"]) == (0, 2)
