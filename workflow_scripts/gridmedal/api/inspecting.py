"""Look at a model's mistakes. Further keywords change keys of `config.yaml`; `options` go to Snakemake."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridmedal.experiments import inspecting


def predictions(task: str, *, options: Sequence[str] = (), **config: Any) -> pd.DataFrame:
    """Give a row for each holdout example, of the recipe that you last asked for. It is trained if need be."""
    return inspecting.predictions(task, config, options)


def show(task: str, rows: Any, *, options: Sequence[str] = (), **config: Any) -> inspecting.Gallery:
    """Draw rows of `predictions`, or numbers from its column `row`."""
    return inspecting.draw(task, inspecting.whole_rows(task, rows, config, options))


def probabilities(rows: Any, *, options: Sequence[str] = (), **config: Any) -> NDArray[np.float32]:
    """Give each cell's probability of being pet, (n, 128, 128), for rows of `predictions("cuties")`."""
    from gridmedal.cuties.scoring import inspection

    found = inspecting.whole_rows("cuties", rows, config, options)
    return inspection.probabilities(found, found.attrs["located"])
