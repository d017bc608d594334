"""Small charts, as pictures that need no network."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gridmedal.report.markup import data_uri

STYLE = {"svg.hashsalt": "gridmedal", "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}


@contextmanager
def chart(charts: dict[str, str], name: str, x: str, y: str) -> Iterator[Axes]:
    """Draw on the axes; the picture's address is then `charts[name]`."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.4, 3), layout="constrained")
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        axes.xaxis.get_major_locator().set_params(integer=x == "epoch")  # type: ignore[call-arg]
        yield axes
        buffer = io.BytesIO()
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format")))
    charts[name] = data_uri(buffer.getvalue(), "image/svg+xml")
