"""Puts the sheets together."""

import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from xlclust.errors import ReportError
from xlclust.progress import announce
from xlclust.report.page import Page
from xlclust.report.saving import Kind
from xlclust.report.sheet import FIRST_TECHNICAL_TAB
from xlclust.report.theme import ACCENT, QUIET_TAB, formats_of

if TYPE_CHECKING:
    from xlclust.report.result import Result

MOST_CELLS_IN_MEMORY = 1_000_000


def write_workbook(
    result: "Result", file: BinaryIO, empty_sheets: Iterable[str] = (), tabs: Mapping[str, str] | None = None
) -> None:
    cells = sum(table.size for table in result.tables.values())
    announce("Writing the report")
    with _new_workbook(file, in_memory=cells <= MOST_CELLS_IN_MEMORY) as workbook:
        workbook.set_properties({"title": Kind.report(result.analysis.kind).title})
        formats = formats_of(workbook)
        for sheet in result.sheets:
            page = Page(workbook, formats, sheet.name, sheet.hint, tabs)
            page.sheet.set_tab_color(ACCENT if sheet.tab < FIRST_TECHNICAL_TAB else QUIET_TAB)
            sheet.layout(page, result) if sheet.layout else page.list_of(result.tables.declared(sheet.name))
            assert sheet.charts or not (page.sheet.charts or page.sheet.sparklines), (
                f"{sheet.name} must declare its charts"
            )
        for name in empty_sheets:
            Page(workbook, formats, name, "The latest run has nothing for this sheet.").begin()


@contextmanager
def _new_workbook(file: BinaryIO, in_memory: bool) -> Iterator[Workbook]:
    """Unless it is built in memory, its parts go through a temporary folder."""
    try:
        scratch = nullcontext(None) if in_memory else TemporaryDirectory(prefix="xlclust-", ignore_cleanup_errors=True)
        with scratch as folder:
            workbook = Workbook(file, {"in_memory": in_memory, "tmpdir": folder})
            yield workbook
            workbook.close()
    except (OSError, FileCreateError) as fault:
        cause = fault.args[0] if isinstance(fault, FileCreateError) else fault
        traceback.clear_frames(cause.__traceback__)  # or XlsxWriter's unfinished zip would complain on its own, later
        raise ReportError(
            f"The report could not be put together in the temporary folder: {cause.strerror}. Make room there, or set "
            "the environment variable TMPDIR to another folder."
        ) from None
