"""Check settings against a schema, or against the function that they are the arguments of."""

import difflib
import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from gridmedal.errors import UserError


def problems(error: ValidationError, schema: type[BaseModel], prefix: str = "") -> str:
    """A line for each wrong key."""
    lines = []
    for problem in error.errors():
        key, text = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key, schema.model_fields, 1) if len(problem["loc"]) == 1 else []
            text = "unknown key" + (f"; did you mean {close[0]}?" if close else "")
        lines.append(f"\n  {prefix}{key}: {text}" if key else f"\n  {text}")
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


def checked_arguments(
    function: Callable[..., Any], given: Mapping[str, Any], place: str, skip: int = 0
) -> dict[str, Any]:
    """`given` as JSON values of the annotated types. The workflow itself passes the first `skip` arguments."""
    signature = inspect.signature(function, eval_str=True)
    try:
        signature.bind_partial(*[None] * skip, **given)  # So that a misspelt key is named, not the one it stands for.
        signature.bind(*[None] * skip, **given)
    except TypeError as error:
        takes = ", ".join(list(signature.parameters)[skip:]) or "no settings"
        raise UserError(f"{place}: {function.__name__}() {error}. It takes {takes}. Correct the recipe.") from None
    checked = {}
    for key, value in given.items():
        parameter = signature.parameters.get(key)
        if parameter is None or parameter.annotation is parameter.empty:
            checked[key] = value if parameter and isinstance(parameter.default, str) else as_written(value)
            continue
        adapter: TypeAdapter[Any] = TypeAdapter(parameter.annotation, config=ConfigDict(arbitrary_types_allowed=True))
        try:
            checked[key] = adapter.dump_python(adapter.validate_python(value), mode="json")
        except ValidationError as error:
            raise UserError(f"{place}: `{key}` is {value!r}. {error.errors()[0]['msg']}. Correct the recipe.") from None
    return checked
