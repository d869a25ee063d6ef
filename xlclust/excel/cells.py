"""Excel's values to a grid. The add-in's VBA reads them: on macOS, xlwings would drop error cells from their rows."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range

from xlclust.basics.cells import Cell, only
from xlclust.excel.job import ExcelError, Job
from xlclust.intake.grids.grid import Grid, check_size, clean_cell, corners

CELLS_AT_ONCE = 1_000_000
COM_CELL_ERROR = -32758  # 0x800A, signed: the upper half of the code of an error value
VBA_EPOCH = dt.datetime(1899, 12, 30)
ERROR_NAMES = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2043: "#GETTING_DATA",
    2045: "#SPILL!",
    2046: "#CONNECT!",
    2047: "#BLOCKED!",
    2048: "#UNKNOWN!",
    2049: "#FIELD!",
    2050: "#CALC!",
    2051: "#BUSY!",
}


def _error_name(code: int) -> str:
    return ERROR_NAMES.get(code & 0xFFFF, "#ERROR!")


def grid_of(rows: Iterable[Sequence[Any]], **place: Any) -> Grid:
    """From a formula's argument. Cells hold floats, so a large negative int is an error that xlwings cannot name."""

    def clean(value: Any) -> Cell:
        return _error_name(value) if type(value) is int and value >> 16 == COM_CELL_ERROR else clean_cell(value)

    return Grid.of(rows, clean, **place)


def decoded_cell(cell: dict[str, Any]) -> Any:
    """What vba/Json.bas sends as an object."""
    if "date" in cell:
        return VBA_EPOCH + dt.timedelta(seconds=round(cell["date"] * 86_400))
    return _error_name(int(cell["error"])) if "error" in cell else sum(cell["sum"])


def used_corners(job: Job, sheet: str) -> tuple[int, int, int, int]:
    return corners(job.do("used range", sheet))


def read_rows(job: Job, sheet: str, top: int, left: int, bottom: int, right: int) -> Iterator[list[Any]]:
    width = right - left + 1
    step = CELLS_AT_ONCE // width
    for first in range(top, bottom + 1, step):
        last = min(first + step - 1, bottom)
        address = xl_range(first, left, last, right)
        rows = job.do("read", sheet, address, hook=decoded_cell)
        if list(map(len, rows)) != [width] * (last - first + 1):
            raise ExcelError(f'Excel did not hand over every cell of {address} on sheet "{sheet}". Try again.')
        yield from rows


def read_sheet(job: Job, sheet: str, address: str = "A:XFD") -> Grid:
    """The used part of the areas at `address`. Cells between the areas count as empty."""
    used = used_corners(job, sheet)
    areas = np.array([corners(area) for area in address.split(",")])
    top, left = np.maximum(areas[:, :2].min(axis=0), used[:2]).tolist()
    bottom, right = np.minimum(areas[:, 2:].max(axis=0), used[2:]).tolist()
    place: dict[str, Any] = {"sheet": sheet, "source": job.origin.workbook, "top": top, "left": left}
    if bottom < top or right < left:
        return Grid.of([], **place)
    check_size(
        bottom - top + 1, right - left + 1, f'The data on sheet "{sheet}"', xl_range(bottom, right, bottom, right)
    )
    grid = Grid.of(read_rows(job, sheet, top, left, bottom, right), **place)
    selected = np.zeros(grid.cells.shape, dtype=bool)
    for first_row, first_column, last_row, last_column in areas - (top, left, top, left):
        selected[max(first_row, 0) : max(last_row + 1, 0), max(first_column, 0) : max(last_column + 1, 0)] = True
    return grid if selected.all() else replace(grid, cells=only(grid.cells, selected))
