"""Save the masks and overlays of `gridmedal segment`."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from gridmedal.common import atomic
from gridmedal.cuties.segment import Segmentation
from gridmedal.errors import UserError

KINDS = ("mask", "overlay", "photo_mask", "photo_overlay")


class MaskFiles:
    def __init__(self, images: Sequence[Path], folder: Path) -> None:
        self._folder, self._inputs = folder, {image.resolve() for image in images}
        owners: dict[str, Path] = {}
        for image in images:
            for file in self._files_of(image):
                owner = owners.setdefault(file.name.casefold(), image)
                if owner != image:
                    raise UserError(
                        f"{owner} and {image} would have the same output files. Rename one, or use two --out folders."
                    )

    def _files_of(self, image: Path) -> list[Path]:
        return [self._folder / f"{image.stem}_{kind}.png" for kind in KINDS]

    def save(self, image: Path, found: Segmentation) -> list[Path]:
        files = self._files_of(image)
        if clashes := [file for file in files if file.resolve() in self._inputs]:
            raise UserError(f"{clashes[0]} is one of the inputs and would be overwritten. Choose another --out.")
        pictures = [Image.fromarray(found.mask), found.overlay()]
        if (mask := found.photo_mask) is not None and (overlay := found.photo_overlay()) is not None:
            pictures += [Image.fromarray(mask), overlay]
        for file, picture in zip(files, pictures, strict=False):
            with atomic.replacing(file) as stream:
                picture.save(stream, "PNG", compress_level=1)  # The default level takes longer than the net.
        return files[: len(pictures)]
