"""Check settings against a schema, or against the function that they are the arguments of."""

import difflib
import inspect
import json
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from gridmedal.errors import UserError


def describe_problems(error: ValidationError, schema: type[BaseModel], full_key: Callable[[str], str]) -> str:
    """Write a line for each wrong key. `full_key` gives a key of the schema as the user wrote it."""
    lines = []
    for problem in error.errors():
        key, text = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key, schema.model_fields, 1) if len(problem["loc"]) == 1 else []
            text = f"unknown key; did you mean {close[0]}?" if close else "unknown key"
        lines.append(f"\n  {full_key(key)}: {text}" if key else f"\n  {text}")
    return "".join(lines)


def as_written(value: Any) -> Any:
    """Snakemake's `--config` hands nested numbers over as text, and so does YAML for `1e-3`."""
    if isinstance(value, list):
        return [as_written(item) for item in value]
    if isinstance(value, dict):
        return {key: as_written(item) for key, item in value.items()}
    with suppress(TypeError, ValueError):
        return json.loads({"True": "true", "False": "false"}.get(value, value))
    return value


def _converted(value: Any, parameter: inspect.Parameter | None) -> Any:
    """Without an annotation, 1 and 1.0 stay apart: to scikit-learn, one is a count and the other a share."""
    if parameter is None or parameter.annotation is parameter.empty:
        return value if parameter and isinstance(parameter.default, str) else as_written(value)
    adapter: TypeAdapter[Any] = TypeAdapter(parameter.annotation, config=ConfigDict(arbitrary_types_allowed=True))
    return adapter.dump_python(adapter.validate_python(value), mode="json")


def checked_arguments(
    function: Callable[..., Any], given: Mapping[str, Any], place: str, skip: int = 0
) -> dict[str, Any]:
    """Convert `given` to JSON values of the annotated types. The workflow itself passes the first `skip` arguments.

    The result is the same whether a default is written out or left out.
    """
    signature = inspect.signature(function, eval_str=True)
    try:
        signature.bind_partial(*[None] * skip, **given)  # So that a misspelt key is named, not the one it stands for.
        signature.bind(*[None] * skip, **given)
    except TypeError as error:
        takes = ", ".join(list(signature.parameters)[skip:]) or "no settings"
        raise UserError(f"{place}: {function.__name__}() {error}. It takes {takes}. Correct the recipe.") from None
    checked = {}
    for key, value in given.items():
        try:
            checked[key] = _converted(value, signature.parameters.get(key))
        except ValidationError as error:
            raise UserError(f"{place}: `{key}` is {value!r}. {error.errors()[0]['msg']}. Correct the recipe.") from None
    for key, parameter in list(signature.parameters.items())[skip:]:
        default = list(parameter.default) if isinstance(parameter.default, tuple) else parameter.default
        if key not in checked and _is_plain(default) and parameter.kind != parameter.POSITIONAL_ONLY:
            with suppress(ValidationError):
                checked[key] = _converted(default, parameter)
        elif key in checked and isinstance(default, list | dict | None) and checked[key] == default:
            del checked[key]  # The function supplies it: JSON would turn a tuple into a list.
    return checked


def _is_plain(value: Any) -> bool:
    return type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value))
