"""A Terminal Cuties contest for a class."""

import csv
import io
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gridmedal.common.handout_folders import emptied_on_failure
from gridmedal.cuties.data import copies, images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.fingerprint import data_kind
from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.cuties.data.parallel import thread_map
from gridmedal.cuties.data.sources import in_the_contests_form
from gridmedal.errors import UserError

README = """# Terminal Cuties

Each image is a pet drawn as 128×128 coloured characters on black, 1280×1280 pixels. Mark the pet's pixels.
Use no pretrained weights and no outside data.

- `train.csv` lists {train} images (`img`) with their masks (`label`). In a mask, anything but 0 is pet. It holds only the
  ink of the pet's characters, never the black between them.
- `test.csv` lists the {test} images to predict.

**Metric.** The mean over the test images of the Dice, 2|P∩M| / (|P|+|M|). It is 1 where both are empty.

**Format.** One CSV file, plain, gzipped or zipped, like `sample_submission.csv`: a row for each `id`, and its `mask_rle`.
Flatten the 1280×1280 mask column by column, and count its pixels from 1. Write each run as its start and its length, with
spaces between all numbers. An empty mask is an empty field. Do not save the file from a spreadsheet, which cuts long fields.
"""  # noqa: E501
CREDIT = """The photos and trimaps behind these images are Oxford-IIIT Pet, by Parkhi, Vedaldi, Zisserman and Jawahar
("Cats and Dogs", CVPR 2012), offered for research.
Their labels are public, so give the class this credit after the contest.
"""


class Pet(NamedTuple):
    name: str
    image: str
    mask: str


def _looks(source: Archive, pets: list[Pet], what: str) -> copies.Looks:
    def describe(pet: Pet) -> tuple[str, NDArray[np.float16]]:
        return copies.describe(images.read_render(source.read(pet.image), source.place(pet.image)))

    digests, thumbnails = zip(*thread_map(describe, pets, what), strict=True)
    return copies.Looks(np.array(digests), np.stack(thumbnails))


def _without_copies(source: Archive, train: list[Pet], test: list[Pet]) -> list[Pet]:
    is_copy = copies.has_a_copy_among(_looks(source, train, "training images"), _looks(source, test, "test images"))
    return [pet for pet, copy in zip(train, is_copy, strict=True) if not copy]


def _bare(source: Archive, member: str, is_mask: bool) -> bytes:
    """As a PNG without metadata, which might name the original."""
    content, place = source.read(member), source.place(member)
    with images.opened(content, place) as image:
        if image.format == "PNG" and not any(chunk in content for chunk in (b"tEXt", b"iTXt", b"zTXt", b"eXIf")):
            return content
    pixels = images.read_mask(content, place) if is_mask else images.read_render(content, place)[..., :3]
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


def _list(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def hand_out(data: str | Path, students: Path, key: Path) -> dict[str, int]:
    source = Archive(in_the_contests_form(data))
    kind = data_kind(source)
    with emptied_on_failure(students, key, kind):
        return _split_into(source, kind, students, key)


def _split_into(source: Archive, kind: str, students: Path, key: Path) -> dict[str, int]:
    train = [Pet(*row) for row in source.train()]
    if source.find("test_labels.csv"):
        masks = source.test_masks()
        test = [Pet(name, image, masks[name]) for name, image in source.test().items()]
    else:
        held = set(holdout_rows(len(train)).tolist())
        test, train = ([pet for row, pet in enumerate(train) if (row in held) == wanted] for wanted in (True, False))
    kept = _without_copies(source, train, test)
    if len(kept) < 2:
        raise UserError(
            f"{source.path} leaves fewer than two training images that are no copies of test images. Give more."
        )
    # In an order that nobody can work out, since a row's place would give its name away.
    parts = {part: random.SystemRandom().sample(pets, len(pets)) for part, pets in (("train", kept), ("test", test))}
    trains, tests = ({f"{part}_{n:04d}": pet for n, pet in enumerate(pets)} for part, pets in parts.items())

    def write(item: tuple[str, Pet]) -> None:
        name, pet = item
        image, owner = _bare(source, pet.image, False), key if name in tests else students
        for folder in {students, owner}:
            (folder / "images" / f"{name}.png").write_bytes(image)
        (owner / "masks" / f"{name}.png").write_bytes(_bare(source, pet.mask, True))

    for folder in (students, key):
        (folder / "images").mkdir()
        (folder / "masks").mkdir()
        _list(folder / "test.csv", ("id", "img"), ((name, f"images/{name}.png") for name in tests))
    list(thread_map(write, [*trains.items(), *tests.items()], "writing"))
    _list(students / "train.csv", ("img", "label"), ((f"images/{name}.png", f"masks/{name}.png") for name in trains))
    _list(students / "sample_submission.csv", ("id", "mask_rle"), ((name, "") for name in tests))
    (students / "README.md").write_text(README.format(train=len(trains), test=len(tests)), "utf-8")
    _list(key / "test_labels.csv", ("id", "label"), ((name, f"masks/{name}.png") for name in tests))
    _list(
        key / "origins.csv", ("name", "original"), ((name, f"./{pet.image}") for name, pet in (trains | tests).items())
    )
    if kind == "replica":
        (key / "CREDIT.md").write_text(CREDIT, "utf-8")
    return {"train": len(trains), "test": len(tests), "left_out": len(train) - len(kept)}
