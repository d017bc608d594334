"""Stage: predictions and labels → a score file, and a table of the scored rows."""

import json
from pathlib import Path
from typing import Any

from gridmedal.robots.data import parquet
from gridmedal.robots.rooms import room_numbers
from gridmedal.robots.scoring import metric, write_up
from gridmedal.robots.table import Table, take
from gridmedal.robots.world import Subgoal


def _summary(rows: Table) -> dict[str, Any]:
    right, robots = rows["right"], rows["robot"]
    by_subgoal = metric.accuracies(right, rows["subgoal"])
    return {
        "score": metric.score(right, robots),
        "interval": metric.interval(right, robots, rows["room"]),
        "rows": len(right),
        "per_robot": {str(robot): round(value, 4) for robot, value in metric.accuracies(right, robots).items()},
        "per_subgoal": {Subgoal(goal).name.lower(): round(value, 4) for goal, value in by_subgoal.items()},
    }


def _examples(rows: Table) -> Table:
    return {
        "row": rows["row"],
        "score": 100.0 * rows["right"],
        "stratum": rows["robot"],
        "group": rows["room"],
        "subgoal": rows["subgoal"],
        "label": rows["label"],
        "action": rows["chances"].argmax(axis=1),
    }


def run(
    out: Path,
    predictions: Path,
    base: list[Path],
    labels: Path,
    name: str,
    data: str,
    recipe: str,
    marker: Path | None = None,
) -> dict[str, Any]:
    rows = parquet.load([predictions])
    table = take(parquet.load([*base, labels]), rows["row"])
    rows |= {column: table[column] for column in ("robot", "subgoal", "label")} | {"room": room_numbers(table)}
    rows["right"] = rows["chances"].argmax(axis=1) == rows["label"]
    result = {"split": name, "data": data, "recipe": recipe, **_summary(rows)}
    facts = json.loads(marker.read_bytes()) if marker else {}
    if best := facts.get("best_possible", {}).get(f"test_{name}"):
        result["best_possible"] = best
    if data == "official" and (known := write_up.SCORES.get(name)):
        result["published"] = known
        if low := known.get("always_up"):
            result["normalised_points"] = round(100 * (result["score"] - low) / (write_up.ASSUMED_MAX - low), 2)
    if name == "holdout":
        result["grouped_by"] = "room"
        parquet.save(out, _examples(rows), "examples.parquet")
    parquet.save(out, rows)
    (out / f"{name}.json").write_text(json.dumps(result, indent=2) + "\n")
    headline = "{} {:.2f} (95 % interval {:.2f} to {:.2f})".format(name, result["score"], *result["interval"])
    return {"headline": f"{headline}, recipe {recipe}", "score": result["score"], "interval": result["interval"]}
