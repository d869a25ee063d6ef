"""The Summary."""

from collections.abc import Collection, Iterator

import numpy as np

from xlclust.analysis import Analysis, DemandAnalysis, TableAnalysis
from xlclust.basics.arrays import Bools, Cells
from xlclust.basics.limits import SHEET_COLUMNS
from xlclust.demand.advice import POLICIES
from xlclust.model.model import INTERMITTENT
from xlclust.report import cluster_charts, narrative, summary_page
from xlclust.report.columns import Column
from xlclust.report.common_columns import grouped, numbered, representative_names, shares
from xlclust.report.contents import Contents
from xlclust.report.page import Page
from xlclust.report.plot_data import plotted_rows
from xlclust.report.sheet import Sheet, always

MOST_POINTS = 400
_ON_THE_CHARTS = "Left: a point is an item, and a square a representative. Right: the paler columns are the forecast."
CLASS_MEANINGS = {
    "Slow": "Gaps, and similar quantities",
    "Lumpy": "Gaps, and varying quantities",
    "Extremely Variable": "Gaps, and rare huge quantities",
    "Extremely Small": "Gaps, and tiny quantities",
    "Extremely Slow": "Hardly any demand",
    "Unclassified": "No demand at all",
    "Smooth": "Placed by an override",
    "Erratic": "Placed by an override",
}


def _facts(analysis: Analysis) -> Iterator[Column]:
    facts = narrative.facts(analysis) | narrative.shown_settings(analysis)
    yield Column("Fact", "A fact, or a setting's label", list(facts))
    yield Column("Value", "As the sheet shows it", list(facts.values()))


def _sizes(analysis: DemandAnalysis, groups: Collection[Bools]) -> Iterator[Column]:
    yield Column("Items", "How many series it has", [int(members.sum()) for members in groups])
    yield Column("Share of items", "Of all the series", [members.mean() for members in groups], "percent")
    yield Column("Share of volume", "Over the last year", shares(analysis.series.volumes, groups), "percent")


def _groups(analysis: DemandAnalysis) -> Iterator[Column]:
    groups = analysis.groups
    yield from grouped(analysis, groups)
    yield from _sizes(analysis, groups.values())
    yield representative_names(analysis, groups)
    yield Column("Suggested treatment", "How to plan it", list(map(analysis.treatment, groups)))
    totals = list(map(analysis.totals, groups.values()))
    changes = np.array([each.change for each in totals])
    outlooks = np.array([each.outlook for each in totals])
    yield Column("Last year's change", "Of its volume, against the year before", changes, "change")
    yield Column("Next year's outlook", "Its forecast, against the last year", outlooks, "change")


def _members_of(names: Collection[str], labels: Cells) -> dict[str, Bools]:
    """The items that have each name as their label, for the names that any has."""
    members = {name: labels == name for name in names}
    return {name: rows for name, rows in members.items() if rows.any()}


def _classes(analysis: DemandAnalysis) -> Iterator[Column]:
    classes = np.where(analysis.clusters == INTERMITTENT, analysis.series.classes.names, "")
    members = _members_of(CLASS_MEANINGS, classes)
    yield Column("Class", "A demand class within the Intermittent group", list(members))
    yield Column("Meaning", "What its series look like", [CLASS_MEANINGS[name] for name in members])
    yield from _sizes(analysis, members.values())


def _parts(analysis: DemandAnalysis) -> Iterator[Column]:
    members = _members_of(POLICIES, analysis.series.parts)
    yield Column("Part", "Of the intermittent series, by how lately, how often and how much they sell", list(members))
    yield Column("Stocking policy", "How to stock it", [POLICIES[part] for part in members])
    yield from _sizes(analysis, members.values())


def _clusters(analysis: TableAnalysis) -> Iterator[Column]:
    sizes = analysis.clustering.fit.sizes
    yield from numbered(analysis)
    yield Column("Members", "How many rows it has", sizes)
    yield Column("Share of rows", "Of the rows clustered", sizes / (sizes.sum() or np.nan), "percent")
    yield representative_names(analysis, analysis.numbers)
    rules = [rule.with_any_warning for rule in analysis.rules] if analysis.has_diagnostics else None
    yield Column("Rule", "What describes most of its members, as on Profiles", rules)


