"""A model's holdout predictions as a table, and pictures of any of its rows."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gridmedal.common.grade import printable
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow
from gridmedal.engine.task import Drawing, task_class
from gridmedal.errors import UserError
from gridmedal.experiments import history, last_request

MAX_DRAWN = 200


@dataclass(repr=False)
class Gallery:
    """It shows as pictures in a notebook, and `print` shows it as text."""

    rows: pd.DataFrame
    drawings: list[Drawing]

    def __repr__(self) -> str:
        return f"<{len(self.rows)} holdout examples; print this, or show it in a notebook>"

    def __str__(self) -> str:
        if not self.drawings:
            return "\n".join(map(printable, self.rows.to_string(index=False).splitlines()))
        return "\n\n".join([*(drawing.text for drawing in self.drawings), self.drawings[0].text_legend])

    def _repr_html_(self) -> str:
        if not self.drawings:
            return str(self.rows.to_html(index=False))
        grid = "display: grid; gap: 1em; grid-template-columns: repeat(auto-fill, minmax(14em, 1fr))"
        figures = "".join(drawing.html for drawing in self.drawings)
        return f'<div style="{grid}">{figures}</div><p>{escape(self.drawings[0].html_legend)}</p>'


def predictions(task: str, changes: Mapping[str, Any], options: Sequence[str]) -> pd.DataFrame:
    described = task_class(task)
    changes = last_request.apply(load_config(**changes).results, task, changes)
    recipe = load_config(**changes).tasks[task].recipe
    jobs = {"holdout": described.holdout_job(recipe), **described.inspection_jobs(recipe)}
    located = Workflow(changes, options).locate(jobs)
    table = described.describe_examples(pd.read_parquet(Path(located["holdout"]["path"], history.EXAMPLES)), located)
    table.attrs = {"task": task, "recipe": recipe, "data": located["holdout"]["data"], "located": located}
    return table


def whole_rows(task: str, rows: Any, changes: Mapping[str, Any], options: Sequence[str]) -> pd.DataFrame:
    """Look up rows of `predictions`, one such row, or numbers from its column `row`."""
    described, attrs = task_class(task), getattr(rows, "attrs", {})
    if attrs.get("task", task) != task:
        raise UserError(f"These rows are of the task {attrs['task']}, and not of {task}.")
    located = attrs.get("located")
    if located and not changes and all(os.path.exists(job["path"]) for job in located.values()):
        # They are drawn as they were predicted, whatever has been edited since.
        table = described.describe_examples(
            pd.read_parquet(Path(located["holdout"]["path"], history.EXAMPLES)), located
        )
        table.attrs = attrs
    else:
        table = predictions(task, changes, options)
    if isinstance(rows, pd.DataFrame) and "row" not in rows:
        raise UserError("These rows lack the column `row`. Keep it when you choose columns.")
    numbers = np.atleast_1d(rows["row"] if isinstance(rows, pd.DataFrame | pd.Series) and "row" in rows else rows)
    places = pd.Index(table["row"]).get_indexer(numbers)
    if (places < 0).any():
        raise UserError(f"The row {numbers[places < 0][0]} is not in the holdout. Take rows from `api.predictions`.")
    return table.iloc[places]


def draw(task: str, rows: pd.DataFrame) -> Gallery:
    if len(rows) > MAX_DRAWN:
        raise UserError(
            f"{len(rows):,} rows are past the limit of {MAX_DRAWN} drawings. Take a few, as with .head(12)."
        )
    return Gallery(rows, task_class(task).draw_examples(rows, rows.attrs["located"]))


def worst_first(task: str, table: pd.DataFrame, where: str | None) -> pd.DataFrame:
    try:
        chosen = table.query(where) if where else table
    except Exception as error:  # pandas raises whatever the expression does.
        raise UserError(f"--where {where!r} cannot be used ({error}). The columns are {', '.join(table)}.") from None
    return chosen.sort_values(list(task_class(task).worst_first_by), kind="stable")
