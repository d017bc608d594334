"""What Snakemake hands to the process that runs one job."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from gridmedal.common.digests import digest


class InputSpec(Struct):
    identity: str
    maker: str | None
    """The name of the artifact that it is, or is a part of. None for the user's data."""
    part: str | None


class Spec(Struct, kw_only=True):
    name: str
    cache: str
    data: str
    trains: bool
    modules: list[str]
    code: str
    """The hash of the code when the job was planned."""
    settings: dict[str, Any]
    hints: dict[str, Any]
    paths: dict[str, str | list[str]]
    """The inputs, as the stage's `run` takes them."""
    inputs: dict[str, InputSpec]
    watched: list[str]
    """The signatures of the user's data files when the job was planned."""
    after: list[str]
    environment: str | None
    forced: bool
    other_cache: str | None

    @property
    def folder(self) -> Path:
        return Path(self.cache, self.name)

    @property
    def environment_file(self) -> Path | None:
        return Path(self.environment) if self.environment else None

    def reuse_key(self, contents: dict[str, str]) -> str:
        """Name the job by the bytes of its inputs. Its identity names them by what made them."""
        return digest([self.modules, self.code, self.settings, contents])
