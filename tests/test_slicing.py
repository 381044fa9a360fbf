"""Which edits to a matcher extract its features again, and which only score them again."""

import pytest
from coupdate.pipeline.code import Code
from coupdate.pipeline.slicing import slices

MATCHER = """
import math

SCALE, BOTH, GAP = 2, 3, 4
POWER = 5
STEP = 6

def distance(a, b):
    return abs(a - b) ** POWER * shared()

def shared():
    return 7

class Net:
    def forward(self, image):  # a framework calls this, and nothing names it
        return image * 8

class Mine:
    def extract(self, images):
        scores = [Net()(image[::STEP]) * shared() for image in images]
        if not scores:
            raise ValueError("no images")
        return scores

    def compare(self, probes, references):
        return self.scores(probes, references) + 9

    def scores(self, probes, references):
        return -distance(probes, references)
"""


def sliced(folder, text):
    (folder / "mine.py").write_text(text)
    return slices(Code().closure([folder / "mine.py"]), "Mine")


@pytest.mark.parametrize(
    ("old", "new", "extracts", "scores"),
    [
        ("+ 9", "+ 1", False, True),
        ("POWER = 5", "POWER = 1", False, True),
        ("-distance(", "-2 * distance(", False, True),
        ("abs(a - b)", "(a - b)", False, True),
        ("STEP = 6", "STEP = 1", True, True),
        ("return 7", "return 1", True, True),
        ("image * 8", "image", True, True),
        ("ValueError", "KeyError", True, True),
        ("no images", "there are no images", False, False),
    ],
)
def test_an_edit_redoes_only_what_it_can_change(tmp_path, old, new, extracts, scores):
    before, after = sliced(tmp_path, MATCHER), sliced(tmp_path, MATCHER.replace(old, new))
    assert (before.extraction != after.extraction, before.whole != after.whole) == (
        extracts,
        scores,
    )


@pytest.mark.parametrize(
    ("matcher", "scoring", "extraction"),
    [
        ("minutiae.matcher:MinutiaeMatcher", {"score_templates", "pack_templates"}, {"dpi"}),
        ("faces.surf:SurfMatcher", {"reach", "_scores"}, {"keypoints", "cropped", "describe"}),
        ("faces.pca:PcaMatcher", {"score_rows"}, {"components", "fit"}),
    ],
)
def test_built_in_matchers_come_apart(matcher, scoring, extraction):
    code = Code().closure(classes=[f"coupdate.matchers.{matcher}"])
    found = slices(code, matcher.partition(":")[2]).scoring_names
    assert scoring <= found and not extraction & found
