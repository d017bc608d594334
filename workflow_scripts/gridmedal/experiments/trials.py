"""Have the workflow score many variants of recipes in one DAG."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gridmedal import request
from gridmedal.errors import UserError
from gridmedal.variants import Variant

MAX_TRIALS = 1000


def require_count(count: int | None, what: str, least: int, most: int) -> None:
    if count is not None and not least <= count <= most:
        raise UserError(f"{count} {what} were asked for. Give a number from {least} to {most}.")


class Trials:
    def __init__(
        self, task: str, variants: Sequence[Variant], config: Mapping[str, Any], options: Sequence[str],
        folder: Path | None = None,
    ) -> None:  # fmt: skip
        """Checks every recipe, and counts the `trainings` that are missing. Nothing runs yet."""
        rule, more = ("cuties_score_holdout", {}) if task == "cuties" else ("robots_score", {"split": "grouped"})
        self._request = [(rule, {"recipe": str(variant), **more}) for variant in variants], config, options
        self._folder = folder
        self.trainings = request.ask(*self._request, dry_run=True, folder=folder).trainings

    def run(self) -> request.Answer:
        print(f"{self.trainings} training{'s' * (self.trainings != 1)} to start.", file=sys.stderr)
        side_by_side = max(1, min(self.trainings, os.cpu_count() or 1))
        return request.ask(*self._request, folder=self._folder, side_by_side=side_by_side)
