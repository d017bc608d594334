"""Robot Chasing as the workflow knows it: its keys, each rule's slice of a recipe, its comparison and its contest."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmedal.cache.code import text_hashes
from gridmedal.common import own_files
from gridmedal.common.grade import Grade, submission_files
from gridmedal.common.nested import merge
from gridmedal.engine.checking import check_with_code
from gridmedal.engine.request import Workflow
from gridmedal.engine.task import Drawing, JobName, Located, Task
from gridmedal.engine.task_data import PRACTICE
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError
from gridmedal.robots.data.layout import SNAPSHOTS, TEST_SPLITS, Layout, score_name
from gridmedal.robots.data.sources import RobotFiles
from gridmedal.robots.simulator.settings import Simulation
from gridmedal.robots.world import Subgoal

if TYPE_CHECKING:
    import pandas as pd

KEYS_OF_ANY_MODEL = ("features", "seed")
LOADED_BY_NAME = ("gridmedal.robots.recipe", "gridmedal.robots.estimators.stored", "gridmedal.robots.own_net.stored")
IN_THE_NOTEBOOK = {
    "gridmedal.robots.estimators.stored": "gridmedal.robots.estimators.fitted",
    "gridmedal.robots.own_net.stored": "gridmedal.robots.own_net.training",
    "gridmedal.robots.own_net.settings": "gridmedal.robots.own_net.training",
}
"""The notebook stores no model, so it takes only the part that fits and predicts."""
IN_EVERY_NOTEBOOK = (
    "gridmedal.robots.hand_in.solving",
    "gridmedal.robots.hand_in.plain_pydantic",
    "gridmedal.common.seeding",
)


class Robots(Task):
    name = "robots"
    title = "Robot Chasing"
    training_rule = "robots_train"
    holdout_rule = "robots_score"
    metric_modules = (
        "gridmedal.robots.stages.score",
        "gridmedal.robots.scoring.metric",
        "gridmedal.robots.stages.labels",
    )
    worst_first_by = ("score", "p_label")
    data_type = RobotFiles

    practice: Simulation
    recipes: dict[str, dict[str, Any]]
    """Each model's module has the class of its recipes; see `kinds.py`."""

    @classmethod
    def extend_recipe(cls, base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
        """Another model does not inherit the settings of the one that it replaces."""
        if "model" in base and changes.get("model", base["model"]) != base["model"]:
            base = {key: value for key, value in base.items() if key in KEYS_OF_ANY_MODEL}
        return dict(merge(base, changes))

    # Each rule's slice of a recipe. A `name` is that of a recipe or of a variant.

    def _checked(self, name: str) -> tuple[dict[str, Any], list[str]]:
        """Return the recipe with its defaults, and the modules that fit it."""
        recipe = Variant.parse(name).recipe
        values, place = self.recipes[recipe], f"robots_recipes.{recipe}"
        if not isinstance(values.get("model"), str):
            raise UserError(f"{place} names no model. Give it a `model`, or `extends: RECIPE`.")
        modules = [own_files.ours_or_own("gridmedal.robots.models", values["model"]), *LOADED_BY_NAME]
        settings, modules = check_with_code("gridmedal.robots.data.recipe_check", modules, place, values)
        for group in settings["features"]:
            if not own_files.module_file(self.group_module(group)):
                file = f"{own_files.FOLDER}/{group}.py"
                raise UserError(f"{place}.features: there is no {file}. Write it, or correct the name.")
        return settings, modules

    def recipe_settings(self, name: str) -> dict[str, Any]:
        return self._with_seed(self._checked(name)[0], Variant.parse(name))

    @classmethod
    def upgrade_stored_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """An older run of a model that learns nothing does not say so."""
        is_a_rule = settings.get("model") in ("always_up", "shortest_path") and "seed" not in settings
        return {"deterministic": True} | settings if is_a_rule else settings

    def model_modules(self, name: str) -> list[str]:
        return self._checked(name)[1]

    def groups(self, name: str) -> list[str]:
        """Name its groups of features."""
        return list(self.recipe_settings(name)["features"])

    @staticmethod
    def group_module(group: str) -> str:
        return own_files.ours_or_own("gridmedal.robots.features", group)

    def notebook_modules(self, name: str) -> dict[str, str]:
        """Hash the text of each module that its notebook holds."""
        model = [IN_THE_NOTEBOOK.get(module, module) for module in self.model_modules(name)]
        return text_hashes([*model, *map(self.group_module, self.groups(name)), *IN_EVERY_NOTEBOOK])

    # Its results

    @classmethod
    def holdout_job(cls, name: str) -> JobName:
        return JobName(cls.holdout_rule, {"recipe": name, "split": "grouped"})

    @classmethod
    def predicting_job(cls, name: str, split: str) -> JobName:
        """A holdout is predicted by the job that trains without it."""
        if split in TEST_SPLITS:
            return JobName("robots_predict", {"recipe": name, "split": split})
        return JobName(cls.training_rule, {"recipe": name, "holdout": split})

    @classmethod
    def is_holdout_job(cls, rule: str, wildcards: Mapping[str, str]) -> bool:
        return rule == cls.holdout_rule and wildcards["split"] == "grouped"

    @classmethod
    def section_job(cls) -> JobName:
        return JobName("robots_section", {})

    def default_results(self, data: RobotFiles) -> list[str]:
        predictions = [f"predictions_{split}.json" for split in data.test_splits()]
        leaderboards = [f"{score_name(split)}.json" for split in data.test_splits(labelled=True)]
        return [self.holdout_result, *predictions, *leaderboards]

    # The modules below are slow to import, so each is imported only when it is needed.

    @classmethod
    def break_down(cls, examples: "pd.DataFrame") -> "pd.DataFrame":
        """Give the mean scores by robot, and then by sub-goal."""
        import pandas as pd

        names = {subgoal.value: subgoal.name.lower() for subgoal in Subgoal}
        by_robot = "robot " + examples["stratum"].astype(str)
        by_subgoal = examples["subgoal"].map(lambda number: f"sub-goal {names.get(number, number)}")
        figures = {"rows": ("gain", "size"), **{name: (name, "mean") for name in ("first", "second", "gain")}}
        tables = [examples.groupby(part.rename("part")).agg(**figures) for part in (by_robot, by_subgoal)]
        return pd.concat(tables).reset_index()

    @classmethod
    def draw_changes(
        cls, where: "pd.DataFrame", examples: Mapping[str, "pd.DataFrame"], config: Mapping[str, Any]
    ) -> str:
        from gridmedal.robots.scoring import inspection

        return inspection.draw_changes(examples, Workflow(config).locate(cls.inspection_jobs("")))

    @classmethod
    def inspection_jobs(cls, name: str) -> dict[str, JobName]:
        rules = ("robots_snapshots", "robots_missions", "robots_subgoals")
        return {rule: JobName(rule, {"split": "train"}) for rule in rules}

    @classmethod
    def describe_examples(cls, examples: "pd.DataFrame", located: Located) -> "pd.DataFrame":
        from gridmedal.robots.scoring import inspection

        return inspection.describe(examples, located)

    @classmethod
    def draw_examples(cls, rows: "pd.DataFrame", located: Located) -> list[Drawing]:
        from gridmedal.robots.scoring import inspection

        return inspection.draw(rows, located)

    @classmethod
    def hand_out(cls, data: str | Path, students: Path, key: Path) -> dict[str, int]:
        from gridmedal.robots import handout

        return handout.hand_out(data, students, key)

    @classmethod
    def can_grade(cls, data: str | Path, submissions: Sequence[Path]) -> bool:
        if data == PRACTICE:
            return any(file.suffix.lower() == ".json" for file in submission_files(submissions, (".json",)))
        root = Path(data).expanduser()
        return root.is_dir() and bool(Layout(root).matches(f"*/{SNAPSHOTS}"))

    @classmethod
    def grade(cls, data: str | Path, submissions: Sequence[Path], split: str | None) -> list[Grade]:
        from gridmedal.robots.scoring.grader import grade_all

        return grade_all(data, submissions, split)
