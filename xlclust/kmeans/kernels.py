"""The compiled loops of k-means.

Each algorithm takes (x, centers, max_iterations), moves `centers` in place and returns
(labels, cost, iterations, converged). `x` is n rows by columns, `centers` is k clusters by columns, `labels` holds each
row's cluster and `sizes` each cluster's count of rows. The WCSS is the within-cluster sum of squares.

Rows are visited in order and ties go to the lower cluster, as in R's `kmeans`, whose results the tests compare.
The loops release the GIL, and draw no random numbers themselves, so threads cannot change a result.
"""

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.distance_kernels import (
    copy_to_lane,
    fill_squares,
    in_lanes,
    nearest_centers,
    squared_distance,
    two_distances,
    two_nearest,
)
from xlclust.runtime.compiling import kernel, step

Outcome = tuple[Ints, float, int, bool]

QUICK_STAGE_PASSES = 50  # a cap, since rounding could move rows back and forth for ever
ROUGH_ITERATIONS = 1
ROUGH_QUICK_STAGE_PASSES = 5


@step
def _weighted_choice(weights: Floats, draw: float) -> int:
    """The position at which the running sum of the weights passes the share `draw` of their total."""
    total = 0.0
    for row in range(len(weights)):
        total += weights[row]
    remaining = draw * total
    chosen = 0
    while chosen < len(weights) - 1 and remaining >= weights[chosen]:
        remaining -= weights[chosen]
        chosen += 1
    return chosen


@kernel
def draw_centers(x: Floats, centers: Floats, draws: Floats) -> None:
    """Fill the last len(draws) centres by k-means++, using one uniform draw for each.

    A row's chance is proportional to its squared distance from the nearest centre so far. For the very first centre
    all rows have the same chance.
    """
    n = len(x)
    k = len(centers)
    kept = k - len(draws)
    nearest = np.empty(n)
    by_column, squares = in_lanes(centers[:kept])
    for row in range(n):
        nearest[row] = two_nearest(x, row, kept, by_column, squares)[2] if kept else 1.0
    # From here the rows are in the lanes, and are measured against one new centre at a time.
    by_column, squares = in_lanes(x if len(draws) > 1 else x[:0])  # the last centre drawn needs no distances
    for cluster in range(kept, k):
        chosen = _weighted_choice(nearest, draws[cluster - kept])
        for column in range(x.shape[1]):
            centers[cluster, column] = x[chosen, column]
        if cluster < k - 1:
            fill_squares(centers, cluster, by_column, squares)
            for row in range(n):
                nearest[row] = min(squares[row], nearest[row]) if cluster else squares[row]


@step
def _copy(source: Floats, target: Floats) -> None:
    for cluster in range(len(source)):
        for column in range(source.shape[1]):
            target[cluster, column] = source[cluster, column]


@step
def _fill_empty_clusters(x: Floats, labels: Ints, centers: Floats, sizes: Floats) -> None:
    """Count the clusters' rows, and give each empty one the row farthest from its own centre."""
    for cluster in range(len(centers)):
        sizes[cluster] = 0.0
    for row in range(len(x)):
        sizes[labels[row]] += 1.0
    for cluster in range(len(centers)):
        if sizes[cluster] == 0:
            farthest = 0
            greatest = -1.0
            for row in range(len(x)):
                distance = squared_distance(x, row, centers, np.int64(labels[row]))
                if sizes[labels[row]] > 1 and distance > greatest:
                    farthest = row
                    greatest = distance
            sizes[labels[farthest]] -= 1.0
            labels[farthest] = cluster
            sizes[cluster] = 1.0


@kernel
def add_up(x: Floats, labels: Ints, sums: Floats) -> None:
    """Set `sums`, clusters by columns, to the totals of each cluster's rows."""
    for cluster in range(len(sums)):
        for column in range(x.shape[1]):
            sums[cluster, column] = 0.0
    for row in range(len(x)):
        for column in range(x.shape[1]):
            sums[labels[row], column] += x[row, column]


@step
def _take_means(x: Floats, labels: Ints, centers: Floats, sizes: Floats) -> None:
    _fill_empty_clusters(x, labels, centers, sizes)
    add_up(x, labels, centers)
    for cluster in range(len(centers)):
        for column in range(x.shape[1]):
            centers[cluster, column] /= sizes[cluster]


