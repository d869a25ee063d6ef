"""Whether a table has more clusters than the usual range allows for."""

import numpy as np

from xlclust.basics.arrays import Floats
from xlclust.kmeans.distances import distances, separations, silhouettes_from_sums
from xlclust.kmeans.fitting import Fit, Search, count_distinct_rows, fit_from_draws, lowest
from xlclust.runtime.sampling import sample_rows, stream

MOST_CLUSTERS = 40
MOST_ROWS = 1_000
ROWS_PER_CLUSTER = 5
# Tuned on simulated tables. The silhouette also creeps up in a single cloud as its pieces get tiny, but they stay
# under this separation.
PLAIN_SEPARATION = 2.5
# The search ends when the silhouette is not rising, and is so far below its peak or so many clusters past it.
HOPELESS = 0.04
PATIENCE = 6
STEPS = 3  # of k, over which a rise is measured
TRIES = 3  # for each new centre
SLACK = 5  # beyond the peak, since these fits are rough


def range_worth_searching(x: Floats, usual: range, seed: int) -> range:
    """The usual range; or the numbers after it, if the mean silhouette peaks among them with plain clusters."""
    x = x[sample_rows(len(x), MOST_ROWS, seed)]
    most = min(MOST_CLUSTERS, len(x) // ROWS_PER_CLUSTER)
    mostly_repeats = count_distinct_rows(x, len(x)) < len(x) / 2  # as ratings are, where each value is a tight cluster
    if most <= usual[-1] or mostly_repeats:
        return usual
    between = distances(x, x)
    random = stream(seed, "ahead")
    fit = best = fit_from_draws(x, random.random(1), Search())
    scores = {1: -1.0}
    for k in range(2, most + 1):
        fit = lowest([fit_from_draws(x, draw, Search(), kept=fit.centers) for draw in random.random((TRIES, 1))])
        scores[k] = _mean_silhouette(between, fit)
        if scores[k] > scores[best.k]:
            best = fit
        is_hopeless = scores[k] < scores[best.k] - HOPELESS or k > max(best.k, usual[-1]) + PATIENCE
        if k > usual[-1] + STEPS and is_hopeless and scores[k] <= scores[k - STEPS]:
            break
    if best.k in usual or np.median(separations(x, best.labels)) < PLAIN_SEPARATION:
        return usual
    return range(usual.stop, min(best.k + SLACK, most) + 1)


def _mean_silhouette(between: Floats, fit: Fit) -> float:
    sums = between @ np.eye(fit.k)[fit.labels]
    return float(silhouettes_from_sums(sums, fit.labels, fit.sizes, fit.sizes[fit.labels] - 1).mean())
