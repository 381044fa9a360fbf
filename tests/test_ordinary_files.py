"""Files as people save them give what a clean one does, or a refusal that names the cause."""

import io
import struct
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from coupdate import InputError, error_rates, load_image, make_matcher
from coupdate.cli import main
from coupdate.config.views import FeatureView, ScoreView
from coupdate.files import digest_file
from coupdate.samples import resolution
from coupdate.samples.contents import sample_digest
from coupdate.samples.images import decode_image
from coupdate.samples.records import read_record
from coupdate.samples.sample import Sample, in_order
from coupdate.samples.templates import TemplateFiles
from coupdate.samples.times import instant
from coupdate.samples.vectors import read_vectors
from coupdate.scores.importing import import_scores
from coupdate.scores.store import samples_table
from coupdate.scores.systems import pair_up
from PIL import Image

RNG = np.random.default_rng(0)
VALUES = (RNG.normal(size=(6, 1, 16)) + 0.5 * RNG.normal(size=(6, 4, 16))).reshape(24, 16)
IDS = pd.DataFrame({"subject": [f"p{k // 4}" for k in range(24)], "sample": [*"abcd"] * 6})
CLEAN = IDS.join(pd.DataFrame(VALUES).add_prefix("e"))
LISTS = IDS.assign(embedding=VALUES.tolist())


def vectors(path, **keys):
    return read_vectors(FeatureView(features=str(path), **keys))


@pytest.mark.parametrize(
    "columns",
    [
        {name: RNG.integers(20, 400, 24) for name in "xywh"},
        {"yaw": RNG.normal(size=24)},
        {"e16": 1.7e9 + RNG.uniform(0, 1e6, 24)},
    ],
    ids=["box", "name", "scale"],
)
def test_columns_that_stand_apart_are_named_and_the_line_shown_mends_it(tmp_path, columns):
    CLEAN.assign(**columns).to_csv(path := tmp_path / "v.csv", index=False)
    with pytest.raises(InputError, match="ignore: ") as refusal:
        vectors(path)
    line = yaml.safe_load(str(refusal.value).split("view: ")[1].split(". Or")[0])
    assert line == {"ignore": list(columns)}
    assert vectors(path, **line).values == pytest.approx(VALUES, abs=1e-6)


def test_vectors_in_cells_parts_and_archives(tmp_path):
    LISTS.to_csv(tmp_path / "text.csv.gz", index=False)
    LISTS.assign(embedding=list(VALUES)).to_csv(tmp_path / "numpy.csv", index=False)
    LISTS.to_parquet(tmp_path / "parts", partition_cols=["subject"])
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(VALUES.reshape(24, 4, 4))
    pq.write_table(pa.table(IDS).append_column("e", tensors), tmp_path / "tensor.parquet")
    for path in tmp_path.iterdir():
        read = vectors(path)
        assert read.values == pytest.approx(VALUES, abs=1e-6), path.name
        assert [each.subject for each in read.samples] == list(IDS["subject"])


def test_a_list_column_takes_only_the_scalars_that_are_named(tmp_path):
    LISTS.assign(box=[[1.0, 2.0]] * 24, age=0.5).to_parquet(path := tmp_path / "v.parquet")
    with pytest.raises(InputError, match=r"'embedding', 'box'.*columns: \[embedding\]"):
        vectors(path)
    assert vectors(path, columns=["embedding", "age"]).values.shape == (24, 17)


@pytest.mark.parametrize("cell", [{"a": 1.0}, b"\xff\0", [{"a": 1.0}]], ids=str)
def test_columns_that_hold_no_numbers_are_refused(tmp_path, cell):
    IDS.assign(embedding=[cell] * 24).to_parquet(path := tmp_path / "v.parquet")
    with pytest.raises(InputError, match="embedding"):
        vectors(path)


def test_manifests_and_arrays(tmp_path):
    CLEAN.to_csv(tmp_path / "v.csv", index=False)
    IDS[::-1].to_csv(manifest := str(tmp_path / "m.csv"), index=False)
    with pytest.raises(InputError, match=r"Row 1 .* must agree"):
        vectors(tmp_path / "v.csv", manifest=manifest)
    IDS[["subject"]].to_csv(manifest, index=False)
    np.savez(path := tmp_path / "v.npz", VALUES)
    assert len(vectors(path, manifest=manifest).samples) == 24
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="one array"):
        vectors(path, manifest=manifest)


@pytest.mark.parametrize(
    "text",
    ["2024-01-01", "2024/1/1", "2024-01", "2024-01-01 00:00:00 UTC", "1704067200", "1704067200000"],
)
def test_dates(text):
    assert instant(text) == "2024-01-01T00:00:00"


def test_sessions_sort_in_time_or_are_refused():
    names = ["Dec 2023", "Feb 2024", "5 Apr 2024"]
    assert [s.session for s in in_order(Sample(n, "p", n) for n in sorted(names))] == names
    with pytest.raises(InputError, match="year first"):
        in_order([Sample("a", "p", "01-02-2024")])


