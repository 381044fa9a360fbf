import pytest
from coupdate import InputError
from coupdate.config.file import read_config
from coupdate.config.study import parse_study

from tests.studies import FACE, ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid(path):
    study = parse_study(read_config(path))
    assert parse_study(study.as_config()) == study


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "../up"}, "name: '../up' names files"),
        ({"views": {"a": {"image": "x"}}}, "Did you mean 'images'"),
        ({"views": {"a": {"scores": "x"}}}, "say which way the scores run"),
        ({"views": {"a": {"scores": "x", "higher": "similar"}}}, "Did you mean 'higher_is'"),
        ({"systems": {"M": {"views": ["fase"]}}}, "Did you mean 'face'"),
        ({"thresholds": {"fractions": [20]}}, "thresholds.fractions.0"),
        ({"simulation": {"policies": ["slef"]}}, "Did you mean 'self'"),
        ({"simulation": {"update": {"scop": "global"}}}, "simulation.update: unknown key 'scop'"),
    ],
)
def test_faults_name_their_place(change, message):
    with pytest.raises(InputError, match=message):
        parse_study({"name": "study", "views": {"face": FACE}} | change)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\nviews:\n\tface: 1", "line 3"),
        ("views:\n  a: 1\n  a: 2", "line 3: the key 'a' is given twice"),
    ],
)
def test_bad_yaml_names_its_line(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "study.yaml")


def test_names_keep_their_spelling_and_options_their_types(tmp_path):
    (tmp_path / "study.yaml").write_text(
        """
        name: 1.10
        views:
          007: {features: 2024-01-05, subject: no, columns: [01, 1.50]}
          on: {images: 1.0, matcher: "mine:Own", score: 0.50, sample: yes}
        systems: {2.0: {views: [007, on]}}
        report: {subjects: [010]}
        simulation: {templates: 2}
        """
    )
    study = parse_study(read_config(tmp_path / "study.yaml"))
    table, images = study.views["007"], study.views["on"]
    assert (study.name, study.systems["2.0"].views) == ("1.10", ["007", "on"])
    assert (table.features, table.subject, table.columns) == ("2024-01-05", "no", ["01", "1.50"])
    assert (images.images, images.options) == ("1.0", {"score": 0.5, "sample": True})
    assert (study.report.subjects, study.simulation.templates) == (["010"], 2)
    with pytest.raises(InputError, match="put the name in quotes"):
        parse_study({"name": 1.10, "views": {"face": FACE}})
