"""The sheets that a later run reads back: Overrides and Model."""

from collections.abc import Iterator
from dataclasses import replace

from xlclust.analysis import Analysis, DemandAnalysis
from xlclust.model import overrides, storage
from xlclust.model.model import Model
from xlclust.report.page import Page, fitted_widths
from xlclust.report.result import Result
from xlclust.report.sheet import Column, Sheet, SheetTable, always, family

_MEANINGS = {
    overrides.KEY: "The series that you mean",
    overrides.CLUSTER: "Where you want it",
    overrides.COMMENT: "Anything, to be shown beside it",
}


def _entries(analysis: DemandAnalysis) -> Iterator[Column]:
    for heading, values in analysis.overrides.table.items():
        if heading in _MEANINGS:
            yield Column(heading, _MEANINGS[heading], values, "cluster" if heading == overrides.CLUSTER else "fitted")
        else:
            yield from family("Your other columns", "Carried along", {heading: values})


def _lay_out_overrides(page: Page, result: Result) -> None:
    page.begin([28, 28, 70])
    page.sheet.set_column(0, 0, 28, page.formats("plain", num_format="@"))  # so that a typed 000123 stays as typed
    page.table(result.tables.declared(overrides.NAME))
    page.printed_rows = page.row + 30
    page.finish(portrait=True)


def lay_out_model(page: Page, model: Model) -> None:
    swatch = {"Cluster": Column("Cluster", "", None, "cluster")}
    *blocks, keys = (SheetTable(frame, swatch) for frame in storage.stored_blocks(model))
    page.begin([max(width, 22) for width in fitted_widths(*blocks, keys)], storage.TITLE)
    page.facts(storage.stored_facts(model))
    for block in blocks:
        page.table(block, wrap=True)
    page.last_table(keys)
    page.finish(portrait=True)


def _lay_out_model(page: Page, result: Result) -> None:
    analysis = result.analysis
    reading = analysis.series.panel.reading if isinstance(analysis, DemandAnalysis) else None
    lay_out_model(page, replace(analysis.model, assignments=analysis.assignments, reading=reading))


_HINT = (
    "Update reads this sheet to put next month's data in the same clusters. You may reword a Name or a Treatment; "
    "leave the rest as it is."
)
SHEETS = [
    Sheet(overrides.NAME, 80, DemandAnalysis, overrides.HINT, _entries, always, _lay_out_overrides, even_if_empty=True),
    Sheet("Model", 200, Analysis, _HINT, None, layout=_lay_out_model, even_if_empty=True),
]
