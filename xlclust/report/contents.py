"""What a report says: its tables and its words. A sheet's layout arranges them on a page."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from xlclust.analysis import Analysis
from xlclust.report.columns import Column, SheetTable
from xlclust.runtime.blas import one_blas_thread


class Tables(Mapping[str, pd.DataFrame]):
    """Tables by name. Each is computed when it is first asked for."""

    def __init__(self, analysis: Analysis, columns: Mapping[str, Callable[[Any], Iterable[Column]]]) -> None:
        self._analysis = analysis
        self._columns = columns
        self._built: dict[str, SheetTable] = {}

    def declared(self, name: str) -> SheetTable:
        """The table, with the meaning and look of each column."""
        if name not in self._built:
            columns_of = self._columns[name]
            with one_blas_thread():
                self._built[name] = SheetTable.of(columns_of(self._analysis))
        return self._built[name]

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.declared(name).frame

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<tables: {', '.join(self)}>"


@dataclass(frozen=True)
class Contents:
    analysis: Any  # a DemandAnalysis or a TableAnalysis
    tables: Tables
    headline: str
    sentences: list[str]
    methods: str
    facts: dict[str, Any]
    notes: list[str]
    purposes: dict[str, str]  # of the report's sheets, by name and in order
