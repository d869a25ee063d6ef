"""Clusters."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from xlclust.analysis import Analysis, DemandAnalysis
from xlclust.basics.arrays import Floats
from xlclust.kmeans import stability
from xlclust.kmeans.distances import distances, mean_by_cluster
from xlclust.model.clustering import Clustering
from xlclust.report import cluster_charts
from xlclust.report.cell_looks import fitted_widths
from xlclust.report.columns import Column, family
from xlclust.report.common_columns import numbered
from xlclust.report.contents import Contents, Tables
from xlclust.report.page import Page
from xlclust.report.plot_data import plotted_rows
from xlclust.report.sheet import Sheet

PLOT_HEIGHT = 480
PROFILE_HEIGHT = 340
HISTORY_HEIGHT = 330
HISTORY_ROWS_PER_PAGE = 4
MOST_CLUSTERS_BESIDE_THE_PLOT = 8  # on one printed page
ROWS_AT_ONCE = 100_000


def _mean_distance_to_other_centers(clustering: Clustering) -> Floats:
    """For each of the n rows: (its distances to all k centres, summed, less that to its own) / (k - 1)."""
    x = clustering.x
    fit = clustering.fit
    parts = np.split(x, range(ROWS_AT_ONCE, len(x), ROWS_AT_ONCE))
    to_all = np.concatenate([distances(part, fit.centers).sum(axis=1) for part in parts])
    return (to_all - clustering.distances) / (fit.k - 1)


def _measures(clustering: Clustering, mean: Callable[[Floats], Any], farthest: Any) -> Iterator[Column]:
    """`mean` averages the rows' values, by cluster or over all."""
    own = clustering.distances
    to_others = _mean_distance_to_other_centers(clustering)
    yield Column("Average distance to center", "Of the members, in scaled units", mean(own))
    yield Column("Average distance to other centers", "Each member's mean distance to them, averaged", mean(to_others))
    yield Column("Maximum distance to center", "Of the farthest member", farthest)
    yield Column("Silhouette", "The members' mean, from -1 to 1", mean(clustering.silhouettes))


def center_columns(analysis: Analysis) -> Iterator[Column]:
    means = dict(zip(analysis.model.variables, analysis.means.T, strict=True))
    yield from numbered(analysis)
    yield Column("Size", "How many members it has, overrides included", analysis.sizes)
    yield from family("Each variable", "The members' mean, in its own units", means)


def _each(analysis: Analysis) -> Iterator[Column]:
    clustering = analysis.clustering
    fit = analysis.clustering.fit
    farthest = np.full(fit.k, np.nan)
    np.fmax.at(farthest, fit.labels, clustering.distances)
    number, name, size, *means = center_columns(analysis)
    yield from (number, name, size)
    yield from _measures(clustering, lambda values: mean_by_cluster(values, fit.labels, fit.k), farthest)
    yield Column("Stability", "How well it survives resampling, from 0 to 1", clustering.stabilities)
    yield Column("Stability reading", "The same in a word", list(map(stability.reading, clustering.stabilities)))
    yield from means
    if isinstance(analysis, DemandAnalysis):
        yield from _habits(analysis)


def _habits(analysis: DemandAnalysis) -> Iterator[Column]:
    """What was clustered, where that is not the feature as it is reported."""
    noise, swing, *_ = analysis.profiles
    yield Column("Noise", "For demand: the median member's, as on Profiles", noise.by_cluster, "percent")
    yield Column("Seasonal swing", "Likewise", swing.by_cluster, "percent")


def _all(analysis: Analysis) -> Iterator[Column]:
    own = analysis.clustering.distances
    yield Column("Size", "How many were clustered", [len(own)])
    yield Column("WCSS", "The sum of their squared distances to their centres", [own @ own])
    yield from _measures(analysis.clustering, np.mean, own.max())


def _scaled(analysis: Analysis) -> Iterator[Column]:
    centers = dict(zip(analysis.model.variables, analysis.model.centers.T, strict=True))
    yield from numbered(analysis)
    yield from family("Each variable", "The centre, in scaled units", centers)


def _between_centers(analysis: Analysis) -> Iterator[Column]:
    apart = distances(analysis.model.centers, analysis.model.centers)
    yield from numbered(analysis)
    by_cluster = {f"To {number}": each for number, each in enumerate(apart, 1)}
    yield from family("To each cluster", "The distance between the two centres, in scaled units", by_cluster, "index")


def _loadings(analysis: Analysis) -> Iterator[Column]:
    variables: Sequence[str] = ()
    loadings: Floats = np.empty((0, 2))
    if len(analysis.model.variables) > 2:
        variables = analysis.labels
        loadings, _ = analysis.clustering.principal_components
    yield Column("Number", "For each variable, where the plot is on principal components", range(1, len(loadings) + 1))
    yield Column("Variable", "Its heading", variables)
    yield Column("Component 1", "Its weight in the horizontal axis", loadings[:, 0], "index")
    yield Column("Component 2", "Its weight in the vertical axis", loadings[:, 1], "index")


