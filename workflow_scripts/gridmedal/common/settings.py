"""The base of every block of settings."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Typed and frozen. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
