"""The commands as functions, for notebooks. Bad input raises `gridmedal.errors.UserError`.

Each is imported when it is first used: grading should not wait for torch.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "default_model": "predicting",
    "segment": "predicting",
    "segmenter": "predicting",
    "act": "predicting",
    "score": "grading",
    "export_holdout": "grading",
    "handout": "grading",
    "build": "intermediates",
    "features": "intermediates",
    "table": "intermediates",
    "runs": "experimenting",
    "name_run": "experimenting",
    "restore": "experimenting",
    "compare": "experimenting",
    "sweep": "experimenting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"gridmedal.api has no {name!r}. It has {', '.join(_HOMES)}.")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
