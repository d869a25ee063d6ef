"""Workbooks and text files to grids."""

import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from csv import Error as CsvError
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_CELLS
from xlclust.intake.grids.grid import Grid, check_size
from xlclust.intake.grids.sheet_xml import survey
from xlclust.intake.grids.sizes import check_binary_sheet, check_workbook
from xlclust.intake.grids.text_files import read_text
from xlclust.language.phrases import quoted
from xlclust.options.settings import SETTINGS_TITLE, setting

ROWS_TO_RECOGNISE = 20
UNCALCULATED = "#FORMULA never calculated"  # an error value, where the reader would give an empty cell
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip and OLE


def read_file(path: Path, wanted: str | None) -> Iterator[Grid]:
    """The named sheet, or else every visible sheet in turn."""
    with _opened(path) as book:
        if book is None:
            yield read_text(path)
            return
        sheets = _worksheets(book)
        names = [name for name in sheets if (name.strip().casefold() == wanted.casefold() if wanted else sheets[name])]
        if wanted and not names:
            others = quoted(sheets, "or", most=12)
            raise InputError(f'{path.name} has no sheet "{wanted}". Set {setting("sheet")} to {others}.')
        for name in names:
            try:
                grid = _loaded(book, path, name)()
            except InputError as fault:  # which matters only if this is the sheet of data
                grid = Grid(np.empty((0, 0), dtype=object), name, path.name, fault=fault)
            if wanted or SETTINGS_TITLE not in grid.cells[:1, :1]:
                yield grid


def read_named_sheets(path: Path, names: Iterable[str]) -> dict[str, Grid]:
    """Those of these sheets that the workbook has. No other is loaded."""
    with _opened(path) as book:
        return {name: _loaded(book, path, name)() for name in names if name in book.sheet_names}


def find_sheets(
    path: Path, usual_name: str, recognises: Callable[[Grid], bool], other_than: Collection[str] = ()
) -> Iterator[Grid]:
    """The sheets that are recognised by their first rows, whatever they are called. The usual name comes first."""
    with _opened(path) as book:
        names = [name for name in _worksheets(book) if name not in other_than] if book else []
        for name in sorted(names, key=lambda name: (name != usual_name, not name.startswith(usual_name))):
            try:
                grid_of = _loaded(book, path, name)
            except (InputError, calamine.CalamineError):
                if name.startswith(usual_name):
                    raise
                continue  # too large to be one of ours, and no reason to stop
            if recognises(grid_of(ROWS_TO_RECOGNISE)):
                yield grid_of()


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """The workbook, or None for any other file. Faults in reading it become messages."""
    try:
        with path.open("rb") as file:
            if file.read(4) not in _WORKBOOK_SIGNATURES:
                yield None
                return
            check_workbook(path)
            file.seek(0)
            # From the open file, since calamine would otherwise go by the extension, which exports often get wrong.
            with calamine.CalamineWorkbook.from_filelike(file) as book:
                yield book
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as fault:
        raise InputError(f"{path} cannot be read: {fault.strerror or fault}.") from None
    except (calamine.CalamineError, CsvError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as fault:
        if isinstance(fault, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise InputError(f"{path.name} has a password. Save a copy without one.") from None
        if "Cell limit" in str(fault):
            raise InputError(
                f"A sheet of {path.name} is past the limit of {MOST_CELLS:,} cells. Delete any stray cell far "
                "from the data."
            ) from None
        raise InputError(f"{path.name} is damaged or not a spreadsheet ({fault}). Save it again from Excel.") from None


def _worksheets(book: calamine.CalamineWorkbook) -> dict[str, bool]:
    """And whether each is visible."""
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible for sheet in sheets}


def _loaded(book: calamine.CalamineWorkbook, path: Path, name: str) -> Callable[..., Grid]:
    """What makes a grid of the sheet, or of its first few rows."""
    check_binary_sheet(path, name)
    uncalculated = survey(path, name)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    check_size(sheet.height, sheet.width, f'Sheet "{name}"')
    top, left = sheet.start or (0, 0)

    def grid_of(most_rows: int | None = None) -> Grid:
        rows = sheet.to_python(nrows=most_rows, preserve_errors=True)
        for row, column in uncalculated:
            if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0]):
                rows[row - top][column - left] = UNCALCULATED
        return Grid.of(rows, sheet=name, source=path.name, top=top, left=left)

    return grid_of
