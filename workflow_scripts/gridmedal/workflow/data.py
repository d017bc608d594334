"""Find each task's data, and identify every part of it by content, so that new test files leave training alone."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from gridmedal.cache import raw, record
from gridmedal.cache.code import code_hashes
from gridmedal.cache.job import Job, Source
from gridmedal.cache.publish import published_record
from gridmedal.common import own_files
from gridmedal.common.digests import digest
from gridmedal.common.user_files import MARKER, check_file
from gridmedal.config import Config
from gridmedal.cuties.data import finding, oxford
from gridmedal.errors import UserError
from gridmedal.robots.data import layout
from gridmedal.robots.data.layout import FOLDERS, SNAPSHOTS, TEST_SPLITS, Layout
from gridmedal.workflow.graph import InputFunction, asked


def _chosen(config: Config, task: str, find: Callable[[], Path | None]) -> Path | None:
    """None for practice data, which must not silently stand in for data that has gone missing."""
    if named := getattr(config, f"{task}_data"):
        return None if named == "practice" else Path(named)
    if finding.DATA.is_symlink() and not finding.DATA.exists():
        raise UserError(
            f"{finding.DATA} is a link to {finding.DATA.readlink()}, which is not there. "
            f"Mount that disk, or set {task}_data to a path or to `practice`."
        )
    if found := find():
        return found
    for pattern in (
        f"{task}/records/*.json",
        f"cache/{task}_features/*/{record.FILE}",
        f"cache/{task}_train/*/{record.FILE}",
    ):
        for facts in map(published_record, config.results.glob(pattern)):
            if facts.get("data", "practice") != "practice":
                raise UserError(
                    f"{task}_data is unset and data/ has nothing for it, but {config.results}/ holds results from "
                    f"{facts['data']} data. Set {task}_data to that data's path, or to `practice`."
                )
    return None


def _surveyed(module: str, function: str, path: Path, watched: list[Path]) -> dict[str, str]:
    """The readers are slow to import, and the answer is usually remembered."""
    question = [code_hashes([module]), function, path.resolve().name]
    return dict(raw.remembered(watched, question, lambda: own_files.function(module, function)(path)))


class Pets:
    def __init__(self, config: Config, practice: InputFunction, replica: InputFunction) -> None:
        self._config, self._practice, self._replica = config, practice, replica

    @cached_property
    def path(self) -> Path | None:
        return _chosen(self._config, "cuties", finding.supplied)

    @cached_property
    def _supplied(self) -> tuple[dict[str, str], list[Path], str]:
        path = self.path
        assert path is not None
        if not path.exists():
            raise UserError(f"cuties_data is {path}, which does not exist. Correct it, or set it to `practice`.")
        photos = finding.is_oxford(path)
        watched = [path / oxford.PHOTOS, path / oxford.ANNOTATIONS] if photos else [path]
        signature, survey = raw.signature(watched), "survey_pets" if photos else "survey_archive"
        return _surveyed("gridmedal.cuties.data.fingerprint", survey, path, watched), watched, signature

    def kind(self) -> str:
        return self._supplied[0]["data"] if self.path else "practice"

    def photos(self) -> Source:
        """Oxford's two archives."""
        assert self.path is not None
        facts, watched, signature = self._supplied
        return Source(self.path, digest(facts), watched=watched, signature=signature)

    def has(self, part: str) -> bool:
        return self.path is None or bool(self._supplied[0][part])

    def part(self, part: str) -> Source:
        """The contest's zip, as far as its `train`, `test` or `test_masks` go."""
        if not self.has(part):
            raise UserError(f"This {self.kind()} data has no test masks (test_labels.csv). Ask for holdout_dice.txt.")
        if self.path is None:
            drawn = self._config.cuties_practice
            maker, facts = (
                asked(self._practice)[1],
                [drawn.seed, drawn.train_images if part == "train" else drawn.test_images],
            )
            return Source(maker.path / "cuties.zip", digest([maker.code, part, facts]), maker, part)
        parts, watched, signature = self._supplied
        if not finding.is_oxford(self.path):
            return Source(self.path, parts[part], watched=watched, signature=signature)
        maker = asked(self._replica)[1]
        return Source(maker.path / "cuties.zip", digest([maker.code, parts[part]]), maker, part)

    def training_set(self) -> list[Source]:
        return [self.part("train")]


class Robots:
    def __init__(self, config: Config, practice: InputFunction) -> None:
        self._config, self._practice = config, practice

    @cached_property
    def path(self) -> Path | None:
        return _chosen(self._config, "robots", layout.supplied)

    @cached_property
    def _files(self) -> dict[tuple[str, bool], Source]:
        """By split, and whether it is the labels. The marker counts as a split."""
        if self.path is None:
            return self._simulated(asked(self._practice)[1])
        found, files = Layout(self.path), {}
        files[MARKER, False] = found.find(MARKER)
        for split in FOLDERS:
            if snapshots := found.snapshots(split):
                files |= {(split, False): snapshots, (split, True): found.answers(split)}
        for path in filter(None, files.values()):
            check_file(path, layout.MAX_BYTES)
        return {key: Source.file(path) for key, path in files.items() if path}

    def _simulated(self, maker: Job) -> dict[tuple[str, bool], Source]:
        files = {(MARKER, False): Source(maker.path / MARKER, maker.identity, maker, MARKER)}
        for split in ("train", "a", "b"):
            folder, other_size = ("public", "test_rows") if split == "train" else ("private", "train_rows")
            identity = digest([maker.code, self._config.robots_practice.model_dump(exclude={other_size}), split])
            for labels, ending in ((False, f"/{SNAPSHOTS}"), (True, "_answers.json")):
                name = f"{folder}/{FOLDERS[split]}{ending}"
                files[split, labels] = Source(maker.path / name, identity, maker, name)
        return files

    @cached_property
    def _kind(self) -> str:
        if self.path is None:
            return "practice"
        watched = [source.path for source in self._files.values()]
        return _surveyed("gridmedal.robots.data.origin", "survey", self.path, watched)["data"]

    def kind(self) -> str:
        return self._kind

    def _file(self, split: str, labels: bool) -> Source:
        if (split, labels) in self._files:
            return self._files[split, labels]
        if self.path:
            raise Layout(self.path).lacks(split, labels and (split, False) in self._files)
        raise UserError(f"Practice data has no {FOLDERS[split]}. Ask for leaderboard A or B.")

    def observations(self, split: str) -> Source:
        return self._file(split, labels=False)

    def answers(self, split: str) -> Source:
        return self._file(split, labels=True)

    def marker(self) -> Source | None:
        return self._files.get((MARKER, False))

    def test_splits(self, labelled: bool = False) -> list[str]:
        return [split for split in TEST_SPLITS if (split, labelled) in self._files]

    def last_test_split(self) -> str:
        """One with labels, if any has them."""
        return (self.test_splits(labelled=True) or self.test_splits() or ["public"])[-1]

    def training_set(self) -> list[Source]:
        return [self.observations("train"), self.answers("train")]
