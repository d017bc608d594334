"""Stage: holdout probabilities and cell counts → the exact pixel Dice."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gridmedal.cuties.data.shards import Shards
from gridmedal.cuties.decision import pet_cells
from gridmedal.cuties.scoring.dice import full_block_dice, ink_rule_dice
from gridmedal.cuties.scoring.score_files import write_scores


def run(
    out: Path, predictions: Path, features: Path, threshold: float, speck: float, data: str, recipe: str
) -> dict[str, Any]:
    images = pd.read_parquet(predictions / "images.parquet")
    chances, all_counts, targets = (
        Shards(predictions, "chances"),
        Shards(features, "counts"),
        Shards(features, "targets"),
    )
    scores, cells = [], []
    for number, row in enumerate(images["row"]):
        pet = pet_cells(chances[number], threshold, speck)
        true, counts = targets[row] > 0.5, all_counts[row]
        cells.append(np.packbits(pet).tobytes())
        scores.append(
            {
                "dice": ink_rule_dice(pet, counts),
                "dice_blocks": full_block_dice(pet, counts),
                "true_dice": ink_rule_dice(true, counts),
                "true_dice_blocks": full_block_dice(true, counts),
            }
        )
    table = images.join(pd.DataFrame(scores))
    examples = table[["row", "id"]].assign(score=table["dice"], stratum=0, group=table["row"], cells=cells)
    examples.to_parquet(out / "examples.parquet", compression="zstd")
    return write_scores(out, "holdout", table, data, recipe)
