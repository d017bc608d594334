"""Check a recipe against its model's code before any job starts."""

from typing import Any

from pydantic import ConfigDict, NonNegativeInt, ValidationError

from gridmedal.common.settings import Settings
from gridmedal.common.signatures import checked_arguments, describe_problems
from gridmedal.errors import UserError
from gridmedal.robots import kinds


class OfAnyModel(Settings):
    model_config = ConfigDict(extra="ignore")

    features: tuple[str, ...] = ()
    seed: NonNegativeInt = 0
    deterministic: bool = False


def checked(place: str, values: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The recipe with its defaults, and the modules that fit it."""
    name = values["model"]
    own, kind, schema = kinds.own_module(name), kinds.kind(name), kinds.schema(name)
    try:
        shared = OfAnyModel.model_validate(values).model_dump(mode="json", exclude_unset=True)
        recipe = kinds.settings(values)
    except ValidationError as error:
        problems = describe_problems(error, schema, lambda key: f"{place}.{key}")
        raise UserError(f"The configuration is wrong:{problems}") from None
    whole = {"features": [], **shared, **recipe.model_dump(mode="json")}
    if kind is not own:
        is_an_estimator = kind.__name__ == kinds.ESTIMATORS
        function, skip = (own.estimator, 0) if is_an_estimator else (own.build, 1)
        arguments = checked_arguments(function, kind.arguments(recipe), f"{place}, for {own.__file__}", skip)
        whole = arguments | {key: value for key, value in whole.items() if key in schema.model_fields}
        if is_an_estimator:
            kind.new_estimator(schema.model_validate(whole))
    return whole, list(dict.fromkeys([own.__name__, kind.__name__, schema.__module__]))