def test_check_says_how_views_are_read_ordered_and_paired(tmp_path, monkeypatch, capsys):
    table = CLEAN.drop(columns="sample").assign(file=[f"{k}.jpg" for k in range(24)])
    table.assign(timestamp=1_700_000_000 + np.arange(24)).to_csv(tmp_path / "a.csv", index=False)
    table.drop(1).to_csv(tmp_path / "b.csv", index=False)
    views = {"a": {"features": "a.csv"}, "b": {"features": "b.csv", "exclude": ["22.jpg"]}}
    study = {"name": "s", "views": views, "systems": {"both": {"views": ["a", "b"]}}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    monkeypatch.chdir(tmp_path)
    main(["check", "study.yaml"])
    printed = capsys.readouterr().out
    assert "features: 16 (e0, e1" in printed and "ordered by: date" in printed
    assert "22 samples by file name" in printed and "excluded: 1 (22.jpg)" in printed
    assert "samples of a left out, with no partner: 2 (1.jpg, 22.jpg)" in printed


@pytest.mark.parametrize(
    "convert",
    [
        *(
            lambda p, top=2**bits - 1: (p * (top / 255)).round().astype("u2")
            for bits in (10, 12, 14)
        ),
        lambda p: (p.astype("i4") - 128) * 256,
        lambda p: (p / 127.5 - 1).astype("f4"),
    ],
)
def test_deep_images(convert):
    pixels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    Image.fromarray(convert(pixels)).save(file := io.BytesIO(), "TIFF")
    assert np.abs(decode_image(file.getvalue()).astype(int) - pixels).max() <= 1


def test_a_pgm_from_windows_is_not_shifted():
    pixels = np.arange(100, 116, dtype=np.uint8).reshape(4, 4)
    assert (decode_image(b"P5\r\n4 4\r\n255\r\n" + pixels.tobytes()) == pixels).all()


def test_iso_and_ansi_records_agree():
    def body(direction):
        return struct.pack(">HHBB", 0x4000 + 100, 200, direction, 60) + bytes(2)

    def sized(version, rest):
        return b"FMR\0" + version + struct.pack(">I", 12 + len(rest)) + rest

    finger = struct.pack(">HH5xB", 197, 197, 1)
    view = bytes(15) + struct.pack(">BBHH5xBB", 0, 0, 197, 197, 0x60, 1) + body(64)
    records = [
        sized(b" 20\0", bytes(6) + finger + body(64)),
        b"FMR\0 20\0" + struct.pack(">H", 38) + bytes(10) + finger + body(45),
        sized(b"030\0", struct.pack(">HBI", 1, 0, 4 + len(view)) + view),
    ]
    for minutiae, per_centimetre in map(read_record, records):
        assert minutiae.tolist() == [[100, 200, 90, 60]] and per_centimetre == (197, 197)


def test_xyt_files_iso_records_and_images_of_one_print_match(data):
    iso = sorted((data / "fingers/fvc2002_db1").glob("*_1.iso"))
    xyt = [data / "nbis/fvc2002_db1/xyt" / f"{path.stem}.xyt" for path in iso]
    matcher, read = make_matcher("templates"), TemplateFiles()
    found = [matcher.extract([read(str(p), sample_digest(p)) for p in each]) for each in (iso, xyt)]
    found.append(make_matcher("minutiae").extract([load_image(p.with_suffix(".tif")) for p in iso]))
    for other in found[0], found[2]:
        scores = matcher.compare(found[1], other)
        assert scores.diagonal().min() > scores[~np.eye(len(iso), dtype=bool)].max()


def test_a_view_may_mix_iso_records_and_xyt_files(data):
    files = [*data.glob("fingers/fvc2002_db1/*_[1-4].iso"), *data.glob("nbis/fvc*/xyt/*_[5-8].xyt")]
    matcher, subjects = make_matcher("templates"), np.array([path.name[:3] for path in files])
    templates = matcher.extract([TemplateFiles()(str(p), sample_digest(p)) for p in files])
    one, other = np.triu_indices(len(files), 1)
    found, same = (
        matcher.compare(templates, templates)[one, other],
        subjects[one] == subjects[other],
    )
    assert error_rates(found[same], found[~same]).eer < 0.05


@pytest.mark.parametrize("dpi", [250, 1000])
def test_prints_far_from_their_dpi_are_refused_with_the_likely_one(data, tmp_path, dpi):
    files = []
    for path in sorted((data / "fingers/fvc2002_db1").glob("*_2.tif")):
        image = Image.fromarray(load_image(path))
        image.resize([side * dpi // 500 for side in image.size]).save(copy := tmp_path / path.name)
        files.append((str(copy), sample_digest(copy)))
    resolution.check_prints(files, dpi)
    with pytest.raises(InputError, match=f"Set dpi: {dpi}"):
        resolution.check_prints(files, 500)


def scores(path, **keys):
    return import_scores(ScoreView(scores=str(path), higher_is="similar", **keys))


def trials(least=-99):
    names, matrix = IDS["subject"] + "_" + IDS["sample"], np.rint(VALUES @ VALUES.T + 8)
    pairs = zip(*np.triu_indices(24, 1), strict=True)
    return [(names[i], names[j], matrix[i, j]) for i, j in pairs if matrix[i, j] >= least]


def test_trials_are_read_and_cut_bozorth3_output_is_not(tmp_path):
    keys, path = {"pattern": "{subject}_{sample}", "symmetric": True}, tmp_path / "scores.txt"
    path.write_text("".join(f"{a} {b} {score}\n" for a, b, score in trials()))
    read = scores(path, format="trials", **keys)
    assert list(read.pairs.score) == [score for *_, score in trials()] and read.about.complete
    path.write_text("".join(f"{score:.0f} {a} {b}\n" for a, b, score in trials(least=10)))
    with pytest.raises(InputError, match="-T"):
        scores(path, format="bozorth3", **keys)


def test_attack_rows_histograms_and_a_matrix_from_pandas(tmp_path):
    matrix = pd.DataFrame(5 * np.eye(6) + RNG.random((6, 6)), range(1, 7), [*"123456"])
    matrix.to_parquet(tmp_path / "m.parquet")
    read = scores(tmp_path / "m.parquet", format="matrix")
    assert read.pairs.score == pytest.approx(matrix.to_numpy().ravel())

    table = matrix.rename_axis("probe_subject").reset_index()
    table = table.melt("probe_subject", var_name="reference_subject", value_name="score")
    attacks = table[:6].assign(probe_attack_type="print")
    pd.concat([table, attacks]).to_csv(tmp_path / "bob.csv", index=False)
    read = scores(tmp_path / "bob.csv", format="bob")
    assert len(read.pairs.score) == 36 and "6 rows" in read.about.remarks[0]

    np.savetxt(tmp_path / "genuine.txt", RNG.integers(40, 200, 100), "%d")
    np.savetxt(counts := str(tmp_path / "counts.txt"), 5000 * 0.8 ** np.arange(60), "%d")
    with pytest.raises(InputError, match="histogram"):
        scores(tmp_path / "genuine.txt", format="lists", impostor_scores=counts)


def test_a_score_file_is_parsed_once_and_again_only_if_its_store_is_lost(workspace):
    table = pd.DataFrame(trials(), columns=["probe", "reference", "score"])
    table.to_csv(workspace.path / "s.csv", index=False)
    view = {"scores": "s.csv", "higher_is": "similar", "pattern": "{subject}_{sample}"}
    config = {"views": {"v": view | {"symmetric": True, "exclude": ["p0"]}}}
    store, log = (workspace.results / name for name in ("scores/v", "logs/import_scores/v.log"))
    assert workspace.run(config, "scores").jobs and "Parsing" not in log.read_text()
    assert len(pd.read_parquet(store)) == 20 * 19 / 2
    first = digest_file(store / "scores.parquet")
    (store / "scores.parquet").unlink()
    assert workspace.run(config, "scores").jobs and "Parsing" in log.read_text()
    assert digest_file(store / "scores.parquet") == first


def test_records_whose_resolution_cannot_be_right_are_refused(data, tmp_path):
    files = []
    for path in sorted((data / "fingers/fvc2002_db1").glob("*_1.iso")):
        record = bytearray(path.read_bytes())
        record[18:22] = struct.pack(">HH", 38, 38)  # 96 dpi
        (copy := tmp_path / path.name).write_bytes(record)
        files.append((str(copy), sample_digest(copy)))
    resolution.check_templates(files, TemplateFiles(trust_headers=False))
    with pytest.raises(InputError, match="trust_headers: false and dpi: 500"):
        resolution.check_templates(files, TemplateFiles())


def test_a_deep_tiff_whose_zero_is_white():
    pixels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    Image.fromarray(257 * (255 - pixels.astype("u2"))).save(file := io.BytesIO(), "TIFF")
    black_is_zero, white_is_zero = (struct.pack("<HHIH", 262, 3, 1, value) for value in (1, 0))
    assert (decode_image(file.getvalue().replace(black_is_zero, white_is_zero)) == pixels).all()


def test_one_name_in_common_is_chance():
    views = [
        SimpleNamespace(
            samples=samples_table([Sample(name, "p", capture=name) for name in names], {}, {}),
            subjects=["p"],
        )
        for names in ("abcd", "defg")
    ]
    how, (member,) = pair_up(views, chimeric=False, seed=0)
    assert how == "their order" and member.rows.tolist() == [[0, 1, 2, 3]] * 2
