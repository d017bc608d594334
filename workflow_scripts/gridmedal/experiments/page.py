"""A comparison as one self-contained page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridmedal.common import atomic
from gridmedal.engine.task import task_class
from gridmedal.errors import UserError
from gridmedal.experiments.outcome import Comparison
from gridmedal.experiments.restoring import data_keys
from gridmedal.report import page
from gridmedal.report.markup import render

TITLE = "<title>gridmedal comparison</title>"


def write(comparison: Comparison, path: Path, config: Mapping[str, Any]) -> None:
    if path.exists() and TITLE.encode() not in path.read_bytes()[:1000]:
        raise UserError(f"{path} already exists, and is not a comparison's page. Choose another file.")
    task = task_class(comparison.first.facts.task)
    examples = dict(zip((comparison.first.id, comparison.second.id), comparison.examples, strict=True))
    html = render(
        __file__,
        style=Path(page.__file__).with_suffix(".css").read_text("utf-8"),
        comparison=comparison,
        drawing=task.draw_changes(comparison.where, examples, {**config, **data_keys(comparison.second)}),
        diff=comparison.diff(),
    )
    atomic.write(path, html.encode())
