"""What each command does. Each returns its exit status: 0, or 1 if an input was refused."""

import json
import os
import shutil
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

from gridmedal import api, atomic, project
from gridmedal.cache import clean as cleaning
from gridmedal.errors import UserError
from gridmedal.grade import as_table, printable


def _model(options: Namespace, task: str) -> Path:
    path: Path = options.model or api.default_model(task)
    print(f"model: {printable(str(path))}", file=sys.stderr)
    return path


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake. `profiles/slurm` means the shipped profile where the current folder has none."""
    profiles = {f"profiles/{path.name}": str(path) for path in (project.shipped() / "profiles").iterdir()}
    arguments = [argument if os.path.exists(argument) else profiles.get(argument, argument) for argument in arguments]
    snakefile = str(project.shipped() / "Snakefile")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", "--snakefile", snakefile, *arguments])


def init(options: Namespace) -> int:
    project.init(options.folder)
    print(f"Wrote the workflow to {options.folder.resolve()}. Edit it, and use `gridmedal run` there.")
    return 0


def clean(options: Namespace) -> int:
    for line in cleaning.clean(options.results or project.load_config().results, options.model, options.dry_run):
        print(line)
    return 0


def segment(options: Namespace) -> int:
    from PIL import Image

    stems: dict[str, Path] = {}
    for path in options.images:
        if (other := stems.setdefault(path.stem.casefold(), path)) != path:
            raise UserError(
                f"{other} and {path} would have the same output files. Rename one, or use two --out folders."
            )
    find_pet, status = api.segmenter(_model(options, "cuties"), options.threshold), 0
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


def act(options: Namespace) -> int:
    from gridmedal.robots.drawing import LEGEND

    if options.out and options.out.resolve() == options.snapshots.resolve():
        raise UserError(f"--out would overwrite {options.snapshots}. Choose another file.")
    prediction = api.act(options.snapshots, _model(options, "robots"))
    if options.draw is not None:
        rows = options.draw or range(len(prediction.chances))
        print(*(f"row {row}, {prediction.draw(row)}" for row in rows), LEGEND, sep="\n\n")
    if options.out:
        atomic.write(options.out, json.dumps(prediction.actions).encode())
    elif options.draw is None:
        print(json.dumps(prediction.actions))
    return 0


def score(options: Namespace) -> int:
    if options.export_holdout:
        if options.export_holdout.exists():
            raise UserError(f"{options.export_holdout} already exists. Choose a new file.")
        api.export_holdout(options.data, options.export_holdout)
    elif not options.submissions:
        raise UserError("Give at least one submission, or --export-holdout FILE.")
    grades = api.score(options.submissions, options.data, options.split) if options.submissions else []
    if grades:
        print(json.dumps(list(map(asdict, grades)), indent=2) if options.json else as_table(grades))
    return int(not all(grade.valid for grade in grades))


def simulate(options: Namespace) -> int:
    from gridmedal.robots.simulator import simulate as simulating

    if options.folder.exists() and any(options.folder.iterdir()):
        raise UserError(f"{options.folder} is not empty. Choose a new folder.")
    keys = ("family", "train_rows", "test_rows", "rows_per_episode", "seed")
    simulation = project.load_config(robots_practice={key: getattr(options, key) for key in keys}).robots_practice
    simulating.run(options.folder, simulation, "simulated")
    print(f"Wrote simulated {simulation.family} to {options.folder}. gridmedal.json there describes them.")
    return 0
