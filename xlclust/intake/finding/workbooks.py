"""Which tables of a workbook hold the data: all those of the same kind as the main one. The rest are named."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from xlclust.basics.errors import InputError, NoDataError
from xlclust.intake.finding.blocks import Block, blocks, candidates
from xlclust.intake.finding.sections import notes_on_a_sheet, section_names, sections_like
from xlclust.intake.grids.grid import Grid
from xlclust.intake.meaning import vocabulary
from xlclust.language.phrases import quoted
from xlclust.options.settings import Settings, setting
from xlclust.options.values import squashed

MOST_ROWS_OF_A_SUMMARY = 25
TIMES_AS_LONG = 4  # a first sheet gives way to one with so many times its rows
UNLIKE = "another kind of table"


class Contents(Protocol):
    """What is read from one table: demand, or numbers to cluster."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def source(self) -> Block: ...
    @property
    def names(self) -> Any: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def stands_alone(self) -> bool: ...
    def is_like(self, other: Self) -> bool: ...


Data = TypeVar("Data", bound=Contents)
Reader = Callable[[Block, bool], Data]  # the flag says that a single period will do


@dataclass(eq=False)
class Part(Generic[Data]):
    """A sheet's table, or one of several that are stacked on a sheet."""

    data: Data
    name: str  # of the sheet, or the title of the section; both where there are several of each
    is_a_section: bool = False

    @property
    def block(self) -> Block:
        return self.data.source

    @property
    def sheet(self) -> str:
        return self.block.grid.sheet

    @property
    def place(self) -> str:
        """As a message names it."""
        if self.is_a_section:
            return f"the table at {self.block.address} of {self.block.grid.name}"
        return f'sheet "{self.sheet}"'


def is_named_as_a_copy(name: str) -> bool:
    return name in vocabulary.COPY or bool(re.search(r"\(\d+\)$", name))


def is_named_as_a_plan(name: str) -> bool:
    """Target may be a customer."""
    return name in vocabulary.FORECAST and name.casefold() != "target"


def _is_named_as_a_sideline(name: str) -> bool:
    """Such as Budget, Prices or Stock, which give way to any other sheet."""
    is_no_demand = name in vocabulary.STOCK or name in vocabulary.PRICE or name in vocabulary.NOT_SALES
    return name in vocabulary.FORECAST or (is_no_demand and not vocabulary.may_name_demand(name))