@step
def _settle(x: Floats, labels: Ints, centers: Floats, sizes: Floats) -> float:
    """Replace running means, which gather rounding error, by exact ones, and return the WCSS."""
    _take_means(x, labels, centers, sizes)
    wcss = 0.0
    for row in range(len(x)):
        wcss += squared_distance(x, row, centers, np.int64(labels[row]))
    return wcss


@step
def _move(x: Floats, row: int, target: int, labels: Ints, centers: Floats, sizes: Floats) -> None:
    """Put the row in the `target` cluster, and update both clusters' sizes and running means."""
    source = labels[row]
    labels[row] = target
    sizes[source] -= 1.0
    sizes[target] += 1.0
    for column in range(x.shape[1]):
        centers[source, column] += (centers[source, column] - x[row, column]) / sizes[source]
        centers[target, column] += (x[row, column] - centers[target, column]) / sizes[target]


@step
def _margin(least: float, next_least: float) -> float:
    """From a row's two least squared distances, how much nearer the nearest centre is. A shade less, for rounding."""
    return np.sqrt(next_least) * (1 - 1e-12) - np.sqrt(least)


@kernel
def lloyd(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Lloyd's algorithm: give every row to its nearest centre, take the means, and repeat until no row moves.

    Hamerly's bounds skip the rows whose nearest centre cannot have changed: a row's margin shrinks by no more than the
    drift of its own centre plus the greatest drift of any.
    """
    n = len(x)
    k = len(centers)
    labels = np.empty(n, np.int32)
    sizes = np.empty(k)
    drift = np.empty(k)
    margin = np.empty(n)  # at most the distance to the second nearest centre less that to the nearest
    before = np.empty((k, x.shape[1]))
    by_column, squares = in_lanes(centers)
    for row in range(n):
        first, _, least, next_least = two_nearest(x, row, k, by_column, squares)
        labels[row] = first
        margin[row] = _margin(least, next_least)

    means = np.empty((k, x.shape[1]))  # follow the rows as they move, and become the next centres
    stale = True  # the means must be taken afresh: at first, and once a cluster has lost its last row
    iterations = 1
    converged = False
    while iterations < max_iterations and not converged:
        iterations += 1
        _copy(centers, before)
        if stale:
            _take_means(x, labels, centers, sizes)
            _copy(centers, means)
        else:
            _copy(means, centers)

        greatest_drift = 0.0
        for cluster in range(k):
            drift[cluster] = np.sqrt(squared_distance(before, cluster, centers, cluster))
            greatest_drift = max(greatest_drift, drift[cluster])
            copy_to_lane(centers, cluster, by_column)
            if stale and sizes[cluster] == 1:
                greatest_drift = np.inf  # it may have been given a row whose margin no longer holds

        converged = True
        stale = False
        for row in range(n):
            margin[row] -= drift[labels[row]] + greatest_drift
            if margin[row] > 0:
                continue
            first, _, least, next_least = two_nearest(x, row, k, by_column, squares)
            margin[row] = _margin(least, next_least)
            if first != labels[row]:
                converged = False
                if stale or sizes[labels[row]] == 1:
                    stale = True
                    labels[row] = first
                else:
                    _move(x, row, first, labels, means, sizes)
    return labels, _settle(x, labels, centers, sizes), iterations, converged


@kernel
def macqueen(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """MacQueen's algorithm: move each row in turn to its nearest centre, and update both means at once."""
    labels = nearest_centers(x, centers)
    sizes = np.empty(len(centers))
    k = len(centers)
    _take_means(x, labels, centers, sizes)
    by_column, squares = in_lanes(centers)
    iterations = 0
    converged = False
    while iterations < max_iterations and not converged:
        iterations += 1
        converged = True
        for row in range(len(x)):
            nearest = two_nearest(x, row, k, by_column, squares)[0]
            own = np.int64(labels[row])
            if nearest != own and sizes[own] > 1:
                _move(x, row, nearest, labels, centers, sizes)
                copy_to_lane(centers, own, by_column)
                copy_to_lane(centers, nearest, by_column)
                converged = False
    return labels, _settle(x, labels, centers, sizes), iterations, converged


@step
def _cost_of_joining(square: float, size: float) -> float:
    """The rise in WCSS when a cluster of `size` rows gains one at this squared distance from its mean."""
    return square * size / (size + 1)


@step
def _saving_by_leaving(square: float, size: float) -> float:
    """The fall in WCSS when a cluster of `size` rows loses one at this squared distance from its mean."""
    return square * size / (size - 1)


@step
def _quick_stage(x: Floats, labels: Ints, runners_up: Ints, centers: Floats, sizes: Floats, passes: int) -> bool:
    """Try each row in its runner-up cluster until none moves. Return whether any did.

    A row is skipped until its two centres have travelled far enough to close the gap between its distances to them.
    """
    n = len(x)
    k = len(centers)
    before = np.empty((k, x.shape[1]))  # the centres when the pass began
    travelled = np.empty(k)  # by each centre in the earlier passes
    strayed = np.empty(k)  # from `before`, in this pass
    safe_until = np.empty(n)  # how far a row's two centres may travel in all before it must be tried again
    fewest = np.inf  # the bound holds while no cluster falls below this size
    for cluster in range(k):
        travelled[cluster] = 0.0
        strayed[cluster] = 0.0
        fewest = min(fewest, sizes[cluster] / 2)
    for row in range(n):
        safe_until[row] = -np.inf
    discount = max(0.0, 1 - 1 / fewest - 1e-9)  # allows for the clusters' sizes in the costs
    quiet = 0  # rows visited since the last move
    moved = False
    for _ in range(passes):
        _copy(centers, before)
        for cluster in range(k):
            travelled[cluster] += strayed[cluster]
            strayed[cluster] = 0.0
        for row in range(n):
            quiet += 1
            own = np.int64(labels[row])
            other = np.int64(runners_up[row])
            so_far = travelled[own] + travelled[other]
            since = strayed[own] + strayed[other]
            if so_far + since >= safe_until[row] and sizes[own] > 1:
                near, far = two_distances(x, row, row, centers, own, other)
                if _cost_of_joining(far, sizes[other]) < _saving_by_leaving(near, sizes[own]):
                    _move(x, row, other, labels, centers, sizes)
                    runners_up[row] = own
                    quiet = 0
                    moved = True
                    own_square, other_square = two_distances(before, own, other, centers, own, other)
                    strayed[own] = np.sqrt(own_square)
                    strayed[other] = np.sqrt(other_square)
                    safe_until[row] = -np.inf
                    if sizes[own] < fewest:
                        for cluster in range(k):
                            travelled[cluster] = np.inf
                else:
                    safe_until[row] = so_far - since + discount * np.sqrt(far) - np.sqrt(near)
            if quiet == n:
                return moved
    return moved


@step
def _full_pass(x: Floats, labels: Ints, runners_up: Ints, centers: Floats, sizes: Floats, quiet: int) -> int:
    """Move each row to the cluster that is cheapest to join, if that lowers the WCSS. Else that is its runner-up.

    `quiet` counts the rows visited since the last move, and is returned. The pass ends early once that is all of them.
    """
    by_column, squares = in_lanes(centers)
    joining = sizes / (sizes + 1)  # saves a division for each row and cluster
    for row in range(len(x)):
        quiet += 1
        own = np.int64(labels[row])
        if sizes[own] > 1:
            fill_squares(x, row, by_column, squares)
            saving = _saving_by_leaving(squares[own], sizes[own])
            squares[own] = np.inf
            cheapest = int(own)
            least = np.inf
            for cluster in range(len(centers)):
                cost = squares[cluster] * joining[cluster]
                cheapest = cluster if cost < least else cheapest
                least = min(least, cost)
            if _cost_of_joining(squares[cheapest], sizes[cheapest]) < saving:
                _move(x, row, cheapest, labels, centers, sizes)
                for changed in (own, cheapest):
                    joining[changed] = sizes[changed] / (sizes[changed] + 1)
                    copy_to_lane(centers, changed, by_column)
                runners_up[row] = own
                quiet = 0
            else:
                runners_up[row] = cheapest
        if quiet == len(x):
            break
    return quiet


@kernel
def _hartigan_wong(x: Floats, centers: Floats, max_iterations: int, quick_passes: int) -> Outcome:
    n = len(x)
    k = len(centers)
    labels = np.empty(n, np.int32)
    runners_up = np.empty(n, np.int32)
    sizes = np.empty(k)
    by_column, squares = in_lanes(centers)
    for row in range(n):
        labels[row], runners_up[row], _, _ = two_nearest(x, row, k, by_column, squares)
    _take_means(x, labels, centers, sizes)
    iterations = 0
    quiet = np.int64(0)  # for a plain 0, numba would compile the full pass a second time
    converged = False
    while iterations < max_iterations and not converged:
        iterations += 1
        quiet = _full_pass(x, labels, runners_up, centers, sizes, quiet)
        converged = quiet == n
        if not converged:
            if _quick_stage(x, labels, runners_up, centers, sizes, quick_passes):
                quiet = np.int64(0)
            converged = k == 2  # the runner-up is then the only other cluster
    return labels, _settle(x, labels, centers, sizes), iterations, converged


def hartigan_wong(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Hartigan and Wong's algorithm (AS 136, without its live sets): move single rows while that lowers the WCSS.

    An iteration is a full pass, which tries each row in every cluster, and a quick stage, which tries its runner-up.
    """
    return _hartigan_wong(x, centers, max_iterations, QUICK_STAGE_PASSES)


def rough(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Hartigan-Wong cut short, for large random references: on them the rest of a fit gains only about 1%."""
    return _hartigan_wong(x, centers, ROUGH_ITERATIONS, ROUGH_QUICK_STAGE_PASSES)


@step
def _take_medians(ordered: Floats, order: Ints, labels: Ints, centers: Floats, sizes: Floats) -> None:
    """Walks up each sorted column, counting each cluster's members to the middle.

    `ordered` and `order` are columns by rows: the sorted values, and the rows that they came from.
    """
    to_go = np.empty(len(centers), np.int64)
    for column in range(len(order)):
        for cluster in range(len(centers)):
            to_go[cluster] = sizes[cluster] + 1
            centers[cluster, column] = 0.0
        for place in range(len(labels)):
            cluster = labels[order[column, place]]
            to_go[cluster] -= 2
            if -1 <= to_go[cluster] <= 1:  # at 1 and -1 for an even number, and at 0 for an odd one
                centers[cluster, column] += ordered[column, place] / (1 + abs(to_go[cluster]))


@step
def _assign_by_manhattan(by_column: Floats, centers: Floats, labels: Ints, least: Floats, distances: Floats) -> None:
    """Set each row's nearest centre in `labels`, and its distance in `least`. `distances` is room to work in."""
    least[:] = np.inf
    for cluster in range(len(centers)):
        distances[:] = 0.0
        for column in range(len(by_column)):
            values = by_column[column]
            center = centers[cluster, column]
            for row in range(len(labels)):
                distances[row] += abs(values[row] - center)
        for row in range(len(labels)):
            labels[row] = cluster if distances[row] < least[row] else labels[row]
            least[row] = min(distances[row], least[row])


@kernel
def _medians(x: Floats, by_column: Floats, ordered: Floats, order: Ints, centers: Floats, most: int) -> Outcome:
    n = len(x)
    labels = np.zeros(n, np.int32)
    before = np.full(n, -1, np.int32)
    sizes = np.empty(len(centers))
    least = np.empty(n)
    distances = np.empty(n)
    iterations = 0
    converged = False
    cost = 0.0
    while iterations < most and not converged:
        iterations += 1
        _assign_by_manhattan(by_column, centers, labels, least, distances)
        converged = True
        cost = 0.0
        for row in range(n):
            cost += least[row]
            if labels[row] != before[row]:
                converged = False
        _fill_empty_clusters(x, labels, centers, sizes)
        _take_medians(ordered, order, labels, centers, sizes)
        for row in range(n):
            before[row] = labels[row]
    return labels, cost, iterations, converged


def medians(x: Floats, centers: Floats, max_iterations: int) -> Outcome:
    """Lloyd's algorithm for Manhattan distance, under which a cluster's best centre is its median."""
    by_column = x.T.copy()
    order = np.argsort(by_column)
    ordered = np.take_along_axis(by_column, order, axis=1)
    return _medians(x, by_column, ordered, order, centers, max_iterations)


ALGORITHMS = {"hartigan-wong": hartigan_wong, "lloyd": lloyd, "macqueen": macqueen, "medians": medians, "rough": rough}
