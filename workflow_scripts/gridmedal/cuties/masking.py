"""The keys of a recipe that say how trained nets make a mask. No training imports them."""

from typing import Annotated, Any

from pydantic import Field

from gridmedal.common.settings import Settings
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.recipe import SPEED_UPS, Side, Training


class Masking(Settings):
    prediction_sides: Annotated[tuple[Side, ...], Field(min_length=1)] = (CELLS,)
    prediction_degrees: Annotated[float, Field(ge=0, le=45)] = 0
    members: Annotated[int, Field(ge=1, le=64)] = 1
    speck: Annotated[float, Field(ge=0, le=1)] = 0


class CutiesRecipe(Masking, Training):
    def training_keys(self) -> dict[str, Any]:
        """Return the keys that decide the weights. Changing any other does not train again."""
        return self.model_dump(mode="json", include=Training.model_fields.keys() - SPEED_UPS)
