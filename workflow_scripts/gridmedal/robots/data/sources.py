"""Identify each split's snapshots and labels apart, so that new test files leave training alone."""

from functools import cached_property
from pathlib import Path

from gridmedal.cache.job import Source
from gridmedal.common.digests import digest
from gridmedal.common.user_files import MARKER, check_file
from gridmedal.engine.request import Workflow
from gridmedal.engine.task_data import PRACTICE, TaskData, survey
from gridmedal.errors import UserError
from gridmedal.robots.data import layout
from gridmedal.robots.data.layout import FOLDERS, SNAPSHOTS, TEST_SPLITS, Layout

Files = dict[tuple[str, str], Source]
"""By split, and by "snapshots" or "labels"."""
MARKER_KEY = ("all", "marker")


class RobotFiles(TaskData):
    def search(self) -> Path | None:
        return layout.search_data_folder(self.belongs_to_another_task)

    @cached_property
    def _files(self) -> Files:
        return self._supplied(Layout(self.path)) if self.path else self._simulated()

    @staticmethod
    def _supplied(found: Layout) -> Files:
        paths = {MARKER_KEY: found.marker()}
        for split in FOLDERS:
            if snapshots := found.snapshots(split):
                paths |= {(split, "snapshots"): snapshots, (split, "labels"): found.answers(split)}
        for path in filter(None, paths.values()):
            check_file(path, layout.MAX_BYTES)
        return {key: Source.from_path(path) for key, path in paths.items() if path}

    def _simulated(self) -> Files:
        maker = self.job("robots_practice")
        files = {MARKER_KEY: Source(maker.path / MARKER, maker.identity, maker, MARKER)}
        for split in ("train", "a", "b"):
            folder, size_of_the_others = ("public", "test_rows") if split == "train" else ("private", "train_rows")
            identity = digest([maker.code, self.task.practice.model_dump(exclude={size_of_the_others}), split])
            for what, ending in (("snapshots", f"/{SNAPSHOTS}"), ("labels", "_answers.json")):
                name = f"{folder}/{FOLDERS[split]}{ending}"
                files[split, what] = Source(maker.path / name, identity, maker, name)
        return files

    @cached_property
    def _kind(self) -> str:
        if self.path is None:
            return PRACTICE
        watched = [source.path for source in self._files.values()]
        return survey("gridmedal.robots.data.origin", "survey", self.path, watched)["data"]

    def kind(self) -> str:
        return self._kind

    def _file(self, split: str, what: str) -> Source:
        if (split, what) in self._files:
            return self._files[split, what]
        if self.path:
            raise Layout(self.path).lacks(split, labels=(split, "snapshots") in self._files)
        raise UserError(f"Practice data has no {FOLDERS[split]}. Ask for leaderboard A or B.")

    def observations(self, split: str) -> Source:
        return self._file(split, "snapshots")

    def answers(self, split: str) -> Source:
        return self._file(split, "labels")

    def marker(self) -> Source | None:
        return self._files.get(MARKER_KEY)

    def test_splits(self, labelled: bool = False) -> list[str]:
        return [split for split in TEST_SPLITS if (split, "labels" if labelled else "snapshots") in self._files]

    def last_test_split(self) -> str:
        """Name the last one with labels, or else the last of any."""
        return (self.test_splits(labelled=True) or self.test_splits() or ["public"])[-1]

    def training_set(self) -> list[Source]:
        return [self.observations("train"), self.answers("train")]


def in_the_contests_form(data: str | Path) -> Path:
    """Return a folder like the contest's. The workflow simulates practice data, unless it has."""
    if data == PRACTICE:
        return Path(Workflow({"robots_data": data}).build_job("robots_practice").path)
    return Path(data).expanduser()
