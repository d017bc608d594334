"""Say what a data folder is: generated, official or the user's own."""

import hashlib
import json
from pathlib import Path

from gridmedal.common.user_files import marked_kind
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.json_list import read_items
from gridmedal.robots.data.layout import TEST_SPLITS, Layout

TRAIN_ROWS, TEST_ROWS = 60_000, 3600
FIRST_SNAPSHOT = "258099a5ebb3c80e302f90953338bcb9538851cbbe8cad4c8bc76dfa21f6f191"


def _is_official(train: Path, tests: list[Path]) -> bool:
    items = read_items(train, "snapshots")
    first = snapshots.parse(items[:1], train)
    values = [*(first[name][0].tolist() for name in ("robot", "direction", "things", "colours")), first["mission"][0]]
    return (
        len(items) == TRAIN_ROWS
        and hashlib.sha256(json.dumps(values).encode()).hexdigest() == FIRST_SNAPSHOT
        and all(len(read_items(test, "snapshots")) == TEST_ROWS for test in tests)
    )


def data_kind(layout: Layout) -> str:
    if marker := layout.marker():
        return marked_kind(marker.read_bytes(), marker)
    train, tests = layout.snapshots("train"), [path for split in TEST_SPLITS if (path := layout.snapshots(split))]
    return "official" if train and _is_official(train, tests) else "user-supplied"


def survey(root: Path) -> dict[str, str]:
    return {"data": data_kind(Layout(root))}
