"""Each rule's slice of a recipe, checked against the code that will use it before any job starts."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from gridmedal.cache import launch, memo
from gridmedal.cache.code import code_hashes
from gridmedal.common import own_files
from gridmedal.config import Config
from gridmedal.cuties.masking import CutiesRecipe
from gridmedal.errors import UserError
from gridmedal.variants import Variant

LOADED_BY_NAME = ("gridmedal.robots.recipe", "gridmedal.robots.estimators.stored")


def _checked(checker: str, modules: Iterable[str], place: str, *arguments: Any) -> Any:
    """Checking imports the model's code and its libraries, which is slow. So the answer is remembered."""

    def check() -> Any:
        launch.compile_from_source()
        try:
            return own_files.function(checker, "checked")(place, *arguments)
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{place}: {own_files.blame(error)}. Correct that code, or the recipe.") from None

    try:
        code = code_hashes([checker, *modules])
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    return memo.recalled([code, arguments], check)


class Recipes:
    """Each method takes a recipe's name, or a variant's."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.training, self._robot = cache(self._training), cache(self._checked_robot)

    def _cuties(self, name: str) -> CutiesRecipe:
        return self._config.cuties_recipes[Variant.named(name).recipe]

    def net_module(self, name: str) -> str:
        return self._cuties(name).net.module

    def _training(self, name: str) -> dict[str, Any]:
        variant, recipe = Variant.named(name), self._cuties(name)
        training, place = recipe.model_dump(mode="json"), f"cuties_recipes.{variant.recipe}.net"
        sides = sorted({*recipe.sides, *recipe.prediction_sides})
        net = _checked("gridmedal.cuties.training.net_check", [recipe.net.module], place, training["net"], sides)
        return training | {"net": net, "seed": recipe.seed if variant.seed is None else variant.seed}

    def members(self, name: str, final: bool = False) -> list[str]:
        """The trainings of an ensemble. Its seeds follow on from each other, so that no two variants share one."""
        variant, recipe = Variant.named(name), self._cuties(name)
        first = self.training(name)["seed"] * recipe.members
        variant = variant._replace(all_images=variant.all_images or (final and self._config.cuties_train_on_all))
        return [
            str(variant._replace(seed=None if s == recipe.seed else s)) for s in range(first, first + recipe.members)
        ]

    def speed_ups(self, name: str) -> dict[str, Any]:
        return self._cuties(name).speed_ups()

    def colour(self, name: str) -> str:
        """The wildcard `colour` of its features. The published features have none."""
        ink_colour = self._cuties(name).ink_colour
        return "" if ink_colour == "mean" else f"_{ink_colour}"

    def views(self, name: str) -> dict[str, Any]:
        recipe = self._cuties(name)
        return {"sides": list(recipe.prediction_sides), "degrees": recipe.prediction_degrees}

    def decision(self, name: str) -> dict[str, Any]:
        return {"threshold": self._config.cuties_threshold, "speck": self._cuties(name).speck}

    def _checked_robot(self, recipe: str) -> tuple[dict[str, Any], list[str]]:
        values, place = self._config.robots_recipes[recipe], f"robots_recipes.{recipe}"
        if not isinstance(values.get("model"), str):
            raise UserError(f"{place} names no model. Give it a `model`, or `extends: RECIPE`.")
        modules = [own_files.ours_or_own("gridmedal.robots.models", values["model"]), *LOADED_BY_NAME]
        checked, modules = _checked("gridmedal.robots.data.recipe_check", modules, place, values)
        for group in checked["features"]:
            if not own_files.module_file(self.group_module(group)):
                raise UserError(
                    f"{place}.features: there is no {own_files.FOLDER}/{group}.py. Write it, or correct the name."
                )
        return checked, modules

    def robot(self, name: str) -> dict[str, Any]:
        variant = Variant.named(name)
        recipe = self._robot(variant.recipe)[0]
        return recipe | {"seed": variant.seed} if variant.seed is not None and "seed" in recipe else recipe

    def model_modules(self, name: str) -> list[str]:
        return self._robot(Variant.named(name).recipe)[1]

    def groups(self, name: str) -> list[str]:
        return list(self.robot(name)["features"])

    @staticmethod
    def group_module(group: str) -> str:
        return own_files.ours_or_own("gridmedal.robots.features", group)

    def whole(self, task: str, name: str) -> dict[str, Any]:
        """Every setting behind a holdout score."""
        if task == "robots":
            return self.robot(name)
        return self._cuties(name).deciding() | self.training(name) | self.decision(name)

    def seeds(self, task: str) -> list[tuple[str, list[int]]]:
        """The recipes that the report shows, each with its `report_seeds` seeds. One that learns nothing has none."""
        firsts = {name: self.whole(task, name).get("seed") for name in self._config.shown(task)}
        return [(name, [] if s is None else [*range(s, s + self._config.report_seeds)]) for name, s in firsts.items()]

    def with_seeds(self, task: str) -> list[str]:
        """The variant for each of those seeds, in that order."""
        further = ((name, Variant.named(name), seeds[1:]) for name, seeds in self.seeds(task))
        return [one for name, v, seeds in further for one in (name, *(str(v._replace(seed=seed)) for seed in seeds))]
