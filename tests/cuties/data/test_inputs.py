"""Files as people bring them."""

import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from gridmedal.cuties.data import fingerprint, images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.csv_table import read_table
from gridmedal.cuties.stages import check
from gridmedal.cuties.stages.practice import drawn_pet
from gridmedal.errors import UserError
from samples import encoded, write_folder, write_oxford, write_zip

IMAGE, MASK = "images/train_0003.png", "masks/train_0003.png"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


@pytest.mark.parametrize(
    "text",
    [
        "id,img\n007,a b.png\nNA,c.png\n",
        "\ufeffid,img\r\n007,a b.png\r\nNA,c.png",
        "id;img\n\n007;a b.png\n;\nNA;c.png\n",
        "My list, version 2\n\nIMG\tnote\tId\na b.png\tx\t007\nc.png\t\tNA\n",
        '"id", "img"\r"007", "a b.png"\r"NA", "c.png"\r',
        ",id,img\n0,007,a b.png\n1,NA,c.png\n",
    ],
)
def test_csv_variants(text):
    rows = read_table(text.encode(), "test.csv", ("id", "img"))
    assert [row.values for row in rows] == [("007", "a b.png"), ("NA", "c.png")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,image\n1,a\n", "no header with the columns id and img"),
        (b"id,img\n1,a\n2\n", "line 3 has no value for 'img'"),
        (b"id,img\n1,a,b\n", "line 2 has more fields"),
        (b"id,img,ID\n1,a,2\n", "'id' appears twice"),
        (b'id,img\n1,"a\n', "not valid CSV"),
        ("id,img\n".encode("utf-16"), "not UTF-8"),
        pytest.param(b"id,img\n" + b"1,a\n" * 1_000_100, "more than 1,000,000 rows", id="long"),
    ],
)
def test_csv_refusals(content, message):
    with pytest.raises(UserError, match=message):
        read_table(content, "test.csv", ("id", "img"))


@pytest.mark.parametrize(
    "repack",
    [
        lambda files: {f"top/{n}": c for n, c in files.items()} | {f"__MACOSX/top/._{n}": b"?" for n in files},
        lambda files: {f"top/{n}".replace("/", "\\"): c for n, c in files.items()},
        lambda files: {n if n.endswith(".csv") else f"data/data/{n}": c for n, c in files.items()},
        lambda files: {n: c.replace(b"/", b"\\") if n.endswith(".csv") else c for n, c in files.items()},
    ],
)
def test_a_repacked_zip_is_the_same_data(members, tmp_path, repack):
    clean = fingerprint.survey_archive(write_folder(tmp_path / "clean", members))
    assert fingerprint.survey_archive(write_zip(tmp_path / "other.zip", repack(members))) == clean


def test_renders_in_other_modes():
    colours = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 1), (9, 200, 77)], np.uint8)
    indices = np.random.default_rng(0).integers(0, 4, (1280, 1280), np.uint8)
    render, palette = Image.fromarray(colours[indices]), Image.fromarray(indices)
    palette.putpalette(colours.tobytes())
    see_through = np.where(indices[..., None] == 0, (255, 255, 255, 0), np.asarray(render.convert("RGBA")))
    variants = (render.convert("RGBA"), palette, Image.fromarray(see_through.astype(np.uint8)))
    for content in (encoded(render, "BMP"), *(encoded(image, compress_level=0) for image in variants)):
        assert (images.read_render(content, "x.jpg")[..., :3] == colours[indices]).all()


def test_a_png_that_has_been_a_jpeg_is_refused(members):
    lossy = Image.open(io.BytesIO(encoded(Image.open(io.BytesIO(members[IMAGE])), "JPEG", quality=95)))
    with pytest.raises(UserError, match="no longer black"):
        images.read_render(encoded(lossy), "x.png")


def test_masks_in_other_modes():
    mask = np.zeros((1280, 1280), bool)
    mask[5:90, 700:703] = True
    ones, full = Image.fromarray(mask.astype(np.uint8)), Image.fromarray(mask.astype(np.uint8) * 255)
    white_first, no_black = Image.fromarray((~mask).astype(np.uint8)), ones.copy()
    white_first.putpalette([255, 255, 255, 0, 0, 0])
    no_black.putpalette([68, 1, 84, 253, 231, 36])
    deep = Image.fromarray(mask.astype(np.uint16) * 256)
    converted = [image.convert(mode) for image in (ones, full) for mode in ("L", "P", "RGB", "RGBA", "LA")]
    for image in (Image.fromarray(mask), white_first, no_black, deep, *converted):
        assert (images.read_mask(encoded(image), "x") == mask).all(), image.mode


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
def test_a_phones_own_formats_under_any_name(kind):
    pillow_heif.register_heif_opener()
    photo = drawn_pet(np.random.RandomState(0))[0].resize((96, 64))
    read = images.read_photo(encoded(photo, kind, quality=95), "IMG_0001.jpg")
    assert read.size == photo.size and abs(np.asarray(read, float) - np.asarray(photo)).mean() < 5
    with pytest.raises(UserError, match=r"IMG_0001\.jpg is .*damaged"):
        images.read_photo(encoded(photo, kind)[:-300], "IMG_0001.jpg")


