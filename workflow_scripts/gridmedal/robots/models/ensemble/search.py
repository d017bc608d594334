"""Choose each robot's views: rank them with a group lasso, then add and drop them while the holdout gains."""

import numpy as np

from gridmedal.common.progress import progress
from gridmedal.robots.model import feature_names
from gridmedal.robots.models.ensemble.learner import Learner
from gridmedal.robots.models.ensemble.stack import Stack
from gridmedal.robots.models.ensemble.views import NARROW, Choice, Views, width
from gridmedal.robots.table import Array

LASSO, LASSO_WIDTHS = 0.15, (64,)
START, SHORTLIST = 12, 18
"""The search starts from the best-ranked views. It may add others of the shortlist, and any narrow one."""
SEARCH_WIDTHS, SEARCH_PENALTY = (32,), 5
CHANGES = 7
"""The most views added or dropped in one round."""
WIDEST = 64
COLUMN_PRICE = 5e-5
"""Loss charged for each column, so that of two equal choices the smaller wins."""


def importances(learner: Learner, stack: Stack, held: Views) -> list[dict[str, float]]:
    """For each robot, best first: how much the holdout's loss rises when a view is held at its mean."""
    whole = learner.losses(stack, held).mean(axis=1)
    rises = [learner.losses(stack, held, 1 - view[:, None]).mean(axis=1) - whole for view in held.member.unbind(1)]
    ranked = [zip(views, np.array(rises)[:, robot].tolist(), strict=False) for robot, views in enumerate(held.choice)]
    return [dict(sorted(pairs, key=lambda pair: -pair[1])) for pairs in ranked]


def _toggle(views: list[str], changes: list[str]) -> list[str]:
    """Add each change that is not among the views, and drop each that is. The last view is never dropped."""
    return sorted(set(views) ^ set(changes)) or views


def _best_first(views: list[str], gains: Array) -> list[str]:
    """Rank the views whose change gained anything."""
    gain_of = dict(zip(views, gains, strict=False))
    return sorted((view for view in views if gain_of[view] > 0), key=lambda view: -gain_of[view])


def choose_views(learner: Learner, fit: list[Array], held: list[Array]) -> Choice:
    table, recipe, robots = learner.table, learner.recipe, range(len(fit))
    everything = [feature_names(table)] * len(fit)
    sparse = learner.train(
        learner.views(fit, everything), [everything], LASSO_WIDTHS, recipe.search_epochs, lasso=LASSO
    )
    rankings = [list(ranking) for ranking in importances(learner, sparse, learner.views(held, everything))]
    narrow = {view for view in everything[0] if width(table, view) <= NARROW}
    pools = [sorted({*ranking[:SHORTLIST], *narrow}) for ranking in rankings]
    chosen = [sorted(ranking[:START]) for ranking in rankings]

    def costs(subsets: list[Choice]) -> Array:
        used = [sorted({view for subset in subsets for view in subset[robot]}) for robot in robots]
        stack = learner.train(
            learner.views(fit, used), subsets, SEARCH_WIDTHS, recipe.search_epochs, SEARCH_PENALTY, same_start=True
        )
        return learner.losses(stack, learner.views(held, used)) + COLUMN_PRICE * stack.mask.sum(2).cpu().numpy()

    for _ in progress(range(recipe.rounds), "choosing views", recipe.rounds):
        # Trial n adds or drops each robot's n-th view. The last trial is past every pool, and so changes nothing.
        trials = range(max(map(len, pools)) + 1)
        alone = costs([[_toggle(chosen[robot], pools[robot][n : n + 1]) for robot in robots] for n in trials])
        helpful = [_best_first(pools[robot], gains=alone[robot, -1] - alone[robot]) for robot in robots]
        # Changes that help alone may not help together, as when two views say the same. Try them cumulatively.
        combined = [[_toggle(chosen[robot], helpful[robot][:n]) for robot in robots] for n in range(CHANGES + 1)]
        best = [combined[count][robot] for robot, count in enumerate(costs(combined).argmin(axis=1))]
        if best == chosen:
            break
        chosen = best
        # The widest views are most of the work, so once out they are not tried again.
        for robot in robots:
            pools[robot] = [view for view in pools[robot] if view in chosen[robot] or width(table, view) <= WIDEST]
    return chosen
