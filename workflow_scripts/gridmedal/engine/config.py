"""Check the configuration. The keys of each task are in its `task.py`."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, ValidationError

from gridmedal.common.nested import merge
from gridmedal.common.settings import Settings
from gridmedal.common.signatures import describe_problems
from gridmedal.engine.config_files import read_project_files
from gridmedal.engine.key_types import Text, expand_path
from gridmedal.engine.task import Task, task_classes
from gridmedal.errors import UserError


def _check_gpu_model(model: str) -> str:
    if model and not re.fullmatch(r"\w[\w.-]*", model, re.ASCII):
        raise ValueError("write the card's type alone, as `sinfo -o %G` lists it, such as a100-80gb")
    return model


class Machine(Settings):
    """The keys that say where jobs run. They decide no result."""

    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]
    cluster_threads: PositiveInt
    slurm_account: Text | None
    slurm_partition: Text | None
    slurm_gpu_partition: Text | None
    gpu: bool
    gpu_model: Annotated[Text, AfterValidator(_check_gpu_model)] | None


class Config(Machine):
    results: Annotated[Path, BeforeValidator(expand_path)]
    borrow_from: Annotated[Path, BeforeValidator(expand_path)] | None = None
    report_seeds: Annotated[int, Field(ge=1, le=100)]
    tasks: Annotated[dict[str, Task], Field(exclude=True)]

    def as_written(self) -> dict[str, Any]:
        """Return every key, as a `config.yaml` would have it."""
        written = self.model_dump(mode="json")
        for task in self.tasks.values():
            written |= task.as_written()
        return written


def _describe_unknown(key: str, known: list[str]) -> str:
    if close := difflib.get_close_matches(key, known, 1, cutoff=0.75):
        return f"\n  {key}: unknown key; did you mean {close[0]}?"
    name, _, ending = key.rpartition("_")
    if ending == "recipes":
        return f"\n  {key}: unknown key; a task of your own needs workflow_scripts/{name}/task.py and rules/{name}.smk"
    return f"\n  {key}: unknown key"


def check_config(values: Mapping[str, Any]) -> Config:
    known = [key for key in Config.model_fields if key != "tasks"]
    shared = {key: values[key] for key in known if key in values}
    tasks, problems = {}, ""
    for task in task_classes():
        keys = {field: task.config_key(field) for field in task.model_fields}
        known += keys.values()
        try:
            tasks[task.name] = task.model_validate({field: values[key] for field, key in keys.items() if key in values})
        except ValidationError as error:
            problems += describe_problems(error, task, task.config_key)
    problems += "".join(_describe_unknown(str(key), known) for key in values if key not in known)
    try:
        config = Config.model_validate(shared | {"tasks": tasks})
    except ValidationError as error:
        problems += describe_problems(error, Config, str)
    if problems:
        raise UserError(f"The configuration is wrong:{problems}")
    return config


def load_config(**changes: Any) -> Config:
    """Merge the shipped `config.yaml`, then the current folder's, then `changes`."""
    return check_config(merge(read_project_files(), changes))
