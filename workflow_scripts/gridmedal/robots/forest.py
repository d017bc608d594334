"""scikit-learn's boosted trees as plain arrays, which load without pickle and in any later version."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy.special import softmax

from gridmedal.errors import UserError
from gridmedal.robots.table import Array
from gridmedal.robots.world import Action

NEVER = -1e4
"""The logit of an action that training never saw."""
NODES_AT_ONCE = 500_000
ROWS_CHECKED = 500


def grow(inputs: Array, labels: Array, categorical_first: bool, **settings: object) -> dict[str, Array]:
    """Fit a `HistGradientBoostingClassifier`. A leaf is a node whose children are itself."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # Slow to import, and prediction does without.

    seen, counts = np.unique(labels, return_counts=True)
    bias = np.full(len(Action), NEVER)
    bias[seen] = 0
    if len(seen) == 1:
        return {"bias": bias}
    if counts.min() < 2:
        settings["early_stopping"] = False  # Its stratified split needs two rows of every action.
    booster = HistGradientBoostingClassifier(categorical_features=[0] if categorical_first else None, **settings)
    booster.fit(inputs, labels)
    # The export reads private attributes, which any release of scikit-learn may change.
    sample = inputs[:: 1 + len(inputs) // ROWS_CHECKED]
    with suppress(AttributeError, KeyError, IndexError, ValueError):
        forest = _exported(booster, seen, bias)
        if np.allclose(probabilities(forest, sample)[:, seen], booster.predict_proba(sample), atol=1e-5):
            return forest
    raise UserError("This version of scikit-learn stores its trees otherwise. Install the one in constraints.txt.")


def _exported(booster: Any, seen: Array, bias: Array) -> dict[str, Array]:
    actions = seen[1:] if len(seen) == 2 else seen
    bias[actions] = booster._baseline_prediction.ravel()
    trees = [tree for iteration in booster._predictors for tree in iteration]
    sizes = [len(tree.nodes) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = np.concatenate([tree.nodes for tree in trees])
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    # For a split on the categorical column: bit v is set if the value v goes left.
    going_left = np.zeros(len(nodes), np.int64)
    for node in np.flatnonzero(nodes["is_categorical"]):
        tree = trees[np.searchsorted(roots, node, side="right") - 1]
        ranks = int(tree.raw_left_cat_bitsets[nodes["bitset_idx"][node], 0])
        values = booster._preprocessor.named_transformers_["encoder"].categories_[0]
        going_left[node] = sum((ranks >> rank & 1) << int(value) for rank, value in enumerate(values))
    return {
        "bias": bias,
        "roots": roots,
        "actions": np.tile(actions, len(booster._predictors)),
        "children": np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], children),
        "feature": nodes["feature_idx"],
        "threshold": nodes["num_threshold"],
        "going_left": going_left,
        "missing_right": nodes["missing_go_to_left"] == 0,
        "value": nodes["value"],
    }


def _logits(forest: dict[str, Array], inputs: Array) -> Array:
    trees = len(forest["roots"])
    nodes = np.tile(forest["roots"], len(inputs))
    moving = np.arange(len(nodes))
    while len(moving):
        now = nodes[moving]
        values, bits = inputs[moving // trees, forest["feature"][now]], forest["going_left"][now]
        right = np.where(
            bits, bits >> np.where(bits, values, 0).astype(np.int64) & 1 == 0, values > forest["threshold"][now]
        )
        if values.dtype.kind == "f" and "missing_right" in forest:
            right = np.where(np.isnan(values), forest["missing_right"][now], right)
        nodes[moving] = forest["children"][now, right.view(np.uint8)]
        moving = moving[nodes[moving] != now]
    return forest["value"][nodes].reshape(-1, trees) @ np.eye(len(Action))[forest["actions"]]


def probabilities(forest: dict[str, Array], inputs: Array) -> Array:
    logits = np.tile(forest["bias"], (len(inputs), 1))
    if "roots" in forest:
        step = max(1, NODES_AT_ONCE // len(forest["roots"]))
        for start in range(0, len(inputs), step):
            logits[start : start + step] += _logits(forest, inputs[start : start + step])
    return softmax(logits, axis=1)
