"""Which sheets of a workbook hold the data: all those with the same kind of table. The rest are named."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Generic, TypeVar

from xlclust.errors import InputError, NoDataError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block, candidates
from xlclust.intake.grid import Grid
from xlclust.settings import Settings, setting
from xlclust.wording import quoted

if TYPE_CHECKING:
    from xlclust.intake.records import Records
    from xlclust.intake.table import Table

MOST_ROWS_OF_A_SUMMARY, TIMES_AS_LONG = 25, 4  # a first sheet gives way to one with so many times its rows
UNLIKE = "another kind of table"


Data = TypeVar("Data", "Records", "Table")


def sheet_of(data: "Records | Table") -> str:
    return data.source.grid.sheet


def is_named_as_a_copy(sheet: str) -> bool:
    return sheet in vocabulary.COPY or bool(re.search(r"\(\d+\)$", sheet))


def _is_a_plan(data: Data, first: Data) -> bool:
    """Budget may be a range of products, with keys of its own, and Target a customer."""
    named = sheet_of(data) in vocabulary.FORECAST and sheet_of(data).casefold() != "target"
    return named and (data.names is None or first.names is None or not set(data.names).isdisjoint(first.names))


def _readable(grid: Grid, read: Callable[..., Data], failures: list[tuple[Block, NoDataError]]) -> Iterator[Data]:
    """Failing all else, a sheet that is named as a time may hold a single period."""
    if grid.fault:
        raise grid.fault
    for single in (False, True):
        for block in candidates(grid) if not single or vocabulary.names_a_time(grid.sheet) else ():
            try:
                yield read(block, single=single)
            except NoDataError as failure:
                failures.append((block, failure))


class Workbook(Generic[Data]):
    def __init__(self, grids: Iterable[Grid], settings: Settings, read: Callable[..., Data]) -> None:
        self._left_out: dict[str, list[str]] = defaultdict(list)
        self.sheets: list[Data] = []
        failures: list[tuple[Block, NoDataError]] = []
        for grid in sorted(grids, key=lambda grid: grid.sheet in vocabulary.FORECAST):
            try:
                within = grid.within(settings.range) if settings.range else grid
                self.sheets += islice(_readable(within, read, failures), 1)
            except InputError as fault:
                if not self.sheets:
                    raise
                self._left_out[f"unreadable ({str(fault).rstrip('.')})"].append(grid.sheet)
        if not self.sheets and failures:
            raise max(failures, key=lambda each: each[0].rows.size * each[0].columns.size)[1]
        if not self.sheets:
            lacking = f"There is no table of data{f' in {settings.range}' if settings.range else ''}."
            raise NoDataError(f"{lacking} It needs a row of headings with rows of numbers under it.")
        others = dict.fromkeys(block.grid.sheet for block, _ in failures if block.numeric and len(block.rows) > 1)
        self._left_out[UNLIKE] += [name for name in others if name not in map(sheet_of, self.sheets)]
        self.leave_out([each for each in self.sheets[1:] if _is_a_plan(each, self.sheets[0])], "a budget or forecast")
        whole = [each for each in self.sheets if each.stands_alone] or self.sheets
        main, longest = whole[0], max(whole, key=lambda each: len(each.source.rows))
        times = 1 if sheet_of(main) in vocabulary.OVERVIEW else TIMES_AS_LONG
        if len(main.source.rows) <= min(MOST_ROWS_OF_A_SUMMARY, len(longest.source.rows) / times):
            main = longest
        self.leave_out([each for each in self.sheets if each is not main and not main.is_like(each)], UNLIKE)

    def leave_out(self, sheets: list[Data], why: str) -> None:
        self._left_out[why] += map(sheet_of, sheets)
        self.sheets = [each for each in self.sheets if sheet_of(each) not in self._left_out[why]]

    def whole(self, stacked: Callable[[list[Data]], Data]) -> Data:
        names, remedy = list(map(sheet_of, self.sheets)), f"To read just one sheet, name it in {setting('sheet')}."
        left_out: list[str] = [
            f"Not read, as {why}: sheet{'s' * (len(sheets) > 1)} {quoted(sheets, most=50)}. {remedy}"
            for why, sheets in self._left_out.items()
            if sheets
        ]
        if len(names) == 1:
            return replace(self.sheets[0], notes=left_out + self.sheets[0].notes)
        together = f"The sheets {quoted(names, most=15)} were read together. {remedy}"
        theirs: list[str] = [f'Sheet "{sheet_of(each)}": {note}' for each in self.sheets for note in each.notes]
        return replace(stacked(self.sheets), notes=[together, *left_out, *theirs])
