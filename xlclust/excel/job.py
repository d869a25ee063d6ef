"""One click of a button: Python's side of vba/Jobs.bas."""

import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from xlclust.basics.errors import XlclustError
from xlclust.excel import MAC_SANDBOX
from xlclust.excel.access import explained
from xlclust.excel.bridge import xw
from xlclust.excel.macros import PATIENCE, BusyError, run_macro
from xlclust.report.drafts import draft_in


class ExcelError(XlclustError):
    """A step was tried in Excel, and failed."""

    def __init__(self, message: str, reason: str = "") -> None:
        """`reason` is the part of the message that says why."""
        super().__init__(message)
        self.reason = reason or message


class Origin(NamedTuple):
    """Where the user was at the moment of the click. The last three are addresses, or empty."""

    workbook: str
    sheet: str
    selection: str
    active_cell: str
    table: str


class Job:
    def __init__(self, app: xw.App, number: int) -> None:
        self.app = app
        self.number = number
        self._requests = count(1)

    def do(
        self,
        operation: str,
        first: Any = "",
        second: Any = "",
        *,
        hook: Callable[..., Any] | None = None,
        patience: float = PATIENCE,
    ) -> Any:
        """Have the add-in do something, once. `hook` turns the objects of the answer's JSON into values."""
        request = next(self._requests)  # by which the add-in knows a call that is repeated
        arguments = (operation, str(first), str(second))
        pieces = []
        received = 0
        while True:
            reply = run_macro(self.app, "XlclustDo", self.number, request, received, *arguments, patience=patience)
            length, piece = _length_and_piece(reply)
            pieces.append(piece)
            received += len(piece)
            if received >= length:
                break
        answer = "".join(pieces)
        value = json.loads(answer[1:], parse_int=float, object_hook=hook)
        if answer[0] != "+":
            raise ExcelError(f"Excel could not {operation} {first}: {value}", reason=value)
        return value

    def announce(self, step: str) -> None:
        """Show progress in the status bar, which is not worth waiting for."""
        with suppress(BusyError):
            self.do("status", step, patience=0)

    @cached_property
    def origin(self) -> Origin:
        return Origin(*self.do("origin").split("/"))

    def show(self, write: Callable[[BinaryIO], None], title: str) -> None:
        """Open what `write` writes as a new, unsaved workbook."""
        with rendered(write, title) as path:
            self.do("show file", path)


def _length_and_piece(reply: Any) -> tuple[int, str]:
    length, _, piece = str(reply).partition(":")
    if not (length.isdecimal() and piece):
        raise ExcelError("Excel's answer could not be understood. Close Excel, run xlclust install, and try again.")
    return int(length), piece


@contextmanager
def rendered(write: Callable[[BinaryIO], object], title: str, ending: str = ".xlsx") -> Iterator[Path]:
    contents = io.BytesIO()
    write(contents)
    # On macOS Excel must ask before it opens a file outside its sandbox.
    sandbox = Path.home() / MAC_SANDBOX if sys.platform == "darwin" else None
    with ExitStack() as stack:
        with explained(f"Nothing could be written in {sandbox or 'the temporary folder'}"):
            folder = stack.enter_context(draft_in(sandbox or Path(tempfile.gettempdir())))
            folder.mkdir(mode=0o700)  # the user's alone
            path = folder / f"{title}{ending}"
            path.write_bytes(contents.getbuffer())
        yield path
