"""The compiled loops of k-means.

Each algorithm takes (x, centers, max_iterations), moves `centers` in place and returns
(labels, cost, iterations, converged). Rows are visited in order and ties go to the lower cluster, as in R.
They release the GIL, and draw no random numbers themselves, so threads cannot change a result.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numba import njit

from xlclust.arrays import Floats, Ints

Outcome = tuple[Ints, float, int, bool]

QUICK_STAGE_PASSES = 50


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """No fastmath: reordered sums would let the same data cluster differently on another processor."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # there is nowhere to write a cache, so each run compiles afresh
        compiled.enable_caching()
    return compiled


@kernel
def squared_distance(x: Floats, row: int, centers: Floats, cluster: int) -> float:
    total = 0.0
    for column in range(x.shape[1]):
        difference = x[row, column] - centers[cluster, column]
        total += difference * difference
    return total


@kernel
def draw_centers(x: Floats, centers: Floats, draws: Floats) -> None:
    """Fill the last len(draws) centres by k-means++, using one uniform draw for each."""
    n, k = len(x), len(centers)
    kept = k - len(draws)
    nearest = np.empty(n)
    for row in range(n):
        nearest[row] = np.inf if kept else 1.0
    for cluster in range(k):
        if cluster >= kept:
            total = 0.0
            for row in range(n):
                total += nearest[row]
            remaining = draws[cluster - kept] * total
            chosen = 0
            while chosen < n - 1 and remaining >= nearest[chosen]:
                remaining -= nearest[chosen]
                chosen += 1
            for column in range(x.shape[1]):
                centers[cluster, column] = x[chosen, column]
        if cluster < k - 1:
            for row in range(n):
                distance = squared_distance(x, row, centers, cluster)
                nearest[row] = min(distance, nearest[row]) if cluster else distance


@kernel
def _two_nearest(x: Floats, row: int, centers: Floats) -> tuple[int, int, float, float]:
    first, second, least, next_least = 0, 0, np.inf, np.inf
    for cluster in range(len(centers)):
        distance = squared_distance(x, row, centers, cluster)
        if distance < least:
            first, second, least, next_least = cluster, first, distance, least
        elif distance < next_least:
            second, next_least = cluster, distance
    return first, second, least, next_least


@kernel
def _fill_empty_clusters(x: Floats, labels: Ints, centers: Floats, sizes: Floats) -> None:
    """Count the clusters' rows, and give each empty one the row farthest from its own centre."""
    for cluster in range(len(centers)):
        sizes[cluster] = 0.0
    for row in range(len(x)):
        sizes[labels[row]] += 1.0
    for cluster in range(len(centers)):
        if sizes[cluster] == 0:
            farthest, greatest = 0, -1.0
            for row in range(len(x)):
                distance = squared_distance(x, row, centers, np.int64(labels[row]))
                if sizes[labels[row]] > 1 and distance > greatest:
                    farthest, greatest = row, distance
            sizes[labels[farthest]] -= 1.0
            labels[farthest] = cluster
            sizes[cluster] = 1.0


@kernel
def _take_means(x: Floats, labels: Ints, centers: Floats, sizes: Floats) -> None:
    _fill_empty_clusters(x, labels, centers, sizes)
    for cluster in range(len(centers)):
        for column in range(x.shape[1]):
            centers[cluster, column] = 0.0
    for row in range(len(x)):
        for column in range(x.shape[1]):
            centers[labels[row], column] += x[row, column]
    for cluster in range(len(centers)):
        for column in range(x.shape[1]):
            centers[cluster, column] /= sizes[cluster]


@kernel
def _settle(x: Floats, labels: Ints, centers: Floats, sizes: Floats) -> float:
    """Replace running means, which gather rounding error, by exact ones, and return the WCSS."""
    _take_means(x, labels, centers, sizes)
    wcss = 0.0
    for row in range(len(x)):
        wcss += squared_distance(x, row, centers, np.int64(labels[row]))
    return wcss


@kernel
def _move(x: Floats, row: int, target: int, labels: Ints, centers: Floats, sizes: Floats) -> None:
    source = labels[row]
    labels[row] = target
    sizes[source] -= 1.0
    sizes[target] += 1.0
    for column in range(x.shape[1]):
        centers[source, column] += (centers[source, column] - x[row, column]) / sizes[source]
        centers[target, column] += (x[row, column] - centers[target, column]) / sizes[target]


