"""The layout with a row per series and period, or per order line."""

from dataclasses import replace

import numpy as np

from xlclust.cells import distinct
from xlclust.errors import InputError, NoDataError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block
from xlclust.intake.lines import Lines
from xlclust.intake.measures import ambiguous_quantity
from xlclust.intake.period_column import Columns, PeriodColumn, names_a_period
from xlclust.intake.reading import Reading
from xlclust.intake.roles import Role, role_of
from xlclust.option_values import squashed
from xlclust.periods.parsing import Periods, unrolled
from xlclust.settings import Settings, setting


def long_lines(table: Columns, axis: PeriodColumn, settings: Settings) -> Lines:
    block = table.block
    quantity, guessed = _quantity_column(block, axis, settings)
    others = [column for column in block.headings if column != quantity and column not in axis.columns]
    labels = np.empty((len(block.rows), len(others)), dtype=object)
    for position, column in enumerate(others):
        labels[:, position] = table[column]
    periods = _unrolled_by_first_appearance(axis.periods.settled())
    return Lines(
        block.grid,
        block.rows,
        False,
        np.array(others, dtype=int),
        [block.headings[column] for column in others],
        labels,
        np.array([quantity]),
        periods.at(np.arange(len(block.rows))[:, None]),
        Reading("long", period=axis.headings(block), quantity=block.headings[quantity]),
        {
            "Layout": "A row per series and period",
            "Periods from": axis.source(block),
            "Quantity from": f'"{block.headings[quantity]}"',
        },
        block.notes,
        axis.columns[-1],
        guessed,
    )


def _unrolled_by_first_appearance(periods: Periods) -> Periods:
    """July to June with no year is one run of months. Shuffled rows show no such order and are left alone."""
    if periods.has_years:
        return periods
    _, firsts, places = np.unique(
        np.where(periods.readable, periods.numbers, -1), return_index=True, return_inverse=True
    )
    run = unrolled(periods.at(np.sort(firsts)))
    if not (np.diff(run.numbers[run.readable]) == 1).all():
        return periods
    return replace(periods, numbers=run.numbers[np.argsort(np.argsort(firsts))][places])


def _labels_rows(block: Block, name: str) -> bool:
    """Whether it is no heading but a value, such as Shipments in a column of key figures."""
    if squashed(name) in map(squashed, block.headings.values()):
        return False
    values = distinct(block.cells(column for column in block.headings if column not in block.numeric))[1]
    return any(isinstance(value, str) and squashed(value) == squashed(name) for value in values)


def _quantity_column(block: Block, axis: PeriodColumn, settings: Settings) -> tuple[int, bool]:
    """The column of quantities, and whether it is only a guess."""
    if settings.quantity and not _labels_rows(block, settings.quantity):
        (column,) = block.find([settings.quantity], "quantity")
        if column not in block.numeric or column in axis.columns:
            raise InputError(f'{setting("quantity")} names "{settings.quantity}", which is not a column of quantities.')
        return column, False
    taken = [
        *axis.columns,
        *block.find(settings.keys or (), "keys"),
        *(block.find([heading], option)[0] for option, heading in settings.measure_columns.items()),
    ]
    numeric = {column: block.headings[column] for column in block.numeric if column not in taken}
    actual = {
        column: heading
        for column, heading in numeric.items()
        if not (vocabulary.names_another_measure(heading) or heading in vocabulary.RETURNS)
    }
    for words in (vocabulary.QUANTITY, vocabulary.MAYBE_QUANTITY):
        named = {
            column: heading
            for column, heading in actual.items()
            if heading in words and not vocabulary.ends_in_a_key(heading)
        }
        if len(named) > 1:
            raise ambiguous_quantity(list(named.values()), block.grid.name)
        if named:
            return next(iter(named)), False
    plain = [
        column
        for column, heading in numeric.items()
        if not (vocabulary.names_a_key(heading) or names_a_period(heading))
        if role_of(heading, block.column(column)) is not Role.ROW_NUMBER
    ]
    plain = [column for column in plain if block.heading_cell(column) is not None] or plain
    plain = [column for column in plain if numeric[column] not in vocabulary.PRICE] or plain
    if not plain:
        raise NoDataError(
            f"No column of quantities was found on {block.grid.name}. Set {setting('quantity')} to the one that "
            "holds demand."
        )
    plain = [column for column in plain if column in actual] or plain
    return max(plain[::-1], key=lambda column: len(distinct(block.column(column))[1])), True
