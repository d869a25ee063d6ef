"""The layout with a column per series and a row per period."""

from collections import Counter

import numpy as np

from xlclust.cells import fill_forward
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block
from xlclust.intake.exclusions import kept_by_setting
from xlclust.intake.lines import Lines
from xlclust.intake.period_column import Columns, PeriodColumn
from xlclust.intake.reading import Reading
from xlclust.intake.roles import Role, role_of
from xlclust.intake.wide import check_no_period_is_misspelt
from xlclust.periods.parsing import unrolled
from xlclust.settings import Settings
from xlclust.wording import quoted

MANY_SERIES, MOST_HEADER_ROWS = 6, 20


def has_a_column_per_series(table: Columns, axis: PeriodColumn) -> bool:
    block, periods = table.block, axis.periods
    others = [at for at in block.headings if at not in axis.columns and not _restates_the_period(block, at)]
    numeric = sorted(set(others) & set(block.numeric))
    headings = Counter(map(block.heading_cell, others))  # one that recurs is a unit, such as Number
    fields = [heading for heading, count in headings.items() if count == 1 and vocabulary.is_field_name(heading)]
    if not numeric or len(fields) > 0.1 * len(numeric) or unrolled(periods).count < 0.9 * periods.readable.sum():
        return False
    return len(numeric) >= MANY_SERIES or numeric == others


def column_lines(table: Columns, axis: PeriodColumn, settings: Settings) -> Lines:
    block, grid, periods = table.block, table.block.grid, unrolled(axis.periods.settled())
    columns = np.setdiff1d(block.columns, axis.columns)
    kept = columns[kept_by_setting(np.array([[block.headings[at]] for at in columns], dtype=object), settings)]
    others = [at for at in columns if _has_words(block, at) or (at not in kept and _restates_the_period(block, at))]
    series, turned = np.setdiff1d(columns, others).astype(int), grid.turn()
    first = int(periods.readable.argmax())
    header = [] if block.header is None else [block.header, *block.rows[: min(first, MOST_HEADER_ROWS)]]
    if block.header and len(series) > 1 and grid.filled[block.header - 1, series[1:]].any():
        header.insert(0, block.header - 1)
    labelled = periods.readable | grid.filled[block.rows, axis.columns[-1]]  # a subtotal often is not
    body = Block(turned, axis.columns[-1], series, block.rows[labelled])
    check_no_period_is_misspelt(body, [*axis.columns, *block.columns[: len(axis.columns) + 1]], periods.at(labelled))
    notes = block.notes
    if skipped := np.setdiff1d(block.rows[~periods.readable], header).tolist():
        notes += (f"Left out as totals or text with no period: {grid.rows_named(skipped)}.",)
    if others:
        notes += (f"Left out as not being demand: {quoted(block.headings[column] for column in others)}.",)
    headings, labels = [f"Row {grid.row_number(row)}" for row in header], body.cells(header)
    if len(header) > 1:
        labels[:, 0] = fill_forward(labels[:, 0])
    reading = Reading("columns", period=axis.headings(block))
    facts = {"Layout": "A column per series and a row per period", "Periods from": axis.source(block)}
    places, periods = block.rows[periods.readable], periods.at(np.flatnonzero(periods.readable)[None, :])
    return Lines(turned, series, notes, reading, facts, periods, places, np.array(header, dtype=int), headings, labels)


def _restates_the_period(block: Block, column: int) -> bool:
    """Such as a week number, or the row numbers that pandas writes."""
    heading = block.headings[column]
    named = vocabulary.names_a_key(heading) or vocabulary.is_calendar_heading(heading)
    may_be = named or block.heading_cell(column) is None
    return may_be and role_of(heading, block.column(column)) in (Role.ROW_NUMBER, Role.DATE_PART)


def _has_words(block: Block, column: int) -> bool:
    return column not in block.numeric and any(map(vocabulary.says_something, block.column(column)))
