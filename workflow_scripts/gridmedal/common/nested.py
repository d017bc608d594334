"""Work with nested dictionaries of settings."""

from collections.abc import Mapping
from typing import Any

NAMES_SHOWN = 4


def merge(base: Any, changes: Any) -> Any:
    """Apply `changes` to `base`, key by key. Anything but a dictionary is replaced whole."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merge(base.get(key), value) for key, value in changes.items()}


def flatten(value: object, prefix: str = "") -> dict[str, Any]:
    """Turn {"net": {"kind": "lean"}} into {"net.kind": "lean"}."""
    if not isinstance(value, Mapping):
        return {prefix.lstrip("."): value}
    flat: dict[str, Any] = {}
    for key, item in value.items():
        flat |= flatten(item, f"{prefix}.{key}")
    return flat


def differing_keys(new: Mapping[str, object], old: Mapping[str, object]) -> list[str]:
    """Compare the values as they are written, so that 1 and 1.0 differ."""
    return [key for key in {**old, **new} if repr(new.get(key)) != repr(old.get(key))]


def list_a_few(names: list[str]) -> str:
    text = ", ".join(names[:NAMES_SHOWN])
    if len(names) > NAMES_SHOWN:
        text += f" and {len(names) - NAMES_SHOWN} more"
    return text
