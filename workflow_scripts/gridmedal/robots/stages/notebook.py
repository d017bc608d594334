"""Stage: a recipe and its code → the one notebook that the contest takes. It is tried out before it is written."""

from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_notebook

from gridmedal.errors import UserError
from gridmedal.robots.hand_in.cells import all_cells
from gridmedal.robots.hand_in.trying_out import try_out

MAX_BYTES = 2**20


def run(out: Path, name: str, recipe: dict[str, Any], modules: dict[str, str]) -> dict[str, str]:
    """`modules` has the hash of each module's text, so that any edit to one makes the notebook again."""
    cells = all_cells(name, recipe, list(modules))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"  # Not random, so that the same code gives the same bytes.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    content = nbformat.writes(notebook).encode()
    if len(content) > MAX_BYTES:
        raise UserError(
            f"The notebook has {len(content):,} bytes, and the contest takes {MAX_BYTES:,}. Shorten the code."
        )
    try_out(notebook, recipe)
    (out / "solution.ipynb").write_bytes(content)
    return {"headline": f"notebook of the recipe {name}"}
