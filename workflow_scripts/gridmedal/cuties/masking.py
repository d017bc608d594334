"""The keys of a recipe that say how trained nets make a mask. No training imports them."""

from typing import Annotated, Any

from pydantic import Field

from gridmedal.common.settings import Settings
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.recipe import Side, Training


class Masking(Settings):
    """How a trained model makes a mask. Left out of dumps, so that a change does not train again."""

    prediction_sides: Annotated[tuple[Side, ...], Field(min_length=1, exclude=True)] = (CELLS,)
    prediction_degrees: Annotated[float, Field(ge=0, le=45, exclude=True)] = 0
    members: Annotated[int, Field(ge=1, le=64, exclude=True)] = 1
    speck: Annotated[float, Field(ge=0, le=1, exclude=True)] = 0


class CutiesRecipe(Masking, Training):
    def as_written(self) -> dict[str, Any]:
        views = {"prediction_sides": list(self.prediction_sides), "prediction_degrees": self.prediction_degrees}
        return self.model_dump(mode="json") | views | {"members": self.members, "speck": self.speck}
