"""Layouts with a column per period."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from xlclust.arrays import Bools, Cells, Ints
from xlclust.cells import cell_text, distinct, fill_forward, is_filled, only
from xlclust.errors import InputError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block, mostly_numbers
from xlclust.intake.lines import Lines, with_repeats_filled
from xlclust.intake.numbers import is_number
from xlclust.intake.reading import Reading
from xlclust.option_values import squashed
from xlclust.periods.formats import FISCAL, UNITS, is_year, spell
from xlclust.periods.parsing import Periods, joined, read_periods, unrolled
from xlclust.settings import Settings, setting
from xlclust.wording import quoted

FEWEST_RUNNING_NUMBERS = 6
FORECAST_LETTERS = ("f", "F", "b", "B")  # as in "Jan-25 F"


@dataclass(frozen=True)
class PeriodRow:
    row: int
    last_row: int  # of the header
    periods: Periods  # one for each of the block's columns


def find_period_row(block: Block, settings: Settings) -> PeriodRow | None:
    """The header row, alone or under a row of years, that names the most periods."""
    if block.header is None or len(block.columns) < 2:
        return None
    grid, axes = block.grid, []
    nearby = [*range(max(block.header - 3, 0), block.header + 1), *map(int, block.rows[:2])]
    year_rows = [row for row in nearby if any(map(is_year, grid.cells[row, block.columns]))]
    for row in nearby:
        cells = grid.cells[row, block.columns]
        if row > block.header and not (year_rows[:1] < [row] and year_rows) and any(map(is_number, cells)):
            continue
        if row > block.header and 2 * sum(map(vocabulary.means_missing, cells)) > len(cells):
            continue
        options = [(cells, row)]
        for year_row in set(year_rows) - {row}:
            years = fill_forward(grid.cells[year_row, block.columns])
            options.append((joined(only(years, list(map(is_year, years))), cells), max(row, year_row)))
        for spelt, last_row in options:
            periods = read_periods(
                spelt, settings.date_order, partial(_where, block, row), tagged=vocabulary.may_tag_a_period
            )
            if (
                periods
                and not _are_codes(periods, cells)
                and _looks_like_a_header(unrolled(periods), numbers_only=spelt is not cells)
            ):
                axes.append(PeriodRow(row, max(last_row, block.header), unrolled(periods)))
    axes = [each for each in axes if _has_quantities_under(block, each)]
    return max(axes, key=lambda each: (each.periods.count, each.periods.has_years, -each.row), default=None)


def _where(block: Block, row: int, position: int) -> str:
    return block.grid.where(row, block.columns[position])


def _are_codes(periods: Periods, cells: Cells) -> bool:
    """Such as AX-10 and BQ-11, whose words differ where those of "Qty 10" and "Qty 11" do not."""
    return periods.format.bare and len({spell(cell).tag for cell in cells[periods.readable]}) > max(
        3, periods.count / 2
    )


def _looks_like_a_header(periods: Periods, numbers_only: bool) -> bool:
    if not (periods.format.bare or numbers_only):
        return periods.count >= 2 + (not periods.has_years)
    steps = np.diff(periods.numbers[periods.readable])
    in_order = periods.format.named_month or (steps >= 0).all() or (steps <= 0).all()
    enough = periods.count >= (3 if periods.has_years else FEWEST_RUNNING_NUMBERS)
    return bool(in_order and enough and periods.regularity > 0.7)


def _has_quantities_under(block: Block, axis: PeriodRow) -> bool:
    rows = block.rows[block.rows > axis.last_row]
    return mostly_numbers(block.grid.cells[np.ix_(rows[-500:], block.columns[axis.periods.readable])].ravel())


def wide_lines(block: Block, axis: PeriodRow, settings: Settings) -> Lines:
    grid, periods = block.grid, _without_keys(block, axis, settings)
    rows = block.rows[block.rows > axis.last_row]
    header_rows = sorted({axis.row, *(row for row in (block.header or 0, *block.rows[:2]) if row <= axis.last_row)})
    tags = np.array([spell(cell).tag or None for cell in grid.cells[axis.row, block.columns]], dtype=object)
    below = axis.last_row if axis.last_row > axis.row else rows[0]
    if len(rows) > 1 and _are_subheadings(grid.cells[below, block.columns[periods.readable]]):
        header_rows.append(below)
        tags, rows = grid.cells[below, block.columns], rows[rows > below]
        periods = _spread_over_subheadings(periods, grid.cells[axis.row, block.columns], tags)
    elif axis.row > 0 and not is_filled(tags[periods.readable]).any():
        above = grid.cells[axis.row - 1, block.columns]
        tags = fill_forward(only(above, np.maximum.accumulate(periods.readable)))
    if len(rows) > 1 and _names_the_labels(grid.cells[rows[0], block.columns], periods):
        header_rows.append(rows[0])
        rows = rows[1:]
    body = replace(block, rows=rows)
    _check_no_period_is_misspelt(body, axis.row, periods)
    chosen, notes = _one_measure(block, axis.row, periods, tags, settings)

    first = block.columns[periods.readable][0]
    others = [int(column) for column in block.columns[~periods.readable]]
    headings = {column: _heading(block, column, header_rows, axis.row) for column in others}
    others = [column for column in others if is_filled(body.column(column)).any()]
    labels = body.cells(others)
    leading = sum(column < first for column in others)
    labels[:, :leading] = with_repeats_filled(labels[:, :leading])
    lines = Lines(
        grid,
        rows,
        False,
        np.array(others, dtype=int),
        [headings[column] for column in others],
        labels,
        block.columns[chosen],
        periods.at(np.flatnonzero(chosen)[None, :]),
        Reading("wide"),
        {
            "Layout": "A row per series and a column per period",
            "Periods from": f"Row {grid.row_number(axis.row)}, read as {periods.format.description}",
        },
        (*block.notes, *notes),
    )
    return lines if periods.has_years else _with_year_column(lines, grid.cells[axis.row, block.columns[chosen]])


def _without_keys(block: Block, axis: PeriodRow, settings: Settings) -> Periods:
    """Where every column is headed V1, V2 and so on, the first may hold the keys."""
    periods, keys = axis.periods.settled(), set(map(squashed, settings.keys or ()))
    readable = periods.readable & [squashed(block.headings[column]) not in keys for column in block.columns]
    for position in np.flatnonzero(readable) if not periods.has_years else ():
        cells = block.grid.cells[block.rows[block.rows > axis.last_row], block.columns[position]]
        if mostly_numbers(cells) or all(cell is None or vocabulary.means_missing(cell) for cell in cells):
            break
        readable[position] = False
    return replace(periods, readable=readable)


def _heading(block: Block, column: int, header_rows: list[int], period_row: int) -> str:
    rows = [*header_rows[::-1], *range(period_row - 1, max(period_row - 3, -1), -1)]
    # Above the first columns there is usually a title, not a heading.
    clear_of_title = column > block.columns[0] + 1
    in_header = [
        row for row in rows if row in header_rows or clear_of_title or block.grid.cells[row, column] in vocabulary.TOTAL
    ]
    text = next((cell_text(cell) for cell in block.grid.cells[in_header, column] if cell is not None), "")
    return " ".join(text.split()) or f"Column {block.grid.letter(column)}"


def _names_the_labels(cells: Cells, periods: Periods) -> bool:
    """pandas writes the headings of its index on a row of their own, under the periods."""
    names = cells[is_filled(cells)]
    named = sum(vocabulary.is_field_name(name) and not vocabulary.names_a_measure(name) for name in names)
    return not is_filled(cells[periods.readable]).any() and 2 * named >= len(names)


def _are_subheadings(cells: Cells) -> bool:
    return bool(
        np.mean([not (cell is None or is_number(cell) or vocabulary.means_missing(cell)) for cell in cells]) > 0.8
    )


def _spread_over_subheadings(periods: Periods, cells: Cells, subheadings: Cells) -> Periods:
    """A period merged across "Units" and "Value", say, belongs to both."""
    owners = np.maximum.accumulate(np.where(is_filled(cells), np.arange(len(cells)), 0))
    names = list(subheadings)
    recurring = np.array([name is not None and names.count(name) > 1 for name in names])
    return periods.at(np.where(recurring, owners, np.arange(len(cells))))


def _check_no_period_is_misspelt(body: Block, row: int, periods: Periods) -> None:
    """A column of numbers that sits where a period is missing would otherwise count as no demand."""
    places = np.flatnonzero(periods.readable)
    for before, after in pairwise(places):
        low, high = sorted(periods.numbers[[before, after]])
        if after - before == 1 or np.isin(np.arange(low + 1, min(high, low + 3)), periods.numbers[places]).all():
            continue
        if periods.calendar.optional(np.arange(low + 1, min(high, low + 4))).all():
            continue
        for column in body.columns[before + 1 : after]:
            cell = body.grid.cells[row, column]
            if cell not in vocabulary.SUMMARY and mostly_numbers(body.column(column)):
                raise InputError(
                    f'The heading "{cell_text(cell)}" in {body.grid.where(row, column)} is not a period like its '
                    "neighbours. Write it as they are written."
                )


def _one_measure(block: Block, row: int, periods: Periods, tags: Cells, settings: Settings) -> tuple[Bools, list[str]]:
    """The columns that hold demand, where others hold values or forecasts for the periods."""
    names = [cell_text(tag) for tag in distinct(tags[periods.readable])[1]]
    texts = np.array(list(map(cell_text, tags)))

    def columns_of(kept: list[str]) -> Bools:
        return periods.readable & np.isin(texts, kept)

    def repeats(kept: list[str]) -> bool:
        return periods.at(columns_of(kept)).count < columns_of(kept).sum()

    names = [name for name in names if columns_of([name]).any()]
    asked = [name for name in names if settings.quantity and squashed(name) == squashed(settings.quantity)]
    kept = (
        asked
        or [name for name in names if not vocabulary.names_another_measure(name) and name not in FORECAST_LETTERS]
        or names
    )
    if repeats(kept):
        kept = [name for name in kept if name in vocabulary.QUANTITY] or kept
    if repeats(kept) and len(kept) > 1 and not any(repeats([name]) for name in kept):
        raise InputError(
            f"Each period on {block.grid.name} has more than one column: {quoted(kept)}. "
            f"Set {setting('quantity')} to the one that holds demand."
        )
    if repeats(kept):
        _refuse_repeat(block, row, periods, np.flatnonzero(columns_of(kept)))
    dropped = [name for name in names if name not in kept]
    return columns_of(kept), [f"The columns marked {quoted(dropped)} were left out."] if dropped else []


def _refuse_repeat(block: Block, row: int, periods: Periods, places: Ints) -> None:
    numbers = list(periods.numbers[places])
    second = next(at for at, number in enumerate(numbers) if number in numbers[:at])
    first_column, second_column = block.columns[places[[numbers.index(numbers[second]), second]]]
    raise InputError(
        f"The period {periods.calendar.label(numbers[second])} heads two columns of {block.grid.name}, at "
        f"{block.grid.address(row, first_column)} and {block.grid.address(row, second_column)}. "
        f"Correct the heading, or set {setting('range')} to the columns that hold demand."
    )


def _with_year_column(lines: Lines, headings: Cells) -> Lines:
    """A row per series and year, under headings such as Jan to Dec."""
    for position, heading in enumerate(lines.headings):
        years = lines.labels[:, position]
        named = UNITS["year"].is_all_of(heading) or heading in FISCAL
        if named and np.mean(list(map(is_year, years[:200]))) > 0.5:
            # In year order, which is how the months show where a fiscal year begins.
            order = np.argsort(list(map(cell_text, years)), kind="stable")
            spelt = joined(np.repeat(years[order], len(headings)), np.tile(headings, len(years)))
            periods = read_periods(
                spelt, None, str, "fiscal" if heading in FISCAL else None, tagged=vocabulary.may_tag_a_period
            )
            if periods and (periods.has_years or periods.count > len(headings)):
                return replace(
                    lines,
                    periods=periods.settled().at(np.arange(len(spelt)).reshape(len(years), -1)[np.argsort(order)]),
                    period_place=int(lines.label_places[position]),
                    label_places=np.delete(lines.label_places, position),
                    headings=lines.headings[:position] + lines.headings[position + 1 :],
                    labels=np.delete(lines.labels, position, axis=1),
                    facts=lines.facts | {"Layout": "A row per series and year, and a column per period"},
                )
    return lines
