"""The validity indices: each one's formula, and the rule by which it votes on the number of clusters.

n rows in p columns form k clusters. W is the within-cluster sum of squares, W(k) that at another k, and T the total sum
of squares. The indices that compare pairs of rows use the terms of pairs.py. The tests evaluate each definition in R.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.distances import cluster_means, distances, distances_to_own_center, mean_by_cluster
from xlclust.kmeans.pairs import Pairs, PairSums
from xlclust.kmeans.scaling import constant_columns
from xlclust.runtime.threads import in_parallel


class Partition:
    """What the formulas draw on. `x` is centred, and has no constant column."""

    def __init__(self, x: Floats, labels: Ints, pairs: PairSums, wcss_at: Mapping[int, float]) -> None:
        self.x = x
        self.labels = labels
        self.pairs = pairs
        self.wcss_at = wcss_at
        self.centers = cluster_means(x, labels)
        self.n = len(x)
        self.k = len(self.centers)
        self.column_squares = np.einsum("ij,ij->j", x, x)  # each column's part of T
        self.own = distances_to_own_center(x, labels, self.centers)
        if self.own @ self.own < 1e-24 * self.column_squares.sum():  # it is only the means' rounding
            self.own[:] = 0
        self.wcss = np.float64(self.own @ self.own)
        self.apart = distances(self.centers, self.centers)  # clusters by clusters

    def neighbour(self, step: int) -> np.float64:
        """The WCSS at k + `step`."""
        return np.float64(self.wcss_at.get(self.k + step, np.nan))


def _calinski_harabasz(p: Partition) -> float:
    """The variance between clusters over that within: ((T - W) / (k - 1)) / (W / (n - k))."""
    return ((p.column_squares.sum() - p.wcss) / (p.k - 1)) / (p.wcss / (p.n - p.k))


def _davies_bouldin(p: Partition) -> float:
    """The mean over clusters i of the greatest (S_i + S_j) / (distance between their centres).

    S is the mean distance from a cluster's rows to its centre.
    """
    scatter = mean_by_cluster(p.own, p.labels, p.k)
    likeness = np.where(p.apart > 0, (scatter[:, None] + scatter) / p.apart, np.nan)
    np.fill_diagonal(likeness, 0)
    return likeness.max(axis=1).mean()


def _ball_hall(p: Partition) -> float:
    """The mean over clusters of their mean squared distance to the centre."""
    return mean_by_cluster(p.own**2, p.labels, p.k).mean()


def _hartigan(p: Partition) -> float:
    """(W(k) / W(k + 1) - 1) (n - k - 1)."""
    if p.neighbour(1) > 0:
        return (p.neighbour(0) / p.neighbour(1) - 1) * (p.n - p.k - 1)
    return np.nan


def _krzanowski_lai(p: Partition) -> float:
    """|D(k) / D(k + 1)|, where D(k) = (k - 1)^(2/p) W(k - 1) - k^(2/p) W(k)."""
    before, here, after = ((p.k + step) ** (2 / p.x.shape[1]) * p.neighbour(step) for step in (-1, 0, 1))
    return abs((before - here) / (here - after))


def _pbm(p: Partition) -> float:
    """(E D / (k E_k))², where D is the greatest distance between centres.

    E sums the rows' distances to the grand mean, and E_k those to their own centres.
    """
    to_grand_mean = np.sqrt(np.einsum("ij,ij->i", p.x, p.x))
    return (to_grand_mean.sum() * p.apart.max() / (p.k * p.own.sum())) ** 2


def _ratkowsky_lance(p: Partition) -> float:
    """The mean over columns of √(sum of squares between clusters / total sum of squares), over √k."""
    between_squares = np.bincount(p.labels) @ p.centers**2
    return np.sqrt(between_squares / p.column_squares).mean() / np.sqrt(p.k)


def _dunn(pairs: PairSums) -> float:
    """The least distance between clusters over the greatest within one."""
    if not pairs.within_count:
        return np.nan
    return pairs.least_between / pairs.greatest_within


def _c_index(pairs: PairSums) -> float:
    """Where the sum of the distances within clusters lies, from 0 at the least that so many could have to 1 at most."""
    excess = pairs.within_sum - pairs.least_sum
    if pairs.discordant == 0:
        excess *= 0  # it is only rounding, which must not break the tie between such k
    return excess / (pairs.greatest_sum - pairs.least_sum)


def _gamma(pairs: PairSums) -> float:
    """(s+ - s-) / (s+ + s-)."""
    return pairs.surplus / (pairs.concordant + pairs.discordant)


def _g_plus(pairs: PairSums) -> float:
    """s- / (N (N - 1) / 2)."""
    if not pairs.within_count:
        return np.nan
    return pairs.discordant / pairs.pairs_of_pairs


def _tau(pairs: PairSums) -> float:
    """(s+ - s-) / √(Nw Nb N (N - 1) / 2)."""
    return pairs.surplus / np.sqrt(pairs.combinations * pairs.pairs_of_pairs)


def _point_biserial(pairs: PairSums) -> float:
    """The correlation of a pair's distance with its lying between clusters.

    That is (mean distance between - mean distance within) √(Nw Nb) / (N sd), with the sd of all N distances.
    """
    return (pairs.between_mean - pairs.within_mean) * np.sqrt(pairs.combinations) / (pairs.count * pairs.deviation)


@dataclass(frozen=True)
class Rule:
    """How an index turns its curve into a merit at k. The greatest merit wins; NaN cannot."""

    description: str
    merit: Callable[[Callable[[int], float], int], float]


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else np.nan


HIGHEST = Rule("Highest value", lambda value, k: value(k))
LOWEST = Rule("Lowest value", lambda value, k: -value(k))
KNEE = Rule("Sharpest bend", lambda value, k: _ratio(value(k - 1) - value(k), value(k) - value(k + 1)))
FALL = Rule("Steepest fall from the k before", lambda value, k: _ratio(value(k - 1), value(k)))
WITHIN_ERROR = Rule("First k within one standard error of the next", HIGHEST.merit)


@dataclass(frozen=True)
class Index:
    rule: Rule
    formula: Callable[[Partition], float]
    least_k: int = 2


def _on_pairs(rule: Rule, formula: Callable[[PairSums], float]) -> Index:
    """An index that compares pairs of rows, and so is undefined where no pair lies between clusters."""

    def where_defined(p: Partition) -> float:
        return formula(p.pairs) if p.pairs.within_count < p.pairs.count else np.nan

    return Index(rule=rule, formula=where_defined)


INDICES = {
    "Calinski-Harabasz": Index(HIGHEST, _calinski_harabasz),
    "Davies-Bouldin": Index(LOWEST, _davies_bouldin),
    "Silhouette": _on_pairs(HIGHEST, lambda pairs: pairs.silhouette),
    "Gap": Index(WITHIN_ERROR, lambda p: np.nan),  # it needs random data as well: see gap.py
    "Ball-Hall": Index(KNEE, _ball_hall, least_k=1),
    "Dunn": _on_pairs(HIGHEST, _dunn),
    "Trace W": Index(KNEE, lambda p: p.wcss, least_k=1),
    "Hartigan": Index(FALL, _hartigan, least_k=1),
    "Krzanowski-Lai": Index(HIGHEST, _krzanowski_lai),
    "PBM": Index(HIGHEST, _pbm),
    "Ratkowsky-Lance": Index(HIGHEST, _ratkowsky_lance),
    "C-index": _on_pairs(LOWEST, _c_index),
    "Gamma": _on_pairs(HIGHEST, _gamma),
    "G+": _on_pairs(LOWEST, _g_plus),
    "Tau": _on_pairs(HIGHEST, _tau),
    "Point-biserial": _on_pairs(HIGHEST, _point_biserial),
    "McClain-Rao": _on_pairs(LOWEST, lambda pairs: pairs.within_mean / pairs.between_mean),
}


def index_values(x: Floats, partitions: Mapping[int, Ints], sample: Ints) -> dict[str, dict[int, float]]:
    """By index, then by k. Those that compare pairs, and so cost n², see only the `sample` rows."""
    pairs = Pairs(x[sample])
    varying = np.compress(~constant_columns(x), x, axis=1)  # unlike indexing, this keeps the order that kernels need
    centered = varying - varying.mean(axis=0)
    wcss: dict[int, float] = {}  # shared by the partitions, and filled in once all are described

    def describe(labels: Ints) -> Partition:
        return Partition(x=centered, labels=labels, pairs=PairSums(pairs, labels[sample]), wcss_at=wcss)

    described = in_parallel(describe, partitions.values())
    wcss |= {p.k: p.wcss for p in described}
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            name: {p.k: float(index.formula(p)) if p.k >= index.least_k else np.nan for p in described}
            for name, index in INDICES.items()
        }
