"""How a sheet is declared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from xlclust.analysis import Analysis
from xlclust.report.columns import Column
from xlclust.report.contents import Contents
from xlclust.report.page import Page

FIRST_TECHNICAL_TAB = 90
A = TypeVar("A", bound=Analysis)


@dataclass(frozen=True)
class Sheet(Generic[A]):
    name: str
    tab: int  # its place among the sheets
    analysis: type[A]
    hint: str
    columns: Callable[[A], Iterable[Column]] | None  # of its main table, which has the sheet's name
    applies: Callable[[A], object] = lambda analysis: analysis.has_diagnostics
    layout: Callable[[Page, Contents], None] | None = None  # otherwise the main table as a list, if it has rows
    more_tables: Mapping[str, Callable[[A], Iterable[Column]]] = field(default_factory=dict)
    even_if_empty: bool = False
    charts: bool = False  # or sparklines. In Excel such a sheet is replaced, not refilled
    purpose: str = ""  # beside its link on the Summary
    live_cells: tuple[tuple[range, range], ...] = ()  # rows and columns that change without being edited
    notes: Callable[[A], Iterable[str]] = lambda analysis: ()  # for the Summary, even where it does not apply

    @property
    def tables(self) -> dict[str, Callable[[A], Iterable[Column]]]:
        if self.columns is None:
            return dict(self.more_tables)
        return {self.name: self.columns, **self.more_tables}


def always(analysis: Analysis) -> bool:
    return True
