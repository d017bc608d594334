"""Ordinary files: Oxford's photos unpacked, odd EXIF tags, and a HEIC photo where no library reads it."""

import struct
import sys
import tarfile

import pytest
from PIL import Image

from gridmedal.cuties.data import images
from gridmedal.cuties.stages import replica
from gridmedal.errors import UserError
from samples import encoded, write_oxford


@pytest.mark.parametrize("layout", ["", "oxford-iiit-pet", "{archive}"], ids=["tar", "torchvision", "kaggle"])
def test_unpacked_archives_give_the_same_replica(tmp_path, layout):
    packed, unpacked = write_oxford(tmp_path / "packed", train=2, test=1), tmp_path / "unpacked"
    for archive in ("images", "annotations"):
        with tarfile.open(packed / f"{archive}.tar.gz") as tar:
            tar.extractall(unpacked / layout.format(archive=archive), filter="data")
    assert replica.run(tmp_path, unpacked) == replica.run(packed, packed)
    assert (tmp_path / "cuties.zip").read_bytes() == (packed / "cuties.zip").read_bytes()


def test_the_workflow_finds_them_unpacked(scratch):
    for archive in list(scratch.root.glob("data/*.tar.gz")):
        with tarfile.open(archive) as tar:
            tar.extractall(scratch / "data", filter="data")
        archive.unlink()
    assert scratch.ran("results/cuties/holdout_dice.txt") <= {"cuties_replica/oxford"}


@pytest.mark.parametrize("odd", [struct.pack("<HHI4s", 0x11A, 2, 3, b"72"), struct.pack("<HHII", 0x128, 4, 1, 70000)])
def test_only_the_orientation_is_read_from_the_exif_tags(odd):
    turned = struct.pack("<HHIHH", 0x112, 3, 1, 6, 0)
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + turned + odd + bytes(4)
    assert images.read_photo(encoded(Image.new("RGB", (90, 60)), "JPEG", exif=exif), "photo.jpg").size == (60, 90)


def test_heic_without_its_library_is_a_plain_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UserError, match=r"cat\.png is a HEIC photo"):
        images.verify(b"\0\0\0\x18ftypheic" + bytes(40), "cat.png")
