"""Stage: procedurally drawn pets → a practice zip. Its scores say nothing about real photos."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from gridmedal.cuties import converter
from gridmedal.cuties.data import generated
from gridmedal.cuties.geometry import CELLS

SIDE = 256
COATS = np.array([(205, 140, 70), (120, 80, 50), (225, 215, 200), (130, 130, 135), (75, 65, 60), (215, 175, 120)])


def _blotches(random: np.random.RandomState, grain: int) -> NDArray[np.float32]:
    coarse = Image.fromarray(random.randn(grain, grain).astype(np.float32))
    return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))[..., None]


def _background(random: np.random.RandomState) -> Image.Image:
    room = Image.new("RGB", (SIDE, SIDE), tuple(random.randint(50, 230, 3)))
    pen = ImageDraw.Draw(room)
    pen.rectangle((0, random.randint(100, 200), SIDE, SIDE), tuple(random.randint(40, 200, 3)))
    for _ in range(random.randint(3, 8)):
        left, top = random.randint(-30, SIDE, 2)
        shape = pen.rectangle if random.rand() < 0.6 else pen.ellipse
        shape(
            (left, top, left + random.randint(15, 90), top + random.randint(15, 90)), tuple(random.randint(30, 240, 3))
        )
    return Image.fromarray((np.asarray(room) * (1 + 0.08 * _blotches(random, 5))).clip(0, 255).astype(np.uint8))


def _figure(random: np.random.RandomState) -> NDArray[np.uint8]:
    """0 for background, 1 for fur, 2 for eyes and nose."""
    figure = Image.new("L", (SIDE, SIDE))
    pen = ImageDraw.Draw(figure)
    (x, y), size, facing = random.uniform((100, 130), (156, 165)), random.uniform(48, 80), random.choice((-1, 1))

    def points(*offsets: tuple[float, float]) -> list[tuple[float, float]]:
        return [(x + facing * size * across, y + size * down) for across, down in offsets]

    def oval(across: float, down: float, wide: float, tall: float, value: int = 1) -> None:
        ((cx, cy),) = points((across, down))
        pen.ellipse((cx - wide * size, cy - tall * size, cx + wide * size, cy + tall * size), value)

    oval(0, 0, 1, random.uniform(0.5, 0.75))
    for leg in (-0.7, -0.35, 0.35, 0.7):
        pen.line(points((leg, 0), (leg + random.uniform(-0.15, 0.15), 1.1)), 1, int(size / 4))
    pen.line(points((-0.9, -0.1), (-1.35, -0.35), (-1.4, random.uniform(-1.1, 0.3))), 1, int(size / 6), "curve")
    across, down, is_cat = random.uniform(0.5, 0.9), random.uniform(-0.85, -0.55), random.rand() < 0.5
    oval(across, down, 0.55, 0.5)
    for side in (-1, 1):
        if is_cat:
            pen.polygon(points(*((across + side * a, down - d) for a, d in ((0.1, 0.4), (0.5, 0.85), (0.52, 0.1)))), 1)
        else:
            oval(across + side * 0.55, down + 0.1, 0.17, 0.42)
        oval(across + side * 0.22, down - 0.08, 0.08, 0.08, 2)
    oval(across, down + 0.17, 0.09, 0.06, 2)
    return np.asarray(figure.rotate(random.uniform(-20, 20)))


def drawn_pet(random: np.random.RandomState) -> tuple[Image.Image, NDArray[np.bool_]]:
    """A photo-like picture, and the pet's cells (128, 128)."""
    figure = _figure(random)[..., None]
    fur = COATS[random.randint(len(COATS))] * (1 + 0.18 * _blotches(random, 8) + 0.1 * _blotches(random, 70))
    picture = np.select([figure == 1, figure == 2], [fur, 35], np.asarray(_background(random)))
    step = SIDE // CELLS
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8)), figure[::step, ::step, 0] > 0


def run(out: Path, train_images: int, test_images: int, seed: int) -> dict[str, Any]:
    def pet(name: str) -> generated.Pet:
        picture, cells = drawn_pet(np.random.RandomState([seed, *name.encode()]))
        return converter.cell_colours(picture), cells

    train, test = (
        [f"{part}_{n:04d}" for n in range(count)] for part, count in (("train", train_images), ("test", test_images))
    )
    return generated.write(out, "practice", train, test, pet)
