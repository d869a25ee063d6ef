"""Rows and Clusters, the same columns for the representatives, and Rows at every k."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xlclust.analysis import TableAnalysis
from xlclust.basics.arrays import Ints
from xlclust.kmeans.distances import distances_to_own_center
from xlclust.report.columns import Column, family
from xlclust.report.common_columns import TYPICAL
from xlclust.report.sheet import Sheet, always

MOST_CELLS_AT_EVERY_K = 300_000


def _numbers(analysis: TableAnalysis, rows: Ints | slice) -> Column:
    return Column("Row", "Its number on the input sheet", analysis.table.row_numbers[rows])


def _columns(analysis: TableAnalysis, rows: Ints | slice = slice(None)) -> Iterator[Column]:
    clustering = analysis.clustering
    table = analysis.table
    notes = np.full(len(analysis.clusters), None)
    reasons = table.skipped | table.estimated | analysis.set_aside
    notes[list(reasons)] = list(reasons.values())
    names = np.array(analysis.model.names, dtype=object)[clustering.fit.labels]
    yield _numbers(analysis, rows)
    yield Column("Cluster", "A number, or `Unclustered`", analysis.clusters[rows], "cluster")
    yield Column("Distance to center", "In scaled units", analysis.by_item(clustering.distances)[rows])
    silhouettes = clustering.silhouettes if analysis.has_diagnostics else np.nan
    yield Column("Silhouette", "From -1 to 1: how well it fits", analysis.by_item(silhouettes)[rows])
    yield from family("The input's columns", "As read", {name: cells[rows] for name, cells in table.columns.items()})
    yield Column("Note", "Why it is `Unclustered`, or what was estimated", pd.Series(notes[rows], dtype=object))
    yield Column(
        "Cluster Name", "The name of its cluster", pd.Series(analysis.by_item(names, None)[rows], dtype=object)
    )
    yield Column("Nearest cluster", "For a row in none, by the numbers that it has", analysis.nearest[rows], "cluster")


def _at_every_k(analysis: TableAnalysis) -> Iterator[Column]:
    x = analysis.clustering.x
    order = np.argsort(analysis.clustering.rows)
    fits = [fit for fit in analysis.clustering.study.fits.values() if fit.k > 1]
    labels = {f"Cluster at k = {fit.k}": fit.labels[order] + 1 for fit in fits}
    away = {f"Distance at k = {fit.k}": distances_to_own_center(x, fit.labels, fit.centers)[order] for fit in fits}
    scaled = {f"Scaled {name}": column for name, column in zip(analysis.model.variables, x[order].T, strict=True)}
    yield _numbers(analysis, analysis.clustering.rows[order])
    yield from family("Cluster at each k", "In the plain fit", labels)
    yield from family("Distance at each k", "To that cluster's centre", away)
    yield from family("Each variable, scaled", "What k-means saw", scaled)


def _fits_a_sheet(analysis: TableAnalysis) -> bool:
    if not analysis.has_diagnostics:
        return False
    rows, variables = analysis.clustering.x.shape
    return rows * (variables + 2 * analysis.clustering.study.ks[-1]) <= MOST_CELLS_AT_EVERY_K


def _notes(analysis: TableAnalysis) -> Iterator[str]:
    if analysis.has_diagnostics and not _fits_a_sheet(analysis):
        yield "The table is too large for a sheet of its rows at every k, so there is none."


_HINT = (
    "A row for every row of the input, with its number there. A silhouette near 1 is a good fit; one below 0 lies "
    "nearer another cluster. The Note says why a row was left out, or what was estimated for it."
)
_K_HINT = "Each row's cluster and distance to its centre under every number of clusters tried, and its scaled values."
SHEETS = [
    Sheet(
        name="Rows and Clusters",
        tab=30,
        analysis=TableAnalysis,
        hint=_HINT,
        columns=_columns,
        applies=always,
        purpose="Every row's cluster",
    ),
    Sheet(
        name="Representatives",
        tab=40,
        analysis=TableAnalysis,
        hint=TYPICAL,
        columns=lambda each: _columns(each, each.representative_items),
        purpose="The most typical member of each cluster",
    ),
    Sheet(
        name="Rows at every k",
        tab=130,
        analysis=TableAnalysis,
        hint=_K_HINT,
        columns=_at_every_k,
        applies=_fits_a_sheet,
        notes=_notes,
        purpose="Every row's cluster at each number tried",
    ),
]
