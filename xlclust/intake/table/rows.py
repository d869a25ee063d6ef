"""Reads one table: its numbers, the names of its rows, and the rows that cannot be used."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xlclust.basics.arrays import Bools, Cells, Floats, Ints
from xlclust.basics.cells import each_cell
from xlclust.basics.errors import NoDataError
from xlclust.basics.limits import MOST_CELLS, MOST_ROWS, MOST_VARIABLES, check_count
from xlclust.intake.finding.blocks import Block
from xlclust.intake.meaning import totals, vocabulary
from xlclust.intake.meaning.by_setting import kept_by_setting
from xlclust.intake.meaning.numbers import typed
from xlclust.intake.table.reading import Known, TableReading
from xlclust.intake.table.values import gaps_in, notes_on, read_values
from xlclust.intake.table.variables import choose_variables
from xlclust.intake.table.words import Categories
from xlclust.language.phrases import counted
from xlclust.options.settings import Settings, setting
from xlclust.options.values import squashed

LEAST_SHARE_DIFFERENT = 0.9  # of the cells of a column that names the rows
TOO_LONG = "A report's sheet can hold no more. Split the data."
A_TOTAL = "Skipped: a total or an average of other rows."


@dataclass(frozen=True)
class Table:
    source: Block
    row_numbers: Ints
    variables: list[str]  # a column of categories gives one for each
    clustered: list[str]  # the headings of the columns that they come from
    reading: TableReading
    values: Floats  # rows by variables; NaN where a value is missing
    skipped: dict[int, str]  # why a row cannot be used
    estimated: dict[int, str]  # what a row that is used lacks
    missing_codes: list[str]  # such as -999, each with its column
    names: Cells | None  # of the rows, where a column gives them
    columns: dict[str, Cells]  # every column of the input
    notes: list[str]
    stands_alone = True

    @property
    def totals(self) -> list[int]:
        return [row for row, why in self.skipped.items() if why == A_TOTAL]

    @property
    def usable(self) -> Bools:
        return ~np.isin(np.arange(len(self.values)), list(self.skipped))

    @property
    def category_columns(self) -> list[Ints]:
        """For each column of categories, the positions of its variables."""
        return [
            np.flatnonzero(np.isin(self.variables, coding.names(heading)))
            for heading, coding in self.reading.codings.items()
            if isinstance(coding, Categories)
        ]

    def is_like(self, other: "Table") -> bool:
        readable = [*(other.source.headings[column] for column in other.source.numeric), *self.reading.codings]
        readable += other.clustered
        same_headings = set(map(squashed, self.columns)) == set(map(squashed, other.columns))
        return same_headings and set(map(squashed, readable)).issuperset(map(squashed, self.clustered))


def table_of(block: Block, settings: Settings, known: Known, categories_will_do: bool = True) -> Table:
    """Read the block's variables as numbers. Rows that cannot be used stay in the table, marked as skipped."""
    grid = block.grid
    if len(block.rows) < (1 if known.is_scoring else 2):
        raise NoDataError(f"There are too few rows to cluster on {grid.name}.")
    check_count(len(block.rows), "rows", MOST_ROWS, TOO_LONG)
    choice = choose_variables(block, settings, known, categories_will_do)
    check_count(len(choice.variables), "variables", MOST_VARIABLES, f"Set {setting('columns')} to fewer.")
    check_count(len(choice.variables) * len(block.rows), "values", MOST_CELLS, f"Set {setting('columns')} to fewer.")
    values = read_values(block, choice, settings, known)
    labels = [column for column in block.headings if column not in choice.columns]

    gaps = gaps_in(block, choice.columns, values.is_missing, settings)
    text_labels = [column for column in labels if column not in block.numeric]
    is_total = _total_rows(block.cells(text_labels or labels), values.numbers)
    is_total &= ~kept_by_setting(block.cells(labels), settings)
    total_rows = np.flatnonzero(is_total).tolist()
    for row in total_rows:
        gaps.estimated.pop(row, None)
        gaps.skipped.pop(row, None)
    notes = [*block.notes, *choice.notes, *values.notes, *notes_on(gaps, settings)]
    if total_rows:
        notes.append(f"{counted(len(total_rows), 'row')} of totals or averages could not be clustered.")

    columns = values.shown | {column: _label_as_shown(block, column) for column in labels}
    naming = _naming_column(block, labels, known.named_by)
    return Table(
        source=block,
        row_numbers=block.rows + grid.row_number(0),
        variables=choice.variables,
        clustered=[block.headings[column] for column in choice.columns],
        reading=TableReading(
            codings=choice.codings,
            named_by="" if naming is None else block.headings[naming],
            decimal=values.decimal if grid.delimiter else None,
        ),
        missing_codes=values.codes,
        values=values.numbers,
        skipped=gaps.skipped | dict.fromkeys(total_rows, A_TOTAL),
        estimated=gaps.estimated,
        names=None if naming is None else block.column(naming),
        columns={heading: columns[column] for column, heading in block.headings.items()},
        notes=notes,
    )


def _label_as_shown(block: Block, column: int) -> Cells:
    """A key stays as it was written, even if it looks like a number."""
    cells = block.column(column)
    if vocabulary.names_a_key(block.headings[column]):
        return cells
    return typed(cells, block.grid.delimiter)


def _naming_column(block: Block, labels: list[int], named_by: str | None) -> int | None:
    """The saved model's; or the label that best tells a sample of the rows apart, if any nearly does.

    Words win a tie with numbers.
    """
    if named_by is not None:
        return next((column for column in labels if squashed(block.headings[column]) == squashed(named_by)), None)
    step = len(block.rows) // 1000 + 1
    sample_size = len(block.rows[::step])
    different = {column: len(set(block.column(column)[::step])) for column in labels}
    naming = [column for column in labels if different[column] >= LEAST_SHARE_DIFFERENT * sample_size]
    return max(naming, key=lambda column: (different[column], column not in block.numeric), default=None)


def _total_rows(labels: Cells, values: Floats) -> Bools:
    is_total = totals.labelled_totals(labels)
    if labels.shape[1] == 1:  # a table has one average, so one that recurs is a rating
        recurring = pd.Series(labels[:, 0]).duplicated(keep=False).to_numpy()
        is_total &= ~(recurring & each_cell(labels[:, 0], vocabulary.STATISTIC.is_all_of))
    values = np.nan_to_num(values[~is_total], copy=False)
    labels = labels[~is_total]
    is_total[~is_total] = totals.summed_totals(values, labels, totals.mention_totals(labels))
    return is_total
