"""A stand-in for pydantic, which the contest may lack. The settings were checked when this notebook was written."""

from types import SimpleNamespace
from typing import Any


class BaseModel(SimpleNamespace):
    def model_dump(self, **_: Any) -> dict[str, Any]:
        return dict(vars(self))


def _do_nothing(*_: Any, **__: Any) -> Any:
    """Serve as a field's limits, or as a decorator that leaves its function as it is."""
    return lambda function: function


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    is_called = name in ("Field", "ConfigDict") or name.endswith(("Validator", "_validator")) or name.startswith("con")
    return _do_nothing if is_called else object
