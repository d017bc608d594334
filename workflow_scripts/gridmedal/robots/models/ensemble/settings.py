"""What a recipe of the ensemble sets."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gridmedal.common.settings import Settings

Widths = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


class Member(Settings):
    widths: Widths
    nets: PositiveInt
    penalty: NonNegativeFloat


class Ensemble(Settings):
    model: Literal["ensemble"]
    features: Annotated[tuple[str, ...], Field(min_length=1)]
    rounds: NonNegativeInt
    search_epochs: PositiveInt
    epochs: PositiveInt
    learning_rate: PositiveFloat
    members: Annotated[tuple[Member, ...], Field(min_length=1)]
    tree_iterations: PositiveInt
    seed: NonNegativeInt = 0
