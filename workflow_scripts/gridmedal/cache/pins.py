"""The versions of the libraries that a stage used, and those that a conda environment pins."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from gridmedal.cache.record import Record

LIBRARIES = ("numpy", "pandas", "pyarrow", "torch", "sklearn", "scipy", "PIL", "matplotlib", "msgspec", "safetensors")
CONDA_NAMES = {"torch": "pytorch", "sklearn": "scikit-learn", "PIL": "pillow", "matplotlib": "matplotlib-base"}


def conda_name(module: str) -> str:
    return CONDA_NAMES.get(module, module.lower())


@cache
def pins_of(environment: Path) -> dict[str, str]:
    return dict(re.findall(r"^\s*-\s*[\"']?([\w.-]+)\s*([^\s#\"']*)", environment.read_text("utf-8"), re.MULTILINE))


def loaded_versions() -> dict[str, str]:
    return {name: str(sys.modules[name].__version__) for name in LIBRARIES if name in sys.modules}


def used_pins(environment: Path, modules: Iterable[str]) -> dict[str, str]:
    used = {"python", *(conda_name(module.partition(".")[0]) for module in modules)}
    return {name: pin for name, pin in pins_of(environment).items() if name in used or name.replace("-", "_") in used}


def changed(built: Record, environment: Path | None) -> list[str]:
    """List the libraries behind an artifact that its environment now pins otherwise. Without conda there are none."""
    if environment is None:
        return []
    if built.pins and built.environment:
        # Compare with the environment that it was built in, so that another device changes nothing.
        its_own = environment.with_name(built.environment)
        pins = pins_of(its_own if its_own.exists() else environment)
        return [name for name, pin in built.pins.items() if pins.get(name) != pin]
    versions = {conda_name(name): version for name, version in built.libraries.items()}
    versions["python"] = built.python["version"]
    pins = {name: pin.lstrip("=").partition("[")[0] for name, pin in pins_of(environment).items()}
    return [name for name, version in versions.items() if pins.get(name) != version.partition("+")[0]]
