"""Write a run's workflow, code and configuration into a folder."""

import os
from pathlib import Path
from typing import Any

import yaml

from gridmedal.common.user_files import require_empty
from gridmedal.engine.task_data import PRACTICE
from gridmedal.experiments.history import Run


def data_keys(run: Run) -> dict[str, Any]:
    """Return the keys of `config.yaml` that select the run's data."""
    data = run.facts.data
    if data.path is None:
        path = PRACTICE
    elif Path(data.path).exists():  # Data inside the project moves with it, so this place comes first.
        path = os.path.abspath(data.path)
    else:
        path = str(data.absolute_path)
    return {f"{run.facts.task}_data": path, **data.practice}


def restore(run: Run, folder: Path) -> list[str]:
    """Return the files that the run read and that are not restored: those outside the project, or too large."""
    require_empty(folder)
    files = run.source()
    selection = {"results": "results", f"{run.facts.task}_recipe": run.facts.recipe, **data_keys(run)}
    files["config.yaml"] = yaml.safe_dump(yaml.safe_load(files["config.yaml"]) | selection, sort_keys=False).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    existed = [name for name, fingerprint in run.facts.read.items() if fingerprint]
    return [name for name in existed if os.path.isabs(name) or not (folder / name).exists()]
