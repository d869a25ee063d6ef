"""The layout with a row per series and period, or per order line."""

from dataclasses import replace

import numpy as np
import pandas as pd

from xlclust.cells import cell_text, distinct
from xlclust.errors import InputError, NoDataError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block
from xlclust.intake.lines import Lines
from xlclust.intake.measures import ambiguous_quantity, asked_for
from xlclust.intake.period_column import Columns, PeriodColumn, names_a_period
from xlclust.intake.reading import Reading
from xlclust.intake.roles import Role, role_of
from xlclust.periods.parsing import Periods, unrolled
from xlclust.settings import Settings, setting


def long_lines(table: Columns, axis: PeriodColumn, settings: Settings) -> Lines:
    block = table.block
    quantity, guessed = _quantity_column(block, axis, settings)
    others = np.setdiff1d(block.columns, [quantity, *axis.columns])
    headings = [block.headings[column] for column in others]
    labels = np.array([table[column] for column in others], dtype=object).reshape(len(others), len(block.rows)).T
    periods = _unrolled_by_first_appearance(axis.periods.settled()).at(np.arange(len(block.rows))[:, None])
    reading = Reading("long", period=axis.headings(block), quantity=block.headings[quantity])
    facts = {"Layout": "A row per series and period", "Periods from": axis.source(block)}
    places = np.array([quantity])
    lines = Lines(block.grid, block.rows, block.notes, reading, facts, periods, places, others, headings, labels)
    return replace(lines, period_place=axis.columns[-1], guessed_quantity=guessed)


def _unrolled_by_first_appearance(periods: Periods) -> Periods:
    """July to June with no year is one run of months. Shuffled rows show no such order and are left alone."""
    if periods.has_years:
        return periods
    places = pd.factorize(np.where(periods.readable, periods.numbers, -1))[0]
    run = unrolled(periods.at(np.unique(places, return_index=True)[1]))
    return periods if (np.diff(run.numbers[run.readable]) != 1).any() else run.at(places)


def _labels_rows(block: Block, settings: Settings) -> bool:
    """Whether Quantity is no heading but a value, such as Shipments in a column of key figures."""
    words = (column for column in block.headings if column not in block.numeric)
    is_heading = asked_for(block.headings.values(), settings)
    return not is_heading and bool(asked_for(map(cell_text, distinct(block.cells(words))[1]), settings))


def _quantity_column(block: Block, axis: PeriodColumn, settings: Settings) -> tuple[int, bool]:
    """The column of quantities, and whether it is only a guess."""
    if settings.quantity and not _labels_rows(block, settings):
        (column,) = block.find([settings.quantity], "quantity")
        if column not in block.numeric or column in axis.columns:
            raise InputError(f'{setting("quantity")} names "{settings.quantity}", which is not a column of quantities.')
        return column, False
    taken = [*axis.columns, *block.find(settings.keys or (), "keys")]
    taken += [block.find([heading], option)[0] for option, heading in settings.measure_columns.items()]
    numeric = {column: block.headings[column] for column in block.numeric if column not in taken}
    actual = [column for column, heading in numeric.items() if not vocabulary.names_another_measure(heading)]
    actual = [column for column in actual if numeric[column] not in vocabulary.RETURNS]
    for words in (vocabulary.QUANTITY, vocabulary.MAYBE_QUANTITY):
        named = [at for at in actual if numeric[at] in words and not vocabulary.ends_in_a_key(numeric[at])]
        if len(named) > 1:
            raise ambiguous_quantity([numeric[column] for column in named], block.grid.name)
        if named:
            return named[0], False
    plain = [
        column
        for column, heading in numeric.items()
        if not (vocabulary.names_a_key(heading) or names_a_period(heading))
        if role_of(heading, block.column(column)) is not Role.ROW_NUMBER
    ]
    if not plain:
        raise NoDataError(
            f"No column of quantities was found on {block.grid.name}. Set {setting('quantity')} to the one that "
            "holds demand."
        )

    def merit(column: int) -> tuple[bool, bool, bool, int, int]:
        headed, variety = block.heading_cell(column) is not None, len(distinct(block.column(column))[1])
        return headed, numeric[column] not in vocabulary.PRICE, column in actual, variety, column

    return max(plain, key=merit), True
