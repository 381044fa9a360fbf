import struct

import cv2
import numpy as np
import pytest
from coupdate import error_rates, load_image, make_matcher
from coupdate.errors import FailureToAcquire
from coupdate.files import digest_file
from coupdate.matchers.base import Failure
from coupdate.matchers.minutiae.extractor import analyse
from coupdate.matchers.minutiae.skeleton import thin
from coupdate.samples.templates import TemplateFiles
from coupdate.synthetic.prints import impressions
from numpy.lib.recfunctions import repack_fields
from scipy.ndimage import label

from tests.photos import quality_gate


@pytest.fixture(scope="module")
def prints():
    """Three impressions each of four fingers."""
    return [
        image for seed in range(4) for image in impressions(np.random.default_rng(seed), 1, 3, 1.0)
    ]


def scores_of(matcher, samples):
    features = matcher.extract(samples)
    return matcher.compare(features, features)


def rates_of(scores, per_subject):
    one, other = np.triu_indices(len(scores), 1)
    scores, same = np.nan_to_num(scores[one, other]), one // per_subject == other // per_subject
    return error_rates(scores[same], scores[~same])


def test_scores_separate_fingers_and_depend_on_the_pair_alone(prints):
    matcher = make_matcher("minutiae")
    features = matcher.extract(prints)
    scores = matcher.compare(features, features[:])  # a copy, so that nothing is mirrored
    assert scores.dtype == np.float32 and np.array_equal(scores, scores.T)
    assert rates_of(scores, 3).zero_far == 0
    assert scores_of(make_matcher("minutiae"), [prints[7], prints[2]])[0, 1] == scores[7, 2]


@pytest.mark.parametrize("degrees", [30, -90, 180])
def test_a_rotated_print_still_matches(prints, degrees):
    roomy = cv2.copyMakeBorder(prints[0], 50, 50, 80, 80, cv2.BORDER_REPLICATE)
    turn = cv2.getRotationMatrix2D((200, 200), degrees, 1)
    rotated = cv2.warpAffine(roomy, turn, (400, 400), borderValue=240)
    scores = scores_of(make_matcher("minutiae"), [rotated, *prints[1:]])[0]
    assert scores[1:3].min() > 1.5 * scores[3:].max()


def test_templates_stored_without_a_flow_still_match(prints):
    matcher = make_matcher("minutiae")
    features = matcher.extract(prints)
    stored = repack_fields(features[0][["values", "code"]])
    scores = matcher.compare([stored], features[1:])[0]
    assert scores[:2].min() > 1.5 * scores[2:].max()


def test_dpi_rescales(prints):
    large = make_matcher("minutiae", dpi=1000).extract([cv2.resize(prints[0], None, fx=2, fy=2)])
    matcher = make_matcher("minutiae")
    scores = matcher.compare(large, matcher.extract(prints))[0]
    assert scores[:3].min() > 1.5 * scores[3:].max()


def test_blank_noise_and_tiny_images_are_failures(prints):
    noise = np.random.default_rng(0).integers(0, 256, (400, 333), np.uint8)
    ramp = np.tile(np.arange(256, dtype=np.uint8), (256, 1))
    images = [
        noise * 0,
        noise,
        cv2.blur(noise, (3, 3)),
        ramp,
        prints[0][100:130, 100:130],
        noise[:1, :1],
    ]
    matcher = make_matcher("minutiae")
    features = matcher.extract(images)
    assert all(isinstance(each, Failure) for each in features)
    assert np.isnan(matcher.compare(features, matcher.extract(prints[:1]))).all()


def test_a_spiral_in_the_phase_is_found_as_one_minutia():
    y, x = np.indices((240, 240))
    spots = np.array([70 + 80j, 160 + 150j])
    phase = 2 * np.pi * x / 9 + np.angle(x + 1j * y - spots[0]) - np.angle(x + 1j * y - spots[1])
    found = analyse(np.uint8(128 + 100 * np.cos(phase))).minutiae
    found = found[np.argsort(found[:, 0])]
    assert np.abs(found[:, 0] + 1j * found[:, 1] - spots).max() < 8
    assert np.sin(found[:, 2]).prod() < -0.9  # along the ridges, and opposed


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_every_ridge_and_every_hole(seed):
    blobs = np.pad(
        cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(60, 60)), (0, 0), 2) > 0, 1
    )
    skeleton = thin(blobs).astype(bool)
    assert (skeleton <= blobs).all() and skeleton.sum() < blobs.sum() / 3
    assert label(skeleton, np.ones((3, 3)))[1] == label(blobs, np.ones((3, 3)))[1]
    assert label(~skeleton)[1] == label(~blobs)[1]


