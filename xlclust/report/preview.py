"""Check Data: how the data would be read, without clustering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import pandas as pd
from xlsxwriter import Workbook

from xlclust.analysis import DemandAnalysis, TableAnalysis
from xlclust.language.phrases import counted, listed
from xlclust.options.settings import setting
from xlclust.report.columns import SheetTable
from xlclust.report.page import Page
from xlclust.report.theme import formats_of

FEW = 5
COLUMNS_SHOWN = 6
DECIDED_BY = {
    "Input": ("sheet", "range"),
    "Layout": ("layout",),
    "Periods from": ("period", "date_order"),
    "Quantity from": ("quantity",),
    "Keys from": ("keys",),
    "Period length": ("bucket",),
    "First period": ("empty_periods",),
    "Last period": ("as_of", "incomplete_periods"),
    "Total quantity read": ("decimal", "keep"),
    "Variables": ("columns",),
}


@dataclass(frozen=True)
class _Reading:
    headline: str
    facts: dict[str, str]
    faults: list[str]
    first: pd.DataFrame


@dataclass(frozen=True, repr=False)
class Preview:
    headline: str
    decisions: pd.DataFrame
    notes: list[str]  # what would be left out or assumed, and why
    first: pd.DataFrame  # the first few series or rows

    @classmethod
    def of(cls, analysis: Any, remarks: Sequence[str] = ()) -> "Preview":
        reading = _of_demand(analysis) if analysis.kind == "demand" else _of_table(analysis)
        rows = []
        for what, read in {"Input": analysis.source.description, **reading.facts}.items():
            deciding = [setting(name) for name in DECIDED_BY[what]]
            rows.append((what, read, listed(deciding, "or")))
        notes = [*remarks, *analysis.reading_notes, *reading.faults[:FEW]]
        if len(reading.faults) > FEW:
            notes.append(f"And {len(reading.faults) - FEW:,} more with a cell that cannot be read.")
        decisions = pd.DataFrame(rows, columns=["Decision", "As read", "To change it"])
        return cls(headline=reading.headline, decisions=decisions, notes=notes, first=reading.first)

    def _decisions_in_words(self) -> dict[str, str]:
        return {what: f"{read}. To change it: {option}" for what, read, option in self.decisions.to_numpy()}

    def __repr__(self) -> str:
        decisions = (f"{what}: {words}" for what, words in self._decisions_in_words().items())
        notes = (f"Note: {note}" for note in self.notes)
        return "\n".join([f"{self.headline}.", "", *decisions, *notes, "", self.first.to_string(index=False)])

    def write(self, file: BinaryIO) -> None:
        with Workbook(file, {"in_memory": True}) as workbook:
            page = Page(workbook, formats_of(workbook), "Check Data", "Nothing was clustered, and nothing was changed.")
            page.begin([30, *[15] * COLUMNS_SHOWN], self.headline, text_columns=COLUMNS_SHOWN + 1)
            page.heading("How it would be read")
            page.facts(self._decisions_in_words())
            page.heading("Left out or assumed")
            page.paragraphs(*self.notes or ["Nothing."])
            page.heading("The first few", "Of a long history, the first and the last periods.")
            page.table(SheetTable(self.first), wrap=True)
            page.finish()


def _of_demand(analysis: DemandAnalysis) -> _Reading:
    panel = analysis.series.panel
    names = analysis.series.panel.series.names
    first = pd.DataFrame(panel.values[:FEW], columns=panel.period_names)
    if len(panel.period_names) > COLUMNS_SHOWN:
        at_each_end = COLUMNS_SHOWN // 2
        first = first.iloc[:, [*range(at_each_end), *range(-at_each_end, 0)]]
    first.insert(0, "Time Series", names[:FEW])
    return _Reading(
        headline=f"Demand: {counted(len(names), 'series')} over {counted(len(panel.period_names), panel.unit)}",
        facts=panel.facts | {"Total quantity read": f"{panel.total_read:,.15g}"},
        faults=[f"{names[row]} would be Unclustered. {why}" for row, why in panel.series.faults.items()],
        first=first,
    )


def _of_table(analysis: TableAnalysis) -> _Reading:
    table = analysis.table
    first = pd.DataFrame(table.values[:FEW, :COLUMNS_SHOWN], columns=table.variables[:COLUMNS_SHOWN])
    first.insert(0, "Row name", analysis.names_of(first.index.to_numpy()), allow_duplicates=True)
    return _Reading(
        headline=f"A table: {counted(table.usable.sum(), 'row')} of {counted(len(table.clustered), 'variable')}",
        facts={"Variables": listed(table.clustered, most=40)},
        faults=[
            f"Row {table.row_numbers[row]}. {why}" for row, why in sorted((table.skipped | table.estimated).items())
        ],
        first=first,
    )
