"""Stage: predictions and labels → a score file, and a table of the scored rows."""

import json
from pathlib import Path
from typing import Any

from gridmedal.robots.data import parquet
from gridmedal.robots.rooms import room_numbers
from gridmedal.robots.scoring import metric, write_up
from gridmedal.robots.table import Table
from gridmedal.robots.world import Subgoal


def _scored(predictions: Path, table: Table) -> Table:
    rows = parquet.load([predictions])
    rows |= {name: table[name][rows["row"]] for name in ("robot", "subgoal", "room", "label")}
    return rows | {"right": rows["chances"].argmax(axis=1) == rows["label"]}


def _summary(rows: Table) -> dict[str, Any]:
    right, robots = rows["right"], rows["robot"]
    return {
        "score": metric.score(right, robots),
        "interval": metric.interval(right, robots, rows["room"]),
        "rows": len(right),
        "per_robot": {str(robot): round(value, 4) for robot, value in metric.accuracies(right, robots).items()},
        "per_subgoal": {
            Subgoal(goal).name.lower(): round(value, 4)
            for goal, value in metric.accuracies(right, rows["subgoal"]).items()
        },
    }


def run(
    out: Path, predictions: Path, base: list[Path], labels: Path, name: str, data: str, recipe: str,
    random: Path | None = None, marker: Path | None = None,
) -> dict[str, Any]:  # fmt: skip
    table = parquet.load([*base, labels])
    table["room"] = room_numbers(table)
    rows = _scored(predictions, table)
    result = {"split": name, "data": data, "recipe": recipe, **_summary(rows)}
    if random:
        result |= {"grouped_by": "room", "random_holdout": _summary(_scored(random, table))}
    facts = json.loads(marker.read_bytes()) if marker else {}
    if best := facts.get("best_possible", {}).get(f"test_{name}"):
        result["best_possible"] = best
    if data == "official" and (known := write_up.SCORES.get(name)):
        result["published"] = known
        if low := known.get("always_up"):
            result["normalised_points"] = round(100 * (result["score"] - low) / (write_up.ASSUMED_MAX - low), 2)
    parquet.save(out, rows)
    (out / f"{name}.json").write_text(json.dumps(result, indent=2) + "\n")
    if name == "holdout":
        examples = {"row": rows["row"], "score": 100.0 * rows["right"], "stratum": rows["robot"], "group": rows["room"]}
        parquet.save(out, examples | {"subgoal": rows["subgoal"]}, "examples.parquet")
    headline = "{} {:.2f} (95 % interval {:.2f} to {:.2f})".format(name, result["score"], *result["interval"])
    return {"headline": f"{headline}, recipe {recipe}", "score": result["score"], "interval": result["interval"]}
