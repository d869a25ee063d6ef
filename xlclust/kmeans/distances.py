"""Distances from rows to centres and to other rows, and the silhouettes that follow from them."""

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.kmeans import distance_kernels, kernels
from xlclust.runtime.sampling import sample_rows
from xlclust.runtime.threads import in_parallel

ROWS_PER_JOB = 500
FEWEST_SAMPLED_MEMBERS = 50
MOST_DISTANCES = 400_000_000  # for all the silhouettes, which makes the sample of a huge table smaller
FEWEST_SAMPLED = 500
# Separations, at which about 2% and 0.3% of two normal clusters lie across their border.
DISTINCT = 2
APART = 2.7


def _for_kernels(values: Floats) -> Floats:
    """With any other kind of array they would be compiled again."""
    return np.require(values, float, ["C", "W"])


def distances(rows: Floats, others: Floats) -> Floats:
    """The Euclidean distance from each of `rows` to each of `others`."""
    return distance_kernels.distances(_for_kernels(rows), _for_kernels(others))


def nearest_centers(x: Floats, centers: Floats, manhattan: bool = False) -> Ints:
    """A tie goes to the lower cluster."""
    if manhattan:
        return np.argmin([np.abs(x - center).sum(axis=1) for center in centers], axis=0)
    return distance_kernels.nearest_centers(x, _for_kernels(centers))


def distances_to_own_center(x: Floats, labels: Ints, centers: Floats) -> Floats:
    return np.sqrt(distance_kernels.squares_to_centers(_for_kernels(x), labels.astype(np.int32), _for_kernels(centers)))


def mean_by_cluster(values: Floats, labels: Ints, k: int) -> Floats:
    return cluster_means(values[:, None], labels, k)[:, 0]


def cluster_means(x: Floats, labels: Ints, k: int | None = None) -> Floats:
    """From rows by columns to clusters by columns. NaN for an empty cluster."""
    sizes = np.bincount(labels, minlength=k or 0)
    assert len(x) == len(labels), "the kernel does not check"
    sums = np.empty((len(sizes), x.shape[1]))
    kernels.add_up(_for_kernels(x), labels.astype(np.int32), sums)
    return sums / np.where(sizes > 0, sizes, np.nan)[:, None]


def separations(x: Floats, labels: Ints) -> Floats:
    """Each cluster's distance to its closest neighbour, over the sum of their standard deviations in that direction."""
    return separations_of_pairs(x, labels).min(axis=1)


def separations_of_pairs(x: Floats, labels: Ints) -> Floats:
    """Clusters by clusters, and infinite on the diagonal."""
    labels = np.unique(labels, return_inverse=True)[1]
    centers = cluster_means(x, labels)
    # Projections on the line between two centres are left multiplied by its length, so `apart` is squared to match.
    along_centers = (x - centers[labels]) @ centers.T
    towards_others = along_centers - along_centers[np.arange(len(x)), labels, None]  # rows by clusters
    deviations = np.sqrt(cluster_means(towards_others**2, labels))
    apart = distances(centers, centers) ** 2 + np.diag(np.full(len(centers), np.inf))
    return apart / (deviations + deviations.T + 1e-12)


def silhouettes_from_sums(sums: Floats, labels: Ints, sizes: Ints, own_size: Ints) -> Floats:
    """Rousseeuw's silhouettes, (b - a) / max(a, b), from `sums`: rows by clusters, the summed distances to the members.

    a is a row's mean distance to the rest of its cluster, who number `own_size`, and b its least mean distance to
    another cluster. A row that is alone scores 0.
    """
    rows = np.arange(len(labels))
    with np.errstate(divide="ignore", invalid="ignore"):
        own = sums[rows, labels] / own_size
        means = np.where(sizes > 0, sums / sizes, np.inf)
        means[rows, labels] = np.inf
        other = means.min(axis=1)
        scores = (other - own) / np.maximum(own, other)
    return np.where(np.isfinite(scores), scores, 0.0)


def _sample_of_every_cluster(labels: Ints, k: int, size: int, seed: int) -> Bools:
    """A random sample of the rows, topped up where it has too few of a cluster."""
    sampled = np.zeros(len(labels), dtype=bool)
    sampled[sample_rows(len(labels), size, seed)] = True
    for cluster in np.flatnonzero(np.bincount(labels[sampled], minlength=k) < FEWEST_SAMPLED_MEMBERS):
        members = np.flatnonzero(labels == cluster)
        sampled[members[sample_rows(len(members), FEWEST_SAMPLED_MEMBERS, seed)]] = True
    return sampled


def silhouettes(x: Floats, labels: Ints, sample_size: int, seed: int) -> Floats:
    """Every row's silhouette. Above `sample_size` rows, distances are taken to a sample of each cluster."""
    k = int(labels.max()) + 1
    if k == 1:
        return np.full(len(x), np.nan)
    affordable = max(MOST_DISTANCES // len(x), FEWEST_SAMPLED)
    sampled = _sample_of_every_cluster(labels, k, min(sample_size, affordable), seed)
    others = x[sampled][np.argsort(labels[sampled], kind="stable")]
    sizes = np.bincount(labels[sampled], minlength=k)
    firsts = np.cumsum(sizes) - sizes

    def score(start: int) -> Floats:
        rows = slice(start, start + ROWS_PER_JOB)
        sums = np.add.reduceat(distances(x[rows], others), firsts, axis=1)
        own_size = sizes[labels[rows]] - sampled[rows]  # less the row itself, if it is in the sample
        return silhouettes_from_sums(sums, labels[rows], sizes, own_size)

    return np.concatenate(in_parallel(score, range(0, len(x), ROWS_PER_JOB)))
