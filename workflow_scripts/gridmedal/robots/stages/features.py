"""Stage: one group of features for one split."""

from importlib import import_module
from pathlib import Path

from gridmedal.robots import table as tables
from gridmedal.robots.table import Table


def compute(group: str, table: Table) -> Table:
    features: Table = import_module(f"gridmedal.robots.features.{group}").compute(table)
    return {f"{group}.{name}": values for name, values in features.items()}


def run(out: Path, base: list[Path], group: str) -> None:
    tables.save(out, compute(group, tables.load(base)))
