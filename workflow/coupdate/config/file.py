"""Reading a config file."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from coupdate.config.views import COLUMN_KEYS, PATH_KEYS
from coupdate.errors import InputError

TEXT_KEYS = {"name", "data", "cache", "views", "systems", "subjects", *PATH_KEYS, *COLUMN_KEYS}
RETYPED = {f"tag:yaml.org,2002:{kind}" for kind in ("bool", "int", "float", "timestamp")}


class _StrictLoader(yaml.SafeLoader):
    """Plain YAML keeps the last of two equal keys, which would drop a copied view in silence. It
    also reads the names 1.10, 007 and no as 1.1, 7 and False."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: Counter[str] = Counter()
        for key, _ in node.value:
            seen[str(key.value)] += 1
            if seen[str(key.value)] > 1:
                problem = f"the key '{key.value}' is given twice"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark, "Keep only one.")
        for key, value in node.value:
            # Beside a matcher, other keys are its options, whatever they are called.
            if str(key.value) in (PATH_KEYS if "matcher" in seen else TEXT_KEYS):
                _keep_as_text(value)
        return super().construct_mapping(node, deep)


def _keep_as_text(node: yaml.Node) -> None:
    """A scalar, a list's items or a mapping's keys."""
    if isinstance(node, yaml.MappingNode):
        names = [key for key, _ in node.value]
    else:
        names = node.value if isinstance(node, yaml.SequenceNode) else [node]
    for name in names:
        if name.tag in RETYPED:
            name.tag = "tag:yaml.org,2002:str"


def read_config(path: str | Path) -> dict[str, Any]:
    """A YAML file's entries, not yet validated. Bad YAML or a repeated key raises InputError."""
    if not Path(path).is_file():
        raise InputError(f"There is no config file {path}. `coupdate init` writes one.")
    try:
        config = yaml.load(Path(path).read_bytes(), _StrictLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        remedy = getattr(error, "note", None) or (
            "Indent with spaces, put patterns in quotes, and save the file as UTF-8."
        )
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{place}: {getattr(error, 'problem', error)}. {remedy}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold 'key: value' entries, at least 'name' and 'views'.")
    return config
