"""A worksheet that can end in a long table, written column-wise: ten times as fast as cell by cell, in little memory.

It leans on XlsxWriter's internals, which is why that library's version is held.
"""

import datetime as dt
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
import orjson
import pandas as pd
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from xlclust.basics.cells import cell_text
from xlclust.language.phrases import cut

CELLS_AT_ONCE = 100_000
LONGEST_TEXT = 32_767
ColumnFormat: TypeAlias = Format | Callable[[Any], Format]  # the same for all, or by value


def stored(value: Any) -> str | float | None:
    """A value as a cell holds it. A date is text, since it would move in a workbook on the 1904 system."""
    if isinstance(value, str):
        return cut(value, LONGEST_TEXT) or None
    if isinstance(value, int | float):
        return value if math.isfinite(value) else None
    if pd.isna(value):
        return None
    if isinstance(value, dt.datetime):
        return cell_text(value)
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class _ColumnXml:
    template: str  # of one cell, with a %s
    fillings: np.ndarray  # for each row: a number, or the whole cell


@dataclass(frozen=True)
class _Ending:
    first_row: int
    length: int
    columns: list[_ColumnXml]


class LongSheet(Worksheet):
    _ending: _Ending | None = None

    def end_with(self, first_row: int, frame: pd.DataFrame, formats: Sequence[ColumnFormat]) -> None:
        """Nothing may be written from `first_row` on."""
        if not len(frame):
            return
        self._check_dimensions(first_row + len(frame) - 1, frame.shape[1] - 1)
        # Now, since formats and texts must have their numbers before the workbook is assembled.
        columns = [self._column(values, format) for (_, values), format in zip(frame.items(), formats, strict=True)]
        self._ending = _Ending(first_row=first_row, length=len(frame), columns=columns)

    def _column(self, values: pd.Series, format: ColumnFormat) -> _ColumnXml:
        plain_numbers = isinstance(values.dtype, np.dtype) and values.dtype.kind in "fi"
        if plain_numbers and isinstance(format, Format):
            return _ColumnXml(template=f'<c s="{format._get_xf_index()}"><v>%s</v></c>', fillings=values.to_numpy())
        codes, distinct = pd.factorize(values)
        cells = []
        for value in (*distinct.tolist(), None):  # None is last, since a missing value has the code -1
            own_format = format if isinstance(format, Format) else format(value)
            cells.append(self._cell(value, own_format))
        return _ColumnXml(template="%s", fillings=np.array(cells, dtype=object)[codes])

    def _cell(self, value: Any, format: Format) -> str:
        value = stored(value)
        style = format._get_xf_index()
        if value is None:
            return f'<c s="{style}"/>'
        if isinstance(value, str):
            return f'<c s="{style}" t="s"><v>{self.str_table._get_shared_string_index(value)}</v></c>'
        return f'<c s="{style}"><v>{value:.17g}</v></c>'

    def _write_rows(self) -> None:
        """XlsxWriter calls this as it assembles the workbook."""
        if self._ending is None:
            super()._write_rows()
            return
        self.dim_rowmax = self._ending.first_row - 1
        super()._write_rows()
        self._write_ending(self._ending)

    def _write_ending(self, ending: _Ending) -> None:
        runs = list(_runs_of_like_columns(ending.columns))
        cells = "".join(run[0].template for run in runs)
        template = f'<row r="%d">{cells}</row>'
        rows_at_once = CELLS_AT_ONCE // len(ending.columns) + 1
        for start in range(0, ending.length, rows_at_once):
            rows = slice(start, min(start + rows_at_once, ending.length))
            row_numbers = range(ending.first_row + rows.start + 1, ending.first_row + rows.stop + 1)
            fillings = [_as_text(run, rows) for run in runs]
            xml = "".join([template % row for row in zip(row_numbers, *fillings, strict=True)])
            self.fh.write(xml.replace("<v>null</v>", ""))  # a number that is not finite leaves its cell empty
            self.fh.flush()


def _runs_of_like_columns(columns: list[_ColumnXml]) -> Iterator[list[_ColumnXml]]:
    """Neighbouring numbers of one format go together, which spares making a text of each."""
    for (_, kind), alike in groupby(columns, key=lambda column: (column.template, column.fillings.dtype)):
        if kind.kind == "O":
            yield from ([column] for column in alike)
        else:
            yield list(alike)


def _as_text(run: list[_ColumnXml], rows: slice) -> list[str]:
    """For each row, what fills the run's template.

    orjson writes a number exactly, several times as fast as repr; and null for one that is not finite.
    """
    if run[0].fillings.dtype == object:
        return run[0].fillings[rows].tolist()
    opening, _, closing = run[0].template.partition("%s")
    as_json = orjson.dumps(
        np.column_stack([column.fillings[rows] for column in run]), option=orjson.OPT_SERIALIZE_NUMPY
    )
    return as_json[2:-2].replace(b"],[", b"\n").replace(b",", (closing + opening).encode()).decode().split("\n")
