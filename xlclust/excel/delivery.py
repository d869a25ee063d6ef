"""Gets a report's sheets into the open workbook: all of them or none, and nothing of the user's lost.

A sheet without charts is refilled in place, so that whatever points at it still does. A chart cannot be moved that
way, so a sheet with charts is replaced, and the user's formulas are pointed at the new one.
"""

import secrets
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from xlclust.excel.job import ExcelError, Job
from xlclust.excel.marks import Mark, Run, contents_digest, inventory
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
    return next((f"No sheets can be added to your workbook: {why}." for why, holds in obstacles.items() if holds), None)


def free_name(wanted: str, taken: Iterable[str], word: str = "xlclust") -> str:
    """`wanted`, or if that is taken, with `word` and then a number in brackets."""
    used = {name.casefold() for name in taken}
    endings = ("" if number == 0 else f" ({word})" if number == 1 else f" ({word} {number})" for number in count())
    names = (wanted[: LONGEST_NAME - len(ending)].rstrip() + ending for ending in endings)
    return next(name for name in names if name.casefold() not in used)


def earlier_sheets(job: Job, run: Run) -> dict[str, Mark]:
    """The sheets that the same analysis of the same input left, by role."""
    return {mark.role: mark for mark in inventory(job).values() if mark and mark.run.identity == run.identity}


class Delivery:
    """A series of steps, each recorded with its undoing."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._undo: list[Callable[[], object]] = []
        self._spare: list[str] = []
        self._before = inventory(job)

    def __enter__(self) -> "Delivery":
        self.job.do("freeze")
        return self

    def __exit__(self, kind: object, fault: BaseException | None, trace: object) -> None:
        if fault is None:
            for name in self._spare:
                with suppress(ExcelError):  # a spare sheet left over does no harm
                    self.job.do("delete", name)
            return
        # If a step cannot be undone, its backup must not be deleted.
        for undo in reversed(self._undo):
            try:
                undo()
            except ExcelError as failure:
                raise ExcelError(f"{fault} Undoing failed too, so look for sheets named xlclust_. {failure}") from fault
        for name in inventory(self.job).keys() - self._before.keys():
            self.job.do("delete", name)
        self.job.do("activate", self.job.origin[1])

    def _undone_by(self, *step: str) -> None:
        self._undo.append(lambda: self.job.do(*step))

    def rename(self, old: str, new: str) -> str:
        self.job.do("rename", old, new)
        self._undone_by("rename", new, old)
        return new

    def _duplicate(self, name: str) -> str:
        before = inventory(self.job)
        self.job.do("duplicate", name)
        (added,) = inventory(self.job).keys() - before.keys()
        return self.rename(added, _scratch_name())

    def import_sheets(self, path: Path, after: dict[str, str | None]) -> dict[str, str]:
        """Copy sheets in, each after the sheet given or at the end. Return their scratch names."""
        names = {role: _scratch_name() for role in after}
        last = list(inventory(self.job))[-1]
        self.job.do("open report", path)
        try:
            for role, place in after.items():
                self.job.do("rename in report", role, names[role])
                self.job.do("import", names[role], place or last)
                last = names[role] if place in (None, last) else last
        finally:
            with suppress(ExcelError):
                self.job.do("close report")
        return names

    def replace(self, earlier: Mark, fresh: str) -> str | None:
        """Put a fresh sheet's contents under the earlier sheet's name. Return the name of any copy kept aside."""
        name = earlier.name
        why_kept = "edited" if contents_digest(self.job, name, earlier.role) != earlier.contents else None
        if any(sheet.charts for sheet in SHEETS if sheet.name == earlier.role):
            old = self.rename(name, _scratch_name())
            self._undone_by("repoint", fresh, old)
            if not self.job.do("repoint", old, fresh):
                why_kept = why_kept or "earlier"
            self.rename(fresh, name)
        else:
            old = self._duplicate(name)
            self._undone_by("mark", name, earlier.text)
            self._undo.append(lambda: self._refill_if_changed(name, old))
            self.job.do("refill", name, fresh)
            self._spare.append(fresh)
        if why_kept:
            return self.rename(old, free_name(name, inventory(self.job), why_kept))
        self._spare.append(old)
        return None

    def _refill_if_changed(self, name: str, backup: str) -> None:
        """A sheet that refused the refill, being protected, would refuse its undoing as well."""
        if contents_digest(self.job, name) != contents_digest(self.job, backup):
            self.job.do("refill", name, backup)


def _scratch_name() -> str:
    return f"xlclust_{secrets.token_hex(6)}"


def _suffix(sheets: Collection[Mark | None], earlier: dict[str, Mark], roles: list[str]) -> str:
    """Keeps one run's sheets apart from another's."""
    if earlier:
        return next(iter(earlier.values())).suffix
    taken = {mark.suffix for mark in sheets if mark and mark.role in roles}
    return next(suffix for number in count(1) if (suffix := f" ({number})" if number > 1 else "") not in taken)


def tab_names(job: Job, roles: list[str], earlier: dict[str, Mark]) -> dict[str, str]:
    """What the sheets will be called, which their links must know."""
    sheets = inventory(job)
    suffix = _suffix(sheets.values(), earlier, roles)
    return {role: earlier[role].name if role in earlier else free_name(role + suffix, sheets) for role in roles}


def deliver(job: Job, run: Run, path: Path, names: dict[str, str], earlier: dict[str, Mark]) -> list[str]:
    """Deliver the report's sheets at `path` under their `names`. Return the names of the sheets kept aside."""
    roles, kept = list(names), []
    suffix = _suffix(inventory(job).values(), earlier, roles)
    with Delivery(job) as delivery:
        fresh = delivery.import_sheets(path, {role: earlier[role].name if role in earlier else None for role in roles})
        for role in roles:
            if role in earlier:
                kept.append(delivery.replace(earlier[role], fresh[role]))
            else:
                delivery.rename(fresh[role], names[role])
        for role, name in names.items():
            job.do("mark", name, Mark(run, role, name, suffix, contents_digest(job, name, role)).text)
        for role in earlier.keys() - roles:  # the user's to keep, but now part of this run
            job.do("mark", earlier[role].name, replace(earlier[role], run=run).text)
        job.do("activate", names[roles[0]])
    return [name for name in kept if name]
