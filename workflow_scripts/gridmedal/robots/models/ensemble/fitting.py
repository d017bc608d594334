"""Fit the ensemble. Views and blend are chosen on an inner holdout; then the members learn from all rows."""

from pathlib import Path

import numpy as np
import torch

from gridmedal.common.progress import progress
from gridmedal.robots import forest
from gridmedal.robots.model import Model, feature_names, matrix, rows_of
from gridmedal.robots.models.ensemble.learner import FLOOR, Learner
from gridmedal.robots.models.ensemble.search import choose_views, importances
from gridmedal.robots.models.ensemble.settings import Ensemble, Member
from gridmedal.robots.models.ensemble.stack import Stack
from gridmedal.robots.models.ensemble.views import NARROW, width
from gridmedal.robots.rooms import held_out, room_numbers
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS

INNER_SHARE = 0.2
CHOICE_ROWS = 12_000
"""The most rows of a robot that its choices are fitted on, or judged on. The final members learn from all."""
BLEND_STEPS = 40
"""Few enough that members which are about as good as each other keep about equal weights."""
SMALLEST_WEIGHT = 0.03


def blend_weights(likelihoods: Array) -> Array:
    """Mixture weights by expectation-maximisation, from the members' probabilities of the truth (members, rows)."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(BLEND_STEPS):
        shares = weights[:, None] * (likelihoods + FLOOR)
        weights = (shares / shares.sum(axis=0)).mean(axis=1)
    weights[weights < min(SMALLEST_WEIGHT, weights.max())] = 0
    return weights / weights.sum()


def fit(table: Table, labels: Array, recipe: Ensemble, resume: Path) -> Model:
    torch.set_flush_denormal(True)  # Penalised weights decay into the denormal range, where a CPU crawls.
    learner = Learner(table, labels, recipe, resume)
    inner = held_out(table["robot"], room_numbers(table), INNER_SHARE, recipe.seed + 1)
    rows = [rows_of(robot, table) for robot in range(ROBOTS)]
    fit_rows = [own[~inner[own]][:CHOICE_ROWS] for own in rows]
    held_rows = [(own[inner[own]] if inner[own].any() else own)[:CHOICE_ROWS] for own in rows]
    choice = choose_views(learner, fit_rows, held_rows)
    narrow = [view for view in feature_names(table) if width(table, view) <= NARROW]
    tree_views = [sorted({*views, *narrow}) for views in choice]

    def nets(member: Member, own: list[Array]) -> Stack:
        views = learner.views(own, choice)
        return learner.train(views, [choice] * member.nets, member.widths, recipe.epochs, member.penalty)

    def trees(robot: int, own: Array) -> dict[str, Array]:
        inputs = matrix(table, tree_views[robot], own)
        settings = {"max_leaf_nodes": 12, "l2_regularization": 5, "learning_rate": 0.15, "early_stopping": False}
        return forest.grow(
            inputs, labels[own], False, max_iter=recipe.tree_iterations, random_state=recipe.seed, **settings
        )

    held = learner.views(held_rows, choice)
    trials = [nets(member, fit_rows) for member in progress(recipe.members, "trying members", len(recipe.members))]
    by_nets = np.stack([learner.likelihoods(stack, held).mean(axis=1) for stack in trials], axis=1)
    model = Model({"views": choice, "tree_views": tree_views, "members": [dict(vars(m)) for m in recipe.members]})
    weights = []
    for robot, own in enumerate(progress(held_rows, "trees", ROBOTS)):
        chances = forest.probabilities(trees(robot, fit_rows[robot]), matrix(table, tree_views[robot], own))
        by_trees = chances[np.arange(len(own)), labels[own]]
        weights.append(blend_weights(np.vstack([by_nets[robot, :, : len(own)], by_trees])))
        if weights[robot][-1]:
            model.add(f"forest{robot}", trees(robot, rows[robot]))
    for number, member in enumerate(progress(recipe.members, "final members", len(recipe.members))):
        model.add(f"stack{number}", {name: t.cpu().numpy() for name, t in nets(member, rows).state_dict().items()})
    model.add("standards", learner.standards)
    model.arrays |= {"weights": np.array(weights), "bars": learner.bars}
    model.facts["importances"] = importances(learner, trials[0], held)
    return model
