"""Save a sweep's table, plot and winner."""

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from gridmedal.common import atomic

if TYPE_CHECKING:
    from gridmedal.experiments.sweeping import Sweep

ROWS_PLOTTED = 40


def _plot(sweep: "Sweep") -> bytes:
    rows = [row for row in sweep.rows if row.mean is not None][:ROWS_PLOTTED]
    figure = Figure(figsize=(7, 1.2 + 0.3 * len(rows)), layout="constrained")
    axes = figure.add_subplot(xlabel=f"holdout score on {sweep.data} data: mean and spread (blue: like the best)")
    for place, row in enumerate(rows):
        axes.errorbar(row.mean or 0, -place, xerr=row.spread, fmt="o", color="tab:blue" if row.like_best else "grey")
    labels = [", ".join(f"{key}={value}" for key, value in row.settings.items())[:70] for row in rows]
    axes.set_yticks([-place for place in range(len(rows))], labels, parse_math=False)
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=120)
    return buffer.getvalue()


def save(sweep: "Sweep", folder: Path) -> None:
    table = sweep.table()
    for column in table.columns[: table.columns.get_loc("mean")]:
        if table[column].dtype == object:  # Lists, or values of several types.
            table[column] = table[column].map(json.dumps)
    files = {
        "table.parquet": table.assign(data=sweep.data).to_parquet(),
        "plot.png": _plot(sweep),
        "winner.yaml": sweep.winner.encode(),
    }
    for name, content in files.items():
        if not (
            folder / name
        ).exists():  # The folder is named by its content, so what is there is right, or the user's.
            atomic.write(folder / name, content)
