"""From snapshots to the columns that models see."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gridmedal.robots import missions, subgoals
from gridmedal.robots.groups import Compute, group_columns, group_function
from gridmedal.robots.table import Table


def with_features(table: Table, groups: Mapping[str, Compute], name: str | Path) -> Table:
    """All of it in one go. The workflow takes these steps as stages."""
    table = table | missions.compute(table, name)
    table |= subgoals.compute(table)
    features: Table = {}
    for group, compute in groups.items():
        features |= group_columns(group, compute, table)
    return table | features


def derived(table: Table, groups: Sequence[str], name: str | Path) -> Table:
    return with_features(table, {group: group_function(group) for group in groups}, name)
