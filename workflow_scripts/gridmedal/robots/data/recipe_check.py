"""Check a recipe against its model's code before any job starts."""

from typing import Any

from pydantic import ValidationError

from gridmedal.common.signatures import checked_arguments, describe_problems
from gridmedal.errors import UserError
from gridmedal.robots import kinds


def checked(place: str, values: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The recipe with its defaults, and the modules that fit it."""
    name = values["model"]
    own, kind, schema = kinds.own_module(name), kinds.kind(name), kinds.schema(name)
    try:
        recipe = schema.model_validate(values)
    except ValidationError as error:
        problems = describe_problems(error, schema, lambda key: f"{place}.{key}")
        raise UserError(f"The configuration is wrong:{problems}") from None
    whole = {"features": [], **recipe.model_dump(mode="json")}
    if kind is not own:
        arguments = checked_arguments(own.estimator, kind.arguments(recipe), f"{place}, for {own.__file__}")
        whole = arguments | {key: value for key, value in whole.items() if key in schema.model_fields}
        kind.new_estimator(schema.model_validate(whole))
    return whole, list(dict.fromkeys([own.__name__, kind.__name__, schema.__module__]))
