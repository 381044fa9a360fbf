import ast
from importlib import import_module

import pytest
from coupdate.config.study import Study
from coupdate.config.views import KINDS
from coupdate.pipeline.code import imported_names
from coupdate.stages import STAGES
from numba.core.dispatcher import Dispatcher

from tests.studies import ROOT

PACKAGE = ROOT / "workflow/coupdate"
FLOW = [
    "parts",
    "config",
    "synthetic",
    "samples",
    "matchers",
    "scores",
    "evaluation",
    "audit",
    "update",
    "runtime",
    "models",
    "classifiers",
    "decision",
    "stages",
    "report",
    "pipeline",
    "command",
]
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.glob("*/**/*.py"))


@pytest.mark.parametrize("path", MODULES, ids=str)
def test_imports_follow_the_data_and_kernels_keep_to_their_file(path):
    tree = ast.parse((PACKAGE / path).read_text())
    used = {name.split(".")[1] for name in imported_names(tree, "") if name.startswith("coupdate.")}
    if path.parts[:2] == ("parts", "gallery"):
        used -= {"matchers"}  # for its distances. The config reads only the parts' names
    assert not used & set(FLOW[FLOW.index(path.parts[0]) + 1 :])

    if path.stem == "nbis":
        pytest.importorskip("nbis")
    module = import_module(".".join(["coupdate", *path.with_suffix("").parts]))
    kernels = {name: item for name, item in vars(module).items() if isinstance(item, Dispatcher)}
    foreign = {name for name, item in kernels.items() if item.__module__ != module.__name__}
    for name in kernels.keys() - foreign:
        code, options = kernels[name].py_func.__code__, kernels[name].targetoptions
        is_cached_alone = not options.get("no_cpython_wrapper") and code.co_varnames[:1] != (
            "record",
        )
        assert not (is_cached_alone and foreign & set(code.co_names)), name


def keys_of(model):
    for name, field in model.model_fields.items():
        yield name
        for kind in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if hasattr(kind, "model_fields"):
                yield from keys_of(kind)


def test_every_key_and_table_is_documented():
    keys = {key for model in (Study, *KINDS.values()) for key in keys_of(model)} - {"options"}
    text = (ROOT / "config/README.md").read_text()
    assert not {key for key in keys if f"`{key}`" not in text}
    text = (ROOT / "docs/outputs.md").read_text()
    assert not {
        name for stage in STAGES.values() for name in stage.tables if f"`{name}`" not in text
    }
