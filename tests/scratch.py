"""A scratch copy of the project, to edit and run as a user would."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import yaml

from gridmedal.common.nested import merge
from gridmedal.engine import project

TINY = {
    "cuties_compare": [],
    "cuties_practice": {"train_images": 6, "test_images": 2},
    "robots_recipe": "trees",
    "robots_compare": [],
    "robots_practice": {"family": "rule_followers", "train_rows": 300, "test_rows": 60},
    "cuties_recipes": {
        "fast": {"epochs": 2, "batch_size": 4, "net": {"widths": [4, 8]}, "sides": [32], "prediction_sides": [96, 128]}
    },
    "robots_recipes": {
        "trees": {"iterations": 3},
        "reference": {"epochs": 3},
        "ensemble": {"rounds": 1, "search_epochs": 1, "epochs": 2, "tree_iterations": 2},
    },
}
HOLDOUT, TEST_DICE = "results/cuties/holdout_dice.txt", "results/cuties/test_dice.txt"
LEADERBOARD = "results/robots/leaderboard_b.json"


class Scratch:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def new(cls, root, **config):
        project.init(root)
        scratch = cls(root)
        scratch.configure(**TINY)
        scratch.configure(**config)
        return scratch

    def copy(self, root):
        return Scratch(shutil.copytree(self.root, root))

    def __truediv__(self, path):
        return self.root / path

    def configure(self, **changes):
        path = self / "config.yaml"
        path.write_text(yaml.safe_dump(merge(yaml.safe_load(path.read_text()), changes)))

    def edit(self, module, old, new):
        path = self / "workflow_scripts/gridmedal" / module
        assert old in path.read_text(), f"{module} no longer holds {old!r}"
        path.write_text(path.read_text().replace(old, new))

    def change(self, module):
        """An edit to the code that leaves its results alone."""
        with (self / "workflow_scripts/gridmedal" / module).open("a") as file:
            file.write("\nEDITED = True\n")

    def start(self, *arguments, python=None, **options):
        command = [python or sys.executable, "-m", "snakemake", "--cores=1", *arguments]
        return subprocess.Popen(
            command, cwd=self.root, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
        )

    def snakemake(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def gridmedal(self, *arguments, status=0):
        command = [sys.executable, "-m", "gridmedal.cli", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, text=True, capture_output=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        self.errors = done.stderr
        return done.stdout + done.stderr * (bool(status) and "--json" not in arguments)

    def records(self):
        paths = (path for path in self.root.glob("results/cache/*/*/record.json") if not path.parent.suffix)
        return {record["name"]: record for record in (json.loads(path.read_bytes()) for path in paths)}

    def ran(self, *arguments):
        """Run, and return RULE/LABEL of each stage that computed. Those that reused a result are in `reused`."""
        before, began = self.records(), time.time()
        self.output = self.snakemake(*arguments)
        new = {name.rpartition("-")[0]: made for name, made in self.records().items() if made != before.get(name)}
        self.reused = {name for name, made in new.items() if made["computed"] < began}
        return new.keys() - self.reused

    def rebuilt(self, *arguments):
        """The same, whether they computed or reused."""
        return self.ran(*arguments) | self.reused

    def write(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_text(textwrap.dedent(text))

    def json(self, *arguments, **options):
        return json.loads(self.gridmedal(*arguments, "--json", **options))

    def files(self):
        """Size and time of everything in results/."""
        stats = {path: path.stat() for path in self.root.glob("results/**/*")}
        return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


def rewrite_with_older_time(path, content):
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - 10**12))


def change_a_byte(path):
    content = bytearray(path.read_bytes())
    content[-2] ^= 1
    rewrite_with_older_time(path, bytes(content))
