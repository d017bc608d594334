"""Check a recipe against its model's code before any job starts."""

from typing import Any

from pydantic import ConfigDict, NonNegativeInt, ValidationError

from gridmedal.common import own_files
from gridmedal.common.settings import Settings
from gridmedal.common.signatures import checked_arguments, describe_problems
from gridmedal.errors import UserError
from gridmedal.robots import kinds
from gridmedal.robots.own_net.settings import OwnNet
from gridmedal.robots.own_net.signature import empty_build


class OfAnyModel(Settings):
    model_config = ConfigDict(extra="ignore")

    features: tuple[str, ...] = ()
    seed: NonNegativeInt = 0
    deterministic: bool = False


def _with_defaults(place: str, values: dict[str, Any], schema: type[Settings]) -> tuple[Any, dict[str, Any]]:
    """Return the recipe as an object of `schema`, and as all its keys."""
    try:
        shared = OfAnyModel.model_validate(values).model_dump(mode="json", exclude_unset=True)
        recipe = kinds.as_settings(values, schema)
    except ValidationError as error:
        problems = describe_problems(error, schema, lambda key: f"{place}.{key}")
        raise UserError(f"The configuration is wrong:{problems}") from None
    return recipe, {"features": [], **shared, **recipe.model_dump(mode="json")}


def _known_keys(whole: dict[str, Any], schema: type[Settings]) -> dict[str, Any]:
    return {key: value for key, value in whole.items() if key in schema.model_fields}


def checked(place: str, values: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the recipe with its defaults, and the modules that fit it."""
    name = values["model"]
    module = own_files.ours_or_own("gridmedal.robots.models", name)
    path = own_files.module_file(module)
    build = empty_build(path) if path else None
    if build or kinds.kind(name).__name__ == kinds.OWN_NETS:
        recipe, whole = _with_defaults(place, values, OwnNet)
        arguments = checked_arguments(
            build or kinds.own_module(name).build, recipe.model_extra, f"{place}, for {path}", 1
        )
        return arguments | _known_keys(whole, OwnNet), [module, kinds.OWN_NETS, OwnNet.__module__]
    kind, schema = kinds.kind(name), kinds.schema(name)
    recipe, whole = _with_defaults(place, values, schema)
    if kind.__name__ == kinds.ESTIMATORS:
        arguments = checked_arguments(kinds.own_module(name).estimator, kind.arguments(recipe), f"{place}, for {path}")
        whole = arguments | _known_keys(whole, schema)
        kind.new_estimator(kinds.as_settings(whole, schema))
    return whole, list(dict.fromkeys([module, kind.__name__, schema.__module__]))
