"""Terminal Cuties: what lanes, CUDA graphs, mixed precision and compilation do to a training step."""

import json
import math
import os
import statistics
from collections.abc import Iterator

from benchmarks import timed_trainer
from benchmarks.timed_trainer import TimedTrainer
from benchmarks.turns import take_turns
from gridmedal.common.device import pick_device
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.stages.train import side_of_each_epoch
from gridmedal.engine.config import load_config

PLAIN = {"lanes": 1, "mixed_precision": False, "compiled": False, "cuda_graphs": False}
CUDA_VARIANTS: list[dict[str, int]] = [
    {"mixed_precision": True},
    {"cuda_graphs": True},
    {"cuda_graphs": True, "mixed_precision": True},
    {"cuda_graphs": True, "mixed_precision": True, "compiled": True},
]
OTHER_VARIANTS: list[dict[str, int]] = [{"lanes": 2}, {"mixed_precision": True}]
ROUNDS = 3
FITTED_IMAGES = 3280


def step(config: dict[str, str]) -> Iterator[str]:
    """Each variant takes turns with the plain step, so that a drift in the machine's speed meets both."""
    settings, device = load_config(**config), pick_device()
    recipe = settings.tasks["cuties"].recipes[settings.tasks["cuties"].recipe]
    variants, steps = (CUDA_VARIANTS, 30) if device.type == "cuda" else (OTHER_VARIANTS, 5)
    plain = TimedTrainer(recipe.model_copy(update=PLAIN), device)
    for change in variants:
        changed = TimedTrainer(recipe.model_copy(update=PLAIN | change), device)
        rounds = [[trainer.seconds_a_step(steps) for trainer in (plain, changed)] for _ in range(ROUNDS)]
        before, after = map(min, zip(*rounds, strict=True))
        yield (
            f"{settings.tasks['cuties'].recipe} on {device}, {change}: {after / before:.2f}× the plain step's "
            f"{1000 * before:.1f} ms; the first step took {changed.first:.0f} s"
        )


def lengths(config: dict[str, str]) -> Iterator[str]:
    """Extrapolate each recipe's training time on the replica from a few steps at each of its sides."""
    device = pick_device()
    for name, recipe in load_config(**config).tasks["cuties"].recipes.items():
        at_side = {}
        for side in set(recipe.sides):
            trainer = TimedTrainer(recipe.model_copy(update={"sides": (side,)}), device)
            at_side[side] = trainer.seconds_a_step(math.ceil(3 / trainer.seconds_a_step(1)))
        steps = math.ceil(FITTED_IMAGES / recipe.batch_size)
        seconds = steps * sum(at_side[side] for side in side_of_each_epoch(recipe))
        yield f"{name} on {device}: {seconds / 60:.1f} min"


def against(config: dict[str, str], checkout: str) -> Iterator[str]:
    """Time a step here and in another checkout. The two processes take turns, and never run at once."""
    settings = load_config(**config)
    recipe = settings.tasks["cuties"].recipes[settings.tasks["cuties"].recipe]
    sides, totals = side_of_each_epoch(recipe), [0.0, 0.0]
    for side in set(sides):
        keys = Training(**recipe.training_keys()).model_dump(mode="json", exclude_defaults=True) | {"sides": [side]}
        environments = [{"PYTHONPATH": os.path.join(root, "workflow_scripts")} for root in (checkout, ".")]
        rounds = take_turns([timed_trainer.__file__, json.dumps(keys)], environments, 10 * ROUNDS)
        for number, timings in enumerate(zip(*rounds, strict=True)):
            totals[number] += sides.count(side) * statistics.median(timings) / len(sides)
    yield (
        f"a step of {settings.tasks['cuties'].recipe}, averaged over its sides: {1000 * totals[1]:.1f} ms, "
        f"{totals[1] / totals[0]:.3f}× that of {checkout}"
    )
