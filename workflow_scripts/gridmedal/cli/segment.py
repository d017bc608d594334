"""Find the pet in contest renders or ordinary photos."""

import json
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_json, add_model, chosen_model
from gridmedal.common.grade import printable
from gridmedal.errors import UserError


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
    from gridmedal.cuties.mask_files import MaskFiles

    mask_files = MaskFiles(options.images, options.out)
    find_pet, done = api.segmenter(chosen_model(options, "cuties"), options.threshold), []
    for path in options.images:
        try:
            found = find_pet(path)
            files = [str(file) for file in mask_files.save(path, found)]
        except UserError as error:
            print(f"error: {printable(str(error))}", file=sys.stderr)
            continue
        done.append(
            {"image": str(path), "converted": found.converted, "pet": float(found.cells.mean()), "files": files}
        )
        if options.print and not options.json:
            print(found.text(shutil.get_terminal_size().columns))
        if not options.json:
            kind = "photo, converted" if found.converted else "render"
            print(printable(f"{path} ({kind}): {found.cells.mean():.0%} pet; wrote {', '.join(files)}"))
    if options.json:
        print(json.dumps(done, indent=2))
    return 0 if len(done) == len(options.images) else 1
