"""Stage: test probabilities → the Kaggle file."""

import csv
import gzip
import io
from pathlib import Path

from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.parallel import thread_map
from gridmedal.cuties.data.shards import Shards
from gridmedal.cuties.decision import pet_cells
from gridmedal.cuties.ink import ink_of, ink_rule
from gridmedal.cuties.scoring import rle


def run(out: Path, predictions: Path, archive: Path, threshold: float, speck: float) -> dict[str, str]:
    source, chances = Archive(archive), Shards(predictions, "chances")
    tests = list(source.test().items())

    def row(number: int) -> tuple[str, str]:
        name, member = tests[number]
        ink = ink_of(images.read_render(source.read(member), source.place(member)))
        return name, rle.encode(ink_rule(pet_cells(chances[number], threshold, speck), ink))

    packed = gzip.GzipFile(out / "submission.csv.gz", "wb", compresslevel=3, mtime=0)
    with io.TextIOWrapper(packed, "utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(("id", "mask_rle"))
        empty = 0
        for name, runs in thread_map(row, range(len(tests)), "encoding masks"):
            writer.writerow((name, runs))
            empty += not runs
    warning = {"warning": "every mask is empty. Train for longer, or lower cuties_threshold."}
    return {"headline": "submission"} | (warning if empty == len(tests) else {})
