"""Optional steps before and after a fit: screening outliers; dissolving, splitting and merging clusters."""

from dataclasses import replace

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.kmeans.distances import (
    cluster_means,
    distances,
    distances_to_own_center,
    mean_by_cluster,
    nearest_centers,
    separations_of_pairs,
)
from xlclust.kmeans.fitting import Fit, Search, best_fit, count_distinct_rows
from xlclust.kmeans.structure import EVEN_SEPARATION
from xlclust.language.phrases import counted, listed

MAD_TO_DEVIATION = 1.4826  # a normal distribution's standard deviation over its median absolute deviation


def outliers(x: Floats, limit: float) -> Bools:
    """Rows that lie more than `limit` robust standard deviations from the median of some column."""
    away = np.abs(x - np.median(x, axis=0))
    deviation = MAD_TO_DEVIATION * np.median(away, axis=0)
    deviation = np.where(deviation > 0, deviation, x.std(axis=0))  # where most values are equal
    return np.asarray((away > limit * deviation).any(axis=1))


def _with_labels(x: Floats, fit: Fit, labels: Ints) -> Fit:
    labels = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    centers = cluster_means(x, labels)
    wcss = float((distances_to_own_center(x, labels, centers) ** 2).sum())
    return replace(fit, labels=labels, centers=centers, wcss=wcss, cost=wcss, initial_centers=centers).largest_first()


def _spreads(x: Floats, fit: Fit) -> Floats:
    """Each cluster's mean squared distance to its centre."""
    return mean_by_cluster(distances_to_own_center(x, fit.labels, fit.centers) ** 2, fit.labels, fit.k)


def dissolve_small(x: Floats, fit: Fit, least_share: float) -> tuple[Fit, list[str]]:
    """Give the members of too small a cluster to their nearest other centres, smallest first. Two clusters remain."""
    steps = []
    while fit.k > 2 and fit.sizes.min() < least_share * len(x):
        smallest = fit.sizes.argmin()
        members = fit.labels == smallest
        labels = fit.labels.copy()
        others = np.delete(np.arange(fit.k), smallest)
        labels[members] = others[nearest_centers(x[members], fit.centers[others])]
        steps.append(f"A cluster of {counted(members.sum(), 'member')} was dissolved into its neighbours.")
        fit = _with_labels(x, fit, labels)
    if fit.sizes.min() < least_share * len(x):
        steps.append(
            f"A cluster of {counted(fit.sizes.min(), 'member')} is too small but could not be dissolved, since only "
            "one would be left. Screen its members out as outliers, or ask for more clusters."
        )
    return fit, steps


def split_loose(x: Floats, fit: Fit, most_times_overall: float, search: Search) -> tuple[Fit, list[str]]:
    """Split in two, once, each cluster whose mean squared distance is too many times the overall one."""
    labels = fit.labels.copy()
    steps = []
    for cluster in np.flatnonzero(_spreads(x, fit) > most_times_overall * fit.wcss / len(x)):
        members = np.flatnonzero(fit.labels == cluster)
        if count_distinct_rows(x[members], 2) == 2:
            halves = best_fit(x[members], 2, search)
            labels[members[halves.labels == 1]] = fit.k + cluster
            steps.append(
                f"A loose cluster of {len(members):,} was split into {listed(f'{n:,}' for n in halves.sizes)}."
            )
    if steps:
        fit = _with_labels(x, fit, labels)
    return fit, steps


def merge_close(x: Floats, fit: Fit, least_times_radii: float) -> tuple[Fit, list[str]]:
    """Merge the closest pair while its distance is too small for its root-mean-square radii. Two clusters remain.

    A radius grows with the number of columns, and with each merger, until one cluster swallows the rest. So it counts
    for no more than the members' reach towards the other cluster.
    """
    steps = []
    while fit.k > 2:
        first, second = np.triu_indices(fit.k, 1)
        radii = np.sqrt(_spreads(x, fit))
        apart = np.maximum(distances(fit.centers, fit.centers)[first, second], 1e-300)
        closeness = (radii[first] + radii[second]) / apart
        by_reach = EVEN_SEPARATION / np.maximum(separations_of_pairs(x, fit.labels)[first, second], 1e-300)
        closeness = np.minimum(closeness, by_reach)
        pair = closeness.argmax()
        if closeness[pair] * least_times_radii <= 1:
            break
        steps.append(f"Two close clusters, of {fit.sizes[first[pair]]:,} and {fit.sizes[second[pair]]:,}, were merged.")
        fit = _with_labels(x, fit, np.where(fit.labels == second[pair], first[pair], fit.labels))
    return fit, steps
