"""Gets a report's sheets into the open workbook: all of them or none, and nothing of the user's lost.

A sheet without charts is refilled in place, so that whatever points at it still does. A chart cannot be moved that
way, and a refill would remove a table that the user has made, so such a sheet is replaced, and the user's formulas
are pointed at the new one.

Python only chooses the steps. The add-in takes them, and undoes them if one fails, in a single call (vba/Delivery.bas).
"""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range

from xlclust.excel.job import ExcelError, Job, rendered
from xlclust.excel.marks import Mark, Run, inventory, sheets_with_tables
from xlclust.language.phrases import quoted
from xlclust.report.sheets import SHEETS

LONGEST_NAME = 31
FORMATS_WITH_SHEETS = (50, 51, 52, 53, 54, 60, 61)  # XlFileFormat: xlsb, xlsx, xlsm, xltm, xltx, ods, strict xlsx


def why_no_sheets(job: Job) -> str | None:
    """Why sheets cannot be added to the workbook, or would not last; and the remedy."""
    book = job.do("describe")
    obstacles = {
        "its structure is protected. To change that, use Review > Protect Workbook": book["protected"],
        "it is a shared workbook of the old kind. To change that, use Review > Unshare Workbook": book["shared"],
        "it is in the old .xls format. To change that, save it as .xlsx and open it again": book["old grid"],
        "its file format, such as CSV, cannot keep them. To change that, save it as .xlsx": (
            book["on disk"] and book["format"] not in FORMATS_WITH_SHEETS
        ),
    }
    for why, holds in obstacles.items():
        if holds:
            return f"No sheets can be added to your workbook: {why}."
    return None


def free_name(wanted: str, taken: Iterable[str], word: str = "xlclust") -> str:
    """`wanted`, or if that is taken, with `word` and then a number in brackets."""
    used = {name.casefold() for name in taken}
    name = wanted[:LONGEST_NAME].rstrip()
    number = 1
    while name.casefold() in used:
        ending = f" ({word})" if number == 1 else f" ({word} {number})"
        name = wanted[: LONGEST_NAME - len(ending)].rstrip() + ending
        number += 1
    return name


def earlier_sheets(job: Job, run: Run) -> dict[str, Mark]:
    """The sheets that the same analysis of the same input left, by role."""
    return {mark.role: mark for mark in inventory(job).values() if mark and mark.run.identity == run.identity}


