"""Stage: the Cuties part of the report."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from gridmedal.cache import record
from gridmedal.common.intervals import mean_interval
from gridmedal.cuties import pictures
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.shards import Shards
from gridmedal.cuties.decision import pet_cells
from gridmedal.cuties.geometry import CELL, CELLS
from gridmedal.cuties.ink import cell_counts, cell_targets, ink_of, ink_rule
from gridmedal.cuties.scoring import write_up
from gridmedal.report.charts import chart
from gridmedal.report.markup import png, render, write_section
from gridmedal.report.paired import paired_difference

SHOWN = 3
ZOOM_CELLS = 12


def _charts(recipes: list[str], models: list[Path], dice: pd.Series) -> dict[str, str]:
    charts: dict[str, str] = {}
    histories = [pd.read_parquet(model / "history.parquet").set_index("epoch") for model in models]
    for column, title in (("loss", "training loss"), ("holdout_soft_dice", "holdout soft Dice")):
        with chart(charts, column, "epoch", title) as axes:
            lines = [axes.plot(history[column].dropna(), ".-")[0] for history in histories]
            axes.legend(lines, recipes)
    with chart(charts, "spread", "Dice of an image", "images") as axes:
        axes.hist(dice, np.linspace(0, 1, 41).tolist())
        axes.axvline(dice.mean(), color="black", linestyle="--", label="mean")
        axes.legend()
    return charts


def _zoom(pixels: NDArray[np.uint8], pet: NDArray[np.bool_], mask: NDArray[np.bool_]) -> dict[str, str]:
    """A bright window on the outline of the pet."""
    ink, count = ink_of(pixels), CELLS // ZOOM_CELLS
    size, side = count * ZOOM_CELLS, ZOOM_CELLS * CELL
    found = pet & mask.reshape(CELLS, CELL, CELLS, CELL).any(axis=(1, 3))
    shares = found[:size, :size].reshape(count, ZOOM_CELLS, count, ZOOM_CELLS).mean(axis=(1, 3))
    light = pictures.brightest(pixels)[:size, :size].reshape(count, ZOOM_CELLS, count, -1).mean(axis=(1, 3))
    top, left = (side * n for n in divmod(int((shares * (1 - shares) * light).argmax()), count))
    views: dict[str, NDArray[Any]] = {
        "The render": pixels[..., :3],
        "The cells chosen, as full blocks": ink_rule(pet, np.ones_like(ink)),
        "Only their ink: the prediction": ink_rule(pet, ink),
        "The true mask": mask,
    }
    return {title: png(Image.fromarray(view[top : top + side, left : left + side])) for title, view in views.items()}


def _examples(scores: pd.DataFrame, predictions: Path, archive: Path, threshold: float, speck: float) -> dict[str, Any]:
    source, chances = Archive(archive), Shards(predictions, "chances")
    members, order = source.train(), scores["dice"].sort_values(ascending=False, kind="stable").index.tolist()
    middle = max(0, (len(order) - SHOWN) // 2)
    groups: dict[str, list[dict[str, Any]]] = {}
    zoom: dict[str, str] = {}
    for title, numbers in (("Best", order[:SHOWN]), ("Typical", order[middle:][:SHOWN]), ("Worst", order[-SHOWN:])):
        for number in numbers:
            name, image, label = members[scores["row"][number]]
            pixels, mask = images.read_render(source.read(image), image), images.read_mask(source.read(label), label)
            pet = pet_cells(chances[number], threshold, speck)
            true = cell_targets(cell_counts(ink_of(pixels), mask)) > 0.5
            pair = np.hstack([pictures.brightest(pixels), np.asarray(pictures.mistakes(pixels, pet, true))])
            shown = {"name": name, "dice": scores["dice"][number], "empty": not mask.any()}
            groups.setdefault(title, []).append(shown | {"picture": png(Image.fromarray(pair))})
            zoom = zoom or _zoom(pixels, pet, mask)
    return {"examples": groups, "zoom": zoom}


def run(
    out: Path, scores: list[Path], models: list[Path], predictions: Path, archive: Path, recipes: list[str], data: str,
    threshold: float, speck: float,
) -> None:  # fmt: skip
    tables = [pd.read_parquet(folder / "holdout_scores.parquet") for folder in scores]
    selected = tables[0]
    rows: list[dict[str, Any]] = []
    for recipe, table, model in zip(recipes, tables, models, strict=True):
        gain = selected["dice"] - table["dice"]
        rows.append(
            {
                "recipe": recipe,
                "dice": f"{table['dice'].mean():.4f}",
                "interval": "{:.4f} to {:.4f}".format(*mean_interval(table["dice"])),
                "training": record.read(model),
                "paired": paired_difference(gain.mean(), gain, 4),
            }
        )
    html = render(
        __file__,
        rows=rows,
        scores=selected,
        charts=_charts(recipes, models, selected["dice"]),
        published=write_up if data == "official" else None,
        miss=pictures.MISS,
        false_alarm=pictures.FALSE_ALARM,
        **_examples(selected, predictions, archive, threshold, speck),
    )
    headline = {"recipe": recipes[0], "score": rows[0]["dice"], "interval": rows[0]["interval"]}
    write_section(
        out, html, task="cuties", title="Terminal Cuties", data=data, metric="Dice on the holdout", **headline
    )
