"""Mahalanobis distance: turning and stretching the rows so that long or tilted clusters become round.

The clusters' common shape is not known beforehand. It comes from a Gaussian mixture whose components share one
covariance S. Euclidean distance between the rows times S^(-1/2) is then Mahalanobis distance between the rows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.agreement import share_placed_alike
from xlclust.kmeans.distances import APART, separations
from xlclust.kmeans.fitting import Search, best_fit, count_distinct_rows, fit_from_draws
from xlclust.runtime.sampling import sample_rows, stream

MOST_ROWS = 2_000
MOST_PASSES = 100  # of expectation-maximisation
SETTLED = 1e-4  # a gain in the log likelihood, a row
LEAST_RIDGE = 1e-3  # of each column's variance, added so that a direction of mere rounding is not blown up
STARTS_ON_ALL = 3
MOST_TIES_FOR_RIVALS = 0.03  # with more, they find rows that share a value, and no shape
SEPARATION_OF_A_RIVAL = 2.4  # tuned on the labelled tables. Lower, and an odd column wins too often
LEAST_FAIR_SHARE = 0.25  # of an equal share of the rows, for a component to count as a cluster

# When it is worth advising. Tuned on the labelled tables of tests/benchmarks/real_tables.py.
LEAST_SHARE_MOVED = 0.05
MOVED_AT_ANOTHER_K = 0.2  # where some move merely because clusters are cut in two
ROWS_PER_COLUMN = 10
FEWEST_VALUES = 20
CLEARLY_WIDER = 1.25  # times the separation
LEAST_SEPARATION = 1.9


@dataclass(frozen=True)
class _Mixture:
    x: Floats  # centred
    labels: Ints
    k: int
    covariance: Floats
    log_likelihood: float

    @property
    def bic(self) -> float:
        """Higher is better. The covariance has as many parameters at every k, and so is not counted."""
        rows, columns = self.x.shape
        return float(2 * self.log_likelihood - np.log(rows) * self.k * (columns + 1))

    @cached_property
    def separation(self) -> float:
        """Of its two closest components, once they are round. 0 if one is only a handful of rows."""
        if np.bincount(self.labels, minlength=self.k).min() < LEAST_FAIR_SHARE * len(self.x) / self.k:
            return 0.0
        return float(separations(self.x @ _inverse_root(self.covariance), self.labels).min())


def _inverse_root(covariance: Floats) -> Floats:
    """The symmetric one, which leaves each column as near to itself as can be."""
    variances, directions = np.linalg.eigh(covariance)
    return (directions / np.sqrt(variances)) @ directions.T


def _chances_of_a_tie(x: Floats) -> Floats:
    """For each column, that two different rows have the same value."""
    counts = (np.unique(column, return_counts=True)[1] for column in x.T)
    return np.array([each @ (each - 1) for each in counts]) / (len(x) * (len(x) - 1))


def _scatter(x: Floats) -> Floats:
    """The covariance of all the rows, with a ridge.

    The ridge is larger where the rows are few for their columns. It is larger too for a column of few values, which
    would otherwise have no spread within the clusters, and so decide them alone.
    """
    rows, columns = x.shape
    scatter = x.T @ x / rows
    variances = np.diag(scatter)
    ridges = np.maximum(max(LEAST_RIDGE, (columns / rows) ** 2), _chances_of_a_tie(x) ** 2)
    return scatter + np.diag(ridges * np.where(variances > 1e-24 * variances.max(), variances, variances.max()))


def _mixture_from(x: Floats, scatter: Floats, labels: Ints, k: int) -> _Mixture:
    """Expectation-maximisation. With one covariance, only the part of the log density that is linear in x differs."""
    rows = len(x)
    shares = np.eye(k)[:, labels]  # components by rows
    likelihood = -np.inf
    for _ in range(MOST_PASSES):
        counts = shares.sum(axis=1) + 1e-9
        means = shares @ x / counts[:, None]
        covariance = scatter - (means.T * counts) @ means / rows
        precision = np.linalg.inv(covariance)
        pulls = means @ precision
        linear = pulls @ x.T + (np.log(counts / rows) - (pulls * means).sum(axis=1) / 2)[:, None]
        highest = linear.max(axis=0)
        shares = np.exp(linear - highest)
        totals = shares.sum(axis=0)
        shares /= totals

        before = likelihood
        in_common = (precision * scatter).sum() + np.linalg.slogdet(covariance)[1]
        likelihood = float((highest + np.log(totals)).sum() - rows * in_common / 2)
        if likelihood - before < SETTLED * rows:
            break
    return _Mixture(x=x, labels=shares.argmax(axis=0), k=k, covariance=covariance, log_likelihood=likelihood)


def _best_mixture(x: Floats, labels: Ints, k: int, seed: int) -> _Mixture:
    """It starts from the k-means `labels`, which may cut long clusters across.

    So rivals start from rows whose overall shape is made round. A higher likelihood alone is not enough for one to win,
    since it often comes from a few odd rows or one odd column: its clusters must also stand farther apart.
    """
    scatter = _scatter(x)
    first = _mixture_from(x, scatter, labels, k)
    if first.separation >= APART or _chances_of_a_tie(x).mean() > MOST_TIES_FOR_RIVALS:
        return first
    rivals = (_mixture_from(x, scatter, start, k) for start in _rival_starts(x @ _inverse_root(scatter), k, seed))
    clearer = [rival for rival in rivals if rival.separation >= max(first.separation, SEPARATION_OF_A_RIVAL)]
    return max([first, *clearer], key=lambda each: each.bic)


def _rival_starts(rounded: Floats, k: int, seed: int) -> Iterator[Ints]:
    """K-means on the directions with the lowest kurtosis, where groups show (Peña and others 2010), and on all."""
    _, directions = np.linalg.eigh((rounded.T * (rounded**2).sum(axis=1)) @ rounded)
    along = rounded @ directions
    random = stream(seed, "rivals", k)
    for width in (1, 2, *[along.shape[1]] * STARTS_ON_ALL):
        view = np.ascontiguousarray(along[:, :width])
        yield fit_from_draws(view, random.random(k), Search()).labels


def _mixtures(x: Floats, ks: Iterable[int], seed: int) -> list[_Mixture]:
    search = Search(starts=10, seed=seed, relocate=False)
    possible = [k for k in ks if count_distinct_rows(x, k) == k]
    return [_best_mixture(x, best_fit(x, k, search).labels, k, seed) for k in possible]


def whitening_for(x: Floats, ks: range, seed: int) -> Floats:
    """S^(-1/2), columns by columns. Of several `ks`, S is that of the mixture with the best BIC."""
    sample = x[sample_rows(len(x), MOST_ROWS, seed)]
    mixtures = _mixtures(sample - sample.mean(axis=0), ks, seed)
    if not mixtures:
        return np.eye(x.shape[1])
    return _inverse_root(max(mixtures, key=lambda each: each.bic).covariance)


def clearly_better_k(x: Floats, labels: Ints, seed: int) -> int | None:
    """A number of clusters at which Mahalanobis distance finds other and clearer ones than `labels`, if there is one.

    Besides their own number it tries two to four, since k-means misjudges the number of long clusters.
    """
    rows = sample_rows(len(x), MOST_ROWS // 2, seed)
    x = x[rows] - x[rows].mean(axis=0)
    labels = np.unique(labels[rows], return_inverse=True)[1]
    k = int(labels.max()) + 1
    if k < 2 or not _has_shapes(x):
        return None
    clearly_wider = CLEARLY_WIDER * separations(x, labels).min()
    for mixture in [_best_mixture(x, labels, k, seed), *_mixtures(x, sorted({2, 3, 4} - {k}), seed)]:
        moved = 1 - share_placed_alike(labels, mixture.labels)
        if mixture.k == k:
            is_better = moved >= LEAST_SHARE_MOVED and mixture.separation >= max(clearly_wider, LEAST_SEPARATION)
        else:
            is_better = moved >= MOVED_AT_ANOTHER_K and mixture.separation >= max(clearly_wider, APART)
        if is_better:
            return mixture.k
    return None


def _has_shapes(x: Floats) -> bool:
    """A few rows can be parted in any way. And in a column of ratings, each value looks like a thin cluster."""
    rows, columns = x.shape
    different = [len(np.unique(column)) for column in x.T]
    return columns > 1 and rows >= ROWS_PER_COLUMN * columns and bool(np.median(different) >= FEWEST_VALUES)
