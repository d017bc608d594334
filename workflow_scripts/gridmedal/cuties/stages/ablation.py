"""Stage: the published table, rebuilt on this data."""

from pathlib import Path

import pandas as pd

from gridmedal.common.intervals import mean_interval
from gridmedal.cuties.scoring.write_up import BLOCKS_AND_INK_RULE
from gridmedal.report import markdown


def run(out: Path, scores: list[Path], recipes: list[str], data: str) -> None:
    tables = [pd.read_parquet(folder / "holdout_scores.parquet") for folder in scores]
    lines = [("true labels", tables[0]["true_dice_blocks"], tables[0]["true_dice"])]
    lines += [(recipe, table["dice_blocks"], table["dice"]) for recipe, table in zip(recipes, tables, strict=True)]
    header, rows = ["decision per cell", "full blocks", "ink rule", "95 % interval"], []
    for name, blocks, inked in lines:
        rows.append(
            [name, f"{blocks.mean():.4f}", f"{inked.mean():.4f}", "{:.4f} to {:.4f}".format(*mean_interval(inked))]
        )
    if data == "official":
        header.append("published: blocks / ink rule")
        for row in rows:
            row.append(" / ".join(map(str, BLOCKS_AND_INK_RULE.get(row[0], ()))))
    title = f"# Terminal Cuties ablation\n\nMean Dice on {len(tables[0])} holdout images of **{data}** data."
    (out / "ablation.md").write_text(f"{title}\n\n{markdown.table(header, rows)}\n", "utf-8")
