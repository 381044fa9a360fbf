import re

import numpy as np
import pandas as pd
import pytest
from coupdate import InputError
from coupdate.config.views import ScoreView
from coupdate.samples import tables
from coupdate.scores.export import export_bob, export_csv, export_missing_pairs
from coupdate.scores.importing import import_scores
from coupdate.scores.store import Store, write_store

IDS = [f"{subject}_{sample}" for subject in ("007", "7", "NA") for sample in (1, 2)]
SCORES = {
    (probe, reference): round(0.101 + 0.013 * i + 0.002 * j + (probe[:-2] == reference[:-2]) / 2, 4)
    for i, probe in enumerate(IDS)
    for j, reference in enumerate(IDS)
    if i != j
}
TABLE = "probe,reference,score\n" + "".join(f"{p},{r},{s:.4f}\n" for (p, r), s in SCORES.items())
MATRIX = (
    ",".join(["", *IDS])
    + "".join(f"\n{p}," + ",".join(f"{SCORES.get((p, r), 1):.4f}" for r in IDS) for p in IDS)
    + "\n"
)
BY_PATTERN = {"pattern": "{subject}_{sample}"}


@pytest.fixture
def read(tmp_path):
    def read(text, **view):
        (tmp_path / "scores").write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_scores(
            ScoreView(**{"scores": str(tmp_path / "scores"), "higher_is": "similar"} | view)
        )

    return read


def as_dict(imported):
    ids = imported.samples["sample"]
    return {(ids[p], ids[r]): round(float(s), 4) for p, r, s in zip(*imported.pairs, strict=True)}


SAVED_AS = {
    "clean": lambda text: text,
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(\d)\.(\d+)", r'"\1,\2"', text),
    "semicolons": lambda text: text.replace(",", ";"),
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace(",", "\t"),
    "case and spaces": (
        lambda text: text.replace("probe,reference,score", " Probe,GALLERY,Score ").replace(
            ",", " , "
        )
    ),
    "empty rows": lambda text: text.replace(
        "\n", "\n\n  \n" + "," * text.splitlines()[1].count(",") + "\n"
    ),
    "title": lambda text: "Scores of May, by the vendor\n\n" + text,
    "no last line break": lambda text: text.rstrip(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(
    ("format", "text"), [("table", TABLE), ("matrix", MATRIX)], ids=["table", "matrix"]
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, format, text, saved_as):
    imported = read(SAVED_AS[saved_as](text), format=format, **BY_PATTERN)
    assert as_dict(imported) == SCORES
    assert set(imported.samples["subject"]) == {"007", "7", "NA"}
    assert imported.about.complete


def test_a_short_diagonal_is_not_a_file_cut_short(read):
    plain = MATRIX.replace("1.0000", "1").rstrip()
    assert as_dict(read(plain, format="matrix", **BY_PATTERN)) == SCORES
    with pytest.raises(InputError, match="line 7: the file seems cut short"):
        read(MATRIX[:-4], format="matrix", **BY_PATTERN)


def test_blocks_and_parquet_give_the_same(read, monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 100)
    assert as_dict(read(TABLE, **BY_PATTERN)) == SCORES
    frame = pd.DataFrame(
        [(*pair, score) for pair, score in SCORES.items()], columns=["a", "b", "c"]
    )
    assert (
        as_dict(read(frame.to_parquet(), probe="a", reference="b", score="c", **BY_PATTERN))
        == SCORES
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TABLE + "007_1,007_2,0.9\n",
            "line 32: '007_1' against '007_2' has another score in line 2",
        ),
        (TABLE + "\nx_1,007_2,inf\n", "line 33: 'score' is infinite"),
        (TABLE + "x_1,007_2,high\n", "line 32: 'high' in column 'score' is not a number"),
        (TABLE + "x_1,007", "line 32: 2 cell"),
        (TABLE[:-3], "line 31: the file seems cut short"),
        (TABLE[:-7], "line 31: the file seems cut short"),
        (TABLE + ",007_2,0.5\n", "line 32: the 'probe' cell is empty"),
        (TABLE + "x,007_2,0.5\n", "line 32: 'x' does not fit the pattern"),
        (
            "probe;reference;score\na_1;a_2;1,234\na_1;b_1;987\n",
            "decimal mark or a thousands separator",
        ),
        (TABLE.replace("score", "scores", 1), "no column 'score'. Did you mean 'scores'"),
        (TABLE.replace(",0.", ",-0."), "Set 'higher_is: different'"),
        (TABLE.replace(",0.", ",0.9999999"), "seventh digit"),
        (TABLE.encode("utf-16"), "not UTF-8"),
        ("probe,reference,score\n", "no rows"),
        (re.sub(r"0\.\d+", "", TABLE), "every one is empty or a failure"),
        ("probe,reference,score\na_1,a_1,1\nb_1,b_1,1\n", "has no genuine scores"),
        ("", "is empty"),
    ],
    ids=lambda value: value[-40:] if len(value) < 80 else "",
)
def test_faults_name_their_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, **BY_PATTERN)


