"""How a sheet and its columns are declared."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import pandas as pd

from xlclust.analysis import Analysis

if TYPE_CHECKING:
    from xlclust.report.page import Page
    from xlclust.report.result import Result

FIRST_TECHNICAL_TAB = 90
A = TypeVar("A", bound=Analysis)
# fitted: as many digits as the values need. index: two decimals. cluster: on the cluster's colour.
Look = Literal["fitted", "percent", "change", "quantity", "index", "cluster"]


@dataclass(frozen=True)
class Column:
    name: str
    meaning: str  # docs/sheets.md is checked against it
    values: Any
    look: Look = "fitted"
    family: str = ""  # what the docs call a run of like columns, whose names come from the data
    shares: Sequence[bool] = ()  # where the rows are of unlike things: those that are percentages


def family(label: str, meaning: str, columns: Mapping[str, Any], look: Look = "fitted") -> Iterator[Column]:
    return (Column(name, meaning, values, look, label) for name, values in columns.items())


def yes_no(flags: Iterable[Any]) -> list[str]:
    return ["Yes" if flag else "No" for flag in flags]


@dataclass(frozen=True)
class SheetTable:
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)  # by heading

    @classmethod
    def of(cls, declared: Iterable[Column]) -> "SheetTable":
        """A name from the data is changed where a lookup could confuse it with another column's."""
        declared, columns = list(declared), {}
        taken = {column.name.casefold() for column in declared if not column.family}
        for column in declared:
            name = column.name
            while column.family and name.casefold() in taken:
                name += " (input)"
            columns[name] = column
            taken.add(name.casefold())
        return cls(pd.DataFrame({name: column.values for name, column in columns.items()}), columns)

    def look(self, heading: Any) -> Look:
        return self.columns[heading].look if heading in self.columns else "fitted"


@dataclass(frozen=True)
class Sheet(Generic[A]):
    name: str
    tab: int  # its place among the sheets
    analysis: type[A]
    hint: str
    columns: Callable[[A], Iterable[Column]] | None  # of its main table, which has the sheet's name
    applies: Callable[[A], object] = lambda analysis: analysis.has_clusters
    layout: Callable[["Page", "Result"], None] | None = None  # otherwise the main table as a list, if it has rows
    more_tables: Mapping[str, Callable[[A], Iterable[Column]]] = field(default_factory=dict)
    even_if_empty: bool = False
    charts: bool = False  # or sparklines. In Excel such a sheet is replaced, not refilled
    purpose: str = ""  # beside its link on the Summary
    live_cells: tuple[tuple[range, range], ...] = ()  # rows and columns that change without being edited
    notes: Callable[[A], Iterable[str]] = lambda analysis: ()  # for the Summary, even where it does not apply

    @property
    def tables(self) -> dict[str, Callable[[A], Iterable[Column]]]:
        return {**({self.name: self.columns} if self.columns else {}), **self.more_tables}


def always(analysis: Analysis) -> bool:
    return True
