"""The charts of the Clusters sheet. Each writes the data that it needs. `legend` holds the clusters' titles."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.chart import Chart

from xlclust.analysis import Analysis, DemandAnalysis
from xlclust.basics.arrays import Floats, Ints
from xlclust.model.clustering import Clustering
from xlclust.report import theme
from xlclust.report.charts import SMALL, add_series, axis, marked_line, marker, new_chart, period_axis, solid
from xlclust.report.page import Page
from xlclust.report.placed import Placed
from xlclust.report.plot_data import PlotAxis, plot_axes, spans_magnitudes
from xlclust.runtime.sampling import sample_rows

HEADROOM = 1.05
MOST_PERIODS = 260
MOST_MEMBERS_IN_BAND = 2_000
MOST_PROFILED_VARIABLES = 20
MOST_BARS = 200
MOST_POINTS_IN_FULL_COLOUR = 200
FEWEST_BARS_PER_CLUSTER = 3
MOST_PROFILES_IN_LEGEND = 6
NAME_ABOVE = {
    "series_name": True,
    "position": "above",
    "font": SMALL | {"color": "#000000", "bold": True},
    "fill": {"color": "#FFFFFF"},
    "border": {"color": theme.RULE},
}


@dataclass(frozen=True)
class Band:
    """The 10%, 50% and 90% quantiles of a cluster's members in each period, as shares of each one's own mean."""

    low: Floats
    median: Floats
    high: Floats


def legend_of(page: Page, analysis: Analysis) -> Placed:
    titles = [f"{number}. {name}" for number, name in enumerate(analysis.model.names, 1)]
    return page.chart_data(pd.DataFrame({"Legend": titles}))


def plot(page: Page, analysis: Analysis, shown: Ints, legend: Placed) -> Chart:
    """The `shown` rows, which must be in order of cluster, and the representatives."""
    clustering = analysis.clustering
    across, up = plot_axes(analysis)

    def place(rows: Ints, heading: str) -> Placed:
        columns = {
            "In": clustering.fit.labels[rows] + 1,
            heading: analysis.names_of(clustering.rows[rows]),
            "x": across.values[rows],
            "y": up.values[rows],
        }
        return page.chart_data(pd.DataFrame(columns))

    titles = page.chart_data(pd.DataFrame({"Axis": [across.title, up.title]}))
    points = place(shown, "Point")
    representatives = place(analysis.representatives, "Marked")
    chart = new_chart(page.workbook, "scatter", None)
    _add_members(chart, points, legend)
    _add_representatives(chart, representatives)
    count = points.frame["In"].nunique()
    of_representatives = list(range(count, 2 * count))
    chart.set_legend({"position": "right", "font": SMALL, "delete_series": of_representatives})
    chart.set_x_axis(_plot_axis(titles.cell("Axis", 0), across))
    chart.set_y_axis(_plot_axis(titles.cell("Axis", 1), up))
    return chart


def _add_members(chart: Chart, points: Placed, legend: Placed) -> None:
    dense = len(points.frame) > MOST_POINTS_IN_FULL_COLOUR  # then paler and smaller, so that the representatives show
    for number, rows in points.frame.groupby("In").indices.items():
        colour = theme.tint(theme.cluster_colour(number), 0.6 if dense else 1)
        look = marker(colour, theme.marker_shape(number), size=4 if dense else 7)
        xs = points.cells("x", rows[0], rows[-1])
        ys = points.cells("y", rows[0], rows[-1])
        add_series(chart, legend.cell("Legend", number - 1), xs, ys, marker=look)


def _add_representatives(chart: Chart, representatives: Placed) -> None:
    for row, number in enumerate(representatives.frame["In"]):
        look = marker(theme.cluster_colour(number), "square", size=13, outline="#000000")
        xs = representatives.cells("x", row, row)
        ys = representatives.cells("y", row, row)
        add_series(chart, representatives.cell("Marked", row), xs, ys, marker=look, data_labels=NAME_ABOVE)


def _plot_axis(title: list[Any], plotted: PlotAxis) -> dict[str, Any]:
    options = axis(title, grid=True, num_format="0%" if plotted.is_share else theme.axis_format(plotted.values))
    if plotted.doubling_from:
        least = plotted.doubling_from
        most = least * 2 ** np.ceil(np.log2(HEADROOM * plotted.values.max() / least))
        return options | {"log_base": 2, "major_unit": 2, "min": least, "max": float(most), "crossing": "min"}
    if not plotted.is_share and spans_magnitudes(plotted.values):
        return options | {"log_base": 10}
    return options


def band_of(analysis: DemandAnalysis, number: int, periods: int) -> Band:
    members = analysis.clustering.rows[analysis.clustering.fit.labels == number - 1]
    sample = members[sample_rows(len(members), MOST_MEMBERS_IN_BAND, analysis.settings.seed)]
    shares = pd.DataFrame(analysis.series.histories.over_own_mean(sample, periods))
    low, median, high = shares.quantile([0.1, 0.5, 0.9]).to_numpy()
    return Band(low=low, median=median, high=high)


def histories(page: Page, analysis: DemandAnalysis, legend: Placed) -> Iterator[tuple[int, Chart]]:
    """The number and chart of each cluster that has members."""
    series = analysis.series
    representatives = analysis.representative_items
    numbers = analysis.clusters[representatives]
    own_histories = series.histories.over_own_mean(representatives, MOST_PERIODS)
    columns: dict[str, object] = {"Period": series.panel.period_names[-MOST_PERIODS:]}
    for item, number, own in zip(representatives, numbers, own_histories, strict=True):
        band = band_of(analysis, number, MOST_PERIODS)
        columns[f"{number}: low"] = band.low
        columns[f"{number}: band"] = band.high - band.low  # stacked on the low one, which is not drawn
        columns[f"{number}: median"] = band.median
        columns[f"Representative of {number}: {series.names[item]}"] = own
    placed = page.chart_data(pd.DataFrame(columns))
    return ((number, _history(page, placed, legend, number)) for number in numbers)


def _history(page: Page, placed: Placed, legend: Placed, number: int) -> Chart:
    first = placed.frame.columns.get_loc(f"{number}: low")
    low, band, median, own = placed.frame.columns[first : first + 4]
    colour = theme.cluster_colour(number)
    periods = placed.cells("Period")
    chart = new_chart(page.workbook, "area", legend.cell("Legend", number - 1), subtype="stacked")
    lines = page.workbook.add_chart({"type": "line"})
    add_series(chart, "Low", periods, placed.cells(low), fill={"none": True}, border={"none": True})
    add_series(chart, "Members", periods, placed.cells(band), **solid(theme.tint(colour, 0.25)))
    add_series(lines, "Median", periods, placed.cells(median), line={"color": colour, "width": 2})
    add_series(lines, placed.heading(own), periods, placed.cells(own), line={"color": theme.INK, "width": 0.75})
    chart.combine(lines)
    chart.set_x_axis(period_axis(len(placed.frame), labels=4))
    chart.set_y_axis(axis(grid=True, min=0, num_format="0%"))
    return chart


def profile(page: Page, analysis: Analysis, legend: Placed) -> Chart:
    """The centres in standard deviations from the mean, on the variables that tell them apart most."""
    x = analysis.clustering.by_column
    centers = analysis.model.scaling.unwhitened(analysis.model.centers)
    spread = x.std(axis=0)
    offsets = (centers - x.mean(axis=0)) / np.where(spread > 0, spread, np.inf)  # (k, variables)
    widest_first = np.argsort(-np.ptp(offsets, axis=0), kind="stable")
    shown = np.sort(widest_first[:MOST_PROFILED_VARIABLES])
    variables = [analysis.labels[at] for at in shown]
    by_cluster = {f"Profile {number}": offset[shown] for number, offset in enumerate(offsets, 1)}
    placed = page.chart_data(pd.DataFrame({"Profiled": variables, **by_cluster}))
    legend_place = "bottom" if len(offsets) <= MOST_PROFILES_IN_LEGEND else None
    chart = new_chart(page.workbook, "line", "Profile of the centres", legend=legend_place)
    for number, heading in enumerate(by_cluster, 1):
        look = marked_line(theme.cluster_colour(number), theme.marker_shape(number))
        add_series(chart, legend.cell("Legend", number - 1), placed.cells("Profiled"), placed.cells(heading), **look)
    chart.set_x_axis(axis())
    chart.set_y_axis(axis("Standard deviations", grid=True, num_format="General"))
    return chart


def silhouettes(page: Page, clustering: Clustering) -> Chart:
    """Each cluster's from best to worst; of many rows, evenly spaced ones."""
    labels = clustering.fit.labels
    bars = []
    for cluster in np.unique(labels):
        ordered = np.sort(clustering.silhouettes[labels == cluster])[::-1]
        fair_share = MOST_BARS * len(ordered) // len(labels)
        count = min(len(ordered), max(FEWEST_BARS_PER_CLUSTER, fair_share))
        evenly_spaced = np.linspace(0, len(ordered) - 1, count).round().astype(int)
        bars += [(cluster + 1, bar) for bar in ordered[evenly_spaced]]
    placed = page.chart_data(pd.DataFrame(bars, columns=["Bar of", "Bar"]))
    chart = new_chart(page.workbook, "column", "Silhouettes by cluster")
    points = [solid(theme.cluster_colour(number)) for number, _ in bars]
    chart.add_series({"name": "Silhouette", "values": placed.cells("Bar"), "points": points, "gap": 0})
    chart.set_x_axis(axis(label_position="none"))
    chart.set_y_axis(axis(grid=True, max=1, num_format="0.0"))
    return chart
