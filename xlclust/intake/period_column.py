"""Finds the column, or the columns, down which the periods run."""

from dataclasses import dataclass

import numpy as np

from xlclust.arrays import Cells
from xlclust.cells import distinct, each_cell, fill_forward, is_filled, only
from xlclust.errors import InputError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import PROBED_ROWS, Block
from xlclust.intake.lines import with_repeats_filled
from xlclust.limits import MOST_PERIODS
from xlclust.periods.formats import FISCAL, is_year, spell
from xlclust.periods.parsing import Periods, joined, read_periods, unit_named_by
from xlclust.settings import Settings, setting
from xlclust.wording import quoted

LEADING_COLUMNS = 8  # further right, numbers are periods only under a heading that says so


@dataclass(frozen=True)
class PeriodColumn:
    columns: tuple[int, ...]
    periods: Periods  # one for each of the block's rows

    @property
    def rank(self) -> tuple[bool, bool, int]:
        periods = self.periods
        return periods.has_years and periods.calendar.unit != "year", periods.regularity > 0.5, periods.count

    def headings(self, block: Block) -> tuple[str, ...] | None:
        return None if block.header is None else tuple(block.headings[column] for column in self.columns)

    def source(self, block: Block) -> str:
        return f"{quoted(block.headings[column] for column in self.columns)}, read as {self.periods.format.description}"


class Columns:
    """A block's columns, with the outer labels of a pivot table filled in."""

    def __init__(self, block: Block) -> None:
        leading = block.columns[:-1][:LEADING_COLUMNS].tolist()
        while leading and leading[-1] in block.numeric and not unit_named_by(block.heading_cell(leading[-1])):
            leading.pop()
        self.block, self._filled = block, dict(zip(leading, with_repeats_filled(block.cells(leading)).T, strict=True))

    def __getitem__(self, column: int) -> Cells:
        return self._filled[column] if column in self._filled else self.block.column(column)


def _under_their_years(cells: Cells) -> Cells:
    """A compact pivot table lists each year above its months, in one column."""
    if not (is_year(cells[0]) and any(spell(cell).tokens.startswith("@") for cell in cells[1:3])):
        return cells
    years = each_cell(cells, is_year)
    return joined(fill_forward(only(cells, years)), only(cells, ~years))


def _read(table: Columns, columns: tuple[int, ...], settings: Settings) -> PeriodColumn | None:
    block = table.block
    heading = block.headings[columns[-1]] if block.heading_cell(columns[-1]) is not None else None
    if len(columns) > 1 and block.headings[columns[0]] in FISCAL:
        heading = f"fiscal {heading}"
    cells = _under_their_years(joined(*(table[column] for column in columns)))
    for tried in (cells[:: len(cells) // PROBED_ROWS + 1], cells):  # a probe rules out most columns cheaply
        periods = read_periods(tried, settings.date_order, block.grid.locator(block.rows, columns[-1]), heading)
        if periods is None or periods.readable.sum() < 0.4 * is_filled(tried).sum():
            return None
    return PeriodColumn(columns, periods) if periods else None


def find_period_column(table: Columns, settings: Settings) -> PeriodColumn | None:
    block = table.block
    if settings.period:
        columns = block.find(settings.period, "period")
        order = {"year": 0, "day": 2}
        columns.sort(key=lambda column: order.get(unit_named_by(block.headings[column]) or "", 1))
        if axis := _read(table, tuple(columns), settings):
            return axis
        raise InputError(
            f"{setting('period')} names {quoted(settings.period)}, but {block.grid.quote(block.rows[0], columns[-1])} "
            "is not a period. Write periods such as 2024-03-31, 2024-03 or 2024-W13."
        )
    singles = [axis for column in _likely_columns(block) if (axis := _read(table, (column,), settings))]
    years = [axis.columns[0] for axis in singles if axis.periods.calendar.unit == "year" and axis.periods.has_years]
    singles = [axis for axis in singles if _is_believable(block, axis)]
    years = [at for at in years if block.heading_cell(at) is None or (at,) in (axis.columns for axis in singles)]
    parts = {axis.columns[0]: axis.periods.calendar.unit for axis in singles if not axis.periods.has_years}
    splits: list[tuple[int, ...]] = [(year, part) for year in years[:2] for part in parts if parts[part] != "day"]
    days = [column for column, unit in parts.items() if unit == "day"]
    splits += [(*split, day) for split in splits if parts[split[1]] == "month" for day in days]
    candidates = singles + [axis for split in splits if (axis := _read(table, split, settings))]
    best = max((axis for axis in candidates if axis.periods.count > 1), key=lambda axis: axis.rank, default=None)
    if best is None:
        return next((axis for axis in candidates if axis.periods.has_years), None)
    finer = (axis for axis in singles if axis.rank[0] and axis.periods.count > best.periods.count)
    best = next((axis for axis in finer if _follows(best, axis)), best)  # scattered dates, beside their months
    for rival in singles:
        if rival is not best and rival.rank[:2] == best.rank[:2] and best.rank[0] and not _follows(rival, best):
            names = quoted((block.headings[axis.columns[-1]] for axis in (best, rival)), "or")
            raise InputError(f"The period on {block.grid.name} may be {names}. Set {setting('period')} to one of them.")
    return best


def names_a_period(heading: str) -> bool:
    return bool(unit_named_by(heading)) or heading in vocabulary.DATE


def _likely_columns(block: Block) -> list[int]:
    def could_be_periods(position: int, column: int) -> bool:
        heading = block.headings[column]
        if heading in vocabulary.NOT_A_PERIOD:
            return False
        if column not in block.numeric:
            return position < 100 or names_a_period(heading)
        if heading in vocabulary.DATE:
            return True
        if any(heading in words for words in (vocabulary.QUANTITY, vocabulary.MEASURE, vocabulary.ITEM)):
            return False
        named = names_a_period(heading) and not any(map(str.isdecimal, heading))
        return named or (position < LEADING_COLUMNS and len(distinct(block.column(column))[1]) <= MOST_PERIODS)

    return [column for position, column in enumerate(block.headings) if could_be_periods(position, column)]


def _is_believable(block: Block, axis: PeriodColumn) -> bool:
    periods, column = axis.periods, axis.columns[0]
    if names_a_period(block.headings[column]):  # but under "Week 12" are that week's quantities
        return periods.has_years or not periods.format.bare or not any(map(str.isdecimal, block.headings[column]))
    if vocabulary.names_a_key(block.headings[column]):  # such as a corner cell that names the other axis
        return periods.has_years and not periods.format.bare and periods.regularity > 0.9
    if not periods.format.bare and (periods.has_years or periods.format.named_month or periods.format.unit == "week"):
        return True
    return (periods.has_years or column == block.columns[0]) and periods.regularity > 0.9 and periods.count >= 11


def _follows(rival: PeriodColumn, best: PeriodColumn) -> bool:
    """Whether the rival only restates the best column, as a month does its dates."""
    both = rival.periods.readable & best.periods.readable
    pairs = best.periods.numbers[both] * 10**7 + rival.periods.numbers[both]
    return len(np.unique(pairs)) <= best.periods.count
