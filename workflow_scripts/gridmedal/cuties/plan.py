"""The Cuties jobs: what each reads, and which settings it depends on."""

from pathlib import Path

from gridmedal.cache import raw
from gridmedal.cache.code import code_hashes, digest
from gridmedal.cache.job import Job, Source
from gridmedal.cache.plan import Plan
from gridmedal.config import Config
from gridmedal.cuties.data import finding, fingerprint, oxford
from gridmedal.errors import UserError

PARTS = ("train", "test", "test_masks")


class CutiesPlan(Plan):
    task = "cuties"

    def __init__(self, config: Config) -> None:
        super().__init__(config.results)
        self.config = config
        path = config.cuties_data or finding.supplied()
        if path is None:
            self.refuse_fallback()
        self.parts = self._practice() if path in (None, "practice") else self._supplied(Path(str(path)).expanduser())

    def _practice(self) -> dict[str, Source]:
        self.data, settings = "practice", self.config.cuties_practice
        self.maker = maker = self.job("practice", "pets", {}, settings.model_dump())
        counts = (settings.train_images, settings.test_images, settings.test_images)
        return {
            part: Source(maker.path / "cuties.zip", digest([maker.code, settings.seed, part, count]), maker)
            for part, count in zip(PARTS, counts, strict=True)
        }

    def _supplied(self, path: Path) -> dict[str, Source]:
        if not path.exists():
            raise UserError(f"cuties_data is {path}, which does not exist. Correct it, or set it to `practice`.")
        photos = finding.is_oxford(path)
        watched = [path / oxford.PHOTOS, path / oxford.ANNOTATIONS] if photos else [path]
        signature, read = raw.signature(watched), fingerprint.survey_pets if photos else fingerprint.survey_archive
        facts = raw.remembered(watched, code_hashes([fingerprint.__name__]), lambda: read(path))
        self.data = facts["data"]
        if not photos:
            return {part: Source(path, facts[part], None, watched, signature) for part in PARTS if facts[part]}
        self.maker = maker = self.job(
            "replica", "pets", {"pets": Source(path, digest(facts), None, watched, signature)}
        )
        return {part: Source(maker.path / "cuties.zip", digest([maker.code, facts[part]]), maker) for part in PARTS}

    def check(self) -> Job:
        return self.job(
            "check",
            "archive",
            {"archive": self.parts["train"], **{p: s for p, s in self.parts.items() if p != "train"}},
        )

    def features(self, part: str) -> Job:
        return self.job("features", part, {"archive": self.parts[part]}, {"part": part}, waits_for=[self.check()])

    def split(self) -> Job:
        return self.job("split", "train", {"features": self.features("train")})

    def train(self, recipe: str, all_images: bool = False) -> Job:
        inputs = {"features": self.features("train"), "split": self.split()}
        settings = {"training": self.config.cuties_recipes[recipe].model_dump(mode="json"), "all_images": all_images}
        return self.job("train", recipe + "_all" * all_images, inputs, settings, waits_for=[self.check()])

    def final_model(self) -> Job:
        return self.train(self.config.cuties_recipe, self.config.cuties_train_on_all)

    def _predict(self, recipe: str, part: str, **inputs: Job) -> Job:
        sides = list(self.config.cuties_recipes[recipe].prediction_sides)
        return self.job("predict", f"{recipe}_{part}", inputs, {"sides": sides})

    def predict_holdout(self, recipe: str) -> Job:
        features = self.features("train")
        return self._predict(recipe, "holdout", model=self.train(recipe), features=features, split=self.split())

    def _described(self, recipe: str) -> dict[str, str]:
        return {"data": self.data, "recipe": recipe}

    def _decision(self, recipe: str) -> dict[str, float]:
        return {"threshold": self.config.cuties_threshold, "speck": self.config.cuties_recipes[recipe].speck}

    def score_holdout(self, recipe: str = "") -> Job:
        recipe = recipe or self.config.cuties_recipe
        inputs = {"predictions": self.predict_holdout(recipe), "features": self.features("train")}
        return self.job("score_holdout", recipe, inputs, {**self._decision(recipe), **self._described(recipe)})

    def submission(self) -> Job:
        recipe = self.config.cuties_recipe
        predictions = self._predict(recipe, "test", model=self.final_model(), features=self.features("test"))
        inputs: dict[str, Job | Source] = {"predictions": predictions, "archive": self.parts["test"]}
        return self.job("submission", recipe, inputs, self._decision(recipe))

    def score_test(self) -> Job:
        if "test_masks" not in self.parts:
            raise UserError(f"This {self.data} data has no test masks (test_labels.csv). Ask for holdout_dice.txt.")
        inputs: dict[str, Job | Source] = {"submission": self.submission(), "archive": self.parts["test_masks"]}
        return self.job("score_test", self.config.cuties_recipe, inputs, self._described(self.config.cuties_recipe))

    def recipes(self) -> list[str]:
        return list(dict.fromkeys([self.config.cuties_recipe, *self.config.cuties_compare]))

    def ablation(self) -> Job:
        scores = [self.score_holdout(recipe) for recipe in self.recipes()]
        return self.job("ablation", "holdout", {"scores": scores}, {"recipes": self.recipes(), "data": self.data})

    def section(self) -> Job:
        inputs: dict[str, Job | Source | list[Job]] = {
            "scores": [self.score_holdout(recipe) for recipe in self.recipes()],
            "models": [self.train(recipe) for recipe in self.recipes()],
            "predictions": self.predict_holdout(self.config.cuties_recipe),
            "archive": self.parts["train"],
        }
        settings = {"recipes": self.recipes(), "data": self.data, **self._decision(self.config.cuties_recipe)}
        return self.job("section", "report", inputs, settings)
