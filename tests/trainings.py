"""Small trainings for tests that need a model."""

from gridmedal.common import checkpoint
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.stages import train
from gridmedal.engine.config import load_config
from gridmedal.robots.data import parquet
from gridmedal.robots.data.probe import fixed_snapshots
from gridmedal.robots.derive import derived
from gridmedal.robots.stages import train as robots_train

SMALL = {
    "net": {"kind": "lean", "widths": [8, 16, 16], "attention": 1},
    "sides": [64, 128],
    "batch_size": 4,
    "epochs": 3,
}


def trained(out, shards, recipe="fast", **changes):
    out.mkdir(exist_ok=True)
    train.run(
        out, shards, shards, Training(**load_config().tasks["cuties"].recipes[recipe].training_keys() | SMALL | changes)
    )
    return (out / checkpoint.FILE).read_bytes()


def robot_model(out, table, labels, recipe, **holdout):
    recipe = recipe if isinstance(recipe, dict) else recipe.model_dump(mode="json")
    for name, columns in (("tables", table), ("labels", {"label": labels})):
        (out / name).mkdir(exist_ok=True, parents=True)
        parquet.save(out / name, columns)
    parquet.save(out / "tables", derived(fixed_snapshots(), recipe["features"], "probe"), parquet.PROBE)
    robots_train.run(out, [out / "tables"], out / "labels", recipe, **{"holdout": None} | holdout)
    return out / checkpoint.FILE
