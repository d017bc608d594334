"""Find a task's data, and identify it by its content."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmedal.cache import raw, record
from gridmedal.cache.code import code_hashes
from gridmedal.cache.job import Job, Source
from gridmedal.cache.publish import read_shown
from gridmedal.common import own_files
from gridmedal.errors import UserError

if TYPE_CHECKING:
    from gridmedal.engine.config import Config

FOLDER = Path("data")
PRACTICE = "practice"


class TaskData:
    """By default, the data is the one file or folder that the key `NAME_data` names.

    A subclass can search `data/`, generate practice data, or identify training and test data apart.
    """

    def __init__(self, task: str, config: "Config", job: Callable[..., Job]) -> None:
        """`job(rule, **wildcards)` gives a job of the workflow, such as the one that generates practice data."""
        self.task: Any = config.tasks[task]
        self.job, self._config = job, config

    def search(self) -> Path | None:
        """Look for the data in `data/`, when no key names it."""
        return None

    def belongs_to_another_task(self, path: Path) -> bool:
        """Tell whether something in `data/` is named like another task, or holds the data that its key names."""
        for other in self._config.tasks.values():
            named_like_it = path.relative_to(FOLDER).parts[0].lower().startswith(other.name)
            theirs = Path(other.data or PRACTICE).resolve()
            overlaps = theirs.is_relative_to(path.resolve()) or path.resolve().is_relative_to(theirs)
            if other is not self.task and (named_like_it or (overlaps and theirs != FOLDER.resolve())):
                return True
        return False

    @cached_property
    def path(self) -> Path | None:
        """The user's data, or None for practice data."""
        if self.task.data:
            return None if self.task.data == PRACTICE else Path(self.task.data)
        if FOLDER.is_symlink() and not FOLDER.exists():
            raise UserError(
                f"{FOLDER} is a link to {FOLDER.readlink()}, which is not there. "
                f"Mount that disk, or set {self.task.name}_data to a path or to `practice`."
            )
        found = self.search()
        if found is None:
            self._require_no_earlier_data()
        return found

    def _require_no_earlier_data(self) -> None:
        """Practice data must not silently stand in for data that has gone missing."""
        name, results = self.task.name, self._config.results
        published = map(read_shown, results.glob(f"{name}/records/*.json"))
        trainings = map(record.read, results.glob(f"cache/{self.task.training_rule}/*/"))
        for earlier in (*published, *trainings):
            if earlier and earlier.data != PRACTICE:
                raise UserError(
                    f"{name}_data is unset and data/ has nothing for it, but {results}/ holds results from "
                    f"{earlier.data} data. Set {name}_data to that data's path, or to `practice`."
                )

    def kind(self) -> str:
        """Name the kind of data. Every result carries this."""
        return "user-supplied" if self.path else PRACTICE

    @cached_property
    def source(self) -> Source:
        """All of the data, for a rule's `data_from`."""
        if self.path is None:
            raise UserError(f"{self.task.name} has no practice data. Set {self.task.name}_data to a file or folder.")
        if not self.path.exists():
            raise UserError(f"{self.task.name}_data is {self.path}, which does not exist. Correct it.")
        return Source.from_path(self.path)

    def training_set(self) -> list[Source]:
        """List what a holdout is drawn from. Runs can be compared only if this is the same."""
        return [self.source] if self.path else []

    def supplied_hashes(self) -> list[str]:
        """Hash the user's files that the training set is made from, without any job."""
        return [source.identity for source in self.training_set()]


def survey(module: str, function: str, path: Path, watched: list[Path]) -> dict[str, str]:
    """Call `function(path)` of a module that is slow to import, unless its answer for the files `watched` is known."""
    question = [code_hashes([module]), function, path.resolve().name]
    return dict(raw.remembered(watched, question, lambda: own_files.function(module, function)(path)))
