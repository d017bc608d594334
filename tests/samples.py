"""Small data sets, made on the spot."""

import io
import json
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pytest
from PIL import Image

from gridmedal.cuties.stages.practice import drawn_pet
from gridmedal.robots.data import snapshots
from gridmedal.robots.derive import derived

SHARED = Path(__file__).parents[2] / "shared"
DOCS = Path(__file__).parents[1] / "docs"
VIEWS = ("geometry", "floor", "window", "route", "words")


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}, which is other people's data")
    return SHARED / name


def blocks(page, language):
    """The code blocks of a page of the manual."""
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def own_files(page="own-model.md"):
    """The blocks whose first line names their file."""
    named = (re.match(r"# workflow_scripts/(\S+)\n", text) for text in blocks(page, "python"))
    return {match[1]: match.string for match in named if match}


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def write_oxford(folder, train=6, test=2, test_seed=100):
    """Drawn pets in the layout of Oxford's archives."""
    seeds = {f"pet_{n}": n for n in range(train)} | {f"new_{n}": test_seed + n for n in range(test)}
    photos, notes = {"images/unlisted.mat": b"?"}, {}
    for name, seed in seeds.items():
        picture, cells = drawn_pet(np.random.RandomState(seed))
        photos[f"images/{name}.jpg"] = encoded(picture.resize((300, 200)), "JPEG" if seed else "GIF")
        notes[f"annotations/trimaps/{name}.png"] = encoded(Image.fromarray(np.where(cells, 1, 2).astype(np.uint8)))
    for file, start in (("trainval", "pet"), ("test", "new")):
        notes[f"annotations/{file}.txt"] = "".join(
            f"{name} 1 1 1\n" for name in seeds if name.startswith(start)
        ).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for file, members in (("images.tar.gz", photos), ("annotations.tar.gz", notes)):
        with tarfile.open(folder / file, "w:gz") as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return folder


def write_zip(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def write_folder(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def table_of(rows, groups=()):
    items = [msgspec.Raw(json.dumps(row).encode()) for row in rows]
    return derived(snapshots.parse(items, "rows.json"), groups, "rows.json")


def room(floor, mission="go to the red ball", direction=0, robot=0, carrying=None):
    """A snapshot from up to six lines: R robot, o red ball, x blue box, t red token, # grey key."""
    codes = {".": [1, 0], "R": [10, 0], "o": [6, 0], "x": [7, 2], "t": [11, 0], "#": [5, 5]}
    lines = [line.ljust(6, ".") for line in [*floor.split(), *[""] * 6][:6]]
    image = [[[2, 0]] * 8, *([[2, 0], *(codes[c] for c in line), [2, 0]] for line in lines), [[2, 0]] * 8]
    snapshot = {"robot_id": robot, "image": image, "direction": direction, "mission": mission, "carrying": carrying}
    return json.loads(json.dumps(snapshot))


def apply_diff(folder, diff):
    """Make the edit of a `diff` block, whose first line names the file."""
    first, *lines = diff.splitlines()
    path = folder / first.removeprefix("# ")
    old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] != other) for other in "+-")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def write_the_digits_task(folder):
    """Follow docs/own-task.md up to its first run. Returns the lines of code."""
    files = {text.split()[1]: text for text in (*blocks("own-task.md", "python"), *blocks("own-task.md", "snakemake"))}
    write_folder(folder, {name: text.encode() for name, text in files.items()})
    with (folder / "config.yaml").open("a") as config:
        config.write(blocks("own-task.md", "yaml")[0])
    subprocess.run(blocks("own-task.md", "sh")[0].replace("python", sys.executable), shell=True, cwd=folder, check=True)
    return [line for text in files.values() for line in text.splitlines() if line.strip()]
