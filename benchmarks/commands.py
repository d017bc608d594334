"""Time the commands and their API calls on a small and a large input, against plain scripts."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.oxford_part import WholeOxford
from benchmarks.runs import seconds
from gridmedal import api
from gridmedal.cuties.data import images, oxford
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.scoring import rle
from gridmedal.cuties.stages import replica
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation


class Size(NamedTuple):
    photos: int
    images: int
    """Of the training set, and of the test set."""
    rows: int
    files: int
    """How many robot submissions are scored at once."""


class Case(NamedTuple):
    name: str
    command: list[str]
    call: Callable[[], object]
    plain: list[str]


SMALL, LARGE = Size(photos=1, images=10, rows=600, files=1), Size(photos=100, images=400, rows=60_000, files=30)
ONE_EPOCH = {"cuties_data": "cuties.zip", "cuties_recipe": "quick", "cuties_recipes": {"quick": {"epochs": 1}}}
"""The time of a prediction does not depend on how well the net has learnt."""
TRAIN, TEST = "robots/public/train/observations.json", "robots/private/test_leaderboard_b"


def _compare(task: str, target: str, change: dict[str, Any]) -> Iterator[Case]:
    """Both runs have their scores already. With no run named, the workflow is asked whether that still holds."""
    api.build(target)
    api.build(target, **change)
    runs = api.runs(task)["id"].tolist()[-2:]
    plain = ["compare", *(f"results/runs/{task}/{run}/examples.parquet" for run in runs)]
    yield Case(f"compare {task}", ["compare", task], lambda: api.compare(task), plain)


def _handout(task: str, data: str, plain_input: str) -> Case:
    command = ["handout", task, "--data", data, "--students", "out/students", "--key", "out/key"]
    plain = [f"handout_{task}", plain_input, "out/all"]
    return Case(f"handout {task}", command, lambda: api.handout(task, data, "out/students", "out/key"), plain)


def _cuties(source: WholeOxford, size: Size) -> Iterator[Case]:
    part = source.write_part(Path("oxford"), source.names["train"][: size.images], source.names["test"][: size.images])
    replica.run(Path(), part)
    yield from _compare("cuties", "cuties/holdout_dice.txt", {"cuties_threshold": 0.4})

    model, photos = str(api.build("cuties/model.safetensors")), []
    for name in source.names["test"][: size.photos]:
        photos.append(f"{name}.jpg")
        Path(photos[-1]).write_bytes(source.photos[name])
    command, plain = ["segment", *photos, "--model", model, "--out", "out"], ["segment", "out/photo.png", *photos]
    yield Case("segment", command, lambda: [*map(api.segmenter(model), photos)], plain)

    archive = Archive(Path("cuties.zip"))
    masks = {name: images.read_mask(archive.read(member), member) for name, member in archive.test_masks().items()}
    Path("perfect.csv").write_text("id,mask_rle\n" + "".join(f"{name},{rle.encode(masks[name])}\n" for name in masks))
    command, plain = ["score", "perfect.csv", "--data", "cuties.zip"], ["score_cuties", "cuties.zip", "perfect.csv"]
    yield Case("score cuties", command, lambda: api.score("perfect.csv", "cuties.zip"), plain)
    yield _handout("cuties", "cuties.zip", "cuties.zip")


def _robots(size: Size, model: str) -> Iterator[Case]:
    simulate.run(Path("robots"), Simulation(train_rows=size.rows, test_rows=size.rows // 10), "simulated")
    yield from _compare("robots", "robots/holdout.json", {"robots_recipe": "always_up"})
    yield Case("act", ["act", TRAIN, "--model", model], lambda: api.act(TRAIN, model), ["act", TRAIN])

    files = [str(shutil.copy(f"{TEST}_answers.json", f"student{number}.json")) for number in range(size.files)]
    plain = ["score_robots", f"{TEST}/observations.json", f"{TEST}_answers.json", *files]
    command = ["score", *files, "--data", "robots", "--split", "b"]
    yield Case("score robots", command, lambda: api.score(files, "robots", "b"), plain)
    yield _handout("robots", "robots", TRAIN)


def _best_of_two(work: Callable[[], object]) -> float:
    timings = []
    for _ in range(2):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        timings.append(seconds(work))
    return min(timings)


def _timed(case: Case) -> str:
    def started(*arguments: str) -> float:
        return _best_of_two(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True))

    plain = started(str(Path(__file__).with_name("plain_commands.py")), *case.plain)
    command, call = started("-m", "gridmedal.cli", *case.command), _best_of_two(case.call)
    return f"{case.name}: command {command:.1f} s, {command / plain:.2f}× a plain script's time; API call {call:.2f} s"


def commands(config: dict[str, str]) -> Iterator[str]:
    if not oxford.find_root(Path(config["cuties_data"])):
        yield "commands needs CUTIES=path/to/oxford"
        return
    source = WholeOxford(Path(config["cuties_data"]).resolve())
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        few_rows = {"robots_data": "practice", "robots_practice": {"train_rows": 600}, "robots_recipe": "ensemble"}
        ensemble = str(api.build("robots/practice_model.safetensors", **few_rows).resolve())
        for name, size in (("small", SMALL), ("large", LARGE)):
            Path(name).mkdir()
            with chdir(name):
                settings = ONE_EPOCH | {"robots_data": "robots", "robots_recipe": "shortest_path"}
                Path("config.yaml").write_text(json.dumps(settings))
                yield f"{name} inputs, replica and simulated: {size}"
                for cases in (_robots(size, ensemble), _cuties(source, size)):
                    yield from (f"  {_timed(case)}" for case in cases)
