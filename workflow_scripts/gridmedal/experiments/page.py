"""A comparison as one self-contained page."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gridmedal import request
from gridmedal.common import atomic
from gridmedal.cuties import pictures
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.ink import brightest
from gridmedal.errors import UserError
from gridmedal.experiments.comparing import Comparison, examples
from gridmedal.experiments.restoring import data_path
from gridmedal.report import page
from gridmedal.report.markup import png, render

TITLE = "<title>gridmedal comparison</title>"


def _pictures(comparison: Comparison, config: dict[str, Any]) -> list[str]:
    """For each image of `where`: the image, the first run's mistakes and the second's."""
    run = comparison.second
    stored = {"cuties_data": data_path(run), **run.facts["data"]["practice"]}
    source = Archive(Path(request.built("cuties_check", config | stored)["inputs"]["archive"]))
    members, made = source.train(), []
    cells = [examples(side).set_index("row")["cells"] for side in (comparison.first, run)]
    for name, row in zip(comparison.where["image"], comparison.where["row"], strict=True):
        if row >= len(members) or members[row][0] != name:
            raise UserError(f"{source.path} no longer lists {name} where it did. Put the data of those runs back.")
        _, image, label = members[row]
        pixels, mask = images.read_render(source.read(image), image), images.read_mask(source.read(label), label)
        true = pictures.true_cells(pixels, mask)
        mistakes = (np.asarray(pictures.mistakes(pixels, pictures.unpacked(side[row]), true)) for side in cells)
        made.append(png(Image.fromarray(np.hstack([brightest(pixels), *mistakes]))))
    return made


def write(comparison: Comparison, path: Path, config: dict[str, Any]) -> None:
    if path.exists() and TITLE.encode() not in path.read_bytes()[:1000]:
        raise UserError(f"{path} already exists, and is not a comparison's page. Choose another file.")
    cuties = comparison.first.facts["task"] == "cuties"
    html = render(
        __file__,
        style=Path(page.__file__).with_suffix(".css").read_text("utf-8"),
        shown=comparison.as_json(),
        figure="%.4f" if cuties else "%.1f",
        pictures=_pictures(comparison, config) if cuties else None,
        miss=pictures.MISS,
        false_alarm=pictures.FALSE_ALARM,
        diff=comparison.diff(),
    )
    atomic.write(path, html.encode())
