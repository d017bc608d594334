"""Bootstrap intervals."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000


@lru_cache(maxsize=1)
def _times_drawn(counts: tuple[int, ...]) -> list[NDArray[np.uint8]]:
    """For strata with that many groups, say how often each resample draws each group: (resamples, groups).

    The draws take most of the time, and all the submissions of a class share them.
    """
    random, times = np.random.RandomState(0), [np.empty((RESAMPLES, count), np.uint8) for count in counts]
    for stratum, count in zip(times, counts, strict=True):
        for resample in stratum:
            resample[:] = np.bincount(random.randint(count, size=count), minlength=count)
    return times


def mean_interval(
    values: ArrayLike, strata: ArrayLike | None = None, groups: ArrayLike | None = None
) -> tuple[float, float]:
    """The 95 % interval of the mean of the strata's means. Rows of one group are resampled together."""
    numbers = np.asarray(values, float)
    layers: NDArray[Any] = np.zeros(len(numbers)) if strata is None else np.asarray(strata)
    clusters: NDArray[Any] = np.arange(len(numbers)) if groups is None else np.asarray(groups)
    sums, sizes = [], []
    for layer in np.unique(layers):
        cluster = np.unique(clusters[layers == layer], return_inverse=True)[1]
        sums.append(np.bincount(cluster, numbers[layers == layer]))
        sizes.append(np.bincount(cluster))
    # Unlike `@`, einsum makes no floating-point copy of the large table.
    means = [
        np.einsum("rg,g->r", times, own_sums) / np.einsum("rg,g->r", times, own_sizes)
        for times, own_sums, own_sizes in zip(_times_drawn(tuple(map(len, sums))), sums, sizes, strict=True)
    ]
    low, high = np.percentile(np.mean(means, axis=0), [2.5, 97.5])
    return float(low), float(high)
