"""Reads the like tables of a workbook as one, without their copies."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from xlclust.basics.arrays import Cells
from xlclust.basics.cells import cell_text
from xlclust.basics.errors import NoDataError
from xlclust.basics.limits import MOST_ROWS, check_count
from xlclust.intake.finding.blocks import Block
from xlclust.intake.finding.workbooks import Part, Workbook, is_named_as_a_copy
from xlclust.intake.grids.grid import Grid
from xlclust.intake.meaning.by_setting import matching
from xlclust.intake.table.header import with_true_header
from xlclust.intake.table.reading import NOTHING_KNOWN, Known
from xlclust.intake.table.rows import TOO_LONG, Table, table_of
from xlclust.intake.table.variables import codings_for
from xlclust.language.phrases import counted
from xlclust.options.settings import Settings, setting
from xlclust.options.values import squashed


def read_table(grids: Iterable[Grid], settings: Settings, known: Known = NOTHING_KNOWN) -> Table:
    """A table of nothing but categories is taken only where there is no other, since it may be a mere list."""
    grids = list(grids)
    try:
        book = _workbook(grids, settings, known, categories_will_do=False)
    except NoDataError:
        book = _workbook(grids, settings, known, categories_will_do=True)
    book.keep_those_like_the_main_table()
    if len(book.parts) > 1:
        _read_alike(book.parts, settings, known)
        _leave_out_copies(book)
    return book.whole(_stacked)


def _workbook(grids: list[Grid], settings: Settings, known: Known, categories_will_do: bool) -> Workbook[Table]:
    def read(block: Block, single: bool) -> Table:
        return table_of(_narrowed(with_true_header(block), settings), settings, known, categories_will_do)

    return Workbook(grids, settings, read, with_sections=False)


def _read_alike(parts: list[Part[Table]], settings: Settings, known: Known) -> None:
    """On the first table's columns, with the answers and categories that occur in any."""
    first = parts[0].data
    codings = known.codings
    if codings is None:
        codings = codings_for({heading: _column_of_all(parts, heading) for heading in first.reading.codings})
    alike = replace(known, by_heading=True, codings=codings)
    columns = first.reading.headings_of(first.variables)
    for part in parts:
        if part.data.variables != first.variables or part.data.reading.codings != codings:
            again = table_of(part.block, replace(settings, columns=columns), alike)
            part.data = replace(again, notes=part.data.notes) if part is parts[0] else again


def _column_of_all(parts: list[Part[Table]], heading: str) -> Cells:
    columns = [{squashed(name): cells for name, cells in part.data.columns.items()} for part in parts]
    return np.concatenate([each[squashed(heading)] for each in columns])


def _leave_out_copies(book: Workbook[Table]) -> None:
    seen: set[tuple[object, bytes]] = set()
    for part in sorted(book.parts, key=lambda part: (is_named_as_a_copy(part.name), -len(part.data.values))):
        table = part.data
        names = range(len(table.values)) if table.names is None else table.names
        rows = set(zip(names, map(bytes, table.values), strict=True))
        if seen and (2 * len(rows & seen) > len(rows) or is_named_as_a_copy(part.name)):
            book.leave_out([part], "a copy")
        seen |= rows


def _stacked(parts: list[Part[Table]]) -> Table:
    """With each row's sheet as a last column, and before its name where names recur."""
    sheets = [part.data for part in parts]
    sizes = [len(each.values) for each in sheets]
    check_count(sum(sizes), "rows", MOST_ROWS, TOO_LONG)
    labels = np.repeat(np.array([part.sheet for part in parts], dtype=object), sizes)
    names = None
    if all(each.names is not None for each in sheets):
        names = np.array([cell_text(name) for each in sheets for name in np.asarray(each.names)], dtype=object)
        names = names if len(set(names)) == len(names) else labels + " / " + names
    columns = {heading: _column_of_all(parts, heading) for heading in sheets[0].columns}
    starts = np.cumsum([0, *sizes]).tolist()
    return replace(
        sheets[0],
        row_numbers=np.concatenate([each.row_numbers for each in sheets]),
        values=np.vstack([each.values for each in sheets]),
        skipped={starts[at] + row: why for at, each in enumerate(sheets) for row, why in each.skipped.items()},
        estimated={starts[at] + row: why for at, each in enumerate(sheets) for row, why in each.estimated.items()},
        missing_codes=list(dict.fromkeys(code for each in sheets for code in each.missing_codes)),
        names=names,
        columns=columns | {"Sheet (input)" if "Sheet" in columns else "Sheet": labels},
    )


def _narrowed(block: Block, settings: Settings) -> Block:
    if not settings.where:
        return block
    wanted = matching(settings.where, lambda heading: block.column(block.find([heading], "where")[0]))
    note = f"Left out as not matching {setting('where')}: {counted((~wanted).sum(), 'row')}."
    return replace(block, rows=block.rows[wanted], notes=(*block.notes, note))
