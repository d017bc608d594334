"""What a Robot Chasing recipe sets. `docs/configuration.md` explains each key."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gridmedal.common.settings import Settings

Widths = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


class Rule(Settings):
    """Nothing is learnt."""

    model: Literal["always_up", "shortest_path"]
    features: tuple[str, ...] = ()


class Trees(Settings):
    model: Literal["trees"]
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("published",)
    iterations: PositiveInt
    learning_rate: PositiveFloat = 0.1
    per_robot: bool = False
    seed: NonNegativeInt = 0


class Cnn(Settings):
    model: Literal["cnn"]
    features: tuple[Literal["published"], Literal["planes"]] = ("published", "planes")
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 1e-4
    centred: bool = False
    seed: NonNegativeInt = 0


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


Recipe = Annotated[Rule | Trees | Cnn | Ensemble, Field(discriminator="model")]
