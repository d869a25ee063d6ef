"""A worksheet that can end in a long table, written column-wise: ten times as fast as cell by cell, in little memory.

It leans on XlsxWriter's internals, which is why that library's version is held.
"""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from xlclust.cells import cell_text
from xlclust.wording import cut

CELLS_AT_ONCE = 200_000
LONGEST_TEXT = 32_767
FormatOf = Callable[[int, Any], Format]  # of a value in a column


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


class LongSheet(Worksheet):
    _ending: tuple[int, pd.DataFrame, FormatOf] | None = None

    def end_with(self, first_row: int, frame: pd.DataFrame, format_of: FormatOf) -> None:
        """Nothing may be written from `first_row` on."""
        if len(frame):
            self._ending = first_row, frame, format_of
            self._check_dimensions(first_row + len(frame) - 1, frame.shape[1] - 1)
            # Formats and texts must have their numbers before the workbook is assembled.
            self._texts: dict[str, int] = {}
            for column, (_, values) in enumerate(frame.items()):
                for value in [None] if values.dtype.kind == "f" else [None, *values.unique()]:
                    format_of(column, value)._get_xf_index()
                    if isinstance(text := stored(value), str):
                        self._texts[text] = self.str_table._get_shared_string_index(text)

    def _write_rows(self) -> None:
        if self._ending is None:
            super()._write_rows()
            return
        first_row, frame, format_of = self._ending
        self.dim_rowmax = first_row - 1
        super()._write_rows()
        step = CELLS_AT_ONCE // frame.shape[1] + 1
        for start in range(0, len(frame), step):
            part = enumerate(frame.iloc[start : start + step].items())
            columns = (self._cells(values, partial(format_of, column)) for column, (_, values) in part)
            rows = enumerate(map("".join, zip(*columns, strict=True)), first_row + start + 1)
            self.fh.write("".join(f'<row r="{number}">{cells}</row>' for number, cells in rows))

    def _cells(self, values: pd.Series, format_of: Callable[[Any], Format]) -> Sequence[str]:
        if values.dtype.kind == "f":
            style = format_of(None)._get_xf_index()
            blank, opening = f'<c s="{style}"/>', f'<c s="{style}"><v>'
            return [f"{opening}{value!r}</v></c>" if value - value == 0 else blank for value in values.tolist()]
        codes, distinct = pd.factorize(values)
        cells = [self._cell(value, format_of(value)) for value in (*distinct.tolist(), None)]
        return np.array(cells, dtype=object)[codes].tolist()

    def _cell(self, value: Any, format: Format) -> str:
        value, style = stored(value), format._get_xf_index()
        if isinstance(value, str):
            return f'<c s="{style}" t="s"><v>{self._texts[value]}</v></c>'
        return f'<c s="{style}"/>' if value is None else f'<c s="{style}"><v>{value:.17g}</v></c>'
