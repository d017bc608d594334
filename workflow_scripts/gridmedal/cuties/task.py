"""Terminal Cuties as the workflow knows it: its keys, each rule's slice of a recipe, its comparison and its contest."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from gridmedal.cache.record import Record
from gridmedal.common.grade import Grade
from gridmedal.common.nested import merge
from gridmedal.common.settings import Settings
from gridmedal.cuties.data.sources import Pets
from gridmedal.cuties.masking import CutiesRecipe
from gridmedal.cuties.recipe import SHIPPED_NETS, SPEED_UPS
from gridmedal.engine.checking import check_with_code
from gridmedal.engine.task import Drawing, JobName, Located, Task
from gridmedal.engine.variants import Variant

if TYPE_CHECKING:
    import pandas as pd

KEYS_OF_ANY_NET = ("colour_only", "glyph_gain")


class PracticePets(Settings):
    train_images: Annotated[int, Field(ge=2)]
    test_images: PositiveInt
    seed: NonNegativeInt = 0


class Cuties(Task):
    name = "cuties"
    title = "Terminal Cuties"
    decimals = 4
    training_rule = "cuties_train"
    holdout_rule = "cuties_score_holdout"
    holdout_result = "holdout_dice.txt"
    metric_modules = (
        "gridmedal.cuties.stages.score_holdout",
        "gridmedal.cuties.scoring.dice",
        "gridmedal.cuties.scoring.counts",
    )
    deciding_modules = ("gridmedal.cuties.decision",)
    data_type = Pets
    keys_without_prefix = ("pets_url",)

    threshold: Annotated[float, Field(gt=0, lt=1)]
    train_on_all: bool
    practice: PracticePets
    recipes: dict[str, CutiesRecipe]
    pets_url: str

    @classmethod
    def extend_recipe(cls, base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
        """A net of the user's does not inherit the arguments of the net that it replaces."""
        old, new = base.get("net"), changes.get("net")
        if isinstance(old, dict) and isinstance(new, dict):
            kinds = {str(net["kind"]) for net in (old, new) if "kind" in net}
            if len(kinds) == 2 and not kinds.issubset(SHIPPED_NETS):
                base = base | {"net": {key: value for key, value in old.items() if key in KEYS_OF_ANY_NET}}
        return dict(merge(base, changes))

    # Each rule's slice of a recipe. A `name` is that of a recipe or of a variant.

    def _recipe(self, name: str) -> CutiesRecipe:
        return self.recipes[Variant.parse(name).recipe]

    def net_module(self, name: str) -> str:
        return self._recipe(name).net.module

    def colour(self, name: str) -> str:
        """Give the wildcard `colour` of its features. It is empty for the published ones."""
        ink_colour = self._recipe(name).ink_colour
        return "" if ink_colour == "mean" else f"_{ink_colour}"

    def training(self, name: str) -> dict[str, Any]:
        variant, recipe = Variant.parse(name), self._recipe(name)
        keys, place = recipe.training_keys(), f"cuties_recipes.{variant.recipe}.net"
        sides = sorted({*recipe.sides, *recipe.prediction_sides})
        net = check_with_code("gridmedal.cuties.training.net_check", [recipe.net.module], place, keys["net"], sides)
        return keys | {"net": net, "seed": recipe.seed if variant.seed is None else variant.seed}

    def speed_ups(self, name: str) -> dict[str, Any]:
        return self._recipe(name).model_dump(include=SPEED_UPS)

    def members(self, name: str, for_the_submission: bool = False) -> list[str]:
        """Name the trainings of an ensemble. Their seeds follow on from each other, so no two variants share one."""
        variant, recipe = Variant.parse(name), self._recipe(name)
        if for_the_submission and self.train_on_all:
            variant = variant._replace(all_examples=True)
        first = self.training(name)["seed"] * recipe.members
        seeds = range(first, first + recipe.members)
        return [str(variant._replace(seed=None if seed == recipe.seed else seed)) for seed in seeds]

    def views(self, name: str) -> dict[str, Any]:
        """Give its test-time sizes and rotation."""
        recipe = self._recipe(name)
        return {"sides": list(recipe.prediction_sides), "degrees": recipe.prediction_degrees}

    def decision(self, name: str) -> dict[str, Any]:
        return {"threshold": self.threshold, "speck": self._recipe(name).speck}

    def recipe_settings(self, name: str) -> dict[str, Any]:
        return self._recipe(name).model_dump(mode="json", exclude=SPEED_UPS) | self.training(name) | self.decision(name)

    @classmethod
    def upgrade_stored_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        try:
            recipe = CutiesRecipe.model_validate({key: value for key, value in settings.items() if key != "threshold"})
        except ValidationError:  # It ran with an edited `recipe.py`.
            return settings
        return recipe.model_dump(mode="json", exclude=SPEED_UPS) | {"threshold": settings["threshold"]}

    # Its results

    @classmethod
    def section_job(cls) -> JobName:
        return JobName("cuties_section", {})

    def default_results(self, data: Pets) -> list[str]:
        return [self.holdout_result, "submission.csv.gz"]

    def closing_advice(self, trainings: Sequence[Record]) -> list[str]:
        on_a_gpu = any(training.notes.get("device", "cpu") != "cpu" for training in trainings)
        if on_a_gpu and Variant.parse(self.recipe).recipe == "fast":
            return ["You have a GPU: `--config cuties_recipe=large` trains for longer, and scores higher."]
        return []

    # The modules below are slow to import, so each is imported only when it is needed.

    @classmethod
    def break_down(cls, examples: "pd.DataFrame") -> "pd.DataFrame":
        where = super().break_down(examples)
        where.insert(0, "image", examples.loc[where.index, "id"])
        return where

    @classmethod
    def draw_changes(
        cls, where: "pd.DataFrame", examples: Mapping[str, "pd.DataFrame"], config: Mapping[str, Any]
    ) -> str:
        from gridmedal.cuties.scoring import drawing

        return drawing.draw(where, examples, config)

    @classmethod
    def inspection_jobs(cls, name: str) -> dict[str, JobName]:
        predictions = JobName("cuties_predict", {"recipe": name, "part": "holdout"})
        return {"predictions": predictions, "check": JobName("cuties_check", {})}

    @classmethod
    def describe_examples(cls, examples: "pd.DataFrame", located: Located) -> "pd.DataFrame":
        from gridmedal.cuties.scoring import inspection

        return inspection.describe(examples)

    @classmethod
    def draw_examples(cls, rows: "pd.DataFrame", located: Located) -> list[Drawing]:
        from gridmedal.cuties.scoring import inspection

        return inspection.draw(rows, located)

    @classmethod
    def hand_out(cls, data: str | Path, students: Path, key: Path) -> dict[str, int]:
        from gridmedal.cuties import handout

        return handout.hand_out(data, students, key)

    @classmethod
    def grade(cls, data: str | Path, submissions: Sequence[Path], split: str | None) -> list[Grade]:
        from gridmedal.cuties.scoring.grader import CutiesGrader

        return CutiesGrader(data, split).grade_all(submissions)
