"""A task, as all shared code knows it. `docs/own-task.md` builds one."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pydantic import field_validator, model_validator

from gridmedal.cache.record import Record
from gridmedal.common import own_files
from gridmedal.common.grade import Grade
from gridmedal.common.nested import merge
from gridmedal.common.settings import Settings
from gridmedal.engine.key_types import PathText, VariantName, VariantNames
from gridmedal.engine.task_data import TaskData
from gridmedal.engine.variants import NAME, Variant
from gridmedal.errors import UserError
from gridmedal.tasks import task_modules

if TYPE_CHECKING:
    import pandas as pd

EXAMPLES_SHOWN = 5


class JobName(NamedTuple):
    rule: str
    wildcards: dict[str, str]


class Drawing(NamedTuple):
    """One example, for a notebook and for a terminal."""

    html: str
    text: str
    html_legend: str = ""
    text_legend: str = ""


Located = dict[str, dict[str, Any]]
"""For each of some jobs: the `path` of its artifact, the paths of its `inputs`, and the kind of its `data`."""


class Task(Settings):
    """The class variables describe the task, and the fields are its keys in `config.yaml`: `data` is `NAME_data`.

    Every method has a default, so a task overrides only what is particular to it.
    """

    name: ClassVar[str]
    """The name of its folder."""
    title: ClassVar[str]
    metric: ClassVar[str] = "on the holdout"
    """The words after a score in the report."""
    decimals: ClassVar[int] = 2
    training_rule: ClassVar[str]
    """Its jobs get the GPU, and `clean` keeps what they wrote."""
    holdout_rule: ClassVar[str]
    """It has the wildcard `recipe`, and writes `examples.parquet`."""
    holdout_result: ClassVar[str] = "holdout.json"
    """The file in `results/NAME/` that shows the selected recipe's holdout score."""
    metric_modules: ClassVar[tuple[str, ...]] = ()
    """The metric is the code that only `holdout_rule` uses, and these modules."""
    deciding_modules: ClassVar[tuple[str, ...]] = ()
    """Modules of that rule that belong to the method and not to the metric, such as a threshold's."""
    worst_first_by: ClassVar[tuple[str, ...]] = ("score",)
    """The columns by which `gridmedal errors` sorts."""
    data_type: ClassVar[type[TaskData]] = TaskData
    keys_without_prefix: ClassVar[tuple[str, ...]] = ()

    data: PathText | None = None
    recipe: VariantName
    compare: VariantNames = ()
    recipes: dict[str, Any]
    """A task narrows this to the class of its recipes."""

    # Its configuration

    @classmethod
    def config_key(cls, field: str) -> str:
        return field if field in cls.keys_without_prefix else f"{cls.name}_{field}"

    @classmethod
    def extend_recipe(cls, base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
        """Say what a recipe with `extends` inherits."""
        return dict(merge(base, changes))

    @field_validator("recipes", mode="before")
    @classmethod
    def _resolve_extends(cls, recipes: Any) -> Any:
        if not isinstance(recipes, dict):
            return recipes
        written = {str(name): recipe for name, recipe in recipes.items()}

        def resolve(name: str, heirs: tuple[str, ...]) -> Any:
            if not re.fullmatch(NAME, name):
                raise ValueError(f"'{name}' cannot be a recipe's name; use up to 60 letters, digits, _ and -")
            if not isinstance(written[name], dict) or "extends" not in written[name]:
                return written[name]
            changes = dict(written[name])
            parent = str(changes.pop("extends"))
            if parent in (name, *heirs):
                raise ValueError(f"recipes extend each other in a circle: {' → '.join((*heirs, name, parent))}")
            if parent not in written:
                raise ValueError(f"'{name}' extends '{parent}', which is no recipe; choose from {', '.join(written)}")
            return cls.extend_recipe(resolve(parent, (*heirs, name)) or {}, changes)

        return {name: resolve(name, ()) for name in written}

    @model_validator(mode="after")
    def _check_chosen_recipes_exist(self) -> Self:
        for name in self.shown_recipes():
            if Variant.parse(name).recipe not in self.recipes:
                raise ValueError(f"there is no {self.name} recipe '{name}'; choose from {', '.join(self.recipes)}")
        return self

    def as_written(self) -> dict[str, Any]:
        """Return its keys as a `config.yaml` would have them."""
        return {self.config_key(field): value for field, value in self.model_dump(mode="json").items()}

    # Its recipes. A `name` is that of a recipe or of a variant.

    def shown_recipes(self) -> list[str]:
        """List the selected recipe, then those that it is compared with."""
        return list(dict.fromkeys([self.recipe, *self.compare]))

    def recipe_settings(self, name: str) -> dict[str, Any]:
        """Return every setting behind a holdout score, as JSON values.

        A model is taken to be random, and gets a `seed`, unless its recipe says `deterministic: true`.
        """
        variant = Variant.parse(name)
        settings = dict(self.model_dump(mode="json", include={"recipes": {variant.recipe}})["recipes"][variant.recipe])
        return self._with_seed(settings, variant)

    @staticmethod
    def _with_seed(settings: dict[str, Any], variant: Variant) -> dict[str, Any]:
        if "seed" not in settings and settings.get("deterministic"):
            return settings
        return settings | {"seed": settings.get("seed", 0) if variant.seed is None else variant.seed}

    def fold(self, name: str) -> tuple[int, int] | None:
        """Say which fold is held out, and of how many. None means the task's usual holdout."""
        return Variant.parse(name).fold

    def seeds_of_shown_recipes(self, count: int) -> list[tuple[str, list[int]]]:
        """Pair each shown recipe with `count` seeds, from its own on. A deterministic one has none."""
        first_seeds = {name: self.recipe_settings(name).get("seed") for name in self.shown_recipes()}
        return [(name, [] if seed is None else list(range(seed, seed + count))) for name, seed in first_seeds.items()]

    def variants_of_shown_recipes(self, count: int) -> list[str]:
        """List the variant for each of those seeds, in that order."""
        variants = []
        for name, seeds in self.seeds_of_shown_recipes(count):
            variants += [name, *(str(Variant.parse(name)._replace(seed=seed)) for seed in seeds[1:])]
        return variants

    @classmethod
    def upgrade_stored_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Give the settings of a stored run the form that `recipe_settings` would give them now."""
        return settings

    # Its jobs and results

    @classmethod
    def holdout_job(cls, name: str) -> JobName:
        return JobName(cls.holdout_rule, {"recipe": name})

    @classmethod
    def is_holdout_job(cls, rule: str, wildcards: Mapping[str, str]) -> bool:
        return rule == cls.holdout_rule

    @classmethod
    def section_job(cls) -> JobName:
        """Name the job that writes its part of the report."""
        return JobName("plain_section", {"task": cls.name})

    def default_results(self, data: Any) -> list[str]:
        """List the files in `results/NAME/` that a run without a target builds. `data` is of its `data_type`."""
        return [self.holdout_result]

    def closing_advice(self, trainings: Sequence[Record]) -> list[str]:
        """Return lines for the end of the console, given the trainings behind what was asked for."""
        return []

    # How two of its runs differ

    @classmethod
    def break_down(cls, examples: "pd.DataFrame") -> "pd.DataFrame":
        """Say where a score changed. By default, list the examples that gained and lost most.

        `examples` has the columns of `examples.parquet`, the two runs' scores as `first` and `second`, and the `gain`.
        """
        ranked = examples.sort_values("gain", ascending=False, kind="stable")
        gained, lost = ranked.index[ranked["gain"] > 0], ranked.index[ranked["gain"] < 0]
        return ranked.loc[[*gained[:EXAMPLES_SHOWN], *lost[-EXAMPLES_SHOWN:]], ["row", "first", "second", "gain"]]

    @classmethod
    def draw_changes(
        cls, where: "pd.DataFrame", examples: Mapping[str, "pd.DataFrame"], config: Mapping[str, Any]
    ) -> str:
        """Return HTML to go below the table `where` on a comparison's page.

        `examples` has each run's `examples.parquet` under its id. `config` has the keys that select their data.
        """
        return ""

    # Its single examples

    @classmethod
    def inspection_jobs(cls, name: str) -> dict[str, JobName]:
        """Name the jobs that the next two methods need. They are `located`, with the score as "holdout"."""
        return {}

    @classmethod
    def describe_examples(cls, examples: "pd.DataFrame", located: Located) -> "pd.DataFrame":
        """Make the table of `api.predictions` from `examples.parquet`. It keeps `row` and `score`."""
        return examples.drop(columns=["stratum", "group"])

    @classmethod
    def draw_examples(cls, rows: "pd.DataFrame", located: Located) -> list[Drawing]:
        """Draw rows of that table. Without drawings, they are shown as a table."""
        return []

    # A contest for a class

    @classmethod
    def hand_out(cls, data: str | Path, students: Path, key: Path) -> dict[str, int]:
        """Split data into two new folders. Return how many examples are to `train` on, to `test`, and `left_out`."""
        raise UserError(f"The task {cls.name} has no handout. Give its class a method `hand_out`.")

    @classmethod
    def can_grade(cls, data: str | Path, submissions: Sequence[Path]) -> bool:
        """Tell whether `data` is this task's."""
        return False

    @classmethod
    def grade(cls, data: str | Path, submissions: Sequence[Path], split: str | None) -> list[Grade]:
        """Grade files, or folders of them."""
        raise UserError(f"The task {cls.name} has no grader. Give its class a method `grade`.")


def task_class(name: str) -> type[Task]:
    modules = task_modules()
    if name not in modules:
        raise UserError(f"There is no task '{name}'. Choose {' or '.join(modules)}.")
    file = own_files.module_file(modules[name])
    try:
        defined = vars(own_files.load(modules[name])).values()
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{file} cannot be imported: {own_files.blame(error)}. Correct it.") from None
    for value in defined:
        if isinstance(value, type) and issubclass(value, Task) and getattr(value, "name", None) == name:
            if missing := [key for key in ("title", "training_rule", "holdout_rule") if not hasattr(value, key)]:
                raise UserError(
                    f"{file}: {value.__name__} has no `{missing[0]}`. docs/own-task.md shows what it needs."
                )
            return value
    raise UserError(f'{file} needs a subclass of Task with `name = "{name}"`. See docs/own-task.md.')


def task_classes() -> list[type[Task]]:
    return [task_class(name) for name in task_modules()]