def test_distances_are_negated_and_their_units_kept(read):
    imported = read(TABLE.replace(",0.", ",-0."), higher_is="different", **BY_PATTERN)
    assert as_dict(imported) == SCORES
    assert (imported.about.native(imported.pairs.score) < 0).all()


def test_repeats_and_self_comparisons_are_left_out_and_reported(read):
    imported = read(TABLE + TABLE.splitlines()[1] + "\n7_1,7_1,1\n", **BY_PATTERN)
    assert as_dict(imported) == SCORES and len(imported.pairs.score) == len(SCORES)
    assert len(imported.about.remarks) == 2


def test_one_direction_holds_for_both_only_when_declared(read):
    half = "probe,reference,score\n" + "".join(
        f"{p},{r},{s}\n" for (p, r), s in SCORES.items() if p < r
    )
    assert read(half, **BY_PATTERN).missing_pairs == 15
    assert read(half, symmetric=True, **BY_PATTERN).about.complete
    with pytest.raises(InputError, match="not symmetric"):
        read(TABLE, symmetric=True, **BY_PATTERN)


def test_subjects_from_columns_with_ids_that_restart_for_each(read):
    rows = "".join(
        f"{p.replace('_', ',')},{r.replace('_', ',')},{s}\n" for (p, r), s in SCORES.items()
    )
    imported = read("probe_subject,probe,reference_subject,reference,score\n" + rows)
    assert as_dict(imported) == {
        (p.replace("_", "/"), r.replace("_", "/")): s for (p, r), s in SCORES.items()
    }


def test_bozorth3s_overflow_is_a_failure(read):
    lines = [f"{round(100 * s)} /xyt/{p}.xyt  /xyt/{r}.xyt" for (p, r), s in SCORES.items()]
    imported = read(
        "\n".join(["4000" + lines[0][2:], *lines[1:], ""]), format="bozorth3", **BY_PATTERN
    )
    assert np.isnan(imported.pairs.score).sum() == 1
    assert set(imported.samples["subject"]) == {"007", "7", "NA"}


def subject_matrix(broken=None):
    scores = np.random.default_rng(0).random((12, 12)).round(4) + np.eye(12)
    if broken:
        scores[:, 3] = broken
    return pd.DataFrame(scores, list("abcdefghijkl"), list("abcdefghijkl"))


def test_a_constant_column_is_pointed_out_or_declared_a_failure(read):
    text = subject_matrix(broken=-1).to_csv()
    assert "such as 'd'" in read(text, format="matrix").about.remarks[0]
    declared = read(text, format="matrix", failure_score=-1)
    assert not declared.about.remarks
    assert declared.samples.query("status == 'failed'")[["sample", "role"]].values.tolist() == [
        ["d", "reference"]
    ]


def test_sample_labels_are_not_taken_for_subjects(read):
    scores = subject_matrix() * (1 - np.eye(12))
    with pytest.raises(InputError, match="seem to name samples"):
        read((scores + scores.T + 9 * np.eye(12)).to_csv(), format="matrix")


def stored(imported, folder):
    write_store(folder, imported.samples, imported.about, imported.pairs.in_blocks())
    return Store(folder)


def test_missing_pairs_are_listed_and_never_filled_in(read, tmp_path):
    store = stored(read(TABLE.replace("007_1,7_2,0.1070\n", ""), **BY_PATTERN), tmp_path / "view")
    export_missing_pairs(store, tmp_path / "missing.csv")
    assert pd.read_csv(tmp_path / "missing.csv").values.tolist() == [
        ["007_1", "7_2", "both", "both"]
    ]
    assert len(pd.read_parquet(tmp_path / "view")) == len(SCORES) - 1


def test_exports_read_back_and_keep_text_as_text(read, tmp_path):
    store = stored(read(TABLE, **BY_PATTERN), tmp_path / "view")
    export_csv(store, tmp_path / "out.csv")
    assert as_dict(read((tmp_path / "out.csv").read_text())) == SCORES

    store = stored(read(TABLE.replace("NA", "=a b"), **BY_PATTERN), tmp_path / "view")
    export_csv(store, tmp_path / "out.csv")
    assert '"\'=a b_1"' in (tmp_path / "out.csv").read_text()
    export_bob(store, tmp_path / "out.txt")
    words = [line.split() for line in (tmp_path / "out.txt").read_text().splitlines()]
    genuine = {float(score) for label, score in words if label == "1"}
    assert genuine == {score for score in SCORES.values() if score > 0.5}
    again = read((tmp_path / "out.txt").read_text(), format="bob")
    assert sorted(again.pairs.score) == sorted(SCORES.values())


def test_bob_files_with_dummy_labels_keep_every_row(read):
    four = "a a x 0.9\na a x 0.8\na b x 0.1\nb a x nan\nb b x 0.7\na b x 0.1\n"
    five = "".join(line.replace(" ", " m ", 1) + "\n" for line in four.splitlines())
    table = "bio_ref_subject_id,probe_subject_id,score\n" + four.replace(" x", "").replace(" ", ",")
    for text in four, five, table:
        imported = read(text, format="bob")
        assert len(imported.pairs.score) == 6 and np.isnan(imported.pairs.score).sum() == 1
        assert not imported.about.complete
