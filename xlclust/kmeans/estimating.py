"""Missing values, estimated from typical rows.

The typical rows are the centres of a fine k-means. A row takes what it lacks from the one that is nearest on what it
has. Unlike a search among the rows themselves, they can be saved, so that later rows are estimated just the same.
"""

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.fitting import Search, fit_from, fit_from_draws
from xlclust.runtime.sampling import sample_rows, stream

# On the labelled tables of tests/benchmarks/real_tables.py, 20 did as well as the five nearest rows, and 40 no better.
MOST_TYPICAL_ROWS = 20
ROWS_FOR_EACH = 5
MOST_ROWS = 5_000
ROUNDS = 6
TOO_TIGHT = 2  # the rows lie nearer their typical ones than they would by chance, by about this factor in variance
_A_FEW_STEPS = Search("lloyd", max_iterations=3)


def nearest_by_known_values(x: Floats, others: Floats) -> Ints:
    """For each row of `x`, which of the `others` is nearest on the columns that are not NaN."""
    return np.argmin([np.nansum((x - other) ** 2, axis=1) for other in others], axis=0)


def typical_rows(x: Floats, seed: int) -> Floats:
    """`x` is scaled, with NaN for what is missing. Fitting and estimating take turns, from the columns' means."""
    x = x[sample_rows(len(x), MOST_ROWS, seed)]
    count = int(np.clip(len(x) // ROWS_FOR_EACH, 2, MOST_TYPICAL_ROWS))
    centers = fit_from_draws(with_means(x), stream(seed, "typical").random(count), _A_FEW_STEPS).centers
    for _ in range(ROUNDS):
        filled = np.where(np.isnan(x), centers[nearest_by_known_values(x, centers)], x)
        centers = fit_from(filled, centers, _A_FEW_STEPS).centers
    return centers


def with_plausible_draws(x: Floats, typical: Floats, seed: int) -> Floats:
    """Each NaN as a draw from what it might have been, with the rows as round normal clouds about the `typical` ones.

    Estimates lie in lumps. A test for clusters must see these draws instead, or it would find the lumps.
    """
    random = stream(seed, "draws")
    squares = np.array([np.nansum((x - each) ** 2, axis=1) for each in typical])  # typical rows by rows
    nearest = squares.argmin(axis=0)
    variances = TOO_TIGHT * np.nanmean(np.vstack([x - typical[nearest], np.zeros(x.shape[1])]) ** 2, axis=0)
    log_sizes = np.log(np.bincount(nearest, minlength=len(typical)) + 0.5)[:, None]
    # The highest of the log odds, each plus a Gumbel variate, is a draw by those odds.
    odds = log_sizes - squares / (2 * variances.mean() + 1e-300) + random.gumbel(size=squares.shape)
    drawn = typical[odds.argmax(axis=0)] + random.normal(size=x.shape) * np.sqrt(variances)
    return np.where(np.isnan(x), drawn, x)


def with_means(x: Floats) -> Floats:
    """Each NaN as its column's mean, or as 0 where the column has no other value."""
    is_missing = np.isnan(x)
    means = np.nansum(x, axis=0) / np.maximum((~is_missing).sum(axis=0), 1)
    return np.ascontiguousarray(np.where(is_missing, means, x))
