"""The base of every block of settings."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Typed and frozen. An unknown key is an error.

    Defaults are converted like written values. Otherwise a float's default of 0 and a written 0 would be 0 and 0.0,
    which hash differently.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True)
