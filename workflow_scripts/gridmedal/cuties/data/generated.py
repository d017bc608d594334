"""Write generated pets as a zip in the contest's format."""

import csv
import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gridmedal.cuties import converter
from gridmedal.cuties.data.fingerprint import survey_archive
from gridmedal.cuties.data.parallel import process_map

Pet = tuple[NDArray[np.uint8], NDArray[np.bool_]]
"""Cell colours (128, 128, 3) and the pet's cells (128, 128)."""


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _table(header: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def write(out: Path, kind: str, train: Sequence[str], test: Sequence[str], pet: Callable[[str], Pet]) -> dict[str, Any]:
    """Draw `pet(name)` for each name into `out/cuties.zip`, marked as `kind`, with the test masks included.

    Returns the stage's notes: the hash of each part.
    """

    def draw(name: str) -> list[tuple[bytes, str]]:
        colours, cells = pet(name)
        page = converter.render(colours)
        files = _png(page), _png(Image.fromarray(converter.pet_mask(colours, page, cells)))
        return [(content, hashlib.sha256(content).hexdigest()) for content in files]

    names = list(dict.fromkeys([*train, *test]))
    image = {name: f"images/{name}.png" for name in names}
    mask = {name: f"masks/{name}.png" for name in names}
    texts = {
        "gridmedal.json": json.dumps({"data": kind}),
        "train.csv": _table(("img", "label"), [(image[name], mask[name]) for name in train]),
        "test.csv": _table(("id", "img"), [(name, image[name]) for name in test]),
        "test_labels.csv": _table(("id", "label"), [(name, mask[name]) for name in test]),
    }
    hashes = {}
    # A bare ZipInfo has a fixed date, so the same pets give the same bytes.
    with zipfile.ZipFile(out / "cuties.zip", "w") as archive:
        for member, text in texts.items():
            archive.writestr(zipfile.ZipInfo(member), text)
        for name, files in zip(names, process_map(draw, names, f"drawing {kind} data"), strict=True):
            for member, (content, sha256) in zip((image[name], mask[name]), files, strict=True):
                archive.writestr(zipfile.ZipInfo(member), content)
                hashes[member] = sha256
    return {"parts": survey_archive(out / "cuties.zip", hashes)}
