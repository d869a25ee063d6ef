"""The layout with a column per series and a row per period."""

from collections import Counter
from itertools import compress

import numpy as np

from xlclust.arrays import Cells
from xlclust.cells import cell_text, each_cell, fill_forward, is_filled
from xlclust.errors import InputError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block, row_list
from xlclust.intake.exclusions import kept_by_setting
from xlclust.intake.lines import Lines
from xlclust.intake.period_column import Columns, PeriodColumn
from xlclust.intake.reading import Reading
from xlclust.intake.roles import Role, role_of
from xlclust.periods.parsing import Periods, unrolled
from xlclust.settings import Settings
from xlclust.wording import quoted

MANY_SERIES, MOST_HEADER_ROWS = 6, 20


def has_a_column_per_series(table: Columns, axis: PeriodColumn) -> bool:
    block, periods = table.block, axis.periods
    numeric = [column for column in block.numeric if column not in axis.columns]
    others = [column for column in block.headings if column not in axis.columns]
    headings = Counter(map(block.heading_cell, others))  # one that recurs is a unit, such as Number
    fields = [heading for heading, count in headings.items() if count == 1 and vocabulary.is_field_name(heading)]
    if not numeric or len(fields) > 0.1 * len(numeric) or unrolled(periods).count < 0.9 * periods.readable.sum():
        return False
    return len(numeric) >= MANY_SERIES or numeric == others


def column_lines(table: Columns, axis: PeriodColumn, settings: Settings) -> Lines:
    block, grid = table.block, table.block.grid
    periods = unrolled(axis.periods.settled())
    columns = [column for column in block.headings if column not in axis.columns]
    words = [column for column in columns if column not in block.numeric and _has_words(block.column(column))]
    kept = kept_by_setting(np.array([[block.headings[column]] for column in columns], dtype=object), settings)
    restated = [column for column in compress(columns, ~kept) if _restates_the_period(block, column)]
    series = np.array([column for column in columns if column not in words + restated], dtype=int)
    first = int(periods.readable.argmax())
    header_rows = [] if block.header is None else [block.header, *block.rows[: min(first, MOST_HEADER_ROWS)]]
    if block.header and len(series) > 1 and grid.filled[block.header - 1, series[1:]].any():
        header_rows.insert(0, block.header - 1)
    for row, readable in zip(block.rows, periods.readable, strict=True):
        label = grid.cells[row, axis.columns[-1]]
        totalled = any(cell in vocabulary.SUMMARY for cell in grid.cells[row, block.columns[: len(axis.columns) + 1]])
        if not (readable or totalled or label is None or row in header_rows) and _leaves_a_hole(periods, block, row):
            raise InputError(
                f'"{cell_text(label)}" in {grid.where(row, axis.columns[-1])} is not a period like the others.'
            )
    skipped = np.setdiff1d(block.rows[~periods.readable], header_rows)
    notes = [f"Left out as totals or text with no period: {row_list(grid, skipped)}."] if len(skipped) else []
    if words + restated:
        notes.append(f"Left out as not being demand: {quoted(block.headings[column] for column in words + restated)}.")
    labels = grid.cells[np.ix_(np.array(header_rows, dtype=int), series)].T
    if labels.shape[1] > 1:
        labels[:, 0] = fill_forward(labels[:, 0])
    return Lines(
        grid,
        series,
        True,
        np.array(header_rows, dtype=int),
        [f"Row {grid.row_number(row)}" for row in header_rows],
        labels,
        block.rows[periods.readable],
        periods.at(np.flatnonzero(periods.readable)[None, :]),
        Reading("columns", period=axis.headings(block)),
        {"Layout": "A column per series and a row per period", "Periods from": axis.source(block)},
        (*block.notes, *notes),
    )


def _restates_the_period(block: Block, column: int) -> bool:
    """Such as a week number, or the row numbers that pandas writes."""
    return role_of(block.headings[column], block.column(column)) in (Role.ROW_NUMBER, Role.DATE_PART) and (
        block.heading_cell(column) is None
        or block.headings[column] in vocabulary.ROW_NUMBER
        or vocabulary.is_calendar_heading(block.headings[column])
    )


def _has_words(cells: Cells) -> bool:
    return bool((is_filled(cells) & ~each_cell(cells, vocabulary.means_missing)).any())


def _leaves_a_hole(periods: Periods, block: Block, row: int) -> bool:
    before, after = (periods.numbers[periods.readable & side] for side in (block.rows < row, block.rows > row))
    if not (len(before) and len(after)):
        return False
    low, high = sorted((before[-1], after[0]))
    return not periods.calendar.optional(np.arange(low + 1, min(high, low + 4))).all()
