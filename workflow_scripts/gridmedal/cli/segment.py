"""Find the pet in contest renders or ordinary photos."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_model, chosen_model
from gridmedal.common import atomic
from gridmedal.common.grade import printable
from gridmedal.errors import UserError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("segmented"),
        help="folder for NAME_mask.png and NAME_overlay.png (default: segmented)",
    )
    parser.add_argument("--print", action="store_true", help="also print the pet, in colour")
    parser.add_argument("--threshold", type=float, help="default: `cuties_threshold` of config.yaml")
    add_model(parser, "cuties")


def main(options: Namespace) -> int:
    from PIL import Image

    stems: dict[str, Path] = {}
    for path in options.images:
        if (other := stems.setdefault(path.stem.casefold(), path)) != path:
            raise UserError(
                f"{other} and {path} would have the same output files. Rename one, or use two --out folders."
            )
    find_pet, status = api.segmenter(chosen_model(options, "cuties"), options.threshold), 0
    inputs = {path.resolve() for path in options.images}
    for path in options.images:
        outputs = [options.out / f"{path.stem}_{kind}.png" for kind in ("mask", "overlay")]
        try:
            if clashes := [output for output in outputs if output.resolve() in inputs]:
                raise UserError(f"{clashes[0]} is one of the inputs and would be overwritten. Choose another --out.")
            found = find_pet(path)
        except UserError as error:
            print(f"error: {printable(str(error))}", file=sys.stderr)
            status = 1
            continue
        for output, image in zip(outputs, (Image.fromarray(found.mask), found.overlay()), strict=True):
            with atomic.replacing(output) as file:
                image.save(file, "PNG")
        if options.print:
            print(found.text(shutil.get_terminal_size().columns))
        kind = "photo, converted" if found.converted else "render"
        print(printable(f"{path} ({kind}): {found.cells.mean():.0%} pet; wrote {outputs[0]} and {outputs[1]}"))
    return status
