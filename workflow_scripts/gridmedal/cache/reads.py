"""Fingerprint what a stage read beyond its declared inputs, and tell whether it has changed."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gridmedal.cache import raw
from gridmedal.cache.code import syntax_hash
from gridmedal.common.digests import digest
from gridmedal.errors import UserError

VARIABLE = "$"
"""The name of an environment variable starts with this. Any other name is a path."""
ALL_VARIABLES = "$*"
"""Which variables there are, for code that goes through all of them."""
OF_THE_MACHINE = re.compile(
    r"GRIDMEDAL_.*|SLURM_.*|MALLOC_.*|.*_THREADS|CUDA_VISIBLE_DEVICES|TE?MP(DIR)?|_|(OLD)?PWD|SHLVL"
)
"""Variables that say how a job runs, like the device. They decide no result."""
INHERITED = dict(os.environ)
"""As this process got them. A stage may set variables of its own, which the next run would not find."""


def fingerprint(name: str) -> str | None:
    """Return None for what does not exist. A variable's value is never stored, since it may be a secret."""
    if name == ALL_VARIABLES:
        return digest(sorted(variable for variable in INHERITED if not OF_THE_MACHINE.fullmatch(variable)))
    if name.startswith(VARIABLE):
        value = INHERITED.get(name.removeprefix(VARIABLE))
        return None if value is None else digest(value)
    path = Path(name).absolute()
    with suppress(OSError):
        if path.is_dir():
            return digest(sorted(entry for entry in os.listdir(path) if not entry.startswith((".", "__pycache__"))))
        with suppress(UserError):
            if path.suffix == ".py":
                return syntax_hash(path)
        return raw.sha256(path)
    return None


def changed(reads: Mapping[str, str | None]) -> list[str]:
    return [name for name, known in reads.items() if fingerprint(name) != known]
