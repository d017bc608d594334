"""Predict robots' actions."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gridmedal.api.models import default_model
from gridmedal.common.user_files import File
from gridmedal.robots.act import Prediction


def act(snapshots: File | Sequence[Mapping[str, Any]], model: File | None = None) -> "Prediction":
    """Predict the next action for each snapshot of a JSON file, or of a list of dicts."""
    import msgspec

    from gridmedal.robots import act as acting
    from gridmedal.robots.data import snapshots as reading

    if isinstance(snapshots, str | Path):
        name, table = str(snapshots), reading.read(Path(snapshots))
    else:
        name = "the list"
        table = reading.parse([msgspec.Raw(json.dumps(snapshot).encode()) for snapshot in snapshots], name)
    return acting.act(table, name, Path(model or default_model("robots")))