def read(path, **options):
    return TemplateFiles(**options)(str(path), digest_file(path))


def test_the_three_template_formats_describe_one_print(prints, tmp_path):
    minutiae = analyse(prints[0]).minutiae
    x, y, quality = minutiae[:, 0].round(), minutiae[:, 1].round(), 100 * minutiae[:, 3]
    theta = np.degrees(-minutiae[:, 2]) % 360
    np.savetxt(tmp_path / "nist", np.c_[x, 300 - y, (theta + 180) % 360, quality], "%d")
    np.savetxt(tmp_path / "m1", np.c_[x, y, theta / 2, quality], "%d")
    body = b"".join(
        struct.pack(">HHBB", 2 * int(a) | 0x4000, 2 * int(b), int(t / 360 * 256), int(q))
        for a, b, t, q in np.c_[x, y, theta, quality]
    )
    (tmp_path / "iso").write_bytes(
        b"FMR\0 20\0" + struct.pack(">I6xHH5xB", 28 + len(body), 394, 394, len(x)) + body
    )

    others = [read(tmp_path / "nist"), read(tmp_path / "m1", xyt="m1"), read(tmp_path / "iso")]
    scores = scores_of(make_matcher("templates"), [minutiae, *others])[0]
    assert scores[1:] == pytest.approx(scores[0], rel=0.15)
    with pytest.raises(FailureToAcquire, match="set xyt: nist"):
        read(tmp_path / "nist", xyt="m1")
    (tmp_path / "iso").write_bytes((tmp_path / "iso").read_bytes()[:50])
    with pytest.raises(FailureToAcquire, match="not a whole ISO"):
        read(tmp_path / "iso")


def prints_of(data, name):
    return [
        load_image(p) for p in sorted((data / "fingers" / name).iterdir()) if p.suffix != ".iso"
    ]


def fvc_rates(data, matcher):
    names = "fvc2002_db1", "fvc2002_db3", "fvc2002_db4", "fvc2004_db1"
    rates = [rates_of(scores_of(matcher, prints_of(data, name)), 8) for name in names]
    return np.mean([(each.eer, each.zero_far) for each in rates], axis=0)


def test_accuracy_on_fvc(data):
    matcher = make_matcher("minutiae")
    eer, zero_far = fvc_rates(data, matcher)
    assert eer < 0.012 and zero_far < 0.035
    hard = rates_of(scores_of(matcher, prints_of(data, "fvc2004_db2")), 8)
    assert hard.eer < 0.04 and hard.zero_far < 0.15


@pytest.mark.parametrize("name", ["minutiae", pytest.param("nbis", marks=pytest.mark.slow)])
def test_dropping_the_worst_prints_lowers_frr_more_than_dropping_any(data, name):
    if name == "nbis":
        pytest.importorskip("nbis")
    gate = quality_gate(make_matcher(name), prints_of(data, "fvc2004_db2"), np.arange(80) // 8)
    assert gate["worst"] < gate["random"] - 0.01


def test_creases_leave_few_false_minutiae(prints):
    creased = prints[0].copy()
    for offset in range(-200, 300, 23):
        cv2.line(creased, (0, offset), (240, offset + 170), 240, 2)
    clean, found = (analyse(image).minutiae[:, :2] @ [1, 1j] for image in (prints[0], creased))
    assert (abs(found[:, None] - clean).min(axis=1) < 12).mean() > 0.7
    assert len(found) > 0.7 * len(clean)


@pytest.mark.slow
def test_accuracy_with_leader_minutiae(data):
    pytest.importorskip("pyfing")
    assert fvc_rates(data, make_matcher("minutiae", extractor="leader"))[0] < 0.03


def test_templates_through_the_workflow(workspace, data):
    views = {
        "xyt": {"templates": "nbis/fvc2002_db1/xyt", "pattern": "{subject}_{sample}.xyt"},
        "iso": {"templates": "fingers/fvc2002_db1", "pattern": "{subject}_{sample}.iso"},
    }
    assert workspace.run({"data": str(data), "views": views}, "matchers").jobs
    assert (
        workspace.table("matchers")["eer"] < 0.043
    ).all()  # bozorth3's EER on the same .xyt files
