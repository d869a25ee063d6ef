"""Decides which way the periods run."""

import numpy as np

from xlclust.cells import cell_text
from xlclust.errors import InputError, NoDataError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import Block
from xlclust.intake.columns import column_lines, has_a_column_per_series
from xlclust.intake.lines import Lines
from xlclust.intake.long import long_lines
from xlclust.intake.period_column import Columns, PeriodColumn, find_period_column
from xlclust.intake.wide import PeriodRow, find_period_row, wide_lines
from xlclust.periods.formats import spell
from xlclust.settings import Settings, setting
from xlclust.wording import quoted


def read_lines(block: Block, settings: Settings, single: bool) -> Lines:
    """With `single`, one period will do."""
    may_be_wide = settings.layout == "wide" or not (settings.layout or settings.period)
    across = find_period_row(block, settings) if may_be_wide else None
    if across and (
        settings.layout or (across.periods.count >= 3 and across.periods.has_years and not across.periods.format.bare)
    ):
        return wide_lines(block, across, settings)

    table = Columns(block)
    down = find_period_column(table, settings) if settings.layout != "wide" else None
    if down and len(down.columns) == 1:
        heading = spell(block.heading_cell(down.columns[0]))
        if not heading.tag and down.periods.format.read(heading.tokens):
            table = Columns(block.without_header())
            down = find_period_column(table, settings)
    if single and may_be_wide and not (across or down):
        across = find_period_row(block, settings, any_count=True)
    if down and down.periods.count == 1 and not (across or settings.period or single):
        raise no_history(f"{quoted(block.headings[column] for column in down.columns)} of {block.grid.name}")
    if across and down and down.periods.count > 1 and _runs_down(block, across, down):
        across = None
    if across:
        return wide_lines(block, across, settings)
    if not down:
        headings = [cell_text(block.heading_cell(column)) for column in block.columns]
        raise NoDataError(
            f"No periods were found in {block.address} of {block.grid.name}, whose headings are "
            f"{quoted(np.array(headings))}. "
            "Demand needs a column of dates or periods, or a column for each period with a heading such as 2024-03. "
            f"If there is such a column, name it in {setting('period')}."
        )
    told_long = settings.layout == "long" or settings.keys or settings.quantity
    if settings.layout == "columns" or (not told_long and has_a_column_per_series(table, down)):
        return column_lines(table, down, settings)
    return long_lines(table, down, settings)


def no_history(place: str) -> NoDataError:
    remedy = "Export the data again with the date of each line."
    return NoDataError(f"{place} holds only one date, so there is no history. {remedy}")


def _runs_down(block: Block, across: PeriodRow, down: PeriodColumn) -> bool:
    """Where both the headings and a column could be periods, whether it is the column."""
    row, column = across.periods, down.periods
    once_each = column.regularity > 0.7 and column.count >= 0.9 * column.readable.sum()
    if not once_each or row.format.named_month or row.format.unit == "week":
        return False
    named = vocabulary.is_calendar_heading(block.heading_cell(down.columns[-1]))
    # Under headings V1, V2 and so on, W1, W2 and so on may be weeks or items.
    mere_codes = not (named or column.has_years or column.format.bare or column.format.named_month)
    if mere_codes or (column.format.bare and (row.has_years or (named and not column.has_years))):
        raise InputError(
            f"The periods of {block.grid.name} may run along row {block.grid.row_number(across.row)} or down "
            f"column {block.grid.letter(down.columns[0])}. Set {setting('layout')} to wide or columns."
        )
    return column.has_years or (not row.has_years and not column.format.bare)
