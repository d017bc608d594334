"""Plain versions of what the workflow takes from libraries that the contest may lack."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any


class Settings(SimpleNamespace):
    """A recipe's settings. They were checked when this notebook was written."""

    def model_dump(self, **_: Any) -> dict[str, Any]:
        return dict(vars(self))


def progress(items: Iterable[Any], what: str, total: int) -> Iterable[Any]:
    return items


class EpochLines:
    def __init__(self, *_: Any) -> None:
        pass

    def show(self, *_: Any) -> None:
        pass
