"""Read `config.yaml`, `--configfile` and `--config`, so that a value means the same in all three."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from gridmedal.common.nested import merge
from gridmedal.common.user_files import as_text
from gridmedal.engine import project
from gridmedal.errors import UserError

BLOCKS = ("_recipes", "_practice")
TAG = "tag:yaml.org,2002:"
NOTHING = ("", "null", "Null", "NULL")


def _mappings(node: yaml.Node, seen: set[int]) -> Iterator[yaml.MappingNode]:
    if id(node) not in seen and isinstance(node, yaml.CollectionNode):
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            yield node
        for item in node.value:
            yield from _mappings(item[1] if isinstance(item, tuple) else item, seen)


def _parse(text: str, place: str, is_a_file: bool) -> Any:
    """YAML would take the account 2024_01 for the number 202401, and let a repeated key replace the first.

    So keys stay text, and so do a file's top-level values, whose types the schema knows.
    """
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(text)
    root = loader.get_single_node()
    if root is None:
        return None
    for mapping in _mappings(root, set()):
        lines: dict[str, int] = {}
        for key, value in mapping.value:
            if not isinstance(key, yaml.ScalarNode) or key.tag == f"{TAG}merge":
                continue
            line = key.start_mark.line + 1
            if key.value in lines:
                where = f"{place}, lines {lines[key.value]} and {line}" if is_a_file else place
                raise UserError(f"{where}: the key `{key.value}` stands twice. Put what both say under one.")
            lines[key.value], key.tag = line, f"{TAG}str"
            if is_a_file and mapping is root and isinstance(value, yaml.ScalarNode) and value.tag != f"{TAG}null":
                value.tag = f"{TAG}str"
    return loader.construct_document(root)


def read_config(path: Path) -> dict[str, Any]:
    text = as_text(path.read_bytes(), path)
    try:
        values = (json.loads(text) if path.suffix == ".json" else _parse(text, str(path), is_a_file=True)) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path} cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold lines like `key: value`. Correct it, or empty it.")
    # A block whose every line is commented out changes nothing.
    return {key: value for key, value in values.items() if value is not None or not key.endswith(BLOCKS)}


def read_all(paths: Iterable[Path]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for path in paths:
        values = merge(values, read_config(path))
    return values


def read_project_files() -> dict[str, Any]:
    """Merge the shipped `config.yaml`, and then the current folder's."""
    paths = [project.shipped() / project.DEFAULTS, project.shipped() / "config.yaml", Path("config.yaml")]
    return read_all(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def parse_words(words: Iterable[str]) -> dict[str, Any]:
    """Read the KEY=VALUE words of `--config`. Only a list, a mapping or a quoted text goes through YAML."""
    values: dict[str, Any] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not equals:
            raise UserError(f"--config {word} is not KEY=VALUE. Write it like device=cpu.")
        value: Any = None if text in NOTHING else text
        if key.endswith(BLOCKS) or text.lstrip().startswith(("{", "[", "'", '"')):
            try:
                value = _parse(text, f"--config {key}", is_a_file=False)
            except yaml.YAMLError:
                raise UserError(f"--config {word} is not valid YAML. Write it like '{key}={{a: {{b: 1}}}}'.") from None
        if value is not None or not key.endswith(BLOCKS):
            values = merge(values, {key: value})
    return values
