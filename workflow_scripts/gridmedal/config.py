"""The schema of `config.yaml`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from gridmedal import variants
from gridmedal.common.settings import Settings
from gridmedal.common.signatures import problems
from gridmedal.cuties.masking import CutiesRecipe
from gridmedal.cuties.recipe import SHIPPED_NETS
from gridmedal.errors import UserError
from gridmedal.robots.simulator.settings import Simulation

TASKS = ("cuties", "robots")
KEYS_OF_ANY_KIND = ("colour_only", "glyph_gain", "features", "seed")


def expanded(path: object) -> object:
    """`~` and `$NAME` mean what they mean to a shell."""
    if not isinstance(path, str | Path):
        return path
    text = os.path.expanduser(os.path.expandvars(path))
    if text.startswith(("~", "$")) and not os.path.exists(text):
        raise ValueError(f"'{text.partition('/')[0]}' names no home folder or set variable; write the path out")
    return text


def _choosable(name: str) -> str:
    variant = variants.Variant.named(name)
    if variant.all_images:
        raise ValueError(f"'{name}' would be scored on images that it learnt from; set cuties_train_on_all instead")
    return str(variant)


Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Place = Annotated[Text, BeforeValidator(expanded)]
Name = Annotated[Text, Field(pattern=f"^{variants.NAME}$")]
Chosen = Annotated[Text, AfterValidator(_choosable)]
Names = Annotated[
    tuple[Chosen, ...], BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
]


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def extended(base: Any, changes: Any) -> Any:
    """Like `merged`, but another kind of net or model does not inherit the settings of the one that it replaces."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    for key in {"kind", "model"} & base.keys() & changes.keys():
        if base[key] != changes[key] and not (base[key] in SHIPPED_NETS and changes[key] in SHIPPED_NETS):
            base = {name: value for name, value in base.items() if name in KEYS_OF_ANY_KIND}
            break
    return dict(base) | {key: extended(base.get(key), value) for key, value in changes.items()}


def _inherited(recipes: Any) -> Any:
    def whole(name: str, heirs: tuple[str, ...]) -> Any:
        own = recipes[name]
        if not isinstance(own, dict) or "extends" not in own:
            return own
        parent = str(own["extends"])
        if parent in (name, *heirs):
            raise ValueError(f"recipes extend each other in a circle: {' → '.join((*heirs, name, parent))}")
        if parent not in recipes:
            raise ValueError(f"'{name}' extends '{parent}', which is no recipe; choose from {', '.join(recipes)}")
        return extended(whole(parent, (*heirs, name)), {key: own[key] for key in own if key != "extends"})

    if not isinstance(recipes, dict):
        return recipes
    recipes = {str(name): recipe for name, recipe in recipes.items()}
    return {name: whole(name, ()) for name in recipes}


class PracticePets(Settings):
    train_images: Annotated[int, Field(ge=2)]
    test_images: PositiveInt
    seed: NonNegativeInt = 0


class Config(Settings):
    results: Annotated[Path, BeforeValidator(expanded)]
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]
    report_seeds: Annotated[int, Field(ge=1, le=100)]

    cuties_data: Place | None
    cuties_recipe: Chosen
    cuties_compare: Names
    cuties_threshold: Annotated[float, Field(gt=0, lt=1)]
    cuties_train_on_all: bool
    cuties_practice: PracticePets
    cuties_recipes: Annotated[dict[Name, CutiesRecipe], BeforeValidator(_inherited)]
    pets_url: str

    robots_data: Place | None
    robots_recipe: Chosen
    robots_compare: Names
    robots_practice: Simulation
    robots_recipes: Annotated[dict[Name, dict[str, Any]], BeforeValidator(_inherited)]
    """Each model's module has the schema of its recipes; see `robots/kinds.py`."""

    cluster_threads: PositiveInt
    slurm_account: Text | None
    slurm_partition: Text | None
    slurm_gpu_partition: Text | None
    gpu: bool
    gpu_model: Text | None

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for task in TASKS:
            recipes = getattr(self, f"{task}_recipes")
            for name in self.shown(task):
                if variants.Variant.named(name).recipe not in recipes:
                    raise ValueError(f"there is no {task} recipe '{name}'; choose from {', '.join(recipes)}")
        if self.gpu_model and not re.fullmatch(r"\w[\w.-]*", self.gpu_model, re.ASCII):
            raise ValueError("gpu_model: write the card's type alone, as `sinfo -o %G` lists it, such as a100-80gb")
        return self

    def as_written(self) -> dict[str, Any]:
        """Every key, as a `config.yaml` would have it."""
        recipes = {name: recipe.as_written() for name, recipe in self.cuties_recipes.items()}
        return self.model_dump(mode="json") | {"cuties_recipes": recipes}

    def shown(self, task: str) -> list[str]:
        """The selected recipe, then those that it is compared with."""
        return list(dict.fromkeys([getattr(self, f"{task}_recipe"), *getattr(self, f"{task}_compare")]))


def checked_config(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise UserError(f"The configuration is wrong:{problems(error, Config)}") from None
