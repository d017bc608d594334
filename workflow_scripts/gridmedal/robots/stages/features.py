"""Stage: one group of features for one split."""

from pathlib import Path

from gridmedal.robots.data import parquet
from gridmedal.robots.groups import group_columns, group_function


def run(out: Path, base: list[Path], group: str) -> None:
    parquet.extend(out, base, lambda table: group_columns(group, group_function(group), table))
