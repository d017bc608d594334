"""The commands as functions, for notebooks. Bad input raises `gridmedal.errors.UserError`.

Each is imported when it is first used: grading should not wait for torch. Each call runs on the code that the
workflow would use at that moment.
"""

from collections.abc import Callable
from functools import cache, wraps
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
    "predictions": "inspecting",
    "probabilities": "inspecting",
    "show": "inspecting",
    "runs": "experimenting",
    "name_run": "experimenting",
    "set_baseline": "experimenting",
    "restore": "experimenting",
    "compare": "experimenting",
    "sweep": "experimenting",
}
_TAKE_ARRAYS_THEMSELVES = ("act", "show", "probabilities")
__all__ = list(_HOMES)

is_current = False
"""Whether this very package is known to be the workflow's code. The command line has seen to that."""


def _plain(value: Any) -> Any:
    """Turn NumPy's numbers and arrays into Python's."""
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


@cache
def _function(name: str) -> Callable[..., Any]:
    function = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        from gridmedal.api._current_code import current_api

        if name not in _TAKE_ARRAYS_THEMSELVES:
            arguments, keywords = _plain(arguments), _plain(keywords)
        if is_current:
            return function(*arguments, **keywords)
        with current_api() as other:
            return (getattr(other, name) if other else function)(*arguments, **keywords)

    return call


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"gridmedal.api has no {name!r}. It has {', '.join(_HOMES)}.")
    return _function(name)


def __dir__() -> list[str]:
    return __all__
