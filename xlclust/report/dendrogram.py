"""Ward's tree as a native chart: a scatter of straight lines, with one series for each colour."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from xlsxwriter.chart import Chart

from xlclust.kmeans.ward import Branch, Tree
from xlclust.report import theme
from xlclust.report.charts import SMALL, add_series, axis, new_chart
from xlclust.report.page import Page
from xlclust.report.placed import Placed

_LIFT_THE_PEN = (np.nan, np.nan)  # an empty row, at which Excel breaks a line


def _strokes(top: Branch, cluster: int | None) -> Iterator[tuple[float, float]]:
    """Each branch of that colour rises to its join, and turns towards the middle of it."""
    for join in top.walk():
        for part in join.parts:
            if part.cluster == cluster:
                yield from [(part.place, part.height), (part.place, join.height), (join.place, join.height)]
                yield _LIFT_THE_PEN


def chart_of(page: Page, tree: Tree, legend: Placed) -> Chart:
    """`legend` holds the clusters' titles. Under each leaf stands its number of rows."""
    chart = new_chart(page.workbook, "scatter", None, subtype="straight")
    leaves = tree.leaves
    clusters = sorted({leaf.cluster for leaf in leaves if leaf.cluster is not None})
    in_the_legend = len(clusters)
    for cluster in [*clusters, None]:
        strokes = list(_strokes(tree.top, cluster))
        if not strokes:
            continue
        points = page.chart_data(pd.DataFrame(strokes[:-1], columns=["Along the leaves", "Height"]))
        name = "Several clusters" if cluster is None else legend.cell("Legend", cluster)
        line = {"color": theme.MUTED if cluster is None else theme.line_colour(cluster + 1), "width": 1.75}
        add_series(chart, name, points.cells("Along the leaves"), points.cells("Height"), line=line)

    ends = pd.DataFrame({"Leaf": [leaf.place for leaf in leaves], "Foot": 0})
    sizes = [{"value": f"{leaf.size:,}"} for leaf in leaves]
    labels = {"value": True, "position": "below", "font": SMALL | {"size": 8}, "custom": sizes}
    placed = page.chart_data(ends)
    add_series(chart, "Rows", placed.cells("Leaf"), placed.cells("Foot"), line={"none": True}, data_labels=labels)

    chart.show_blanks_as("gap")
    hidden = list(range(in_the_legend, len(chart.series)))
    chart.set_legend({"position": "bottom", "font": SMALL, "delete_series": hidden})
    chart.set_x_axis(axis(min=0, max=len(leaves) + 1, visible=False))
    room_for_the_sizes = -0.08 * tree.top.height
    up = axis("Ward's distance", min=room_for_the_sizes, label_position="none", line={"none": True})
    chart.set_y_axis(up)
    return chart
