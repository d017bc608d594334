"""Stage: the Robot Chasing part of the report."""

from pathlib import Path
from typing import Any

import numpy as np

from gridmedal.cache import record
from gridmedal.common import stored_model
from gridmedal.report import verdicts
from gridmedal.report.markup import Headline, render, write_section
from gridmedal.robots.data import parquet
from gridmedal.robots.scoring import drawing, room_picture
from gridmedal.robots.scoring.comparison import read_scores, score_cells
from gridmedal.robots.scoring.habits import habits
from gridmedal.robots.table import Table, take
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
        scene = drawing.scene(rows, row, rows["chances"][row])
        mistake = room_picture.as_html(scene | {"label": drawing.ACTION_NAMES[rows["label"][row]]})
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


def run(
    out: Path, scores: list[Path], seeds: list[Path], models: list[Path], base: list[Path], recipes: verdicts.Seeds
) -> None:
    scored_recipes = read_scores(scores)
    holdouts = [splits["holdout"] for splits in scored_recipes.values()]
    scored = parquet.load([holdouts[0]["folder"]])
    rows = take(parquet.load(base), scored["row"]) | scored
    compared = [
        {"recipe": name, "cells": score_cells(splits), "training": record.read(model)}
        for (name, splits), model in zip(scored_recipes.items(), models, strict=True)
    ]
    importances = dict(enumerate(stored_model.load(models[0], "robots")[0]["facts"].get("importances", ())))
    robots = [
        _robot(
            take(rows, rows["robot"] == robot),
            dict(sorted(importances.get(robot, {}).items(), key=lambda p: -p[1])),
        )
        for robot in np.unique(rows["robot"])
    ]
    selected = holdouts[0]
    html = render(
        __file__,
        rows=compared,
        robots=robots,
        verdicts=verdicts.as_html(seeds, recipes, 1),
        splits=scored_recipes[selected["recipe"]],
        legend=room_picture.LEGEND,
        actions=drawing.ACTION_NAMES,
        subgoals=drawing.SUBGOAL_NAMES,
    )
    headline = Headline(
        task="robots",
        title="Robot Chasing",
        metric="% right on the holdout",
        data=selected["data"],
        recipe=selected["recipe"],
        score=f"{selected['score']:.1f}",
        interval="{:.1f} to {:.1f}".format(*selected["interval"]),
        note="Simulated robots, not the contest's." if selected["data"] == "simulated" else "",
    )
    write_section(out, html, headline)
