"""The compiled loops that measure Euclidean distances. `x` is rows by columns, and `centers` clusters by columns."""

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.lanes import LANES, fill_lanes
from xlclust.runtime.compiling import kernel, step

ROWS_IN_CACHE = 400


@step
def squared_distance(x: Floats, row: int, centers: Floats, cluster: int) -> float:
    total = 0.0
    for column in range(x.shape[1]):
        difference = x[row, column] - centers[cluster, column]
        total += difference * difference
    return total


@step
def two_distances(x: Floats, row: int, other_row: int, centers: Floats, one: int, other: int) -> tuple[float, float]:
    """Squared, and side by side: a sum must wait for its own last step, but not for the other's."""
    first = second = 0.0
    for column in range(x.shape[1]):
        first += (x[row, column] - centers[one, column]) ** 2
        second += (x[other_row, column] - centers[other, column]) ** 2
    return first, second


@step
def in_lanes(centers: Floats) -> tuple[Floats, Floats]:
    """The centres by column, and room for a row's squared distances to them."""
    vectors = (len(centers) + LANES - 1) // LANES
    width = vectors * LANES
    by_column = np.zeros((centers.shape[1], width))
    for cluster in range(len(centers)):
        copy_to_lane(centers, cluster, by_column)
    return by_column, np.empty(width)


@step
def copy_to_lane(centers: Floats, cluster: int, by_column: Floats) -> None:
    for column in range(centers.shape[1]):
        by_column[column, cluster] = centers[cluster, column]


@step
def fill_squares(x: Floats, row: int, by_column: Floats, squares: Floats) -> None:
    """Set `squares` to the row's squared distances to the centres. The last two arguments come from `in_lanes`."""
    for lane in range(0, len(squares), LANES):
        fill_lanes(x, row, by_column, squares, lane)


@step
def two_nearest(x: Floats, row: int, k: int, by_column: Floats, squares: Floats) -> tuple[int, int, float, float]:
    """The row's nearest and second nearest of the k centres, and its squared distances to them."""
    fill_squares(x, row, by_column, squares)
    first = 0
    second = 0
    least = np.inf
    next_least = np.inf
    for cluster in range(k):  # without branches, which the processor would guess wrong
        square = squares[cluster]
        second = cluster if square < next_least else second
        second = first if square < least else second
        first = cluster if square < least else first
        next_least = min(next_least, max(least, square))
        least = min(least, square)
    return first, second, least, next_least


@kernel
def nearest_centers(x: Floats, centers: Floats) -> Ints:
    labels = np.empty(len(x), np.int32)
    k = len(centers)
    by_column, squares = in_lanes(centers)
    for row in range(len(x)):
        labels[row] = two_nearest(x, row, k, by_column, squares)[0]
    return labels


@kernel
def distances(rows: Floats, others: Floats) -> Floats:
    matrix = np.empty((len(rows), len(others)))
    by_column, squares = in_lanes(others)
    for row in range(len(rows)):
        fill_squares(rows, row, by_column, squares)
        for other in range(len(others)):
            matrix[row, other] = np.sqrt(squares[other])
    return matrix


@kernel
def to_nearest(rows: Floats, others: Floats, count: int) -> Floats:
    """Rows by `count`: each row's distances to the nearest so many others, kept in order by insertion."""
    least = np.full((len(rows), count), np.inf)
    for first in range(0, len(others), ROWS_IN_CACHE):
        part = others[first : first + ROWS_IN_CACHE]
        by_column, squares = in_lanes(part)
        for row in range(len(rows)):
            fill_squares(rows, row, by_column, squares)
            for other in range(len(part)):
                place = count - 1
                if squares[other] < least[row, place]:
                    while place and squares[other] < least[row, place - 1]:
                        least[row, place] = least[row, place - 1]
                        place -= 1
                    least[row, place] = squares[other]
    return np.sqrt(least)


@kernel
def squares_to_centers(x: Floats, labels: Ints, centers: Floats) -> Floats:
    squares = np.empty(len(x))
    for row in range(len(x)):
        squares[row] = squared_distance(x, row, centers, np.int64(labels[row]))
    return squares
