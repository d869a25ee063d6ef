"""The grid of cells at which every way in meets."""

import datetime as dt
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from xlclust.basics.arrays import Bools, Cells, Ints
from xlclust.basics.cells import Cell, cell_text, distinct
from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_CELLS, SHEET_COLUMNS, SHEET_ROWS
from xlclust.language.phrases import listed
from xlclust.options.settings import setting

_PADDING = " \t\r\n\x00\x1a\xa0\u2007\u202f\u200b\u3000\ufeff"
_ROWS_AT_ONCE = 10_000
_FIELDS_PROBED = 5_000


def clean_cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value.strip(_PADDING) or None
    if type(value) is int and abs(value) <= 2**53:
        return float(value)
    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, Integral) and abs(int(value)) > 2**53:
        return str(value)  # a long code, whose last digits a float would lose
    if isinstance(value, Real | Decimal) and math.isfinite(value):
        return float(value)
    if isinstance(value, pd.Period):
        value = value.start_time
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, dt.date):
        return dt.datetime(*value.timetuple()[:6])
    return str(getattr(value, "value", value) if type(value).__name__ == "CellError" else value)


def _field(text: Any) -> Cell:
    """A field of a text file as a cell. Exports write ="000120" to stop Excel dropping the zeros."""
    if not text:
        return None
    text = text.strip(_PADDING)
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1].strip()
    return text or None


def _fields(texts: list[str]) -> Cells:
    """Where much is repeated, each value is cleaned and kept once. Measurements are not, but seldom need cleaning."""
    probe = texts[:_FIELDS_PROBED]
    fields = np.fromiter(texts, object, len(texts))
    if 2 * len(set(probe)) > len(probe) and not any(map("".join(texts).__contains__, _PADDING + '"')):
        fields[fields == ""] = None
        return fields
    codes, different = distinct(fields)
    return np.fromiter(map(_field, different), object)[codes]


def _cleaned(values: Iterable[Any], are_text: bool, clean: Callable[[Any], Cell]) -> Cells:
    if are_text:
        return _fields(list(values))
    # Most cells are finite floats, and are spared the call. x - x is NaN for NaN and for infinity.
    cells = [value if type(value) is float and value - value == 0 else clean(value) for value in values]
    return np.fromiter(cells, object, len(cells))


def check_size(rows: int, columns: int, name: str, corner: str = "") -> None:
    if rows * columns > MOST_CELLS:
        reach = f" and reaches {corner}" if corner else ""
        raise InputError(
            f"{name} spans {rows:,} rows by {columns:,} columns{reach}, past the limit of {MOST_CELLS:,} cells. "
            "Delete any stray cell far from the data, or split the data."
        )


def corners(address: str) -> tuple[int, int, int, int]:
    """The first row and column and the last, from 0, of an address such as B2, B2:Z99, B:Z or 2:99."""
    corner = r"([A-Z]{0,3})([1-9]\d{0,6})?"
    text = re.sub(r"[$\s]", "", address).upper()
    parts = re.fullmatch(f"{corner}:{corner}", text if ":" in text else f"{text}:{text}")
    if not parts:
        raise InputError(f'{setting("range")} is "{address}", but must be an address such as A1:Z99.')
    first = xl_cell_to_rowcol(f"{parts[1] or 'A'}{parts[2] or 1}")
    last = xl_cell_to_rowcol(f"{parts[3] or xl_col_to_name(SHEET_COLUMNS - 1)}{parts[4] or SHEET_ROWS}")
    top, bottom = sorted([first[0], last[0]])
    left, right = sorted([first[1], last[1]])
    return top, left, bottom, right


