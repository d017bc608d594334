"""What a sweep costs beyond its trainings, and how `quick` ranks changes."""

import os
from collections.abc import Iterator
from typing import Any

from benchmarks.runs import seconds
from gridmedal import api
from gridmedal.cache import store
from gridmedal.cuties.recipe import Augmentation
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow

SEEDS = 3


def sweep(config: dict[str, str]) -> Iterator[str]:
    """Twelve short trainings of `quick`, in both precisions. They are removed from the cache afterwards."""
    Workflow(config).build_job("cuties_split", fold="train")
    trainings = load_config(**config).results / "cache/cuties_train"
    known, grid = dict(store.builds(trainings)), {"epochs": [10], "mixed_precision": ["auto", False]}
    first = seconds(lambda: api.sweep("cuties", "quick", grid, seeds=6, **config))
    new = {folder: made for folder, made in store.builds(trainings) if folder not in known}
    again = api.sweep("cuties", "quick", grid, seeds=6, **config)
    alone = sum(made.seconds * made.threads for made in new.values()) / (os.cpu_count() or 1)
    for folder, made in new.items():
        store.discard(folder, made)
    yield f"a sweep of {len(new)} trainings: {first:.0f} s, {first / alone:.2f}× their own time on these cores"
    yield f"a second call starts {again.attrs['trainings']} trainings"
    yield again.drop(columns="runs").to_string(index=False)


def ranking(config: dict[str, str]) -> Iterator[str]:
    """The same changes to `quick` and to `fast`, each with one seed, against three of its unchanged recipe."""
    for recipe in ("quick", "fast"):
        widths = load_config(**config).as_written()["cuties_recipes"][recipe]["net"]["widths"]
        changes: dict[str, dict[str, Any]] = {
            "half the widths": {"net.widths": [[width // 2 for width in widths]]},
            "AdamW alone": {"muon_rate": [None]},
            "only the mirror": {"augmentation": [Augmentation().model_dump(mode="json")]},
        }
        plain = api.sweep("cuties", recipe, {"seed": [0]}, seeds=SEEDS, **config).iloc[0]
        rows = {name: api.sweep("cuties", recipe, grid, **config).iloc[0] for name, grid in changes.items()}
        for name, row in sorted(rows.items(), key=lambda pair: -pair[1]["mean"]):
            found = api.compare("cuties", plain["runs"][0], row["runs"][0], **config)
            yield (
                f"{recipe}, {name}: {found.difference:+.4f} ({found.interval[0]:+.4f} to {found.interval[1]:+.4f}), "
                f"{found.verdict}, seeds {found.seeds}"
            )
