"""Bootstrap intervals."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000


def mean_interval(
    values: ArrayLike, strata: ArrayLike | None = None, groups: ArrayLike | None = None
) -> tuple[float, float]:
    """The 95 % interval of the mean of the strata's means. Rows of one group are resampled together."""
    numbers = np.asarray(values, float)
    layers: NDArray[Any] = np.zeros(len(numbers)) if strata is None else np.asarray(strata)
    clusters: NDArray[Any] = np.arange(len(numbers)) if groups is None else np.asarray(groups)
    random, means = np.random.RandomState(0), []
    for layer in np.unique(layers):
        cluster = np.unique(clusters[layers == layer], return_inverse=True)[1]
        sums, sizes = np.bincount(cluster, numbers[layers == layer]), np.bincount(cluster)
        draws = (random.randint(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
        means.append([sums[drawn].sum() / sizes[drawn].sum() for drawn in draws])
    low, high = np.percentile(np.mean(means, axis=0), [2.5, 97.5])
    return float(low), float(high)
