"""Stage: Oxford-IIIT Pet's photos → a replica of the contest's zip."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gridmedal.common.progress import progress
from gridmedal.cuties import converter
from gridmedal.cuties.data import generated, images, oxford
from gridmedal.cuties.geometry import CELLS

TRIMAP_PET, TRIMAP_BORDER = 1, 3


def run(out: Path, pets: Path) -> dict[str, Any]:
    annotations = oxford.Annotations(pets)
    train, test = annotations.names["train"], annotations.names["test"]
    colours = {}
    for name, content in progress(annotations.photos(), "reading photos", len({*train, *test})):
        # Trimaps follow the stored pixels, so an EXIF rotation must not be applied here.
        with images.opened(content, f"{pets / oxford.PHOTOS}: {name}.jpg") as photo:
            colours[name] = converter.cell_colours(photo)

    def pet(name: str) -> generated.Pet:
        with images.opened(annotations.trimap(name), f"{pets / oxford.ANNOTATIONS}: {name}.png") as trimap:
            cells = np.asarray(trimap.resize((CELLS, CELLS), Image.Resampling.NEAREST))
        return colours[name], np.isin(cells, (TRIMAP_PET, TRIMAP_BORDER))

    return generated.write(out, "replica", train, test, pet)
