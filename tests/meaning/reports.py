"""Reports as a user sees them, and the tables that several files of tests share."""

import io
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

import xlclust
from tests.references import REFERENCE, from_r
from tests.workbooks import ordinary_demand, sheet_table

ARRESTS = pd.read_csv(REFERENCE / "kmeans" / "usarrests.csv")
CRIMES = ARRESTS.drop(columns="name")
SCALED_CRIMES = (CRIMES - CRIMES.mean()) / CRIMES.std()
RUSPINI = pd.read_csv(REFERENCE / "kmeans" / "ruspini.csv")
ARRESTS_IN_R = from_r("usarrests_best")


class Report:
    """An analysis, and its saved workbook once that is asked for."""

    def __init__(self, analyse, data, **options):
        self.analyse, self.data, self.result = analyse, data, analyse(data, **options)
        self.tables, self.facts, self.notes = self.result.tables, self.result.facts, self.result.notes

    @cached_property
    def saved(self):
        with tempfile.TemporaryDirectory() as folder:
            return self.result.save(Path(folder) / "report.xlsx").read_bytes()

    @cached_property
    def book(self):
        return openpyxl.load_workbook(io.BytesIO(self.saved))

    def updated(self, data, **options):
        with tempfile.TemporaryDirectory() as folder:
            earlier = Path(folder) / "earlier.xlsx"
            earlier.write_bytes(self.saved)
            return Report(self.analyse, data, previous=earlier, **options)

    @property
    def labels(self):
        return self.tables["Rows and Clusters"].Cluster

    def lines(self, sheet="Summary"):
        """The titles, hints and sentences of a sheet."""
        rows = self.book[sheet].iter_rows(values_only=True)
        return [first for first, *rest in rows if isinstance(first, str) and all(cell is None for cell in rest)]

    def text(self, sheet="Summary"):
        return "\n".join(self.lines(sheet))

    def table(self, sheet, heading):
        return sheet_table(self.book[sheet], heading)

    def cells(self, sheet, heading):
        """The cells of the table whose header row holds `heading`, by column."""
        rows = self.book[sheet].iter_rows()
        header = next(row for row in rows if heading in [cell.value for cell in row])
        body = []
        for row in rows:
            if row[0].value is None:
                break
            body.append(row)
        return {top.value: [row[at] for row in body] for at, top in enumerate(header) if top.value is not None}

    def charts(self, sheet):
        return [Chart(self.book, chart) for chart in self.book[sheet]._charts]


def table_report(data, **options):
    return Report(xlclust.cluster_table, data, **options)


def demand_report(data, **options):
    return Report(xlclust.cluster_demand, data, **options)


@dataclass
class Series:
    name: str
    x: list
    y: np.ndarray
    drawn: object  # as openpyxl has it


class Chart:
    """A saved chart, with its references followed to their cells."""

    def __init__(self, book, chart):
        self.book, self.kinds, self.legend = book, [part.tagname for part in chart._charts], chart.legend
        self.grouping = getattr(chart, "grouping", None)
        self.x_axis, self.y_axis = chart._charts[-1].x_axis, chart._charts[-1].y_axis
        self.title, self.x_title, self.y_title = (self._words(each.title) for each in (chart, self.x_axis, self.y_axis))
        self.series = [self._series(series) for part in chart._charts for series in part.series]

    @property
    def legend_entries(self):
        hidden = {entry.idx for entry in self.legend.legendEntry if entry.delete}
        return [series.name for at, series in enumerate(self.series) if at not in hidden]

    def _values(self, source):
        sheet, address = (getattr(source, "numRef", None) or source.strRef).f.split("!")
        cells = self.book[sheet.strip("'")][address]
        return [cell.value for row in cells for cell in row] if isinstance(cells, tuple) else [cells.value]

    def _words(self, title):
        if title is None or title.tx is None:
            return None
        return self._values(title.tx)[0] if title.tx.strRef else "".join(run.t for run in title.tx.rich.p[0].r)

    def _series(self, series):
        x, y = series.cat or series.xVal, series.val or series.yVal
        name = series.tx.v or self._values(series.tx)[0]
        return Series(name, x and self._values(x), np.array(self._values(y), dtype=float), series)


def fill(shape):
    """The colour of an area, a bar, a marker or a line, as six hex digits."""
    colour = shape.solidFill.srgbClr
    return getattr(colour, "val", colour)


def is_marked(cell):
    return bool(cell.font.b and cell.fill.fill_type)


def ring(x, y, size, radius=1.0):
    """Points whose mean is exactly (x, y), each at exactly `radius` from it."""
    angles = 2 * np.pi * (np.arange(size) + 0.25) / size
    return pd.DataFrame({"x": x + radius * np.cos(angles), "y": y + radius * np.sin(angles)})


def blob(x, y, size):
    return pd.DataFrame(np.random.default_rng(size).normal((x, y), 1, (size, 2)), columns=["x", "y"])


def stacked(*frames):
    return pd.concat(frames, ignore_index=True)


@cache
def arrests(k=4):
    return table_report(ARRESTS, k=k)


@cache
def many_rows():
    """One row more than the sample size."""
    return table_report(stacked(blob(0, 0, 1500), blob(40, 0, 489), blob(0, 90, 12)), k=3, starts=3)


def uneven_demand():
    """10 growing, 8 steady and 7 seasonal items in no order, of which one began late; and one intermittent item."""
    frame = ordinary_demand(each=10).drop(["steady-8", "steady-9", "seasonal-7", "seasonal-8", "seasonal-9"])
    frame.loc["steady-0", frame.columns[:4]] = 0
    frame.loc["sporadic"] = [4, 0, 0] * 12
    return frame.sample(frac=1, random_state=0)


@cache
def demand():
    return demand_report(uneven_demand(), backtest=True)
