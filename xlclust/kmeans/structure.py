"""Whether the rows are more than one cloud.

K-means cuts any cloud into tidy pieces. So at some k the rows must cluster clearly better than single clouds do
that are as like them as possible: with the same correlations, and each column's own shape less any valleys.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from xlclust.basics.arrays import Floats
from xlclust.kmeans.distances import mean_by_cluster, separations
from xlclust.kmeans.fitting import Fit, Search, fit_from_draws, lowest
from xlclust.kmeans.gap import is_fitted_roughly, wcss_curve
from xlclust.kmeans.scaling import constant_columns, spread_within_two
from xlclust.kmeans.valleys import one_humped
from xlclust.runtime.sampling import stream
from xlclust.runtime.threads import in_parallel

REFERENCES = 30
HIGHEST_K = 12
# Tuned on simulated tables: tests/benchmarks/choosing_k.py.
# The lead that the rows need over the clouds, in the clouds' standard deviations:
DEVIATIONS = 2.9
BEYOND_DOUBT = 7  # where no k leaves gaps between its clusters
DEVIATIONS_OF_HALVES = 1.5
DEVIATIONS_OF_A_SPLIT_COLUMN = 1
# The separation that counts as a gap. Cutting an even spread in pieces gives the square root of 3.
EVEN_SEPARATION = 1.75
SEPARATION_OF_HALVES = 1.7
LEFT_IN_A_SPLIT_COLUMN = 0.21  # cutting an even spread in two leaves 0.25
# Added to the lead that is needed. The clouds of many rows are fitted only roughly.
LEAST_MARGIN = 0.005
LEAST_MARGIN_OF_MANY = 0.025

STARTS_FOR_HALVES = 4
# Places in the result of `_looseness`.
ALONG_HALVES = -2
IN_ONE_COLUMN = -1


def _looseness(x: Floats, wcss: Floats, random: np.random.Generator) -> Floats:
    """The log share of variation left at each k from 2; along the line through two centres; and in one cut column.

    The last two are not diluted by columns that have nothing to do with a split.
    """
    halves = lowest([fit_from_draws(x, draws, Search()) for draws in random.random((STARTS_FOR_HALVES, 2))])
    along = x @ (halves.centers[1] - halves.centers[0])
    within = along - mean_by_cluster(along, halves.labels, 2)[halves.labels]
    columns = np.sort(x.T[~constant_columns(x)])
    in_one = (spread_within_two(columns) / columns.std(axis=1)).min(initial=1) ** 2
    shares_left = [*wcss[1:] / wcss[0], within.var() / along.var(), in_one]
    return np.log(np.maximum(shares_left, 1e-300))


def _normal_scores(x: Floats) -> Floats:
    """Rows by columns: the normal quantile of (rank - 1/2) / n. Ties share their mean rank."""
    twice_ranks = []
    for column in x.T:
        ordered = np.sort(column)
        twice_ranks.append(np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right"))
    return ndtri(np.column_stack(twice_ranks) / (2 * len(x)))


def _cloud_looseness(x: Floats, most: int, seed: int) -> Floats:
    """A row of `_looseness` for each of several single clouds like `x`: a Gaussian copula with unimodal margins."""
    x = x[:, ~constant_columns(x)]
    n = len(x)
    scores = _normal_scores(x)
    _, sizes, directions = np.linalg.svd((scores - scores.mean(axis=0)) / scores.std(axis=0), full_matrices=False)
    margins = [one_humped(column) for column in x.T]

    def curve(number: int) -> Floats:
        random = stream(seed, "cloud", number)
        # Noise with exactly the rows' correlations: sampling would add to those that the rows have by chance.
        noise = random.normal(size=(n, len(sizes)))
        uncorrelated, _ = np.linalg.qr(noise - noise.mean(axis=0))
        correlated = (uncorrelated * sizes) @ directions
        ranks = ndtr(correlated) * (n - 1)
        cloud = np.column_stack(
            [np.interp(rank, np.arange(n), margin) for rank, margin in zip(ranks.T, margins, strict=True)]
        )
        # A value that only one or two rows have may not be drawn at all, which can leave a column constant.
        collapsed = constant_columns(cloud)
        cloud[:, collapsed] = correlated[:, collapsed]
        cloud *= x.std(axis=0) / cloud.std(axis=0)
        return _looseness(cloud, wcss_curve(cloud, most, random), random)

    return np.array(in_parallel(curve, range(REFERENCES)))


def _deviations_needed(x: Floats, fits: Sequence[Fit], looseness: Floats) -> Floats:
    """For each measure of the rows' `looseness`, the lead that shows structure. `fits` are for k = 2, 3, ..."""
    # A cloud with straight edges or steps also cuts better than its references, but leaves no gaps.
    gaps = [np.average(separations(x, fit.labels), weights=fit.sizes[fit.sizes > 0]) for fit in fits]
    needed = np.full(len(looseness), float(DEVIATIONS if max(gaps) > EVEN_SEPARATION else BEYOND_DOUBT))
    # The references share a split in two through their correlations, which leaves the rows less of a lead.
    if gaps[0] > SEPARATION_OF_HALVES:
        needed[ALONG_HALVES] = DEVIATIONS_OF_HALVES
    if looseness[IN_ONE_COLUMN] < np.log(LEFT_IN_A_SPLIT_COLUMN):
        needed[IN_ONE_COLUMN] = DEVIATIONS_OF_A_SPLIT_COLUMN
    else:
        needed[IN_ONE_COLUMN] = np.inf
    return needed


def has_structure(x: Floats, fits: Mapping[int, Fit], seed: int) -> bool:
    """`fits` are the best to `x` for k = 1, 2, ..."""
    if constant_columns(x).all():
        return False
    most = min(HIGHEST_K, max(len(x) // 2, 2), max(fits))
    clouds = _cloud_looseness(x, most, seed)
    own = _looseness(x, np.array([fits[k].wcss for k in range(1, most + 1)]), stream(seed, "halves"))
    margin = LEAST_MARGIN_OF_MANY if is_fitted_roughly(x) else LEAST_MARGIN
    deviations = _deviations_needed(x, [fits[k] for k in range(2, most + 1)], own)
    leads = clouds.mean(axis=0) - own
    return bool((leads > deviations * clouds.std(axis=0, ddof=1) + margin).any())
