"""Identify the training images, test images and test masks apart, so that new test files leave training alone."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gridmedal.cache import raw
from gridmedal.cache.job import Source
from gridmedal.common.digests import digest
from gridmedal.cuties.data import finding, oxford
from gridmedal.cuties.data.archive import Archive
from gridmedal.engine.request import Workflow
from gridmedal.engine.task_data import PRACTICE, TaskData, survey
from gridmedal.errors import UserError

FINGERPRINT = "gridmedal.cuties.data.fingerprint"
GENERATED_ZIP = "cuties.zip"


class Supplied(NamedTuple):
    facts: dict[str, str]
    """The kind of `data`, and the hashes of `train`, `test` and `test_masks`."""
    signature: str


class Pets(TaskData):
    def search(self) -> Path | None:
        return finding.search_data_folder(self.belongs_to_another_task)

    @cached_property
    def _supplied(self) -> Supplied:
        path = self.path
        assert path is not None
        if not path.exists():
            raise UserError(f"cuties_data is {path}, which does not exist. Correct it, or set it to `practice`.")
        if finding.is_oxford(path):
            watched, function = oxford.files_read(path), "survey_pets"
        else:
            watched, function = Archive(path).files_read() if path.is_dir() else [path], "survey_archive"
        signature = raw.signature(watched)
        return Supplied(survey(FINGERPRINT, function, path, watched), signature)

    def kind(self) -> str:
        return self._supplied.facts["data"] if self.path else PRACTICE

    def photos(self) -> Source:
        """Give Oxford's photos, from which the replica is drawn."""
        assert self.path is not None
        facts, signature = self._supplied
        return Source(self.path, digest(facts), signature=signature)

    def has(self, part: str) -> bool:
        return self.path is None or bool(self._supplied.facts[part])

    def part(self, part: str) -> Source:
        """Give the contest's zip, identified by its `train`, `test` or `test_masks` alone."""
        if not self.has(part):
            raise UserError(f"This {self.kind()} data has no test masks (test_labels.csv). Ask for holdout_dice.txt.")
        if self.path is None:
            maker, practice = self.job("cuties_practice"), self.task.practice
            count = practice.train_images if part == "train" else practice.test_images
            return Source(maker.path / GENERATED_ZIP, digest([maker.code, part, [practice.seed, count]]), maker, part)
        facts, signature = self._supplied
        if not finding.is_oxford(self.path):
            return Source(self.path, facts[part], signature=signature)
        maker = self.job("cuties_replica")
        return Source(maker.path / GENERATED_ZIP, digest([maker.code, facts[part]]), maker, part)

    def training_set(self) -> list[Source]:
        return [self.part("train")]

    def supplied_hashes(self) -> list[str]:
        return [self._supplied.facts["train"]]


def in_the_contests_form(data: str | Path) -> Path:
    """Return a zip or folder like the contest's. The workflow draws practice data and the replica, unless it has."""
    path = Path(data).expanduser()
    if data == PRACTICE or finding.is_oxford(path):
        return Path(Workflow({"cuties_data": data}).build_job("cuties_check").inputs["archive"])
    return path
