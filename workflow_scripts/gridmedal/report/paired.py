"""Is the difference between two recipes real, or noise?"""

import numpy as np
from numpy.typing import ArrayLike

from gridmedal.common.intervals import mean_interval


def paired_difference(
    difference: float,
    per_item: ArrayLike,
    digits: int,
    strata: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> dict[str, str]:
    """`per_item` is the selected recipe's score minus the other's, on the same items, and `difference` its mean."""
    low, high = mean_interval(per_item, strata, groups)
    verdict = "real: better" if low > 0 else "real: worse" if high < 0 else "could be noise"
    return {
        "difference": f"{difference:+.{digits}f}",
        "interval": f"{low:+.{digits}f} to {high:+.{digits}f}",
        "verdict": verdict if np.any(per_item) else "the same",
    }
