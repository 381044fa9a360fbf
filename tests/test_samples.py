import numpy as np
import pytest
from coupdate import InputError, load_image
from coupdate.config.views import ImageView
from coupdate.errors import FailureToAcquire
from coupdate.samples.duplicates import find_duplicates
from coupdate.samples.listing import list_files
from coupdate.samples.pattern import Pattern
from coupdate.samples.sample import Sample
from PIL import Image

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)
CLEAN = Image.fromarray(PIXELS)


def rotated_with_exif(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    CLEAN.rotate(90, expand=True).save(path, "PNG", exif=exif)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: Image.fromarray(PIXELS.astype(np.uint16) * 257).save(path, "PNG"),
        lambda path: Image.fromarray(PIXELS.astype(np.uint16) * 256).save(path, "TIFF"),
        lambda path: Image.fromarray(np.float32(PIXELS / 255)).save(path, "TIFF"),
        lambda path: CLEAN.convert("P").save(path, "PNG"),
        lambda path: CLEAN.convert("RGBA").save(path, "PNG"),
        lambda path: CLEAN.convert("CMYK").save(path, "TIFF"),
        rotated_with_exif,
    ],
)
def test_any_encoding_gives_the_clean_image(tmp_path, save):
    save(tmp_path / "image")
    assert np.array_equal(load_image(tmp_path / "image"), PIXELS)


def test_wsq(data):
    decoded, expected = (
        load_image(data / "formats" / name) for name in ("sample.wsq", "sample.png")
    )
    assert np.abs(decoded.astype(int) - expected).max() <= 1


def test_damaged_and_huge_images_are_failures(tmp_path):
    CLEAN.save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(FailureToAcquire, match="damaged"):
        load_image(path)
    Image.new("1", (8000, 8000)).save(path)
    with pytest.raises(FailureToAcquire, match="limit"):
        load_image(path)


@pytest.mark.parametrize(
    ("pattern", "name", "identity"),
    [
        ("{subject}_{sample}.png", "012_3_1.png", ("012_3", "", "1")),
        ("{group}/{subject}/{session}-{sample}.jpg", "f/007/2-1.JPG", ("007", "2", "1")),
        ("{subject}/{subject}.{sample}.jpg", "a.b/a.b.3.jpg", ("a.b", "", "3")),
        ("{{x}} {subject}+{sample}.png", "{x} Zoe\u0308+1.png", ("Zo\u00eb", "", "1")),
    ],
)
def test_patterns(pattern, name, identity):
    assert Pattern(pattern).match(name)[1:4] == identity


def test_strays_are_skipped_and_samples_come_in_natural_order(tmp_path):
    strays = ["a/._1.png", "a/Thumbs.db", "a/README", "a/notes", "a/1.txt", "old/a/1.png"]
    for name in ["a/10.png", "a/2.PNG", "a/3", "{b} é/1.png", *strays]:
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text("no image")
    CLEAN.save(tmp_path / "a/3", "PNG")
    listing = list_files(str(tmp_path), ImageView(images="", pattern="{subject}/{sample}.png"))
    assert [sample.sample for sample in listing.samples] == [
        "a/2.PNG",
        "a/3",
        "a/10.png",
        "{b} é/1.png",
    ]
    assert listing.skipped == sorted(strays)


def listed(folder, manifest):
    for name in "xyz":
        (folder / name).touch()
    (folder / "m.csv").write_text(manifest)
    return list_files(str(folder), ImageView(images="", manifest=str(folder / "m.csv"))).samples


def test_a_manifest_orders_by_date_and_keeps_ids_as_text(tmp_path):
    samples = listed(
        tmp_path, "File;Subject;Date\nx;007;2024-03-01\ny;007;2024/01/31\nz;NA;2020-01-01"
    )
    assert [sample[:2] for sample in samples] == [("y", "007"), ("x", "007"), ("z", "NA")]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("file,subject,date\nx,a,01/02/2024\n", "line 2: write the date"),
        ("file,subject\nx,a\nx,b\n", "line 3: the sample 'x' is in line 2"),
        ("file,subject\nx,a\ny,\n", "line 3: the 'subject' cell is empty"),
        ("file,subject\nw,a\n", "such as 'w'"),
        ("file,subjet\nx,a\n", "Did you mean 'subjet'"),
    ],
)
def test_faults_in_a_manifest(tmp_path, manifest, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, manifest)


def test_a_copy_under_another_subject_takes_the_original_with_it():
    samples = [Sample(str(index), subject) for index, subject in enumerate("aaabb")]
    assert find_duplicates(samples, ["x", "x", "y", "y", "z"]).keys() == {1, 2, 3}
