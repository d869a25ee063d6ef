"""The sheets that a later run reads back: Overrides and Model."""

from collections.abc import Iterator

from xlclust.analysis import Analysis, DemandAnalysis
from xlclust.model import overrides, storage
from xlclust.model.model import Model
from xlclust.report.cell_looks import fitted_widths
from xlclust.report.columns import Column, SheetTable, family
from xlclust.report.contents import Contents
from xlclust.report.page import Page
from xlclust.report.sheet import Sheet, always

SPARE_ROWS, MOST_CHOICES = 1_000, 55  # a drop-down holds 255 letters
USUAL_WIDTH = 24
_WIDTHS = {overrides.COMMENT: 50, overrides.ENDS: 14}
_MEANINGS = {
    overrides.KEY: "The series that you mean",
    overrides.CLUSTER: "Where you want it",
    overrides.COMMENT: "Anything, to be shown beside it",
    overrides.REPLACES: "The old code whose history it takes over. Separate several with commas or semicolons",
    overrides.ENDS: "The last period in which it will sell",
}


def _entries(analysis: DemandAnalysis) -> Iterator[Column]:
    for heading, values in analysis.overrides.table.items():
        if heading in _MEANINGS:
            yield Column(heading, _MEANINGS[heading], values, "cluster" if heading == overrides.CLUSTER else "fitted")
        else:
            yield from family("Your other columns", "Carried along", {heading: values})


def _lay_out_overrides(page: Page, contents: Contents) -> None:
    headings = list(contents.tables[overrides.NAME])
    widths = [_WIDTHS.get(heading, USUAL_WIDTH) for heading in headings]
    page.begin(widths)
    # As text, so that Excel leaves a typed 000123 alone, and does not take Mar-26 for the 26th of March.
    for heading in (overrides.KEY, overrides.REPLACES, overrides.ENDS):
        column = headings.index(heading)
        page.sheet.set_column(column, column, widths[column], page.formats("plain", num_format="@"))
    first = page.table(contents.tables.declared(overrides.NAME)).header + 1
    keys = page.address_on("Plan", f"A5:A{len(contents.analysis.clusters) + 4}")
    offered = {
        overrides.KEY: f'=INDIRECT("{keys}")',
        overrides.CLUSTER: list(map(str, contents.analysis.group_names))[-MOST_CHOICES:],
    }
    for heading, source in offered.items():  # a cluster's name will do too, so anything may be typed
        column = contents.tables[overrides.NAME].columns.get_loc(heading)
        page.sheet.data_validation(
            first, column, page.row + SPARE_ROWS, column, {"validate": "list", "source": source, "show_error": False}
        )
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


def _lay_out_model(page: Page, contents: Contents) -> None:
    lay_out_model(page, contents.analysis.model)


_HINT = (
    "Update reads this sheet to put next month's data in the same clusters. You may reword a Name or give a Treatment; "
    "leave the rest as it is."
)
SHEETS = [
    Sheet(
        overrides.NAME,
        80,
        DemandAnalysis,
        overrides.HINT,
        _entries,
        always,
        _lay_out_overrides,
        even_if_empty=True,
        purpose="Your own placings, comments, replacements and ends, which every run applies",
    ),
    Sheet(
        "Model",
        200,
        Analysis,
        _HINT,
        None,
        applies=lambda analysis: analysis.has_clusters,
        layout=_lay_out_model,
        even_if_empty=True,
        purpose="What Update needs next time",
    ),
]
