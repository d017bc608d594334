"""Answers remembered in `.snakemake/`. Losing them costs only time."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal.common import atomic
from gridmedal.common.digests import digest

FOLDER = Path(".snakemake/gridmedal")


def remember(question: object, value: object) -> None:
    if FOLDER.parent.is_dir():
        with suppress(OSError):
            atomic.write(FOLDER / f"{digest(question)}.json", json.dumps(value).encode(), durable=False)


def recall(question: object, answer: Callable[[], Any], keep: bool = True) -> Any:
    """Return `answer()`, or what it returned before. It must be a JSON value that `question` alone decides."""
    with suppress(OSError, ValueError), open(f"{FOLDER}/{digest(question)}.json", "rb") as file:
        return json.load(file)
    value = answer()
    if keep:
        remember(question, value)
    return value
