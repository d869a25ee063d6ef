"""Ward's tree of the rows, as a second opinion on the clusters."""

from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.agreement import adjusted_rand_index, cross_table, share_placed_alike

MOST_LEAVES = 30


@dataclass(frozen=True)
class Branch:
    """A leaf, or the join of two branches."""

    place: float  # along the leaves, which stand at 1, 2, 3 and so on
    height: float  # Ward's distance at the join; 0 for a leaf
    size: int
    cluster: int | None  # the commonest among a leaf's rows. A join has one only if all its leaves have the same
    parts: tuple["Branch", ...] = ()

    def walk(self) -> list["Branch"]:
        """Itself and all below it, with the leaves from left to right."""
        return [self, *(branch for part in self.parts for branch in part.walk())]


@dataclass(frozen=True)
class Tree:
    top: Branch
    # Cut into as many groups as there are clusters:
    share_alike: float  # the rows that are in their group's commonest cluster
    adjusted_rand_index: float

    @property
    def leaves(self) -> list[Branch]:
        return [branch for branch in self.top.walk() if not branch.parts]


def ward_tree(x: Floats, labels: Ints) -> Tree:
    """Down to about 30 leaves, or two for each cluster if that is more."""
    from scipy.cluster import hierarchy  # slow to import, and only a table's report needs it

    joins = hierarchy.linkage(x, "ward")
    k = len(np.unique(labels))
    first_shown = 2 * len(x) - min(max(MOST_LEAVES, 2 * k), len(x))  # the joins are numbered from the lowest
    leaves: list[Branch] = []

    def branch(node: hierarchy.ClusterNode) -> Branch:
        if node.id < first_shown:
            commonest = int(np.bincount(labels[node.pre_order()]).argmax())
            leaves.append(Branch(place=len(leaves) + 1, height=0.0, size=node.count, cluster=commonest))
            return leaves[-1]
        left = branch(node.left)
        right = branch(node.right)
        return Branch(
            place=(left.place + right.place) / 2,
            height=node.dist,
            size=node.count,
            cluster=left.cluster if left.cluster == right.cluster else None,
            parts=(left, right),
        )

    groups = hierarchy.fcluster(joins, k, "maxclust") - 1
    return Tree(
        top=branch(hierarchy.to_tree(joins)),
        share_alike=share_placed_alike(groups, labels),
        adjusted_rand_index=adjusted_rand_index(cross_table(groups, labels)),
    )
