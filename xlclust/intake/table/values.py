"""Reads the clustered columns as numbers, and says what is missing from each row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Bools, Cells, Floats
from xlclust.basics.cells import cell_text, distinct, is_filled
from xlclust.intake.finding.blocks import Block
from xlclust.intake.meaning.by_setting import kept_by_setting
from xlclust.intake.meaning.numbers import decimal_mark_of, is_number, read_numbers
from xlclust.intake.table.missing_codes import are_codes, codes_in
from xlclust.intake.table.reading import Known
from xlclust.intake.table.variables import Choice
from xlclust.intake.table.words import numbered_answer
from xlclust.language.phrases import counted, listed
from xlclust.options.settings import Settings, setting

ROWS_PROBED_FOR_DECIMAL_MARK = 2000
LEAST_SHARE_KNOWN = 1 / 3  # of a row's values, for the rest to be estimated. Set by judgement


@dataclass(frozen=True)
class Values:
    numbers: Floats  # rows by variables; NaN where a value is missing
    shown: dict[int, Cells]  # each column for the report: numbers as numbers, and anything else as it was written
    is_missing: Bools  # rows by the columns that were read
    decimal: str | None
    codes: list[str]  # for a missing value, each with its column
    notes: list[str]


def read_values(block: Block, choice: Choice, settings: Settings, known: Known) -> Values:
    chosen = choice.columns
    codings = choice.codings
    mark = settings.decimal or _shared_decimal_mark(block, [at for at, name in chosen.items() if name not in codings])
    mark = mark or known.decimal
    numbers = np.empty((len(block.rows), len(choice.variables)))
    is_missing = np.empty((len(block.rows), len(chosen)), dtype=bool)
    shown = {}
    codes = []
    start = 0
    for position, (column, heading) in enumerate(chosen.items()):
        cells = block.column(column)
        if heading in codings:
            coded = codings[heading].numbers(cells)
            numbers[:, start : start + coded.shape[1]] = coded
            is_missing[:, position] = np.isnan(coded[:, 0])
            shown[column] = cells
            start += coded.shape[1]
            continue

        own = numbers[:, start]  # a view, so that the numbers are held only once
        where = block.grid.locator(block.rows, column)
        own[:] = read_numbers(cells, settings.decimal, block.grid.delimiter, where, otherwise=mark)
        is_no_number = np.isnan(own)
        is_no_number[is_no_number] = is_filled(cells[is_no_number])
        is_code = _are_missing_codes(own, heading, known)
        is_code[is_code] = ~kept_by_setting(own[is_code, None].astype(object), settings)
        shown[column] = np.where(is_no_number, cells, own) if (is_no_number | is_code).any() else own
        if is_code.any():
            codes.append(f'{listed(map(cell_text, np.unique(own[is_code]).tolist()))} in "{heading}"')
        own[is_code] = np.nan
        own[is_no_number] = _numbered_answers(cells[is_no_number])
        is_missing[:, position] = np.isnan(own)
        start += 1

    notes = []
    if codes:
        remedy = f"If it is a real value, name it in {setting('keep')}."
        notes.append(f"Read as missing, as a code far outside its column: {listed(codes)}. {remedy}")
    return Values(numbers=numbers, shown=shown, is_missing=is_missing, decimal=mark, codes=codes, notes=notes)


def _shared_decimal_mark(block: Block, columns: list[int]) -> str | None:
    """A sample of all the columns settles it, where one column alone may not."""
    step = len(block.rows) // ROWS_PROBED_FOR_DECIMAL_MARK + 1
    probe = block.grid.cells[np.ix_(block.rows[::step], np.array(columns, dtype=int))]
    return decimal_mark_of(probe, block.grid.delimiter) if columns else None


def _are_missing_codes(numbers: Floats, heading: str, known: Known) -> Bools:
    """New rows are judged by the saved range, so that none depends on the others."""
    if known.ranges is None:
        return codes_in(numbers)
    return are_codes(numbers, *known.ranges.get(heading, (-np.inf, np.inf)))


def _numbered_answers(cells: Cells) -> Floats:
    codes, values = distinct(cells)
    return np.array(list(map(numbered_answer, values)))[codes]


@dataclass(frozen=True)
class Gaps:
    """What becomes of the rows that lack a value, each with its note."""

    skipped: dict[int, str]
    estimated: dict[int, str]


def gaps_in(block: Block, chosen: Mapping[int, str], is_missing: Bools, settings: Settings) -> Gaps:
    """A row's note names the first cell that it lacks."""
    columns = list(chosen)
    gaps = Gaps(skipped={}, estimated={})
    rows = np.flatnonzero(is_missing.any(axis=1))
    firsts = is_missing[rows].argmax(axis=1).tolist()
    counts = is_missing[rows].sum(axis=1).tolist()
    for row, first, count in zip(rows.tolist(), firsts, counts, strict=True):
        fault = _fault(block, row, columns[first])
        if settings.missing == "skip":
            gaps.skipped[row] = f"Skipped: {fault}."
        elif len(columns) - count < LEAST_SHARE_KNOWN * len(columns):
            gaps.skipped[row] = f"Skipped: {fault}, and too little of the row is left to estimate from."
        else:
            more = f", and {counted(count - 1, 'more value')}" if count > 1 else ""
            gaps.estimated[row] = f"Estimated: {chosen[columns[first]]} ({fault}){more}."
    return gaps


def _fault(block: Block, row: int, column: int) -> str:
    text = cell_text(block.grid.cells[block.rows[row], column])[:40]
    cell = f"cell {block.grid.address(block.rows[row], column)}"
    if not text:
        return f"{cell} is empty"
    if is_number(text):
        return f'{cell} holds "{text}", which is taken for a missing value'
    return f'{cell} holds "{text}", which is not {"a number" if column in block.numeric else "one of the answers"}'


def notes_on(gaps: Gaps, settings: Settings) -> list[str]:
    notes = []
    if gaps.estimated:
        notes.append(
            f"{counted(len(gaps.estimated), 'row')} had an empty or unreadable cell, which was estimated from similar "
            f"rows. The Note column marks each. To leave such rows out, set {setting('missing')} to skip."
        )
    if gaps.skipped:
        fault = "an empty or unreadable cell" if settings.missing == "skip" else "too few values"
        rows = counted(len(gaps.skipped), "row")
        notes.append(f"{rows} had {fault}, and could not be clustered. The Note column names each cell.")
    return notes
