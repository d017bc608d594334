"""Decode renders, masks and photos as people save them."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from gridmedal.common.user_files import refuse_lfs_pointer
from gridmedal.cuties.geometry import PIXELS
from gridmedal.cuties.ink import ink_of
from gridmedal.errors import UserError

MAX_PIXELS = 150_000_000
LOSSLESS = ("PNG", "BMP", "TIFF", "GIF")
FORMATS = (*LOSSLESS, "JPEG", "WEBP", "AVIF", "HEIF")
FAINT, MAX_FAINT_SHARE = 16, 0.35
"""Nearly black pixels are under 5 % of a replica render, and typically half of one that has been a JPEG."""
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What brings a photo upright, by its EXIF orientation."""

Image.init()
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # MAX_PIXELS is the limit


class Unreadable(Exception):
    """Raised inside `opened`, which adds the file's name."""


@contextmanager
def opened(content: bytes, name: str) -> Iterator[Image.Image]:
    """Open by content, whatever the extension. Damage met inside the block is reported under `name`."""
    refuse_lfs_pointer(content, name)
    if content[4:8] == b"ftyp" and b"avi" not in content[8:12]:
        try:
            import pillow_heif
        except ImportError:  # Only photos come as HEIC, so no job's environment has this library.
            raise UserError(f"{name} is a HEIC photo, which cannot be read here. Use the original file.") from None
        pillow_heif.register_heif_opener()
    too_large = UserError(f"{name} has more than {MAX_PIXELS:,} pixels. Shrink it first.")
    try:
        with Image.open(io.BytesIO(content), formats=[kind for kind in FORMATS if kind in Image.OPEN]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except Unreadable as problem:
        raise UserError(f"{name} {problem}") from None
    except UnidentifiedImageError:
        raise UserError(f"{name} is damaged, or not one of {', '.join(FORMATS)}. Copy or save it again.") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise UserError(f"{name} is truncated or damaged ({error}). Copy or download it again.") from None


def _require_contest_form(image: Image.Image, name: str) -> None:
    if image.size != (PIXELS, PIXELS):
        raise UserError(f"{name} is {image.width}×{image.height}, not {PIXELS}×{PIXELS}. Use the original file.")
    if image.format not in LOSSLESS:
        raise UserError(f"{name} was saved as {image.format}, so its black is no longer black. Use the original PNG.")


def verify(content: bytes, name: str) -> None:
    """Check a render's or mask's size, format and checksums. A PNG needs no decoding for that."""
    with opened(content, name) as image:
        _require_contest_form(image, name)
        if image.format == "PNG":
            image.verify()
        else:
            image.load()


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deeper grey values. Their white is the least of the usual ones that none of them passes."""
    values = np.asarray(image).astype(np.float32)
    whites = (65535,) if image.mode.startswith("I;16") else (1, 255, 65535, 2**31 - 1)[image.mode == "I" :]
    white = next((white for white in whites if values.max() <= 1.1 * white), None)
    if white is None or values.min() < -0.1 * values.max():
        raise Unreadable(f"has grey values from {values.min():g} to {values.max():g}. Save it with 8 bits a channel.")
    return Image.fromarray((values * (255 / white)).round().clip(0, 255).astype(np.uint8))


def _on_black(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _in_eight_bits(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def rgbx(image: Image.Image) -> NDArray[np.uint8]:
    """(height, width, 4): RGB and a padding byte, so that a pixel can be tested as one word."""
    return np.frombuffer(_on_black(image).tobytes("raw", "RGBX"), np.uint8).reshape(image.height, image.width, 4)


def read_render(content: bytes, name: str) -> NDArray[np.uint8]:
    with opened(content, name) as image:
        _require_contest_form(image, name)
        pixels = rgbx(image)
    light = pixels[::23, ::23, :3].max(axis=2)
    if ((light > 0) & (light <= FAINT)).mean() > MAX_FAINT_SHARE:
        raise UserError(f"{name}: its black is no longer black, as after saving as JPEG. Use the original PNG.")
    return pixels


def _palette_mask(image: Image.Image) -> NDArray[np.bool_]:
    """Go by colour. Where colour tells nothing apart, the indices are classes, as label tools store them."""
    indices = np.asarray(image)
    coloured = np.append(np.reshape(image.getpalette() or [], (-1, 3)).any(axis=1), np.ones(256, bool))[indices]
    if indices.min() == indices.max():
        return coloured & (indices != 0)
    return coloured if coloured.min() != coloured.max() else indices != 0


def read_mask(content: bytes, name: str) -> NDArray[np.bool_]:
    """(1280, 1280), true where the value is not zero."""
    with opened(content, name) as image:
        _require_contest_form(image, name)
        if image.mode == "P" and not image.has_transparency_data:
            return _palette_mask(image)
        if image.mode == "1":
            return np.asarray(image).view(np.uint8) != 0  # Pillow stores true as 255, which sums wrongly.
        return np.asarray(image) != 0 if image.mode.startswith(("I", "F")) or image.mode == "L" else ink_of(rgbx(image))


def _orientation(image: Image.Image) -> int:
    """Read this one tag. Pillow's own turning writes all the others again, and fails on one of an unusual type."""
    try:
        value = image.getexif().get(ExifTags.Base.Orientation, 1)
        return int(value[0] if isinstance(value, bytes | tuple) else value)
    except (ValueError, TypeError, IndexError, SyntaxError, struct.error):
        return 1


def read_photo(content: bytes, name: str) -> Image.Image:
    """Read an RGB photo, turned upright by its EXIF tag."""
    with opened(content, name) as image:
        image.load()
        turn = TURNS.get(_orientation(image))
        return _on_black(image.copy() if turn is None else image.transpose(turn))
