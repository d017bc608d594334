"""Small trainings of the shipped Cuties recipes."""

from gridmedal.common import checkpoint
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.stages import train
from gridmedal.project import load_config

SMALL = {
    "net": {"kind": "lean", "widths": [8, 16, 16], "attention": 1},
    "sides": [64, 128],
    "batch_size": 4,
    "epochs": 3,
}


def trained(out, shards, recipe="fast", **changes):
    out.mkdir(exist_ok=True)
    train.run(out, shards, shards, Training(**load_config().cuties_recipes[recipe].model_dump() | SMALL | changes))
    return (out / checkpoint.FILE).read_bytes()
