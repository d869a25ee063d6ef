"""Cluster details: a row for each variable of each cluster at each k."""

from collections.abc import Iterator

import numpy as np

from xlclust.analysis import Analysis
from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.distances import cluster_means
from xlclust.report.columns import Column
from xlclust.report.sheet import Sheet
from xlclust.runtime.threads import in_parallel, threads_for_copies_of

MOST_ROWS = 200_000


def _sums_of_squares(x: Floats, labels: Ints, sizes: Ints) -> Floats:
    """(k, variables): the squared deviations of each cluster's rows of x from their mean, summed."""
    deviations = cluster_means(x, labels).take(labels, axis=0)
    deviations -= x
    return cluster_means(np.square(deviations, out=deviations), labels) * sizes[:, None]


def _columns(analysis: Analysis) -> Iterator[Column]:
    model = analysis.model
    study = analysis.clustering.study
    fits = study.fits.values()
    width = len(model.variables)
    centers = np.vstack([fit.centers for fit in fits])
    sizes = np.concatenate([fit.sizes for fit in fits])
    squares = np.vstack(
        in_parallel(
            lambda fit: _sums_of_squares(study.x, fit.labels, fit.sizes), fits, threads_for_copies_of(study.x.size)
        )
    )
    yield Column("k", "The number of clusters", np.repeat([fit.k for fit in fits for _ in range(fit.k)], width))
    numbers = [number for fit in fits for number in range(1, fit.k + 1)]
    yield Column("Cluster at k", "Its number in that fit", np.repeat(numbers, width))
    yield Column("Size", "How many members it has", np.repeat(sizes, width))
    yield Column("Variable", "Each one clustered", model.variables * len(centers))
    yield Column("Center", "Unscaled; a feature is on its scale for clustering", model.scaling.undo(centers).ravel())
    yield Column("Scaled center", "As k-means saw it", centers.ravel())
    yield Column("Sum of squares", "Of the members about their mean, scaled", squares.ravel())
    starts = np.vstack([fit.initial_centers for fit in fits])
    yield Column("Initial center", "Where the winning run began, scaled", starts.ravel())


def _fits_a_sheet(analysis: Analysis) -> bool:
    if not analysis.has_diagnostics:
        return False
    largest_k = analysis.clustering.study.ks[-1]
    clusters_in_all_fits = sum(range(1, largest_k + 1))
    return clusters_in_all_fits * len(analysis.model.variables) <= MOST_ROWS


def _notes(analysis: Analysis) -> Iterator[str]:
    if analysis.has_diagnostics and not _fits_a_sheet(analysis):
        yield "There are too many variables and clusters for a Cluster details sheet, so there is none."


_HINT = (
    "Every fit that was tried: each cluster's size and, for each variable, its centre and sum of squares. The initial "
    "centre, in scaled units, is where the winning run began."
)
SHEETS = [
    Sheet(
        name="Cluster details",
        tab=120,
        analysis=Analysis,
        hint=_HINT,
        columns=_columns,
        applies=_fits_a_sheet,
        notes=_notes,
        purpose="Every centre of every fit",
    )
]
