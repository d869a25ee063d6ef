"""The Summary."""

from collections.abc import Collection, Iterator

import numpy as np

from xlclust.analysis import Analysis, DemandAnalysis, TableAnalysis
from xlclust.arrays import Bools
from xlclust.demand.advice import POLICIES
from xlclust.limits import SHEET_COLUMNS
from xlclust.model.model import INTERMITTENT
from xlclust.report import narrative
from xlclust.report.common_columns import grouped, numbered, representative_names, shares
from xlclust.report.page import Page, fitted_widths
from xlclust.report.result import Result
from xlclust.report.sheet import Column, Sheet, always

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
    yield from grouped(analysis, groups := analysis.groups)
    yield from _sizes(analysis, groups.values())
    yield representative_names(analysis, groups)
    yield Column("Suggested treatment", "How to plan it", list(map(analysis.treatment, groups)))


def _classes(analysis: DemandAnalysis) -> Iterator[Column]:
    classes = np.where(analysis.clusters == INTERMITTENT, analysis.series.classes.names, "")
    members = {name: rows for name in CLASS_MEANINGS if (rows := classes == name).any()}
    yield Column("Class", "A demand class within the Intermittent group", list(members))
    yield Column("Meaning", "What its series look like", [CLASS_MEANINGS[name] for name in members])
    yield from _sizes(analysis, members.values())


def _parts(analysis: DemandAnalysis) -> Iterator[Column]:
    members = {part: rows for part in POLICIES if (rows := analysis.series.parts == part).any()}
    yield Column("Part", "Of the intermittent series, by how lately, how often and how much they sell", list(members))
    yield Column("Stocking policy", "How to stock it", [POLICIES[part] for part in members])
    yield from _sizes(analysis, members.values())


def _clusters(analysis: TableAnalysis) -> Iterator[Column]:
    sizes = analysis.clustering.fit.sizes
    yield from numbered(analysis)
    yield Column("Members", "How many rows it has", sizes)
    yield Column("Share of rows", "Of the rows clustered", sizes / sizes.sum(), "percent")
    yield representative_names(analysis, analysis.numbers)


def _layout(page: Page, result: Result) -> None:
    overview = result.tables.declared("Overview")
    widths = [min(width, 42) for width in fitted_widths(overview)]
    widths[0], widths[1] = 22, max(widths[1], 30)
    if isinstance(result.analysis, DemandAnalysis):
        widths[-2:] = min(widths[-2], 26), 52
    page.begin(widths, result.headline, text_columns=SHEET_COLUMNS)
    page.table(overview, wrap=True)
    page.paragraphs(*result.sentences)
    if len(result.tables.get("Demand classes", ())):
        page.heading("The Intermittent group by demand class")
        page.table(result.tables.declared("Demand classes"))
    if result.notes:
        page.heading("Notes")
        page.paragraphs(*result.notes)
    page.heading("Facts")
    page.facts(result.facts)
    page.new_printed_page()
    page.heading("Settings")
    page.facts(narrative.shown_settings(result.analysis))
    page.finish(portrait=True)


SHEETS = [
    Sheet(
        "Summary",
        0,
        DemandAnalysis,
        "",
        _facts,
        always,
        _layout,
        {"Overview": _groups, "Demand classes": _classes, "Intermittent parts": _parts},
    ),
    Sheet("Summary", 0, TableAnalysis, "", _facts, always, _layout, {"Overview": _clusters}),
]
