"""What the recipe of a user's net sets."""

from typing import Annotated

from pydantic import ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gridmedal.common.settings import Settings


class OwnNet(Settings):
    """Any further keys are the arguments of `build`."""

    model_config = ConfigDict(extra="allow")

    model: str
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("published",)
    per_robot: bool = False
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 0.01
    seed: NonNegativeInt = 0