@dataclass(frozen=True)
class Grid:
    cells: Cells
    sheet: str = ""  # empty for a text file or a DataFrame
    source: str = ""  # the file or workbook
    top: int = 0
    left: int = 0
    delimiter: str = ""
    is_frame: bool = False  # so the first row is known to be the header
    focus: tuple[int, int] | None = None  # a position within the table wanted
    fault: InputError | None = None  # why the sheet could not be loaded
    turned: bool = False  # so its rows are the sheet's columns

    @classmethod
    def of(cls, rows: Iterable[Sequence[Any]], clean: Callable[[Any], Cell] = clean_cell, **place: Any) -> "Grid":
        """From rows of any values and lengths. They are taken in chunks, so that too many are refused early."""
        name = place.get("sheet") or place.get("source") or "The data"
        remaining = iter(rows)
        parts: list[Cells] = []
        height = 0
        width = 0
        while chunk := list(islice(remaining, _ROWS_AT_ONCE)):
            lengths = np.fromiter(map(len, chunk), int)
            height += len(chunk)
            width = max(width, int(lengths.max()))
            check_size(height, width, name)
            part = np.full((len(chunk), width), None, dtype=object)
            is_given = np.arange(width) < lengths[:, None]
            part[is_given] = _cleaned(chain.from_iterable(chunk), are_text=bool(place.get("delimiter")), clean=clean)
            parts.append(part)
        cells = np.full((height, width), None, dtype=object)
        for number, part in enumerate(parts):
            top = number * _ROWS_AT_ONCE
            cells[top : top + len(part), : part.shape[1]] = part
        return cls(cells, **place)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> "Grid":
        """The frame as it would lie on a sheet. An index counts as columns unless it merely numbers the rows."""
        numbering = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
        index = frame.index.to_frame(index=False)
        if numbering:
            index = index.iloc[:, :0]
        check_size(len(frame), frame.shape[1], "The DataFrame")
        levels = [list(frame.columns.get_level_values(level)) for level in range(frame.columns.nlevels)]
        corner = list(frame.index.names)[: index.shape[1]]
        headings = [[None] * len(corner) + level for level in levels[:-1]] + [corner + levels[-1]]
        columns = [part.iloc[:, position] for part in (index, frame) for position in range(part.shape[1])]
        rows = zip(*columns, strict=True)
        return cls.of((row for part in (headings, rows) for row in part), source="DataFrame", is_frame=len(levels) == 1)

    @cached_property
    def filled(self) -> Bools:
        return np.not_equal(self.cells, np.array(None))  # a grid holds no NaN, and this is quicker than is_filled

    @property
    def name(self) -> str:
        return f'sheet "{self.sheet}"' if self.sheet else self.source or "the data"

    def letter(self, column: int) -> str:
        return xl_col_to_name(int(column) + self.left)

    def unheaded(self, column: int) -> str:
        """The name of a column that has no heading."""
        return f"Column {self.letter(column)}"

    def row_number(self, row: int) -> int:
        return int(row) + self.top + 1

    def rows_named(self, rows: Ints | list[int]) -> str:
        """Such as "rows 3 and 4"."""
        noun = "column" if self.turned else "row"
        if len(rows) > 1:
            noun += "s"
        name_of = self.letter if self.turned else self.row_number
        return f"{noun} {listed(map(name_of, rows), most=12)}"

    def address(self, row: Any, column: Any) -> str:
        if self.turned:
            return f"{self.letter(row)}{self.row_number(column)}"
        return f"{self.letter(column)}{self.row_number(row)}"

    def where(self, row: Any, column: Any) -> str:
        return f"cell {self.address(row, column)} of {self.name}"

    def locator(self, rows: Any, columns: Any) -> Callable[..., str]:
        """What puts a position among these rows and columns into words. A line of cells has just one number."""
        return lambda *position: self.where(*(each[position] for each in np.broadcast_arrays(rows, columns)))

    def quote(self, row: Any, column: Any) -> str:
        return f'"{cell_text(self.cells[row, column])}" in {self.where(row, column)}'

    def turn(self) -> "Grid":
        return replace(self, cells=self.cells.T, turned=not self.turned)

    def within(self, address: str) -> "Grid":
        top, left, bottom, right = corners(address)
        top = max(top, self.top)
        left = max(left, self.left)
        rows = slice(top - self.top, max(bottom + 1 - self.top, 0))
        columns = slice(left - self.left, max(right + 1 - self.left, 0))
        return replace(self, cells=self.cells[rows, columns], top=top, left=left)
