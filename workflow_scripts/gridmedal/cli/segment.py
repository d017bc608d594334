"""Find the pet in contest renders or ordinary photos."""

import json
import shutil
import sys
from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_json, add_model, chosen_model
from gridmedal.common import atomic
from gridmedal.common.grade import printable
from gridmedal.errors import UserError

KINDS = ("mask", "overlay", "photo_mask", "photo_overlay")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("segmented"),
        help="folder for the masks and overlays (default: segmented)",
    )
    parser.add_argument("--print", action="store_true", help="also print the pet, in colour")
    parser.add_argument("--threshold", type=float, help="default: the model's own")
    add_model(parser, "cuties")
    add_json(parser)


def main(options: Namespace) -> int:
    from PIL import Image

    stems: dict[str, Path] = {}
    for path, kind in product(options.images, KINDS):
        if (other := stems.setdefault(f"{path.stem}_{kind}".casefold(), path)) != path:
            raise UserError(
                f"{other} and {path} would have the same output files. Rename one, or use two --out folders."
            )
    find_pet, status = api.segmenter(chosen_model(options, "cuties"), options.threshold), 0
    done = []
    inputs = {path.resolve() for path in options.images}
    for path in options.images:
        outputs = [options.out / f"{path.stem}_{kind}.png" for kind in KINDS]
        try:
            if clashes := [output for output in outputs if output.resolve() in inputs]:
                raise UserError(f"{clashes[0]} is one of the inputs and would be overwritten. Choose another --out.")
            found = find_pet(path)
        except UserError as error:
            print(f"error: {printable(str(error))}", file=sys.stderr)
            status = 1
            continue
        pictures = [Image.fromarray(found.mask), found.overlay()]
        pictures += [Image.fromarray(found.photo_mask), found.photo_overlay()] if found.converted else []
        written = dict(zip(outputs, pictures, strict=False))
        for output, image in written.items():
            with atomic.replacing(output) as file:
                image.save(file, "PNG")
        facts = {"image": str(path), "converted": found.converted, "pet": float(found.cells.mean())}
        done.append(facts | {"files": list(map(str, written))})
        if options.json:
            continue
        if options.print:
            print(found.text(shutil.get_terminal_size().columns))
        kind = "photo, converted" if found.converted else "render"
        print(printable(f"{path} ({kind}): {found.cells.mean():.0%} pet; wrote {', '.join(map(str, written))}"))
    if options.json:
        print(json.dumps(done, indent=2))
    return status
