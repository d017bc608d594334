"""The Robot Chasing jobs: what each reads, and which settings it depends on."""

from collections.abc import Sequence
from pathlib import Path

from gridmedal.cache.code import digest
from gridmedal.cache.job import Job, Source
from gridmedal.cache.plan import Plan
from gridmedal.common.marker import MARKER
from gridmedal.config import Config
from gridmedal.errors import UserError
from gridmedal.robots.data.json_list import MAX_BYTES
from gridmedal.robots.data.layout import DEFAULT, FOLDERS, SNAPSHOTS, TEST_SPLITS, Layout, score_name
from gridmedal.robots.data.origin import data_kind

Inputs = dict[str, Job | Source | Sequence[Job]]


class RobotsPlan(Plan):
    task = "robots"

    def __init__(self, config: Config) -> None:
        super().__init__(config.results)
        self.config = config
        self._observations: dict[str, Source] = {}
        self._answers: dict[str, Source] = {}
        self._marker: Inputs = {}
        self._layout: Layout | None = None
        path = config.robots_data or self._found()
        if path == "practice":
            self._practice()
        else:
            self._supplied(Path(path).expanduser())

    def _found(self) -> str:
        if DEFAULT.exists() or DEFAULT.is_symlink():
            return str(DEFAULT)
        patterns = ("[Rr]obots*", f"*/{SNAPSHOTS}", f"*/*/{SNAPSHOTS}", f"*/*/*/{SNAPSHOTS}")
        for stray in (path for pattern in patterns for path in DEFAULT.parent.glob(pattern)):
            if not stray.parts[1].startswith("."):
                raise UserError(f"{stray} is not in {DEFAULT}. Unpack or move the data there, or set robots_data.")
        self.refuse_fallback()
        return "practice"

    def _practice(self) -> None:
        self.data, simulation = "practice", self.config.robots_practice
        settings = {"simulation": simulation.model_dump()}
        self.maker = maker = self.job("practice", simulation.family, {}, settings)
        for split, folder, other_size in (
            ("train", "public", "test_rows"),
            *((s, "private", "train_rows") for s in "ab"),
        ):
            identity = digest([maker.code, simulation.model_dump(exclude={other_size}), split])
            self._observations[split] = Source(maker.path / folder / FOLDERS[split] / SNAPSHOTS, identity, maker)
            self._answers[split] = Source(maker.path / folder / f"{FOLDERS[split]}_answers.json", identity, maker)
        self._marker["marker"] = Source(maker.path / MARKER, maker.identity, maker)

    def _supplied(self, root: Path) -> None:
        self._layout = layout = Layout(root)
        for split in FOLDERS:
            if observations := layout.snapshots(split):
                self._observations[split] = Source.file(observations, MAX_BYTES)
                if answers := layout.answers(split):
                    self._answers[split] = Source.file(answers, MAX_BYTES)
        if marker := layout.find(MARKER):
            self._marker["marker"] = Source.file(marker, MAX_BYTES)
        self.data = data_kind(layout)

    def _source(self, split: str, labels: bool = False) -> Source:
        sources = self._answers if labels else self._observations
        if split in sources:
            return sources[split]
        if self._layout:
            raise self._layout.lacks(split, labels)
        raise UserError(f"Practice data has no {FOLDERS[split]}. Ask for leaderboard A or B.")

    def test_splits(self, labelled: bool = False) -> list[str]:
        return [split for split in TEST_SPLITS if split in (self._answers if labelled else self._observations)]

    def parsed(self, split: str) -> list[Job]:
        raw: Inputs = {"observations": self._source(split)}
        snapshots = self.job("snapshots", split, raw)
        return [snapshots, self.job("missions", split, {"snapshots": snapshots, **raw})]

    def labels(self, split: str) -> Job:
        return self.job(
            "labels", split, {"snapshots": self.parsed(split)[0], "answers": self._source(split, labels=True)}
        )

    def base(self, split: str) -> list[Job]:
        return [*self.parsed(split), self.job("subgoals", split, {"parsed": self.parsed(split)})]

    def tables(self, split: str, groups: Sequence[str]) -> list[Job]:
        base = self.base(split)
        features = [
            self.job("features", f"{split}_{group}", {"base": base}, {"group": group}, plugins=[f"features.{group}"])
            for group in groups
        ]
        return [*base, *features]

    def split(self) -> Job:
        return self.job("split", "train", {"parsed": self.parsed("train")})

    def train(self, name: str, holdout: str | None = None) -> Job:
        """A model of all training rows, or of those outside the holdout "grouped" or "random"."""
        recipe = self.config.robots_recipes[name]
        inputs: Inputs = {"tables": self.tables("train", recipe.features), "labels": self.labels("train")}
        inputs |= {"split": self.split()} if holdout else {}
        settings = {"recipe": recipe.model_dump(mode="json"), "holdout": holdout}
        plugins = [f"models.{recipe.model}", *(f"features.{group}" for group in recipe.features)]
        checks = [self.parsed(s)[-1] for s in self.test_splits()] + [self.labels(s) for s in self.test_splits(True)]
        return self.job("train", f"{name}_{holdout or 'all'}", inputs, settings, plugins=plugins, waits_for=checks)

    def final_model(self) -> Job:
        return self.train(self.config.robots_recipe)

    def predict(self, split: str, name: str = "", holdout: str | None = None) -> Job:
        name = name or self.config.robots_recipe
        recipe = self.config.robots_recipes[name]
        inputs: Inputs = {"tables": self.tables(split, recipe.features), "model": self.train(name, holdout)}
        inputs |= {"split": self.split()} if holdout else {}
        settings, plugins = {"holdout": holdout}, [f"models.{recipe.model}"]
        return self.job("predict", f"{name}_{holdout or split}", inputs, settings, plugins=plugins)

    def score(self, split: str, name: str = "") -> Job:
        """`split` is a test split, or "holdout"."""
        name, rows = name or self.config.robots_recipe, "train" if split == "holdout" else split
        inputs: Inputs = {"base": self.base(rows), "labels": self.labels(rows), **self._marker}
        if split == "holdout":
            inputs |= {"predictions": self.predict(rows, name, "grouped"), "random": self.predict(rows, name, "random")}
        else:
            inputs["predictions"] = self.predict(split, name)
        settings = {"name": score_name(split), "data": self.data, "recipe": name}
        return self.job("score", f"{name}_{split}", inputs, settings)

    def recipes(self) -> list[str]:
        return list(dict.fromkeys([self.config.robots_recipe, *self.config.robots_compare]))

    def _scores(self) -> list[Job]:
        return [self.score(split, name) for name in self.recipes() for split in ("holdout", *self.test_splits(True))]

    def ablation(self) -> Job:
        return self.job("ablation", "scores", {"scores": self._scores()})

    def audit(self) -> Job:
        inputs: Inputs = {"base": self.base("train"), "labels": self.labels("train"), **self._marker}
        return self.job("audit", "train", inputs, {"data": self.data})

    def section(self) -> Job:
        models = [self.train(name, "grouped") for name in self.recipes()]
        return self.job("section", "report", {"scores": self._scores(), "models": models, "base": self.base("train")})
