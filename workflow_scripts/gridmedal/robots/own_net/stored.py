"""`fit` and `predict` for a file with `build(inputs, **settings)`."""

from functools import partial
from pathlib import Path
from typing import Any

from gridmedal.robots.kinds import own_module
from gridmedal.robots.model import Model
from gridmedal.robots.own_net.settings import OwnNet
from gridmedal.robots.own_net.training import Training, fit_nets, predict_with_nets
from gridmedal.robots.table import Array, Table


def arguments(recipe: OwnNet) -> dict[str, Any]:
    return dict(recipe.model_extra or {})


def training_of(recipe: OwnNet) -> Training:
    return Training(**recipe.model_dump(include=set(Training.__dataclass_fields__)))


def fit(table: Table, labels: Array, recipe: OwnNet, resume: Path) -> Model:
    new_net = partial(own_module(recipe.model).build, **arguments(recipe))
    model = fit_nets(table, labels, new_net, training_of(recipe), resume)
    model.facts |= {"module": recipe.model, "arguments": arguments(recipe)}
    return model


def predict(model: Model, table: Table) -> Array:
    return predict_with_nets(model, table, partial(own_module(model.facts["module"]).build, **model.facts["arguments"]))
