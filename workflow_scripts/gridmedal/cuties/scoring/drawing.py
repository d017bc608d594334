"""Draw the images on which two runs differ most, for a comparison's page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from gridmedal.cuties import pictures
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.ink import brightest
from gridmedal.engine.request import Workflow
from gridmedal.errors import UserError
from gridmedal.report.markup import png, render


def draw(where: pd.DataFrame, examples: Mapping[str, pd.DataFrame], config: Mapping[str, Any]) -> str:
    """Show each image of `where` beside the mistakes of both runs."""
    source = Archive(Path(Workflow(config).build_job("cuties_check").inputs["archive"]))
    listed, shown = source.train(), []
    predictions = [table.set_index("row")["cells"] for table in examples.values()]
    for entry in where.to_dict("records"):
        row, name = entry["row"], entry["image"]
        if row >= len(listed) or listed[row][0] != name:
            raise UserError(f"{source.path} no longer lists {name} where it did. Put the data of those runs back.")
        _, image, label = listed[row]
        pixels, mask = images.read_render(source.read(image), image), images.read_mask(source.read(label), label)
        true = pictures.true_cells(pixels, mask)
        mistakes = [np.asarray(pictures.mistakes(pixels, pictures.unpacked(cells[row]), true)) for cells in predictions]
        shown.append(entry | {"picture": png(Image.fromarray(np.hstack([brightest(pixels), *mistakes])))})
    return render(__file__, shown=shown, runs=list(examples), miss=pictures.MISS, false_alarm=pictures.FALSE_ALARM)
