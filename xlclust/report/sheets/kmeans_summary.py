"""K-means summary."""

from collections.abc import Iterable, Iterator

import numpy as np
from xlsxwriter.chart import Chart

from xlclust.analysis import Analysis
from xlclust.report import theme
from xlclust.report.cell_looks import fitted_widths
from xlclust.report.charts import add_series, axis, marked_line, marker, new_chart
from xlclust.report.columns import Column
from xlclust.report.contents import Contents
from xlclust.report.page import Page
from xlclust.report.placed import Placed
from xlclust.report.sheet import Sheet

NAME = "K-means summary"
CHART_HEIGHT = 270
MOST_ROWS_ABOVE_THE_CHARTS = 12  # on one printed page
ALGORITHMS = {"hartigan-wong": "Hartigan-Wong", "lloyd": "Lloyd", "macqueen": "MacQueen", "medians": "Lloyd (medians)"}
CURVES = {
    "WCSS": "Elbow: look for the bend",
    "Silhouette score": "Silhouette: higher is better",
    "Gap statistic": "Gap: look for where it levels off",
}


def _columns(analysis: Analysis) -> Iterator[Column]:
    study = analysis.clustering.study
    ks = list(study.fits)
    wcss = np.array([fit.wcss for fit in study.fits.values()])
    silhouette = [study.vote.values["Silhouette"].get(k, np.nan) for k in ks]
    gap = [study.gap.values.get(k, np.nan) for k in ks]
    error = [study.gap.errors.get(k, np.nan) for k in ks]
    yield Column("Clusters", "Each k from 1. When k is fixed, those up to 10 are still shown", ks)
    yield Column("WCSS", "The within-cluster sum of squares", wcss)
    yield Column("Percent of total variation", "WCSS over that at k = 1", wcss / wcss[0], "percent")
    yield Column("Percent of explained variance", "The rest", 1 - wcss / wcss[0], "percent")
    yield Column("Silhouette score", "The mean, from -1 to 1", silhouette)
    yield Column("Gap statistic", "How much better the data clusters than random data", gap)
    yield Column("Iterations", "Of the winning run", [fit.iterations for fit in study.fits.values()])
    yield Column("Algorithm", "The one that was used", ALGORITHMS[study.search.algorithm])
    yield Column("Gap standard error", "Over the random data sets", error)


def _layout(page: Page, contents: Contents) -> None:
    table = contents.tables.declared(NAME)
    clustering = contents.analysis.clustering
    page.begin([max(width, 15) for width in fitted_widths(table)])
    in_use = [k - 1 for k, fit in clustering.study.fits.items() if fit is clustering.fit]
    placed = page.table(table, marked={(row, column) for row in in_use for column in range(len(table.columns))})
    if len(table.frame) > MOST_ROWS_ABOVE_THE_CHARTS:
        page.new_printed_page()
    chart_row = page.reserve(CHART_HEIGHT)
    page.begin_chart_data()
    only_in_use = table.frame[list(CURVES)].where(table.frame.Clusters == clustering.fit.k)
    marks = page.chart_data(only_in_use.add_suffix(" in use"))
    charts = []
    for column in CURVES:
        errors = table.frame["Gap standard error"] if column == "Gap statistic" else None
        chart = _curve(page, placed, marks, column, clustering.fit.k, errors)
        charts.append((chart, f"{column} by number of clusters"))
    page.place(charts, chart_row, CHART_HEIGHT, across=3)
    page.finish()


def _curve(page: Page, placed: Placed, marks: Placed, column: str, used: int, errors: Iterable[float] | None) -> Chart:
    chart = new_chart(page.workbook, "line", CURVES[column])
    ks = placed.cells("Clusters")
    look = marked_line(theme.ACCENT, size=5)
    if errors is not None:
        # Numbers, not cells: when a sheet is copied, error bars may go on pointing at the file that it came from.
        lengths = [float(error) if np.isfinite(error) else 0.0 for error in errors]
        look["y_error_bars"] = {
            "type": "custom",
            "plus_values": lengths,
            "minus_values": lengths,
            "line": {"color": theme.MUTED},
        }
    add_series(chart, placed.heading(column), ks, placed.cells(column), **look)
    add_series(
        chart,
        "In use",
        ks,
        marks.cells(f"{column} in use"),
        line={"none": True},
        marker=marker(theme.FORECAST, size=11),
    )
    chart.set_x_axis(axis(f"Clusters ({used} in use)"))
    chart.set_y_axis(axis(column, grid=True, num_format="General"))
    return chart


def _notes(analysis: Analysis) -> Iterable[str]:
    return analysis.clustering.notes(analysis.noun) if analysis.has_diagnostics else []


_HINT = (
    "A row for each number of clusters tried; a marked row is the very fit in use. WCSS is the spread left within the "
    "clusters. The silhouette runs from -1 to 1. The gap is how much better the data clusters than random data."
)
SHEETS = [
    Sheet(
        name=NAME,
        tab=100,
        analysis=Analysis,
        hint=_HINT,
        columns=_columns,
        layout=_layout,
        charts=True,
        notes=_notes,
        purpose="The fit at each number of clusters",
    )
]
