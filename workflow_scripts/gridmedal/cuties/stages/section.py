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
from gridmedal.cuties.geometry import CELL, CELLS
from gridmedal.cuties.ink import brightest, ink_of, ink_rule
from gridmedal.cuties.scoring import write_up
from gridmedal.cuties.scoring.charts import chart
from gridmedal.report import verdicts
from gridmedal.report.markup import Headline, png, render, write_section

REPLICA_NOTE = "Oxford-IIIT Pet photos (Parkhi et al., 2012), drawn by gridmedal's converter, not the contest's."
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
    light = brightest(pixels)[:size, :size].reshape(count, ZOOM_CELLS, count, -1).mean(axis=(1, 3))
    top, left = (side * n for n in divmod(int((shares * (1 - shares) * light).argmax()), count))
    views: dict[str, NDArray[Any]] = {
        "The render": pixels[..., :3],
        "The cells chosen, as full blocks": ink_rule(pet, np.ones_like(ink)),
        "Only their ink: the prediction": ink_rule(pet, ink),
        "The true mask": mask,
    }
    return {title: png(Image.fromarray(view[top : top + side, left : left + side])) for title, view in views.items()}


def _examples(scores: pd.DataFrame, archive: Path) -> dict[str, Any]:
    source = Archive(archive)
    members, order = source.train(), scores["dice"].sort_values(ascending=False, kind="stable").index.tolist()
    middle = max(0, (len(order) - SHOWN) // 2)
    groups: dict[str, list[dict[str, Any]]] = {}
    zoom: dict[str, str] = {}
    for title, numbers in (("Best", order[:SHOWN]), ("Typical", order[middle:][:SHOWN]), ("Worst", order[-SHOWN:])):
        for number in numbers:
            name, image, label = members[scores["row"][number]]
            pixels, mask = images.read_render(source.read(image), image), images.read_mask(source.read(label), label)
            pet = pictures.unpacked(scores["cells"][number])
            true = pictures.true_cells(pixels, mask)
            pair = np.hstack([brightest(pixels), np.asarray(pictures.mistakes(pixels, pet, true))])
            shown = {"name": name, "dice": scores["dice"][number], "empty": not mask.any()}
            groups.setdefault(title, []).append(shown | {"picture": png(Image.fromarray(pair))})
            zoom = zoom or _zoom(pixels, pet, mask)
    return {"examples": groups, "zoom": zoom}


def run(out: Path, scores: list[Path], models: list[Path], archive: Path, recipes: verdicts.Seeds, data: str) -> None:
    names, folders = [name for name, _ in recipes], [own[0] for own in verdicts.by_recipe(scores, recipes)]
    tables = [pd.read_parquet(folder / "holdout_scores.parquet") for folder in folders]
    selected = tables[0].assign(cells=pd.read_parquet(folders[0] / "examples.parquet")["cells"])
    rows: list[dict[str, Any]] = [
        {
            "recipe": name,
            "dice": f"{table['dice'].mean():.4f}",
            "interval": "{:.4f} to {:.4f}".format(*mean_interval(table["dice"])),
            "training": record.read(model),
        }
        for name, table, model in zip(names, tables, models, strict=True)
    ]
    html = render(
        __file__,
        rows=rows,
        scores=selected,
        verdicts=verdicts.as_html(scores, recipes, 4),
        charts=_charts(names, models, selected["dice"]),
        published=write_up if data == "official" else None,
        miss=pictures.MISS,
        false_alarm=pictures.FALSE_ALARM,
        **_examples(selected, archive),
    )
    figures = {"recipe": names[0], "score": rows[0]["dice"], "interval": rows[0]["interval"]}
    note = REPLICA_NOTE if data == "replica" else ""
    write_section(out, html, Headline("cuties", "Terminal Cuties", "Dice on the holdout", data, **figures, note=note))
