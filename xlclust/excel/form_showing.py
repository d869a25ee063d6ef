"""Has the add-in show a form, and reads what the user left in it."""

from typing import Any, NamedTuple

from xlclust.excel.form_layout import CANCEL, Entry, Form, Part, parts_of
from xlclust.excel.grid_file import encoded_grid
from xlclust.excel.job import ExcelError, Job, rendered


class FormError(ExcelError):
    """The form could not be shown."""


class Reply(NamedTuple):
    button: str
    entries: dict[str, Entry]


def show_form(job: Job, form: Form, unattended: bool = False) -> Reply:
    """Wait until the user closes the form. If `unattended`, it presses its own Run button."""
    parts = parts_of(form)
    job.announce("Waiting for your options")
    with rendered(lambda file: file.write(encoded_grid(parts)), "xlclust form", ".txt") as path:
        try:
            rows = job.do("ask", path, "unattended" if unattended else "")
        except ExcelError as fault:
            raise FormError(f"The Options form could not be shown ({fault.reason.rstrip('. ')}).") from None
    found = [cell for (cell,) in rows]
    return Reply(button=found[0] or CANCEL, entries=_entries(parts, found))


def _entries(parts: list[Part], found: list[Any]) -> dict[str, Entry]:
    entries: dict[str, Any] = {}
    list_name = ""
    for part, cell in zip(parts, found, strict=True):
        if part.kind in ("choice", "text"):
            entries[part.name] = cell.strip()
        elif part.kind == "ticks":
            list_name = part.name
            entries[list_name] = ()
        elif cell is True:
            entries[list_name] += (part.wording,)
    return entries
