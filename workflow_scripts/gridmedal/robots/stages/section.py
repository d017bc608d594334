"""Stage: the Robot Chasing part of the report."""

from pathlib import Path
from typing import Any

import numpy as np

from gridmedal.cache import record
from gridmedal.common import checkpoint
from gridmedal.report.markup import render, write_section
from gridmedal.report.paired import paired_difference
from gridmedal.robots import table as tables
from gridmedal.robots.scoring import drawing, metric
from gridmedal.robots.scoring.comparison import read_scores, score_cells
from gridmedal.robots.scoring.habits import habits
from gridmedal.robots.table import Table
from gridmedal.robots.world import Action, Subgoal

VIEWS_SHOWN = 6


def _robot(rows: Table, importances: dict[str, float]) -> dict[str, Any]:
    """About one robot's holdout rows."""
    confusion = np.zeros((len(Action), len(Action)), int)
    np.add.at(confusion, (rows["label"], rows["chances"].argmax(axis=1)), 1)
    by_subgoal = [rows["right"][rows["subgoal"] == subgoal] for subgoal in Subgoal]
    wrong = np.flatnonzero(~rows["right"])
    mistake = None
    if len(wrong):
        row = wrong[rows["chances"][wrong].max(axis=1).argmax()]
        mistake = drawing.scene(rows, row, rows["chances"][row]) | {"label": drawing.ACTION_NAMES[rows["label"][row]]}
    return {
        "id": int(rows["robot"][0]),
        "accuracies": [
            (100 * right.mean() if len(right) else None, len(right)) for right in (*by_subgoal, rows["right"])
        ],
        "confusion": confusion.tolist(),
        "habits": habits(rows),
        "views": [(view.partition(".")[2].replace("_", " "), rise) for view, rise in importances.items()][:VIEWS_SHOWN],
        "mistake": mistake,
    }


def run(out: Path, scores: list[Path], models: list[Path], base: list[Path]) -> None:
    recipes = read_scores(scores)
    holdouts = [splits["holdout"] for splits in recipes.values()]
    scored = [tables.load([holdout["folder"]]) for holdout in holdouts]
    rows = tables.take(tables.load(base), scored[0]["row"]) | scored[0]
    compared = []
    for (name, splits), other, model in zip(recipes.items(), scored, models, strict=True):
        gain = rows["right"].astype(int) - other["right"]
        paired = paired_difference(metric.score(gain, rows["robot"]), 100 * gain, 1, rows["robot"], rows["room"])
        compared.append(
            {"recipe": name, "cells": score_cells(splits), "training": record.read(model), "paired": paired}
        )
    importances = dict(enumerate(checkpoint.load(models[0], "robots")[0]["facts"].get("importances", ())))
    robots = [
        _robot(
            tables.take(rows, rows["robot"] == robot),
            dict(sorted(importances.get(robot, {}).items(), key=lambda p: -p[1])),
        )
        for robot in np.unique(rows["robot"])
    ]
    selected = holdouts[0]
    html = render(
        __file__, rows=compared, robots=robots, splits=recipes[selected["recipe"]], actions=drawing.ACTION_NAMES,
        subgoals=drawing.SUBGOAL_NAMES,
    )  # fmt: skip
    headline = {
        "data": selected["data"],
        "recipe": selected["recipe"],
        "score": f"{selected['score']:.1f}",
        "interval": "{:.1f} to {:.1f}".format(*selected["interval"]),
    }
    write_section(out, html, task="robots", title="Robot Chasing", metric="% right on the holdout", **headline)