@kernel
def lloyd(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Lloyd's algorithm. Hamerly's bounds skip the rows whose nearest centre cannot have changed."""
    n, k = len(x), len(centers)
    labels, sizes, drift = np.empty(n, np.int32), np.empty(k), np.empty(k)
    margin = np.empty(n)  # at most the distance to the second nearest centre less that to the nearest
    before = np.empty((k, x.shape[1]))
    for row in range(n):
        first, _, least, next_least = _two_nearest(x, row, centers)
        labels[row], margin[row] = first, np.sqrt(next_least) * (1 - 1e-12) - np.sqrt(least)
    iterations, converged = 1, False
    means = np.empty((k, x.shape[1]))
    stale = True
    while iterations < max_iterations and not converged:
        iterations += 1
        for cluster in range(k):
            for column in range(x.shape[1]):
                before[cluster, column] = centers[cluster, column]
                centers[cluster, column] = centers[cluster, column] if stale else means[cluster, column]
        if stale:
            _take_means(x, labels, centers, sizes)
        most = 0.0
        for cluster in range(k):
            drift[cluster] = np.sqrt(squared_distance(before, cluster, centers, cluster))
            most = max(most, drift[cluster])
            for column in range(x.shape[1]):
                means[cluster, column] = centers[cluster, column]
            if stale and sizes[cluster] == 1:
                most = np.inf  # it may have been given a row whose margin no longer holds
        converged, stale = True, False
        for row in range(n):
            margin[row] -= drift[labels[row]] + most
            if margin[row] > 0:
                continue
            first, _, least, next_least = _two_nearest(x, row, centers)
            margin[row] = np.sqrt(next_least) * (1 - 1e-12) - np.sqrt(least)
            if first != labels[row]:
                converged = False
                stale = stale or sizes[labels[row]] == 1
                if stale:
                    labels[row] = first
                else:
                    _move(x, row, first, labels, means, sizes)
    return labels, _settle(x, labels, centers, sizes), iterations, converged


@kernel
def macqueen(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    labels, sizes = np.empty(len(x), np.int32), np.empty(len(centers))
    for row in range(len(x)):
        labels[row] = _two_nearest(x, row, centers)[0]
    _take_means(x, labels, centers, sizes)
    iterations, converged = 0, False
    while iterations < max_iterations and not converged:
        iterations, converged = iterations + 1, True
        for row in range(len(x)):
            nearest = _two_nearest(x, row, centers)[0]
            if nearest != labels[row] and sizes[labels[row]] > 1:
                _move(x, row, nearest, labels, centers, sizes)
                converged = False
    return labels, _settle(x, labels, centers, sizes), iterations, converged


@kernel
def _quick_stage(x: Floats, labels: Ints, runners_up: Ints, centers: Floats, sizes: Floats, passes: int) -> bool:
    """Try each row in its runner-up cluster until none moves. Return whether any did.

    A row is skipped until its two centres have travelled far enough to close the gap between its distances to them.
    """
    n, k = len(x), len(centers)
    before = np.empty((k, x.shape[1]))  # the centres when the pass began
    travelled, strayed, safe_until = np.empty(k), np.empty(k), np.empty(n)
    fewest = np.inf  # the bound holds while no cluster falls below this size
    for cluster in range(k):
        travelled[cluster], strayed[cluster], fewest = 0.0, 0.0, min(fewest, sizes[cluster] / 2)
    for row in range(n):
        safe_until[row] = -np.inf
    discount = max(0.0, 1 - 1 / fewest - 1e-9)  # allows for the clusters' sizes in the costs
    quiet, moved = 0, False
    for _ in range(passes):
        for cluster in range(k):
            travelled[cluster], strayed[cluster] = travelled[cluster] + strayed[cluster], 0.0
            for column in range(x.shape[1]):
                before[cluster, column] = centers[cluster, column]
        for row in range(n):
            quiet += 1
            own, other = np.int64(labels[row]), np.int64(runners_up[row])
            so_far, since = travelled[own] + travelled[other], strayed[own] + strayed[other]
            if so_far + since >= safe_until[row] and sizes[own] > 1:
                near, far = squared_distance(x, row, centers, own), squared_distance(x, row, centers, other)
                if far * sizes[other] / (sizes[other] + 1) < near * sizes[own] / (sizes[own] - 1):
                    _move(x, row, other, labels, centers, sizes)
                    runners_up[row], quiet, moved = own, 0, True
                    strayed[own] = np.sqrt(squared_distance(before, own, centers, own))
                    strayed[other] = np.sqrt(squared_distance(before, other, centers, other))
                    safe_until[row] = -np.inf
                    if sizes[own] < fewest:
                        for cluster in range(k):
                            travelled[cluster] = np.inf
                else:
                    safe_until[row] = so_far - since + discount * np.sqrt(far) - np.sqrt(near)
            if quiet == n:
                return moved
    return moved


@kernel
def _hartigan_wong(x: Floats, centers: Floats, max_iterations: int, quick_passes: int) -> Outcome:
    n, k = len(x), len(centers)
    labels, runners_up, sizes = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(k)
    for row in range(n):
        labels[row], runners_up[row], _, _ = _two_nearest(x, row, centers)
    _take_means(x, labels, centers, sizes)
    iterations, quiet, converged = 0, 0, False
    while iterations < max_iterations and not converged:
        iterations += 1
        for row in range(n):
            quiet += 1
            own = np.int64(labels[row])
            if sizes[own] > 1:
                cheapest, least = int(own), np.inf
                for cluster in range(k):
                    cost = squared_distance(x, row, centers, cluster) * sizes[cluster] / (sizes[cluster] + 1)
                    if cost < least and cluster != own:
                        cheapest, least = cluster, cost
                if least < squared_distance(x, row, centers, own) * sizes[own] / (sizes[own] - 1):
                    _move(x, row, cheapest, labels, centers, sizes)
                    runners_up[row], quiet = own, 0
                else:
                    runners_up[row] = cheapest
            if quiet == n:
                converged = True
                break
        if not converged:
            if _quick_stage(x, labels, runners_up, centers, sizes, quick_passes):
                quiet = 0
            converged = k == 2
    return labels, _settle(x, labels, centers, sizes), iterations, converged


def hartigan_wong(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    return _hartigan_wong(x, centers, max_iterations, QUICK_STAGE_PASSES)


def rough(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Hartigan-Wong cut short, for large random references: on them the rest of a fit gains only about 1%."""
    return _hartigan_wong(x, centers, 1, 5)


@kernel
def _median(values: Floats) -> float:
    """By selection, which reorders the values. numba's own median takes seconds to compile."""
    middle, low, high = len(values) // 2, 0, len(values) - 1
    while low < high:
        pivot, left, right = values[middle], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < middle else low, right if left > middle else high
    return values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2


@kernel
def medians(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Lloyd's algorithm for Manhattan distance, under which a cluster's best centre is its median."""
    n, k = len(x), len(centers)
    labels, sizes, members = np.full(n, -1, np.int32), np.empty(k), np.empty(n)
    iterations, converged, cost = 0, False, 0.0
    while iterations < max_iterations and not converged:
        iterations, converged, cost = iterations + 1, True, 0.0
        for row in range(n):
            nearest, least = 0, np.inf
            for cluster in range(k):
                distance = 0.0
                for column in range(x.shape[1]):
                    distance += abs(x[row, column] - centers[cluster, column])
                if distance < least:
                    nearest, least = cluster, distance
            converged, cost = converged and nearest == labels[row], cost + least
            labels[row] = nearest
        _fill_empty_clusters(x, labels, centers, sizes)
        for cluster in range(k):
            rows = np.flatnonzero(labels == cluster)
            for column in range(x.shape[1]):
                for position in range(len(rows)):
                    members[position] = x[rows[position], column]
                centers[cluster, column] = _median(members[: len(rows)])
    return labels, cost, iterations, converged


@kernel
def nearest_centers(x: Floats, centers: Floats) -> Ints:
    labels = np.empty(len(x), np.int32)
    for row in range(len(x)):
        labels[row] = _two_nearest(x, row, centers)[0]
    return labels


@kernel
def squares_to_centers(x: Floats, labels: Ints, centers: Floats) -> Floats:
    squares = np.empty(len(x))
    for row in range(len(x)):
        squares[row] = squared_distance(x, row, centers, np.int64(labels[row]))
    return squares


ALGORITHMS = {"hartigan-wong": hartigan_wong, "lloyd": lloyd, "macqueen": macqueen, "medians": medians, "rough": rough}
