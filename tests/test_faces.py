import shutil
from itertools import pairwise

import cv2
import numpy as np
import pytest
from coupdate import Policy, load_image, make_matcher
from coupdate.matchers.base import Failure
from coupdate.matchers.faces import alignment, surf
from coupdate.matchers.faces.cascades import find_eyes
from coupdate.matchers.faces.light import even_light
from coupdate.matchers.faces.uclbp import lbp_codes, uniform_bins
from coupdate.synthetic.faces import portraits
from scipy.spatial.distance import cdist
from skimage.feature import local_binary_pattern
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import additive_chi2_kernel

from tests.photos import CHANGES, beside, eer_of, faces94, labelled, placed, quality_gate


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
    face = alignment.align(image, alignment.left_first([250, 160, 120, 100]))
    assert (
        face.shape == (224, 196) and face[80, 56] > 200 and face[80, 140] > 200 and face.mean() < 1
    )


def test_no_face_is_a_failure_to_acquire():
    noise = np.random.default_rng(0).integers(0, 256, (200, 180), np.uint8)
    features = make_matcher("uclbp").extract([noise, noise * 0, noise[:5, :5]])
    assert all(isinstance(each, Failure) for each in features)
    assert "cropped: true" in features[0].reason


@pytest.fixture(params=["uclbp", "dlib"])
def finder(request):
    """A matcher of each kind of face detector."""
    if request.param == "uclbp":
        return make_matcher("uclbp")
    return make_matcher("dlib", models=request.getfixturevalue("dlib_models"))


@pytest.mark.parametrize("change", CHANGES)
def test_a_tilted_sideways_or_small_face_matches_its_plain_photo(data, finder, change):
    rng, count = np.random.default_rng(0), 2 if change == "small" else 10
    photos = faces94(data, 30, 2)
    plain = finder.extract(photos[::2])
    changed = finder.extract([CHANGES[change](photo, rng) for photo in photos[1 : 2 * count : 2]])
    scores = finder.compare(changed, plain)
    assert not np.isnan(scores).any() and scores.argmax(axis=1).tolist() == list(range(count))


def test_a_photo_of_two_people_is_a_failure_but_one_far_behind_is_no_rival(data, finder):
    rng, photos = np.random.default_rng(0), faces94(data, 13, 1)
    pairs = [beside(one, other, rng) for one, other in pairwise(photos)]
    assert all("two faces" in each.reason for each in finder.extract(pairs))
    behind = np.hstack([placed(photos[0], (240, 300)), placed(photos[1], (240, 300), scale=0.3)])
    assert finder.compare(finder.extract([behind]), finder.extract(photos)).argmax() == 0


def test_found_eyes_follow_a_known_motion(data):
    turn, errors = (
        cv2.getRotationMatrix2D((90, 100), 25, 2.0) + np.c_[np.zeros((2, 2)), [200, 150]],
        [],
    )
    for photo in faces94(data, 20, 1):
        expected = np.c_[np.reshape(find_eyes(photo), (2, 2)), [1, 1]] @ turn.T
        found = find_eyes(cv2.warpAffine(photo, turn, (640, 480), borderValue=90))
        errors.append(
            np.abs(expected.ravel() - found).max() / np.linalg.norm(expected[0] - expected[1])
        )
    assert np.median(errors) < 0.06 and max(errors) < 0.2


def test_light_from_one_side_hardly_changes_a_normalised_face(faces):
    shaded = np.uint8(faces[0] * np.linspace(0.25, 1, faces[0].shape[1]))
    plain, even = (
        np.corrcoef(f(faces[0]).ravel(), f(shaded).ravel())[0, 1] for f in (np.float32, even_light)
    )
    assert even > 0.97 > 0.9 > plain


def test_normalising_the_light_on_yale_b(data):
    images, people = labelled(data, "yale_b/*/*.png", 8)
    eer = [
        eer_of(make_matcher("uclbp", cropped=True, normalise_light=on), images, people)
        for on in (True, False)
    ]
    assert eer[0] < 0.25 and eer[1] > 0.4


@pytest.mark.parametrize("name", ["pca", "uclbp", "surf"])
def test_dropping_the_worst_faces_lowers_frr_more_than_dropping_any(data, name):
    images, people = labelled(data, "orl/*/*.pgm")
    gate = quality_gate(make_matcher(name, cropped=True), images[:200], people[:200])
    assert gate["worst"] < gate["random"] - 0.01


def test_dlib_on_cropped_faces(data, dlib_models):
    matcher = make_matcher("dlib", models=dlib_models, cropped=True)
    assert eer_of(matcher, *labelled(data, "orl/*/*.pgm", 3)) < 0.01
    images, people = labelled(data, "yale_b/*/*.png", 12)
    gate = quality_gate(matcher, images, people)
    assert gate["eer"] < 0.06 and gate["worst"] < gate["random"] - 0.01


@pytest.mark.slow
def test_dlibs_vectors_give_a_policy_that_runs_without_the_models(workspace, data, dlib_models):
    models = workspace.path / "models"
    models.mkdir()
    view = {"images": str(data / "faces/orl"), "pattern": "s{subject}/{sample}.pgm"}
    view |= {"matcher": "dlib", "models": "models", "cropped": True, "samples_per_subject": 4}
    config = {"views": {"v": view}, "decision": {"folds": 2, "galleries": ["average"]}}
    assert "github.com/davisking/dlib-models" in workspace.run(config, "decision").error
    for file in make_matcher("dlib", models=dlib_models).model_files:
        (models / file.name).symlink_to(file)
    assert workspace.run(config, "decision").jobs["extract_features"]
    shutil.rmtree(models)
    policy = Policy.load(workspace.results / "policies/v.policy")
    images = [load_image(data / f"faces/orl/{name}.pgm") for name in ("s1/1", "s1/7", "s2/7")]
    first, own, other = make_matcher("dlib", models=dlib_models, cropped=True).extract(images)
    account = policy.enrol([first], subject="1")
    assert [policy.attempt(account, each).accepted for each in (own, other)] == [True, False]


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
