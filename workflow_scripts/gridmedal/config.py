"""The schema of `config.yaml`."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from gridmedal.common.settings import Settings
from gridmedal.cuties.masking import CutiesRecipe, Masking
from gridmedal.errors import UserError
from gridmedal.robots.recipe import Recipe
from gridmedal.robots.simulator.settings import Simulation

Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Name = Annotated[Text, Field(pattern=r"^[A-Za-z0-9_-]{1,60}$")]
Names = Annotated[tuple[Name, ...], BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)]


class PracticePets(Settings):
    train_images: Annotated[int, Field(ge=2)]
    test_images: PositiveInt
    seed: NonNegativeInt = 0


class Config(Settings):
    results: Path
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]

    cuties_data: Text | None
    cuties_recipe: Name
    cuties_compare: Names
    cuties_threshold: Annotated[float, Field(gt=0, lt=1)]
    cuties_train_on_all: bool
    cuties_practice: PracticePets
    cuties_recipes: dict[Name, CutiesRecipe]
    pets_url: str

    robots_data: Text | None
    robots_recipe: Name
    robots_compare: Names
    robots_practice: Simulation
    robots_recipes: dict[Name, Recipe]

    cluster_threads: PositiveInt
    slurm_account: Text | None
    slurm_partition: Text | None
    slurm_gpu_partition: Text | None
    gpu: bool
    gpu_model: Text | None

    @model_validator(mode="after")
    def _recipes_exist(self) -> Self:
        for task in ("cuties", "robots"):
            recipes = getattr(self, f"{task}_recipes")
            for name in (getattr(self, f"{task}_recipe"), *getattr(self, f"{task}_compare")):
                if name not in recipes:
                    raise ValueError(f"there is no {task} recipe '{name}'; choose from {', '.join(recipes)}")
        return self

    def masking_for(self, training: Mapping[str, Any]) -> Masking:
        """That of the recipe with a stored model's `training` settings. Another's sides may not suit the model."""
        recipes = (self.cuties_recipes[self.cuties_recipe], *self.cuties_recipes.values())
        return next((r for r in recipes if training.items() <= r.model_dump(mode="json").items()), Masking())


def checked_config(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key, text = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                close = difflib.get_close_matches(key, Config.model_fields, 1) if len(problem["loc"]) == 1 else []
                text = "unknown key" + (f"; did you mean {close[0]}?" if close else "")
            problems.append(f"{key}: {text}" if key else text)
        raise UserError("The configuration is wrong:\n  " + "\n  ".join(problems)) from None
