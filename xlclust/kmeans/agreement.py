"""How far two partitions of the same rows agree."""

import numpy as np

from xlclust.basics.arrays import Floats, Ints


def cross_table(first: Ints, second: Ints, k: int = 1) -> Floats:
    """The `first` clusters by the `second`: how many rows each two share. It is at least k by k."""
    height = int(first.max(initial=k - 1)) + 1
    width = int(second.max(initial=k - 1)) + 1
    counts = np.bincount(first * width + second, minlength=height * width)
    return counts.reshape(height, width).astype(float)


def share_placed_alike(first: Ints, second: Ints) -> float:
    """The share of the rows that are in the commonest `second` cluster of their `first` one."""
    return float(cross_table(first, second).max(axis=1).sum() / len(first))


def adjusted_rand_index(table: Floats) -> float:
    """From a cross table: 1 for the same partition, and about 0 for unrelated ones (Hubert and Arabie 1985)."""

    def pairs(counts: Floats) -> float:
        return float((counts * (counts - 1) / 2).sum())

    in_first = pairs(table.sum(axis=1))
    in_second = pairs(table.sum(axis=0))
    by_chance = in_first * in_second / pairs(table.sum(keepdims=True))
    at_most = (in_first + in_second) / 2
    return 1.0 if at_most == by_chance else (pairs(table) - by_chance) / (at_most - by_chance)
