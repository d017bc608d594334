"""Stage: Oxford-IIIT Pet's photos → a replica of the contest's zip."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gridmedal.cuties import converter
from gridmedal.cuties.data import generated, images
from gridmedal.cuties.data.oxford import Oxford, photo_file, trimap_file
from gridmedal.cuties.data.parallel import process_map
from gridmedal.cuties.geometry import CELLS

TRIMAP_PET, TRIMAP_BORDER = 1, 3


def run(out: Path, pets: Path) -> dict[str, Any]:
    oxford = Oxford(pets)

    def shrink(named: tuple[str, bytes]) -> tuple[str, NDArray[np.uint8]]:
        name, content = named
        # Trimaps follow the stored pixels, so an EXIF rotation must not be applied here.
        with images.opened(content, oxford.place(photo_file(name))) as photo:
            return name, converter.cell_colours(photo)

    colours = dict(process_map(shrink, oxford.photos(), "reading photos", len(oxford.all_names)))

    def pet(name: str) -> generated.Pet:
        with images.opened(oxford.read(trimap_file(name)), oxford.place(trimap_file(name))) as trimap:
            cells = np.asarray(trimap.resize((CELLS, CELLS), Image.Resampling.NEAREST))
        return colours[name], np.isin(cells, (TRIMAP_PET, TRIMAP_BORDER))

    return generated.write(out, "replica", oxford.names["train"], oxford.names["test"], pet)
