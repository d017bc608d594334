"""Look at single holdout images: their probabilities, and their true and predicted outlines."""

from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridmedal.common.grade import printable
from gridmedal.cuties import pictures
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.shards import Shards
from gridmedal.engine.task import Drawing, Located
from gridmedal.report.markup import png

LEGEND = "The true outline is green, and the predicted one magenta."


def describe(examples: pd.DataFrame) -> pd.DataFrame:
    shares = [pictures.unpacked(cells).mean() for cells in examples["cells"]]
    return examples[["row", "id", "score"]].assign(predicted_share=shares)


def probabilities(rows: pd.DataFrame, located: Located) -> NDArray[np.float32]:
    folder = Path(located["predictions"]["path"])
    places = pd.Index(pd.read_parquet(folder / "images.parquet")["row"]).get_indexer(rows["row"])
    return Shards(folder, "chances").take(places)


def draw(rows: pd.DataFrame, located: Located) -> list[Drawing]:
    source = Archive(Path(located["check"]["inputs"]["archive"]))
    predicted = pd.read_parquet(Path(located["holdout"]["path"], "examples.parquet")).set_index("row")["cells"]
    listed, drawings = source.train(), []
    for row, score in zip(rows["row"], rows["score"], strict=True):
        name, image, label = listed[row]
        pixels, mask = images.read_render(source.read(image), image), images.read_mask(source.read(label), label)
        sides = pixels, pictures.unpacked(predicted[row]), pictures.true_cells(pixels, mask)
        caption = f"Dice {score:.3f}: {name}"
        picture = png(pictures.outlines(*sides, scale=3))
        html = (
            f'<figure style="margin: 0"><img style="width: 100%" alt="" src="{picture}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )
        text = f"{printable(caption)}\n{pictures.as_blocks(pictures.outlines(*sides, scale=0.5))}"
        drawings.append(Drawing(html, text, LEGEND, LEGEND))
    return drawings