@pytest.mark.parametrize(
    ("white", "dtype"), [(1, np.float32), (255, np.float32), (65535, np.uint16), (65535, np.int32)]
)
def test_deep_grey_photos(white, dtype):
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16)
    read = images.read_photo(encoded(Image.fromarray((grey / 255 * white).astype(dtype)), "TIFF"), "x")
    assert (np.asarray(read) == grey[..., None]).all()


def test_grey_values_on_no_usual_scale_are_refused():
    with pytest.raises(UserError, match=r"x\.tiff has grey values from -1 to 1"):
        images.read_photo(encoded(Image.fromarray(np.array([[-1, 1]], np.float32)), "TIFF"), "x.tiff")


def test_a_phone_photo_is_turned_upright():
    upright = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 20, 3), np.uint8))
    exif = Image.Exif()
    exif[0x0112] = 6
    assert images.read_photo(encoded(upright.rotate(90, expand=True), exif=exif), "x").tobytes() == upright.tobytes()


@pytest.mark.filterwarnings("ignore:Image size")
def test_a_huge_image_is_refused_from_its_header():
    with pytest.raises(UserError, match="more than 150,000,000 pixels"):
        images.read_photo(encoded(Image.new("1", (13_000, 13_000))), "x")


@pytest.mark.parametrize(
    ("member", "spoil", "message"),
    [
        (IMAGE, lambda c: c[: len(c) // 2], "train_0003.png is truncated"),
        ("images/test_0001.png", lambda c: c[:-40], "test_0001.png is truncated"),
        (MASK, lambda c: encoded(Image.new("1", (128, 128))), "train_0003.png is 128×128"),
        (IMAGE, lambda c: encoded(Image.open(io.BytesIO(c)), "JPEG"), "black is no longer black"),
        (IMAGE, lambda c: POINTER, "train_0003.png is a Git LFS pointer"),
        ("train.csv", lambda c: c.replace(b"0003", b"0333"), "line 5: 'images/train_0333.png' is missing"),
        ("train.csv", lambda c: c.replace(MASK.encode(), b"masks/../../x.png"), "line 5: .* leaves the data folder"),
        ("test.csv", lambda c: c.replace(b"test_0001,", b"test_0000,"), "line 3 repeats the id 'test_0000'"),
    ],
)
def test_the_check_names_what_is_wrong(members, tmp_path, member, spoil, message):
    path = write_zip(tmp_path / "bad.zip", members | {member: spoil(members[member])})
    with pytest.raises(UserError, match=message):
        check.run(tmp_path, path, path)


def test_truncated_archives(pets_zip, tmp_path):
    (tmp_path / "cut.zip").write_bytes(pets_zip.read_bytes()[:-500])
    with pytest.raises(UserError, match=r"cut\.zip is truncated"):
        Archive(tmp_path / "cut.zip")
    photos = write_oxford(tmp_path) / "images.tar.gz"
    photos.write_bytes(photos.read_bytes()[:-500])
    with pytest.raises(UserError, match=r"images\.tar\.gz is truncated"):
        fingerprint.survey_pets(tmp_path)


@pytest.mark.parametrize(
    ("name", "rows", "marker", "kind"),
    [
        ("neoai-2026-day-1-cv.zip", 3680, {}, "official"),
        ("neoai-2026-day-1-cv.zip", 3679, {}, "user-supplied"),
        ("pets.zip", 3680, {}, "user-supplied"),
        ("neoai-2026-day-1-cv.zip", 3680, {"gridmedal.json": b'{"data": "replica"}'}, "replica"),
    ],
)
def test_what_counts_as_official(tmp_path, name, rows, marker, kind):
    tables = {
        "train.csv": "img,label\n" + "a,a\n" * rows,
        "test.csv": "id,img\n" + "".join(f"{n},a\n" for n in range(500)),
    }
    assert fingerprint.data_kind(Archive(write_zip(tmp_path / name, {"a": b"", **tables, **marker}))) == kind
