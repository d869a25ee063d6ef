"""The hidden mark by which a report's sheets are known again, and by which an edit to them shows."""

import hashlib
from dataclasses import astuple, dataclass, fields

from xlclust.excel.cells import read_rows, used_corners
from xlclust.excel.job import Job
from xlclust.report.sheets import SHEETS

LONGEST_SELECTION = 80  # a name in Excel holds at most 255 characters


@dataclass(frozen=True)
class Run:
    """An analysis of one input. Two runs are the same if they began at the same cell, however far the data reached."""

    analysis: str
    sheet: str
    corner: str
    selection: str  # empty where the data was found round a cell

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.analysis, self.sheet.casefold(), self.corner


@dataclass(frozen=True)
class Mark:
    run: Run
    role: str  # the sheet's name in a report of its own
    name: str  # its name as delivered. Once renamed or copied, a sheet is the user's
    suffix: str
    contents: str

    @property
    def text(self) -> str:
        run = astuple(self.run)
        selection = run[3] if len(run[3]) <= LONGEST_SELECTION else ""
        return "/".join([*run[:3], selection, self.role, self.name, self.suffix, self.contents])


def inventory(job: Job) -> dict[str, Mark | None]:
    """Every sheet of the workbook in order, with its mark if it is one of ours."""
    marks: dict[str, Mark | None] = {}
    for name, sheet in job.do("inventory").items():
        parts = sheet["mark"].removeprefix("=")[1:-1].replace('""', '"').split("/")
        in_run = len(fields(Run))
        mark = Mark(Run(*parts[:in_run]), *parts[in_run:]) if len(parts) == in_run + len(fields(Mark)) - 1 else None
        marks[name] = mark if mark and mark.name == name else None
    return marks


def worksheets(job: Job) -> list[str]:
    """The sheets that have cells, as a chart's does not."""
    return [name for name, sheet in job.do("inventory").items() if sheet["has cells"]]


def contents_digest(job: Job, name: str, role: str = "") -> str:
    live = [area for sheet in SHEETS if sheet.name == role for area in sheet.live_cells]
    digest = hashlib.blake2b(job.do("extras", name).encode(), digest_size=8)
    top, left, bottom, right = used_corners(job, name)
    for row, values in enumerate(read_rows(job, name, top, left, bottom, right), top + 1):
        # Saving and opening may change a number's last digits.
        cells = [
            (at, f"{value:.11g}" if isinstance(value, float) else value)
            for at, value in enumerate(values, left + 1)
            if value not in (None, "")
            and not (live and any(row - 1 in rows and at - 1 in columns for rows, columns in live))
        ]
        digest.update(repr((row, cells)).encode() if cells else b"")
    return digest.hexdigest()