class Workbook(Generic[Data]):
    def __init__(self, grids: Iterable[Grid], settings: Settings, read: Reader[Data], with_sections: bool) -> None:
        """Read the first table of each sheet that holds such data; `with_sections`, also those like it."""
        self.parts: list[Part[Data]] = []
        self._left_out: dict[str, list[str]] = defaultdict(list)  # sheets, by the reason
        self._unreadable: list[tuple[Block, InputError]] = []
        self._other_kinds: list[tuple[Block, NoDataError]] = []
        self._sections_left_out: list[Block] = []
        self._read = read
        grids = sorted(_asked_for(list(grids), settings), key=lambda grid: _is_named_as_a_sideline(grid.sheet))
        self._sheets = [grid.sheet for grid in grids]
        for grid in grids:
            if grid.fault and not self.parts:
                raise grid.fault
            if grid.fault:
                self._note_unreadable(grid.sheet, grid.fault)
            else:
                self._add_sheet(grid.within(settings.range) if settings.range else grid, with_sections)
        if not self.parts:
            raise self._why_nothing_was_read(settings)
        if len({part.sheet for part in self.parts}) > 1:
            for part in self.parts:
                part.name = f"{part.sheet} {part.name}".strip() if part.is_a_section else part.name
        self._note_other_kinds()
        self.leave_out([part for part in self.parts[1:] if _is_a_plan(part, self.parts[0])], "a budget or forecast")

    def _add_sheet(self, grid: Grid, with_sections: bool) -> None:
        on_the_sheet = blocks(grid)
        first = self._first_table(candidates(on_the_sheet), grid.sheet)
        if first is None:
            return
        tables = [first]
        sections = sections_like(first.source, on_the_sheet) if with_sections else []
        for block in sections:
            try:
                tables.append(self._read(block, False))
            except InputError as fault:
                self._unreadable.append((block, fault))
        if len(tables) == 1:
            self.parts.append(Part(first, grid.sheet))
            return
        names = section_names([table.source for table in tables])
        self.parts += [Part(table, name, is_a_section=True) for table, name in zip(tables, names, strict=True)]

    def _first_table(self, tried: list[Block], sheet: str) -> Data | None:
        """Failing all else, a sheet that is named as a time may hold a single period."""
        for single in (False, True):  # whether a single period will do
            if single and not vocabulary.names_a_time(sheet):
                break
            for block in tried:
                try:
                    return self._read(block, single)
                except NoDataError as fault:
                    self._other_kinds.append((block, fault))
                except InputError as fault:
                    self._unreadable.append((block, fault))
                    return None
        return None

    def _why_nothing_was_read(self, settings: Settings) -> InputError:
        if self._unreadable:
            main = _main_among([block for block, _ in self._unreadable])
            return next(fault for block, fault in self._unreadable if block is main)
        if self._other_kinds:
            return max(self._other_kinds, key=lambda each: each[0].rows.size * each[0].columns.size)[1]
        where = f" in {settings.range}" if settings.range else ""
        return NoDataError(
            f"There is no table of data{where}. It needs a row of headings with rows of numbers under it."
        )

    def _note_unreadable(self, sheet: str, fault: InputError) -> None:
        self._left_out[f"unreadable ({str(fault).rstrip('.')})"].append(sheet)

    def _note_other_kinds(self) -> None:
        known = {part.sheet for part in self.parts} | {block.grid.sheet for block, _ in self._unreadable}
        tables = [block for block, _ in self._other_kinds if block.numeric and len(block.rows) > 1]
        self._left_out[UNLIKE] += dict.fromkeys(block.grid.sheet for block in tables if block.grid.sheet not in known)

    def keep_those_like_the_main_table(self) -> None:
        """A fault stops the run if it is in the main table, or in one that is headed like it."""
        whole = [part for part in self.parts if part.data.stands_alone] or self.parts
        tables = [part.block for part in whole] + [block for block, _ in self._unreadable]
        main_block = _main_among(sorted(tables, key=lambda block: self._sheets.index(block.grid.sheet)))
        for block, fault in self._unreadable:
            is_beside_it = _is_named_as_a_sideline(block.grid.sheet) or is_named_as_a_copy(block.grid.sheet)
            is_part_of_it = _is_headed_like(block, main_block) and not isinstance(fault, NoDataError)
            if block is main_block or (is_part_of_it and not is_beside_it):
                raise fault
            if all(part.sheet != block.grid.sheet for part in self.parts):
                self._note_unreadable(block.grid.sheet, fault)
        main = next(part for part in whole if part.block is main_block)
        self.leave_out([part for part in self.parts if part is not main and not main.data.is_like(part.data)], UNLIKE)

    def leave_out(self, parts: Sequence[Part[Data]], why: str) -> None:
        """A section that is left out of a sheet that is read is named by `notes_on_a_sheet`."""
        self.parts = [part for part in self.parts if part not in parts]
        self._sections_left_out += [part.block for part in parts if part.is_a_section]
        still_read = {part.sheet for part in self.parts}
        self._left_out[why] += dict.fromkeys(part.sheet for part in parts if part.sheet not in still_read)

    def whole(self, stack: Callable[[list[Part[Data]]], Data]) -> Data:
        """All the parts as one, with notes on what was read and what was not."""
        remedy = f"To read just one sheet, name it in {setting('sheet')}."
        notes = []
        by_sheet: dict[str, list[Block]] = defaultdict(list)
        for part in self.parts:
            by_sheet[part.sheet].append(part.block)
        if len(by_sheet) > 1:
            notes.append(f"The sheets {quoted(by_sheet, most=15)} were read together. {remedy}")
        for why, sheets in self._left_out.items():
            if sheets:
                noun = "sheets" if len(sheets) > 1 else "sheet"
                notes.append(f"Not read, as {why}: {noun} {quoted(sheets, most=50)}. {remedy}")
        for sheet, read in by_sheet.items():
            own = [note for part in self.parts if part.sheet == sheet for note in part.data.notes]
            passed_over = [block for block in self._sections_left_out if block.grid.sheet == sheet]
            own = [*notes_on_a_sheet(read, passed_over), *dict.fromkeys(own)]
            notes += [f'Sheet "{sheet}": {note}' for note in own] if len(by_sheet) > 1 else own
        return replace(self.parts[0].data if len(self.parts) == 1 else stack(self.parts), notes=notes)


def _asked_for(grids: list[Grid], settings: Settings) -> list[Grid]:
    return [grid for grid in grids if grid.sheet == settings.sheet] or grids


def _is_a_plan(part: Part[Data], first: Part[Data]) -> bool:
    """Budget may be a range of products, with keys of its own."""
    if not is_named_as_a_plan(part.name):
        return False
    return part.data.names is None or first.data.names is None or not set(part.data.names).isdisjoint(first.data.names)


def _main_among(tables: list[Block]) -> Block:
    """The first, unless it is a short summary on a sheet before the data."""
    first = tables[0]
    elsewhere = [block for block in tables if block.grid.sheet != first.grid.sheet]
    longest = max(elsewhere, key=lambda block: len(block.rows), default=first)
    if first.grid.sheet in vocabulary.OVERVIEW:
        gives_way = len(first.rows) <= min(MOST_ROWS_OF_A_SUMMARY, len(longest.rows))
    else:
        gives_way = len(first.rows) <= min(MOST_ROWS_OF_A_SUMMARY, len(longest.rows) / TIMES_AS_LONG)
    is_a_sideline = _is_named_as_a_sideline(longest.grid.sheet) and not _is_named_as_a_sideline(first.grid.sheet)
    return longest if gives_way and not is_a_sideline else first


def _is_headed_like(block: Block, other: Block) -> bool:
    return list(map(squashed, block.headings.values())) == list(map(squashed, other.headings.values()))