def _add_the_record(page: Page, contents: Contents, sentences: list[str]) -> None:
    """What follows the first page."""
    if sentences:
        page.heading("How the clusters were made")
        page.paragraphs(*sentences)
    if len(contents.tables.get("Demand classes", ())):
        page.heading("The Intermittent group by demand class")
        page.table(contents.tables.declared("Demand classes"))
    notes = [note for note in contents.notes if note not in contents.sentences]
    if notes:
        page.heading("Notes")
        page.paragraphs(*notes)
    page.heading("Methods", "For a paper or an audit: select the cell, and copy it from the formula bar.")
    page.paragraphs(contents.methods)
    page.heading("Facts")
    page.facts(contents.facts)
    page.heading("Settings")
    page.facts(narrative.shown_settings(contents.analysis))


def _demand_layout(page: Page, contents: Contents) -> None:
    analysis = contents.analysis
    finding, *news = narrative.news(contents.analysis)
    page.begin([25, 30, 9, 10, 10, 15, 52, 10, 10, 19], contents.headline, text_columns=SHEET_COLUMNS, lead=finding)
    overview = page.table(contents.tables.declared("Overview"), wrap=True, points=32)
    page.paragraphs(*news)
    if analysis.has_clusters:
        page.heading("Where the clusters lie, and their volume", _ON_THE_CHARTS)
    else:
        page.heading("Volume", "The paler columns are the forecast.")
    chart_row = page.reserve(summary_page.PAIR_HEIGHT)
    summary_page.add_attention(page, contents)
    page.heading("ABC by XYZ", "X items are the easiest to forecast, and Z items the hardest.")
    page.table(contents.tables.declared("ABC by XYZ"))
    if len(contents.tables["Intermittent parts"]):
        page.heading("The intermittent items")
        page.table(contents.tables.declared("Intermittent parts"), wrap=True)
    summary_page.add_links(page, contents)
    page.new_printed_page()
    _add_the_record(page, contents, [each for each in contents.sentences if each not in (finding, *news)])
    page.begin_chart_data()
    charts = [(summary_page.volumes(page, analysis, overview), "Volume by cluster over time, with the forecast")]
    if analysis.has_clusters:
        shown = plotted_rows(analysis, most=MOST_POINTS)
        plot = cluster_charts.plot(page, analysis, shown, cluster_charts.legend_of(page, analysis))
        plot.set_legend({"none": True})  # the other chart's serves both
        charts.insert(0, (plot, "The members of each cluster"))
    page.place(charts, chart_row, summary_page.PAIR_HEIGHT, across=len(charts))
    page.finish(portrait=True)


def _table_layout(page: Page, contents: Contents) -> None:
    analysis = contents.analysis
    structure, *others = contents.sentences
    page.begin([24, 36, 10, 10, 18, 48], contents.headline, text_columns=SHEET_COLUMNS, lead=structure)
    page.table(contents.tables.declared("Overview"), wrap=True)
    page.paragraphs(*others)
    rows = []
    if analysis.has_diagnostics:
        page.heading("Where the clusters lie, and how they differ", "The outlined squares are the representatives.")
        rows = [page.reserve(summary_page.CHART_HEIGHT) for _ in range(2)]
    summary_page.add_links(page, contents)
    page.new_printed_page()
    _add_the_record(page, contents, [])
    if rows:
        _add_table_charts(page, analysis, rows)
    page.finish(portrait=True)


def _add_table_charts(page: Page, analysis: TableAnalysis, rows: list[int]) -> None:
    page.begin_chart_data()
    legend = cluster_charts.legend_of(page, analysis)
    charts = {
        "The members of each cluster": cluster_charts.plot(
            page, analysis, plotted_rows(analysis, most=MOST_POINTS), legend
        ),
        "The centres, variable by variable": cluster_charts.profile(page, analysis, legend),
    }
    for row, (description, chart) in zip(rows, charts.items(), strict=True):
        page.place([(chart, description)], row, summary_page.CHART_HEIGHT, across=1)


_OF_DEMAND = {
    "Overview": _groups,
    "ABC by XYZ": summary_page.abc_by_xyz,
    "Intermittent parts": _parts,
    "Demand classes": _classes,
}
SHEETS = [
    Sheet(
        name="Summary",
        tab=0,
        analysis=DemandAnalysis,
        hint="",
        columns=_facts,
        applies=always,
        layout=_demand_layout,
        more_tables=_OF_DEMAND,
        charts=True,
    ),
    Sheet(
        name="Summary",
        tab=0,
        analysis=TableAnalysis,
        hint="",
        columns=_facts,
        applies=always,
        layout=_table_layout,
        more_tables={"Overview": _clusters},
        charts=True,
    ),
]
