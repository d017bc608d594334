"""Look at single holdout rows: as a table, as rooms, and where two runs differ."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from gridmedal.engine.task import Drawing, Located
from gridmedal.robots.data import parquet
from gridmedal.robots.scoring import drawing, room_picture
from gridmedal.robots.scoring.drawing import ACTION_NAMES, SUBGOAL_NAMES
from gridmedal.robots.table import Table

PROBABILITIES = [f"p_{name.replace(' ', '_')}" for name in ACTION_NAMES]
BASE = ("robots_snapshots", "robots_missions", "robots_subgoals")
ROOMS_SHOWN = 3


def describe(examples: pd.DataFrame, located: Located) -> pd.DataFrame:
    table = examples.rename(columns={"stratum": "robot"})[["row", "score", "robot", "subgoal", "label", "action"]]
    table = table.astype(dict.fromkeys(("robot", "subgoal", "label", "action"), int))
    table["subgoal_name"] = np.take(SUBGOAL_NAMES, table["subgoal"])
    table["label_name"], table["action_name"] = (np.take(ACTION_NAMES, table[name]) for name in ("label", "action"))
    probabilities = parquet.load([Path(located["holdout"]["path"])])["chances"]
    table["p_label"] = probabilities[np.arange(len(table)), table["label"]]
    return table.join(pd.DataFrame(probabilities, columns=PROBABILITIES))


def _snapshots(located: Located) -> Table:
    return parquet.load(Path(located[rule]["path"]) for rule in BASE)


def draw(rows: pd.DataFrame, located: Located) -> list[Drawing]:
    snapshots, drawings = _snapshots(located), []
    for row, label, probabilities in zip(rows["row"], rows["label"], rows[PROBABILITIES].to_numpy(), strict=True):
        scene = drawing.scene(snapshots, row, probabilities) | {"label": ACTION_NAMES[label], "remark": f"Row {row}."}
        text = f"row {row}, {drawing.as_text(scene)}\nIt chose {ACTION_NAMES[label]}."
        drawings.append(Drawing(room_picture.as_html(scene), text, room_picture.LEGEND, drawing.LEGEND))
    return drawings


def draw_changes(examples: Mapping[str, pd.DataFrame], located: Located) -> str:
    """Draw a few rooms that only the second run got right, and a few that only the first did."""
    (old_id, old), (new_id, new) = examples.items()
    snapshots, gain, html = _snapshots(located), new["score"] - old["score"], ""
    for title, places in (
        (f"Only {new_id} is right", gain.index[gain > 0]),
        (f"Only {old_id} is right", gain.index[gain < 0]),
    ):
        figures = []
        for place in places[:: max(1, len(places) // ROOMS_SHOWN)][:ROOMS_SHOWN]:
            scene = drawing.scene(snapshots, new["row"][place], None)
            # An older run does not hold its actions.
            guesses = [
                f"{name} predicted {ACTION_NAMES[table['action'][place]]}."
                for name, table in examples.items()
                if "action" in table
            ]
            labels = [ACTION_NAMES[table["label"][place]] for table in examples.values() if "label" in table]
            figures.append(
                room_picture.as_html(scene | {"label": labels[0] if labels else None, "remark": " ".join(guesses)})
            )
        if figures:
            html += f'<h3>{title}, in {len(places)} rooms</h3><div class="thirds">{"".join(figures)}</div>'
    return html
