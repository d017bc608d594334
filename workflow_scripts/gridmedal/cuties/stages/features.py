"""Stage: one part of the archive → shards of features and, for training images, targets, cell counts and thumbnails."""

from pathlib import Path
from typing import Any, Literal

import pandas as pd
from numpy.typing import NDArray

from gridmedal.cuties.data import copies, images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.mirror_check import check_channels
from gridmedal.cuties.data.parallel import process_map
from gridmedal.cuties.data.probe import feature_probe
from gridmedal.cuties.data.shards import ShardWriter
from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.ink import ink_of
from gridmedal.cuties.scoring.counts import cell_counts, cell_targets


def image_arrays(
    source: Archive, image: str, mask: str | None, ink_colour: str = "mean"
) -> tuple[dict[str, NDArray[Any]], str]:
    """Return an image's arrays by their shards' names, and for a training image its hash."""
    pixels = images.read_render(source.read(image), source.place(image))
    ink = ink_of(pixels)
    arrays: dict[str, NDArray[Any]] = {"features": glyph_features(pixels, ink, ink_colour)}
    if mask is None:
        return arrays, ""
    counts = cell_counts(ink, images.read_mask(source.read(mask), source.place(mask)))
    digest, thumbnail = copies.describe(pixels)
    return arrays | {"counts": counts, "targets": cell_targets(counts), "thumbnails": thumbnail}, digest


def run(out: Path, archive: Path, part: Literal["train", "test"], ink_colour: str = "mean") -> None:
    check_channels(ink_colour)
    source = Archive(archive)
    rows: list[tuple[str, str, str | None]] = (
        [*source.train()] if part == "train" else [(name, image, None) for name, image in source.test().items()]
    )
    first, _ = image_arrays(source, *rows[0][1:], ink_colour)
    writers = {name: ShardWriter(out, name, len(rows), like=array) for name, array in first.items()}

    def extract(number: int) -> str:
        arrays, digest = image_arrays(source, *rows[number][1:], ink_colour)
        for name, array in arrays.items():
            writers[name].put(number, array)
        return digest

    digests = list(process_map(extract, range(len(rows)), f"{part} features"))
    pd.DataFrame({"id": [row[0] for row in rows], "digest": digests}).to_parquet(out / "images.parquet")
    (out / "probe.txt").write_text(feature_probe(ink_colour))
