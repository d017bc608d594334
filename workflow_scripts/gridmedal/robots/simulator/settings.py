"""What to simulate."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from gridmedal.common.settings import Settings

Rows = Annotated[int, Field(ge=6, le=2_000_000)]


class Simulation(Settings):
    family: Literal["imitators", "rule_followers"] = "imitators"
    train_rows: Rows = 60_000
    test_rows: Rows = 3600
    rows_per_episode: PositiveInt = 1
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
