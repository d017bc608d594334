"""The keys of a recipe that say how trained nets make a mask. No training imports them."""

from typing import Annotated, Any

from pydantic import Field, ValidationError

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
    def speed_ups(self) -> dict[str, Any]:
        return {"compiled": self.compiled, "cuda_graphs": self.cuda_graphs}

    def deciding(self) -> dict[str, Any]:
        """Every key that decides the masks."""
        views = {"prediction_sides": list(self.prediction_sides), "prediction_degrees": self.prediction_degrees}
        return self.model_dump(mode="json") | views | {"members": self.members, "speck": self.speck}

    def as_written(self) -> dict[str, Any]:
        return self.deciding() | self.speed_ups()


def in_todays_form(settings: dict[str, Any]) -> dict[str, Any]:
    """Give a stored run's settings the types and defaults that they would have now, so that equal ones are equal."""
    recipe = {key: value for key, value in settings.items() if key != "threshold"}
    try:
        return CutiesRecipe.model_validate(recipe).deciding() | {"threshold": settings["threshold"]}
    except ValidationError:  # It ran with an edited `recipe.py`.
        return settings
