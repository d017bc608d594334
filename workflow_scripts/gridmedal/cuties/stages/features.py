"""Stage: one part of the archive → shards of features and, for training images, targets and cell counts."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from numpy.typing import NDArray

from gridmedal.cuties import channels
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.parallel import thread_map
from gridmedal.cuties.data.probe import feature_probe
from gridmedal.cuties.data.shards import ShardWriter
from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.ink import cell_counts, cell_targets, ink_of
from gridmedal.errors import UserError


def image_arrays(source: Archive, image: str, mask: str | None, ink_colour: str = "mean") -> dict[str, NDArray[Any]]:
    pixels = images.read_render(source.read(image), source.place(image))
    ink = ink_of(pixels)
    arrays: dict[str, NDArray[Any]] = {"features": glyph_features(pixels, ink, ink_colour)}
    if (count := arrays["features"].shape[-1]) != len(channels.NAMES):
        raise UserError(
            f"features.py computes {count} channels, and channels.py names {len(channels.NAMES)}. Name each."
        )
    if mask is not None:
        counts = cell_counts(ink, images.read_mask(source.read(mask), source.place(mask)))
        arrays |= {"counts": counts, "targets": cell_targets(counts)}
    return arrays


def run(out: Path, archive: Path, part: Literal["train", "test"], ink_colour: str = "mean") -> None:
    source = Archive(archive)
    rows: list[tuple[str, str, str | None]] = (
        [*source.train()] if part == "train" else [(name, image, None) for name, image in source.test().items()]
    )
    writers = {name: ShardWriter(out, name) for name in ("features", "counts", "targets")}
    digests = []
    for arrays in thread_map(lambda row: image_arrays(source, row[1], row[2], ink_colour), rows, f"{part} features"):
        digests.append(hashlib.sha256(arrays["features"].tobytes()).hexdigest()[:16])
        for name, array in arrays.items():
            writers[name].add(array)
    for writer in writers.values():
        writer.flush()
    pd.DataFrame({"id": [row[0] for row in rows], "digest": digests}).to_parquet(out / "images.parquet")
    (out / "probe.txt").write_text(feature_probe(ink_colour))
