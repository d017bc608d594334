"""Write a run's workflow, code and configuration into a folder."""

import os
from pathlib import Path

import yaml

from gridmedal.common.user_files import require_empty
from gridmedal.experiments.history import Run
from gridmedal.experiments.sources import Sources


def data_path(run: Run) -> str:
    """Data inside the project moves with it, so its place in the current folder comes first."""
    data = run.facts["data"]
    if data["path"] is None:
        return "practice"
    return os.path.abspath(data["path"]) if Path(data["path"]).exists() else str(data["absolute_path"])


def restore(results: Path, run: Run, folder: Path) -> list[str]:
    """Returns the files that the run read and that are not restored: those outside the project, or too large."""
    require_empty(folder)
    files, task = Sources(results).load(run.facts["source"]), run.facts["task"]
    own = {"results": "results", f"{task}_recipe": run.facts["recipe"], f"{task}_data": data_path(run)}
    files["config.yaml"] = yaml.safe_dump(yaml.safe_load(files["config.yaml"]) | own, sort_keys=False).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [
        name
        for name, known in run.facts["read"].items()
        if known and (os.path.isabs(name) or not (folder / name).exists())
    ]
