"""Stage: a training set's statistics beside the official ones, its shared rooms, and its noise."""

import json
from pathlib import Path

import numpy as np

from gridmedal.report import markdown
from gridmedal.robots.data import parquet
from gridmedal.robots.rooms import group_numbers, room_numbers
from gridmedal.robots.scoring import habits
from gridmedal.robots.scoring.habits import percent
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action, Subgoal, Thing

OFFICIAL_ROWS = 60_000


def _statistics(table: Table) -> list[tuple[str, str, str]]:
    label, thing = table["label"], habits.acted_on(table)

    def by_cell(rows: Array) -> str:
        counts = (np.isin(thing[rows], kinds).sum() * OFFICIAL_ROWS / len(label) for kinds in habits.CELL_KINDS)
        return " / ".join(f"{count:,.0f}" for count in counts)

    picks, drops, facing = label == Action.PICK_UP, label == Action.DROP, habits.at_own_token(table)
    return [
        ("rows before the token is collected", percent(table["subgoal"] == Subgoal.TOKEN), "48 %"),
        ("moves toward empty / wall / object / token", by_cell(habits.is_move(table)), "28,293 / 68 / 9,341 / 7,157"),
        ("pick-ups facing the same", by_cell(picks), "1,969 / 282 / 3,492 / 6,826"),
        ("drops facing the same", by_cell(drops), "2,423 / 19 / 70 / 60"),
        (
            "token phase, one shortest move: it / perpendicular / pick up / opposite",
            " / ".join(map(percent, habits.token_phase(table))),
            "55 % / 32 % / 10 % / 3 %",
        ),
        (
            "facing own token: rows, share that pick it up",
            f"{len(facing) * OFFICIAL_ROWS / len(label):,.0f}, {percent(facing)}",
            "10,312, 64 %",
        ),
        (
            "pick-ups while carrying, drops empty-handed",
            f"{(picks & table['holds']).sum()}, {(drops & ~table['holds']).sum()}",
            "0, 0",
        ),
    ]


def _disagreement(table: Table, columns: list[Array]) -> str:
    """Among pairs of rows that agree in `columns`, the share whose labels differ."""
    groups = group_numbers(np.column_stack(columns))
    counts = np.bincount(groups * len(Action) + table["label"], minlength=(groups.max() + 1) * len(Action))
    sizes = counts.reshape(-1, len(Action)).sum(axis=1)
    pairs, alike = (sizes * (sizes - 1)).sum() // 2, (counts * (counts - 1)).sum() // 2
    return f"{100 * (1 - alike / pairs):.0f} % of {pairs:,} pairs" if pairs else "no such pairs"


def _noise(table: Table) -> list[tuple[str, str]]:
    nothing = np.isin(habits.acted_on(table), (Thing.EMPTY, Thing.WALL))[table["label"] == Action.PICK_UP]
    own = [table[name] for name in ("robot", "direction", "subgoal", "holds")]
    route = [
        np.sign(table["distance_after"] - table["distance"][:, None]),
        table["faces_aim"],
        table["faces_aim_after"],
    ]
    whole = [table[name] for name in ("things", "colours", "phrasing", "x_thing", "x_colour", "y_thing", "y_colour")]
    return [
        ("pick-ups in front of nothing (official: 18 %)", percent(nothing)),
        (
            "unlike labels for the same robot, direction, sub-goal and shortest moves",
            _disagreement(table, [*own, *route]),
        ),
        ("… and the same position and target", _disagreement(table, [*own, *route, table["cell"], table["target"]])),
        ("unlike labels for the very same snapshot", _disagreement(table, [*own, *whole])),
    ]


def run(out: Path, base: list[Path], labels: Path, data: str, marker: Path | None = None) -> None:
    table = parquet.load([*base, labels])
    sizes = np.bincount(room_numbers(table))
    parts = [
        "# Robot Chasing audit",
        f"{sizes.sum():,} training rows of **{data}** data.",
        "## Beside the official training set",
        f"Counts of cells and rows are scaled to {OFFICIAL_ROWS:,} rows.",
        markdown.table(["", f"this data ({data})", "official"], _statistics(table)),
        "## Shared rooms",
        f"There are {len(sizes):,} rooms. {sizes[sizes > 1].sum():,} rows share theirs with another row, "
        f"and the fullest room has {sizes.max()}. Shared rooms can flatter a random holdout.",
        "## Noise",
        "A model that sees only these inputs cannot explain unlike labels. Only the last row is noise for every model.",
        markdown.table(["", "this data"], _noise(table)),
    ]
    if best := (json.loads(marker.read_bytes()) if marker else {}).get("best_possible", {}).get("train"):
        parts.append(f"Knowing each robot's rule would score {float(best):.1f} on these rows: the best possible.")
    (out / "audit.md").write_text("\n\n".join(parts) + "\n", "utf-8")
