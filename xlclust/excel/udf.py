"""What xlwings' COM server calls for every worksheet formula. It takes annotations for converters, so gets none."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from xlclust.basics.errors import XlclustError, unexpected
from xlclust.excel.bridge import xw
from xlclust.excel.cells import grid_of
from xlclust.excel.formulas import FORMULAS, Rows, parameters
from xlclust.excel.settings_sheet import read_settings
from xlclust.language.phrases import cut
from xlclust.report.long_sheet import stored

READ_OPTIONS: dict[str, Any] = {"ndim": 2, "err_to_str": True}
LONGEST_TEXT = 255  # in an array that VBA hands to a cell
LONGEST_WAIT = 20  # seconds. After a minute Excel would ask the user whether to go on waiting
STILL_WORKING = True

_worker = ThreadPoolExecutor(1, "formula")
_under_way: dict[str, Future[Rows | str]] = {}


@xw.func
@xw.arg("data", **READ_OPTIONS)
@xw.arg("first", **READ_OPTIONS)
@xw.arg("second", **READ_OPTIONS)
@xw.arg("third", **READ_OPTIONS)
def begin(formula, origin, data, first, second, third):  # type: ignore[no-untyped-def]
    _under_way[formula] = _worker.submit(evaluate, formula, origin, data, first, second, third)
    return collect(formula)


@xw.func
def collect(formula):  # type: ignore[no-untyped-def]
    try:
        return _under_way[formula].result(LONGEST_WAIT)
    except TimeoutError:
        return STILL_WORKING


def evaluate(formula: str, origin: str, data: Rows, *further: Rows) -> Rows | str:
    """A grid of results, or one text that says what is wrong, which VBA turns into an error value."""
    try:
        sheet, row, column = (origin or "/1/1").split("/")
        grid = grid_of(data, sheet=sheet, top=int(row) - 1, left=int(column) - 1)
        arguments = map(_argument, parameters(formula)[1:], further)
        return [list(map(_cell, line)) for line in FORMULAS[formula](grid, *arguments)]
    except XlclustError as fault:
        return str(fault)
    except Exception as fault:
        return unexpected(fault)


def _argument(name: str, rows: Rows) -> Any:
    grid = grid_of(rows, source="the options")
    if name == "options":
        return read_settings(grid)
    if name == "labels":
        return grid.cells
    values = list(grid.cells[grid.filled])
    return values if len(values) > 1 else next(iter(values), None)


@lru_cache(maxsize=256, typed=True)  # a long answer is mostly a few cluster numbers
def _cell(value: Any) -> Any:
    value = stored(value)
    if value is None:
        return ""
    if isinstance(value, str):
        return cut(value, LONGEST_TEXT)
    return float(value)
