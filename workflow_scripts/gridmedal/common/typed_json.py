"""Write msgspec's typed classes as JSON, and read them back.

This goes through Python's `json`, which keeps a NaN or a NumPy float in a stage's notes, where msgspec's would not.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

Value = TypeVar("Value")


def encode(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, default=msgspec.structs.asdict)


def decode(text: str | bytes, kind: type[Value]) -> Value:
    return msgspec.convert(json.loads(text), kind)


def read(path: Path, kind: type[Value]) -> Value | None:
    """Return None if the file is missing, damaged or of another kind."""
    with suppress(OSError, ValueError):
        return decode(path.read_bytes(), kind)
    return None