def _layout(page: Page, contents: Contents) -> None:
    analysis = contents.analysis
    _begin_with_the_clusters(page, contents.tables)
    history_rows = _reserve_histories(page, analysis) if isinstance(analysis, DemandAnalysis) else []
    if history_rows or len(analysis.numbers) > MOST_CLUSTERS_BESIDE_THE_PLOT:
        page.new_printed_page()
    shown = plotted_rows(analysis)
    plot_row = _reserve_plot(page, analysis, len(shown))
    page.heading(
        "How they differ, and how well their members fit",
        "Left: each centre's distance from the overall mean. Right: a bar for each member, or of many an even "
        "selection; one below zero lies nearer another cluster.",
    )
    profile_row = page.reserve(PROFILE_HEIGHT)
    _add_centers(page, contents.tables)

    page.begin_chart_data()
    legend = cluster_charts.legend_of(page, analysis)
    plot = cluster_charts.plot(page, analysis, shown, legend)
    page.place([(plot, "The members of each cluster")], plot_row, PLOT_HEIGHT, across=1)
    charts = [
        (cluster_charts.profile(page, analysis, legend), "The centres, variable by variable"),
        (cluster_charts.silhouettes(page, analysis.clustering), "The members' silhouettes by cluster"),
    ]
    page.place(charts, profile_row, PROFILE_HEIGHT, across=2)
    if history_rows:
        titles = list(legend.frame["Legend"])
        charts = [(chart, titles[number - 1]) for number, chart in cluster_charts.histories(page, analysis, legend)]
        page.place_in_rows(charts, history_rows, HISTORY_HEIGHT, across=2)
    page.finish(portrait=True)


def _begin_with_the_clusters(page: Page, tables: Tables) -> None:
    table = tables.declared("Clusters")
    widths = fitted_widths(table, tables.declared("Scaled centers"))
    of_measures = slice(2, 9)  # between the name and the variables
    widths[of_measures] = [min(max(width, 12), 13) for width in widths[of_measures]]
    page.begin(widths, text_columns=13)
    page.table(table)
    overall = tables["All clusters"].iloc[0]
    page.paragraphs(
        f"Over all clusters, the WCSS is {overall['WCSS']:,.5g}, "
        f"the average distance is {overall['Average distance to center']:,.3f} to the own centre "
        f"and {overall['Average distance to other centers']:,.3f} to the others, "
        f"the maximum is {overall['Maximum distance to center']:,.3f}, "
        f"and the silhouette is {overall['Silhouette']:.3f}."
    )


def _add_centers(page: Page, tables: Tables) -> None:
    page.heading("Centres in scaled units")
    page.table(tables.declared("Scaled centers"))
    page.heading("Distances between the centres")
    page.table(tables.declared("Center distances"))
    if len(tables["Plot axes"]):
        page.heading("What the plot's axes are made of")
        page.table(tables.declared("Plot axes"), wrap=True)


def _reserve_plot(page: Page, analysis: Analysis, shown: int) -> int:
    hint = "The outlined squares are the representatives."
    count = len(analysis.clustering.rows)
    if shown < count:
        hint += f" A seeded sample of {shown:,} of the {count:,} {analysis.noun} is shown."
    page.heading("Where the clusters lie", hint)
    return page.reserve(PLOT_HEIGHT)


def _reserve_histories(page: Page, analysis: DemandAnalysis) -> list[int]:
    hint = (
        "Demand as a share of each series' own average. The band holds the middle 80% of the members, the "
        "coloured line is their median, and the dark line is the representative."
    )
    if len(analysis.series.panel.period_names) > cluster_charts.MOST_PERIODS:
        hint += f" The last {cluster_charts.MOST_PERIODS} periods are shown."
    page.heading("Each cluster's history", hint)
    rows = []
    for position in range(math.ceil(len(analysis.representatives) / 2)):
        if position and position % HISTORY_ROWS_PER_PAGE == 0:
            page.new_printed_page()
        rows.append(page.reserve(HISTORY_HEIGHT))
    return rows


_HINT = (
    "A good cluster has members near its own centre and far from the others, and a silhouette near 1. Stability runs "
    "from 0 to 1: how well the cluster survives resampling. Distances are in scaled units; the last columns are the "
    "members' means."
)
_MORE = {"All clusters": _all, "Scaled centers": _scaled, "Center distances": _between_centers, "Plot axes": _loadings}
SHEETS = [
    Sheet(
        name="Clusters",
        tab=20,
        analysis=Analysis,
        hint=_HINT,
        columns=_each,
        layout=_layout,
        more_tables=_MORE,
        charts=True,
        purpose="What each cluster is like, in charts and figures",
    )
]
