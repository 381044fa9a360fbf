"""Reading a config file."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from coupdate.errors import InputError


class _NoRepeatedKeys(yaml.SafeLoader):
    """Plain YAML keeps the last of two equal keys, which would drop a copied view in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: Counter[str] = Counter()
        for key, _ in node.value:
            seen[str(key.value)] += 1
            if seen[str(key.value)] > 1:
                problem = f"the key '{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_config(path: str | Path) -> dict[str, Any]:
    if not Path(path).is_file():
        raise InputError(f"There is no config file {path}. `coupdate init` writes one.")
    try:
        config = yaml.load(Path(path).read_bytes(), _NoRepeatedKeys)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}:"
            f" {getattr(error, 'problem', error)}. Indent with spaces, put patterns in quotes, and"
            " save the file as UTF-8."
        ) from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold 'key: value' entries, at least 'name' and 'views'.")
    return config
