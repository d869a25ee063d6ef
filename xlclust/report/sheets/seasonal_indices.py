"""Seasonal indices: a row and a chart for each season profile."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from xlclust.analysis import DemandAnalysis
from xlclust.basics.arrays import Floats
from xlclust.forecast.seasons import LEAST_SWING_OF_A_YEAR
from xlclust.periods.calendars import MONTH_NAMES, WEEKDAY_NAMES
from xlclust.report import theme
from xlclust.report.cell_looks import fitted_widths
from xlclust.report.charts import SMALL, add_series, axis, new_chart, solid
from xlclust.report.columns import Column, family
from xlclust.report.common_columns import shares
from xlclust.report.contents import Contents
from xlclust.report.page import Page
from xlclust.report.sheet import Sheet, always

NAME = "Seasonal indices"
LEAST_LIKENESS = 0.6  # the correlation from which an item's own season agrees with its profile. Set by judgement
CHART_HEIGHT = 220
ACROSS = 3
WIDEST_NAME = 48
NARROW = 11  # just holds "Wednesday" and "September" as headings
CHART_ROWS_PER_PAGE = 4
MOST_LABELS = 13


def _in_calendar_order(analysis: DemandAnalysis) -> tuple[list[str], Floats]:
    panel = analysis.series.panel
    indices = analysis.plan.past.seasons.profiles.indices
    in_order = np.roll(panel.season_names, -panel.first_season).tolist()
    names = []
    for position, name in enumerate(in_order):
        if in_order.count(name) > 1:  # in a cycle longer than a year, say
            occurrence = in_order[: position + 1].count(name)
            names.append(f"{name} ({occurrence})")
        else:
            names.append(name)
    return names, np.roll(indices, -panel.first_season, axis=1)[:, : len(names)]


def profile_names(analysis: DemandAnalysis) -> list[str]:
    seasons, profiles = _in_calendar_order(analysis)
    when = [f"on {season}" if season in WEEKDAY_NAMES else f"in {season}" for season in seasons]
    short_names = [f"High {when[row.argmax()]} ({row.max() - 1:+.0%}), low {when[row.argmin()]}" for row in profiles]
    names = []
    for name, row in zip(short_names, profiles, strict=True):
        if short_names.count(name) > 1:
            name += f" ({row.min() - 1:+.0%})"
        names.append(name)
    for at, months in enumerate(_by_month(analysis)):
        if np.ptp(months) >= LEAST_SWING_OF_A_YEAR:
            yearly = f"{MONTH_NAMES[months.argmax()]} ({months.max() - 1:+.0%})"
            names[at] = f"{names[at]}; high in {yearly}" if np.ptp(profiles[at]) else f"High in {yearly}"
    return names


def _by_month(analysis: DemandAnalysis) -> Floats:
    """For a year or more of days, profiles by months: the mean of the members' yearly seasons. Otherwise no rows."""
    past = analysis.plan.past
    by_month = past.date_factors.by_month
    if not by_month.size:
        return by_month
    profiles = range(len(past.seasons.profiles.indices))
    return np.array([by_month[past.seasons.profile_of == at].mean(axis=0) for at in profiles]).reshape(-1, 12)


def _agreement(own: Floats, profile: Floats) -> float:
    """The share of the items whose own indices correlate with the profile's above LEAST_LIKENESS.

    `own` is (items, seasons), with NaN for an item that has no indices of its own; `profile` is (seasons,). Indices
    average 1, so the correlation is the cosine between own - 1 and profile - 1.
    """
    waves = own[np.isfinite(own[:, 0])] - 1
    lengths = np.linalg.norm(waves, axis=1) * np.linalg.norm(profile - 1)
    agrees = waves @ (profile - 1) > LEAST_LIKENESS * lengths
    return float(agrees.mean()) if len(agrees) and np.ptp(profile) else np.nan


def _columns(analysis: DemandAnalysis) -> Iterator[Column]:
    found = analysis.plan.past.seasons
    seasons, indices = _in_calendar_order(analysis)
    members = [found.profile_of == at for at in range(len(indices))]
    agreement = [
        _agreement(found.unshrunk[rows], row) for rows, row in zip(members, found.profiles.indices, strict=True)
    ]
    yield Column("Profile", "The number in the Plan's `Season Profile`", np.arange(1, len(indices) + 1))
    yield Column("Name", "When it is highest, by how much, and when it is lowest", profile_names(analysis))
    yield Column("Items", "How many series follow it", [int(rows.sum()) for rows in members])
    yield Column("Share of volume", "Over the last year", shares(analysis.series.volumes, members), "percent")
    yield Column("Agreement", "The share of them whose own pattern correlates with it above 0.6", agreement, "percent")
    by_season = dict(zip(seasons, indices.T, strict=True))
    yield from family("Each month or other season", "Its demand, where an average period is 1", by_season, "index")
    by_month = _by_month(analysis)
    if len(by_month):  # for days, the year follows the week
        yield from family(
            "Each month or other season", "Likewise", dict(zip(MONTH_NAMES, by_month.T, strict=True)), "index"
        )


def _layout(page: Page, contents: Contents) -> None:
    table = contents.tables.declared(NAME)
    seasons, indices = _in_calendar_order(contents.analysis)
    cycles = [seasons, list(MONTH_NAMES)] if len(_by_month(contents.analysis)) else [seasons]
    across = len(cycles) if len(cycles) > 1 else ACROSS
    widths = [min(width, WIDEST_NAME) for width in fitted_widths(table)]
    page.begin(widths if len(cycles) == 1 else [widths[0], widths[1], *[NARROW] * (len(widths) - 2)])
    placed = page.table(table, wrap=True)
    rows = []
    for position in range(math.ceil(len(indices) * len(cycles) / across)):
        if len(cycles) > 1 and position % CHART_ROWS_PER_PAGE == 0:
            page.new_printed_page()
        rows.append(page.reserve(CHART_HEIGHT))
    page.begin_chart_data()
    titles = page.chart_data(pd.DataFrame({"Title": [f"{n}. {name}" for n, name in enumerate(table.frame.Name, 1)]}))
    short_names = [[name[:3] if name.isalpha() else name for name in cycle] for cycle in cycles]
    labels = [page.chart_data(pd.DataFrame({"Season": names})).cells("Season") for names in short_names]
    charts = []
    for row in range(len(indices)):
        for cycle, its_labels in zip(cycles, labels, strict=True):
            chart = new_chart(page.workbook, "column", titles.cell("Title", row), title_size=10)
            values = placed.across(row, first_column=table.frame.columns.get_loc(cycle[0]), columns=len(cycle))
            add_series(chart, "Index", its_labels, values, gap=30, **solid(theme.ACCENT))
            chart.set_x_axis(axis(interval_unit=math.ceil(len(cycle) / MOST_LABELS), num_font=SMALL | {"size": 8}))
            chart.set_y_axis(axis(grid=True, crossing=1, num_format="0%"))
            charts.append((chart, f"Season profile {row + 1}"))
    page.place_in_rows(charts, rows, CHART_HEIGHT, across=across)
    page.finish()


_HINT = (
    "Items that share the shape and timing of a season. Each profile spread the latest cycle, which it had not seen, "
    "better than a flat line. To plan a new item of that kind, multiply its expected average by these."
)
SHEETS = [
    Sheet(
        name=NAME,
        tab=25,
        analysis=DemandAnalysis,
        hint=_HINT,
        columns=_columns,
        applies=always,
        layout=_layout,
        charts=True,
        purpose="The season profiles, and how each spreads a cycle",
    )
]
