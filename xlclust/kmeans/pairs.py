"""Sums over every pair of rows, for the validity indices. The distances are sorted once and serve every k.

Of the N pairs, Nw lie within a cluster and Nb between two. Of the Nw Nb combinations of one of each, s+ are concordant
(the pair within is the shorter) and s- discordant.
"""

import math

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.distances import distances, silhouettes_from_sums
from xlclust.runtime.compiling import kernel

TIE_TOLERANCE = 1e-12  # as a share of the greatest value


@kernel
def _scan(
    ordered: Floats, firsts: Ints, seconds: Ints, labels: Ints, tolerance: float
) -> tuple[float, float, float, float, float]:
    """Return s+, s-, the summed and the greatest within-cluster distance, and the least between clusters."""
    concordant = discordant = within_sum = greatest_within = 0.0
    least_between = np.inf
    passed = within_passed = 0  # the pairs shorter than the present one by more than a tie
    for pair in range(len(ordered)):
        distance = ordered[pair]
        while ordered[passed] < distance - tolerance:
            within_passed += labels[firsts[passed]] == labels[seconds[passed]]
            passed += 1
        within = labels[firsts[pair]] == labels[seconds[pair]]
        # Multiplying by 0 or 1 avoids a branch that the processor could not predict.
        discordant += within * (passed - within_passed)
        concordant += (1 - within) * within_passed
        within_sum += within * distance
        greatest_within = max(greatest_within, within * distance)
        if distance < least_between and not within:
            least_between = distance
    return concordant, discordant, within_sum, greatest_within, least_between


def _ascending_order(distances: Floats) -> Ints:
    """As np.argsort, but twice as fast, since sorting values is much quicker than sorting their positions.

    Numbers that are not negative sort as their bits do. So each one's last bits are given over to its position, and
    only those that are equal without these bits need a second sort.
    """
    bits = len(distances).bit_length()
    keys = distances.view(np.int64) >> bits << bits | np.arange(len(distances))
    keys.sort()
    order = keys & ((1 << bits) - 1)
    is_as_the_next = np.diff(keys >> bits) == 0
    unsettled = np.flatnonzero(np.append(is_as_the_next, False) | np.append(False, is_as_the_next))
    order[unsettled] = order[unsettled][np.argsort(distances[order[unsettled]])]
    return order


class Pairs:
    """All distances between the rows of `x`: about 16 n² bytes."""

    def __init__(self, x: Floats) -> None:
        self.matrix = distances(x, x)
        upper = ~np.tri(len(x), dtype=bool)
        flat = self.matrix[upper]
        order = _ascending_order(flat)
        self.ordered = flat[order]
        positions = np.broadcast_to(np.arange(len(x), dtype=np.int16), upper.shape)
        # The two rows of each ordered pair.
        self.firsts = positions.T[upper][order]
        self.seconds = positions[upper][order]
        self.total = self.ordered.sum()
        self.deviation = self.ordered.std()


class PairSums:
    """Of one partition."""

    def __init__(self, pairs: Pairs, labels: Ints) -> None:
        ordered = pairs.ordered
        sizes = np.bincount(labels)
        self.count = len(ordered)
        self.within_count = int(sizes @ (sizes - 1)) // 2
        self.deviation = pairs.deviation
        scan = _scan(ordered, pairs.firsts, pairs.seconds, labels.astype(np.int32), TIE_TOLERANCE * ordered[-1])
        # As numpy's floats, which may be divided by zero.
        self.concordant, self.discordant, self.within_sum, self.greatest_within, self.least_between = np.array(scan)
        between_count = self.count - self.within_count
        self.surplus = self.concordant - self.discordant
        self.combinations = float(self.within_count) * between_count
        self.pairs_of_pairs = math.comb(self.count, 2)
        self.least_sum = ordered[: self.within_count].sum()
        self.greatest_sum = ordered[between_count:].sum()
        with np.errstate(divide="ignore", invalid="ignore"):
            self.within_mean = self.within_sum / self.within_count
            self.between_mean = (pairs.total - self.within_sum) / between_count
        to_clusters = pairs.matrix @ np.eye(len(sizes))[labels]
        self.silhouette = silhouettes_from_sums(to_clusters, labels, sizes, sizes[labels] - 1).mean()
