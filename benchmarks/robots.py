"""Robot Chasing: the feature tables, and whole runs."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import plain_robots
from benchmarks.runs import peak, seconds, workflow
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.layout import Layout
from gridmedal.robots.data.origin import data_kind
from gridmedal.robots.derive import derived


def tables(data: str) -> Iterator[str]:
    """Both sides start from decoded JSON, and parse the missions."""
    layout = Layout(Path(data))
    path = layout.snapshots("train")
    assert path is not None
    rows, table = json.loads(path.read_bytes()), snapshots.read(path)
    plain = seconds(lambda: [(plain_robots.features(row), plain_robots.planes(row)) for row in rows])
    ours = seconds(lambda: derived(table, ("published", "planes"), path), 3)
    what = f"37 features and planes, {len(rows):,} {data_kind(layout)} rows"
    yield f"{what}: {ours:.2f} s, {plain / ours:.0f}× faster than per row"


def recipes(data: str) -> Iterator[str]:
    """From raw JSON to `leaderboard_b.json`, each with an empty cache."""
    times = {}
    for recipe in ("ensemble", "reference", "trees"):
        with tempfile.TemporaryDirectory() as results:
            target = Path(results, "robots/leaderboard_b.json")
            times[recipe] = workflow([str(target)], results=results, robots_data=data, robots_recipe=recipe)
            score = json.loads(target.read_bytes())
            best = f" (best possible {score['best_possible']:.2f})" if "best_possible" in score else ""
            yield (
                f"{recipe}, {score['data']} data: B {score['score']:.2f}{best}, interval {score['interval']}, "
                f"{times[recipe]:.0f} s, {peak(target.parent / 'records' / target.name)}"
            )
    yield f"ensemble takes {times['ensemble'] / times['reference']:.2f} of the time of reference"