class Delivery:
    """A list of steps. Nothing happens to the workbook until `carry_out`."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.sheets = inventory(job)
        self._steps: list[tuple[str, ...]] = []
        self._taken = set(self.sheets)

    def add(self, action: str, *arguments: str) -> None:
        self._steps.append((action, *arguments))

    def reserve(self, wanted: str, word: str = "xlclust") -> str:
        """A name that no sheet has, or will get from this delivery."""
        name = free_name(wanted, self._taken, word)
        self._taken.add(name)
        return name

    def import_sheets(self, path: Path, after: dict[str, str | None]) -> dict[str, str]:
        """Copy sheets in, each after the sheet given or at the end. Return their scratch names."""
        names = {role: _scratch_name() for role in after}
        last = list(self.sheets)[-1]
        self.add("open", str(path))
        for role, place in after.items():
            self.add("import", role, names[role], place or last)
            if place in (None, last):
                last = names[role]
        self.add("close")
        return names

    def replace(self, earlier: Mark, fresh: str, *, in_place: bool) -> None:
        """Put a fresh sheet's contents under the earlier sheet's name, keeping the old ones if they are needed."""
        name = earlier.name
        old = _scratch_name()
        self.add("recognise", name, earlier.text)
        self.add("compare", name, earlier.fingerprint, _live_cells(earlier.role))
        if in_place:
            self.add("rule out tables", name)  # one may have been made since we looked
            self.add("duplicate", name, old)
            self.add("refill", name, fresh, old)
            self.add("discard", fresh)
        else:
            self.add("rename", name, old)
            self.add("repoint", old, fresh)
            self.add("rename", fresh, name)
        self.add("retire", old, self.reserve(name, "edited"), self.reserve(name, "earlier"))

    def carry_out(self) -> list[str]:
        """Return the names of the sheets kept aside."""
        # In a file, since no limit is documented for the length of a macro's argument.
        with rendered(self._write_steps, f"xlclust steps {secrets.token_hex(4)}") as path:
            outcome = self.job.do("deliver", path)
        if not outcome["failure"]:
            return outcome["kept"]
        failure = f"No sheets were added, since Excel could not {outcome['failure'].rstrip('. ')}."
        if outcome["undo failure"]:
            raise ExcelError(
                f"{failure} Undoing failed too ({outcome['undo failure']}), so look for your earlier report in the "
                "sheets whose names begin with xlclust_."
            )
        raise ExcelError(
            f"{failure} Your workbook is as it was. If a report sheet is protected, unprotect it. Then try again."
        )

    def _write_steps(self, file: BinaryIO) -> None:
        with Workbook(file, {"in_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            for row, step in enumerate(self._steps):
                for column, text in enumerate(step):
                    sheet.write_string(row, column, text)


def _has_charts(role: str) -> bool:
    return any(sheet.charts for sheet in SHEETS if sheet.name == role)


def _live_cells(role: str) -> str:
    """The addresses of the cells that change without being edited."""
    areas = [area for sheet in SHEETS if sheet.name == role for area in sheet.live_cells]
    return ",".join(xl_range(rows[0], columns[0], rows[-1], columns[-1]) for rows, columns in areas)


def _scratch_name() -> str:
    return f"xlclust_{secrets.token_hex(6)}"


def _suffix(sheets: Collection[Mark | None], earlier: dict[str, Mark], roles: list[str]) -> str:
    """Keeps one run's sheets apart from another's."""
    if earlier:
        return next(iter(earlier.values())).suffix
    taken = {mark.suffix for mark in sheets if mark and mark.role in roles}
    suffix = ""
    number = 1
    while suffix in taken:
        number += 1
        suffix = f" ({number})"
    return suffix


def tab_names(job: Job, roles: list[str], earlier: dict[str, Mark]) -> dict[str, str]:
    """What the sheets will be called, which their links must know."""
    sheets = inventory(job)
    suffix = _suffix(sheets.values(), earlier, roles)
    return {role: earlier[role].name if role in earlier else free_name(role + suffix, sheets) for role in roles}


def deliver(delivery: Delivery, run: Run, path: Path, names: dict[str, str], earlier: dict[str, Mark]) -> str:
    """Deliver the report's sheets at `path` under their `names`. Return what the user should know, if anything."""
    roles = list(names)
    with_tables = sheets_with_tables(delivery.job)
    suffix = _suffix(delivery.sheets.values(), earlier, roles)
    fresh = delivery.import_sheets(path, {role: earlier[role].name if role in earlier else None for role in roles})
    for role, name in names.items():
        if role in earlier:
            in_place = not _has_charts(role) and name not in with_tables
            delivery.replace(earlier[role], fresh[role], in_place=in_place)
        else:
            delivery.add("rename", fresh[role], name)
    for role, name in names.items():
        mark = Mark(run=run, role=role, name=name, suffix=suffix, fingerprint="")  # which the add-in appends
        delivery.add("seal", name, mark.text, _live_cells(role))
    for role, mark in earlier.items():
        if role not in names:  # the user's to keep, but now part of this run
            delivery.add("recognise", mark.name, mark.text)
            delivery.add("mark", mark.name, replace(mark, run=run).text)
    delivery.add("activate", names[roles[0]])

    kept = delivery.carry_out()
    if not kept:
        return ""
    why = "since you edited it or something that cannot be changed may point at it"
    message = f"Kept from the earlier report, {why}: {quoted(kept)}."
    if any(name in with_tables for name in names.values()):
        message += " A table that you made stays there, with the earlier figures."
    return message
