"""How well each cluster survives resampling (Hennig 2007)."""

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.agreement import cross_table
from xlclust.kmeans.fitting import Search, fit_from_draws, lowest
from xlclust.runtime.sampling import stream
from xlclust.runtime.threads import in_parallel

RESAMPLES = 50
STARTS = 5
# The limits are Hennig's.
STABLE = 0.75
DOUBTFUL = 0.6
READINGS = {0.85: "Very stable", STABLE: "Stable", DOUBTFUL: "Doubtful", 0.0: "Unstable"}


def stabilities(x: Floats, labels: Ints, k: int, search: Search) -> Floats:
    """Each cluster's mean Jaccard overlap with the most similar cluster of a bootstrap sample, fitted afresh.

    The overlap is the rows in both over the rows in either, counting once each row that was drawn. A single row
    has none: whenever it is drawn it agrees with itself.
    """
    fitted = len(np.unique(labels))
    if fitted == 1:
        return np.full(k, np.nan)

    def overlaps(number: int) -> Floats:
        random = stream(search.seed, "stability", number)
        drawn = np.sort(random.integers(len(x), size=len(x)))
        resample = x[drawn]
        fit = lowest([fit_from_draws(resample, draws, search) for draws in random.random((STARTS, fitted))])
        rows, firsts = np.unique(drawn, return_index=True)
        table = cross_table(labels[rows], fit.labels[firsts], k)
        union = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
        return np.where(table.any(axis=1), (table / np.maximum(union, 1)).max(axis=1), np.nan)

    jaccards = np.array(in_parallel(overlaps, range(RESAMPLES)))
    seen = np.isfinite(jaccards).sum(axis=0)
    can_be_judged = (seen > 0) & (np.bincount(labels, minlength=k) > 1)
    return np.where(can_be_judged, np.nansum(jaccards, axis=0) / np.maximum(seen, 1), np.nan)


def reading(stability: float) -> str | None:
    return next((words for least, words in READINGS.items() if stability >= least), None)
