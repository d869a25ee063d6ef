"""Whether clusters merely slice the rows along one direction, as small, medium and large do."""

from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.distances import cluster_means
from xlclust.kmeans.scaling import constant_columns
from xlclust.kmeans.structure import EVEN_SEPARATION

IN_A_LINE = 0.85  # the share of the centres' spread that lies along one direction
GOES_WITH_IT = 0.6  # a variable's correlation with that direction
MOST_VARIABLES = 0.75  # the share that rise together, when it is size


@dataclass(frozen=True)
class Direction:
    rising: list[int]  # the variables that go with it, the closest first
    falling: list[int]
    is_size: bool


def sliced_direction(x: Floats, labels: Ints, separations: Floats) -> Direction | None:
    """None unless the centres lie in a line, with no gap between any two."""
    if len(separations) < 2 or x.shape[1] < 2 or separations.max() > EVEN_SEPARATION:
        return None
    labels = np.unique(labels, return_inverse=True)[1]
    x = x - x.mean(axis=0)
    weighted_centers = cluster_means(x, labels) * np.sqrt(np.bincount(labels))[:, None]
    _, spreads, directions = np.linalg.svd(weighted_centers, full_matrices=False)
    if spreads[0] ** 2 < IN_A_LINE * (spreads**2).sum():
        return None

    along = x @ directions[0]
    varying = ~constant_columns(x)
    correlations = along @ x / (len(x) * along.std() * np.where(varying, x.std(axis=0), np.inf))
    correlations *= np.sign(correlations.sum()) or 1
    closest_first = np.argsort(-np.abs(correlations), kind="stable")
    named = [at for at in closest_first.tolist() if abs(correlations[at]) >= GOES_WITH_IT] or [int(closest_first[0])]
    rising = [at for at in named if correlations[at] > 0]
    falling = [at for at in named if correlations[at] < 0]
    return Direction(rising, falling, is_size=not falling and len(rising) >= MOST_VARIABLES * varying.sum())
