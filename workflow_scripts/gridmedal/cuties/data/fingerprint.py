"""Fingerprint each part of a data set by content, so that new test images leave training's identity alone."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from gridmedal.common.digests import digest
from gridmedal.common.user_files import marked_kind
from gridmedal.cuties.data import oxford
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.finding import COMPETITION

OFFICIAL_COUNTS = (3680, 500)


def data_kind(archive: Archive) -> str:
    if marker := archive.marker():
        kind = marked_kind(archive.read(marker), archive.place(marker))
        if kind != "simulated":  # That is the marker of robots in the same folder.
            return kind
    named = COMPETITION in f"{archive.path.resolve().name}/{archive.path.name}/{archive.find('train.csv')}"
    return "official" if named and (len(archive.train()), len(archive.test())) == OFFICIAL_COUNTS else "user-supplied"


def survey_archive(path: Path, known: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`known` has the hash of each image, if they have just been written."""
    archive = Archive(path)
    train, test = archive.train(), archive.test()
    masks = archive.test_masks() if archive.find("test_labels.csv") else {}
    hashed = known.__getitem__ if known else cache(lambda member: hashlib.sha256(archive.read(member)).hexdigest())
    return {
        "data": data_kind(archive),
        "train": digest([(listed, hashed(image), hashed(mask)) for listed, image, mask in train]),
        "test": digest([(name, hashed(image)) for name, image in test.items()]),
        "test_masks": digest([(name, hashed(mask)) for name, mask in masks.items()]) if masks else None,
    }


def survey_pets(folder: Path) -> dict[str, Any]:
    pets = oxford.Oxford(folder)
    photos = {name: hashlib.sha256(content).hexdigest() for name, content in pets.photos()}
    trimaps = {name: hashlib.sha256(pets.read(oxford.trimap_file(name))).hexdigest() for name in pets.all_names}
    train, test = ([(name, photos[name], trimaps[name]) for name in pets.names[part]] for part in ("train", "test"))
    return {
        "data": "replica",
        "train": digest(train),
        "test": digest([row[:2] for row in test]),
        "test_masks": digest(test),
    }
