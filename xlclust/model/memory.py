"""Lets a fresh fit keep an earlier model's numbers, and with them its colours."""

from dataclasses import replace

import numpy as np

from xlclust.arrays import Ints
from xlclust.kmeans.agreement import cross_table
from xlclust.model.clustering import Clustering
from xlclust.model.model import Model


def numbered_as_before(model: Model, clustering: Clustering, before: Ints) -> tuple[Model, Clustering]:
    """`before` holds each row's earlier cluster, or -1. The matching that moves the fewest rows is taken."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only a rebuild needs it

    fit, known = clustering.fit, before >= 0
    overlaps = cross_table(before[known], fit.labels[known], fit.k)[: fit.k]
    order = linear_sum_assignment(overlaps, maximize=True)[1]
    if (order == np.arange(fit.k)).all():
        return model, clustering
    renumbered = fit.in_order(order)
    study = clustering.study if clustering.tidying else clustering.study.with_settled(renumbered)
    return replace(model, centers=renumbered.centers), replace(clustering, fit=renumbered, study=study)
