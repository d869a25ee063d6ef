"""Finds what a click is about in the workbook: the data, the settings, the saved model and the user's sheets."""

from contextlib import suppress
from dataclasses import replace

from xlsxwriter.utility import xl_range

from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_CELLS
from xlclust.excel.cells import read_sheet, used_corners
from xlclust.excel.job import ExcelError, Job
from xlclust.excel.marks import Mark, Run, inventory, titled, worksheets
from xlclust.excel.settings_sheet import read_settings
from xlclust.intake.finding.blocks import Block, blocks, candidates
from xlclust.intake.grids.files import ROWS_TO_RECOGNISE
from xlclust.intake.grids.grid import Grid, corners
from xlclust.language.phrases import quoted
from xlclust.model import policies, storage
from xlclust.model.geometry import NOUNS
from xlclust.model.model import Model
from xlclust.model.published import ATTENTION, PLAN, Published
from xlclust.model.user_sheets import Form, UserSheet
from xlclust.options.settings import SETTINGS_TITLE, Settings


def settings_sheet_name(job: Job) -> str | None:
    return next(iter(titled(job, SETTINGS_TITLE)), None)


def settings(job: Job) -> Settings:
    name = settings_sheet_name(job)
    return read_settings(read_sheet(job, name, "A:B")) if name else Settings()


def model(job: Job) -> tuple[Model, Run | None]:
    """The model that Update is to use, and the run that it came from if that was in this workbook."""
    sheets = inventory(job)
    active = job.origin.sheet
    names = titled(job, storage.TITLE)
    runs = {name: mark.run for name, mark in sheets.items() if mark and name in names}
    here = sheets[active]
    nearest_first = (
        [name for name in names if name == active],
        [name for name, run in runs.items() if here and run.identity == here.run.identity],
        [name for name, run in runs.items() if run.sheet == active],
        list(runs),
        names,
    )
    nearest = next(filter(None, nearest_first), [])
    if not nearest:
        raise InputError(
            "This workbook has no saved model. Click Cluster Demand or Cluster Table first, or copy a report's "
            "Model sheet in."
        )
    if len(nearest) > 1:
        raise InputError(
            f"This workbook has several models: {quoted(nearest)}. Go to the one that you mean, then click Update."
        )
    found = storage.read_model(read_sheet(job, nearest[0]))
    return _with_its_report(job, found, nearest[0]), runs.get(nearest[0])


def _with_its_report(job: Job, saved: Model, sheet_name: str) -> Model:
    """With what was published beside it, if the rest of its report is in this workbook."""
    marks = inventory(job)
    own = marks[sheet_name]
    if own is None or saved.analysis != "demand":
        return saved
    beside = [mark for mark in marks.values() if mark and mark.run.identity == own.run.identity]
    sheets = {mark.role: read_sheet(job, mark.name) for mark in beside if mark.role in (PLAN, ATTENTION)}
    return replace(saved, published=Published.of(sheets))


def remembered(job: Job, data_sheet: str) -> Model | None:
    """The demand model of this sheet's data, or else the last in the workbook. A damaged one is passed over."""
    sheets = inventory(job)
    of_this_data = {name for name, mark in sheets.items() if mark and mark.run.sheet == data_sheet}
    last_first = titled(job, storage.TITLE)[::-1]
    for name in sorted(last_first, key=lambda name: name not in of_this_data):
        with suppress(InputError):
            found = storage.read_model(read_sheet(job, name))
            if found.analysis == "demand":
                return _with_its_report(job, found, name)
    return None


def model_among(job: Job, earlier: dict[str, Mark]) -> Model | None:
    """That of an earlier run. A damaged one was edited, so its sheet will be kept anyway."""
    if "Model" not in earlier:
        return None
    try:
        return storage.read_model(read_sheet(job, earlier["Model"].name))
    except InputError:
        return None


def user_sheets(job: Job, form: Form, earlier: dict[str, Mark], data_sheet: str) -> list[UserSheet]:
    """The run's own sheet, and then any that belong to no other data. Other data's are named, if they have entries."""
    sheets = inventory(job)
    own = [earlier[form.name].name] if form.name in earlier else []
    free: list[str] = []
    elsewhere: list[str] = []
    for name in worksheets(job):
        mark = sheets[name]
        if name in (*own, data_sheet):
            continue
        if mark and mark.role == form.name:
            if mark.run.sheet in sheets:
                elsewhere.append(name)
            else:
                free.append(name)
        elif mark is None and form.resembles(read_sheet(job, name, f"A1:Z{ROWS_TO_RECOGNISE}")):
            free.append(name)
    free.sort(key=lambda name: name != form.name)
    read = [form.read(read_sheet(job, name)) for name in own + free]
    for sheet in (form.read(read_sheet(job, name)) for name in elsewhere):
        note = f"The {sheet.place} belongs to the report on other data, so it was not applied. To apply it, rename it."
        if sheet.entries:
            read.append(UserSheet(sheet.place, sheet.name, notes=[note]))
    return read


def _is_one_row(selection: str) -> bool:
    if "," in selection:
        return False
    top, _, bottom, _ = corners(selection)
    return top == bottom


def _run_to_repeat(sheets: dict[str, Mark | None], clicked: str, analysis: str | None, model_run: Run | None) -> Run:
    """On a report or the settings, a click means "once more"."""
    here = sheets[clicked]
    wanted = [analysis] if analysis else list(NOUNS)
    if model_run:
        runs = [model_run]
    elif here and here.run.analysis in wanted:
        runs = [here.run]
    else:
        runs = [mark.run for mark in sheets.values() if mark and mark.run.analysis in wanted]
    if len({run.identity for run in runs}) != 1 or runs[0].sheet not in sheets:
        raise InputError("Click a cell in your data, then click the button again.")
    return runs[0]


def _is_on_policies(job: Job) -> bool:
    """A sheet of them that was made by hand, or came with the sample, has no mark."""
    if not job.origin.active_cell:
        return False
    return policies.FORM.has_its_headings(read_sheet(job, job.origin.sheet, f"A1:C{ROWS_TO_RECOGNISE}"))


def _is_on_one_of_ours(job: Job, sheets: dict[str, Mark | None]) -> bool:
    name = job.origin.sheet
    return bool(sheets[name]) or name == settings_sheet_name(job) or _is_on_policies(job)


def clicked_table(grid: Grid) -> Block | None:
    return next(iter(candidates(blocks(grid))), None)


def top_of_data(job: Job) -> Block | None:
    """The first rows of the table that was clicked, if there is one. They are enough to find its headings."""
    sheet_name = job.origin.sheet
    cell = job.origin.active_cell
    sheets = inventory(job)
    try:
        if _is_on_one_of_ours(job, sheets):
            run = _run_to_repeat(sheets, sheet_name, None, None)
            sheet_name = run.sheet
            cell = run.corner
        top, left, bottom, right = corners(job.do("region", sheet_name, cell))
        address = xl_range(top, left, min(bottom, top + ROWS_TO_RECOGNISE), right)
        return clicked_table(read_sheet(job, sheet_name, address))
    except (InputError, ExcelError):  # Excel finds no region on a chart or a protected sheet
        return None


def data(job: Job, analysis: str | None, model_run: Run | None) -> tuple[Grid, str]:
    """The cells to analyse, and their address if the user selected them."""
    sheet_name = job.origin.sheet
    selection = job.origin.selection
    active = job.origin.active_cell
    table = job.origin.table
    if selection and _is_one_row(selection):
        selection = ""  # one row cannot be the data: it is a single cell, or a merged title
    sheets = inventory(job)
    if not selection and _is_on_one_of_ours(job, sheets):
        run = _run_to_repeat(sheets, sheet_name, analysis, model_run)
        sheet_name = run.sheet
        selection = run.selection
        active = run.corner
        table = ""
    if not active:
        raise InputError("Click a cell in your data, not a chart or a shape, then click the button again.")
    if selection or table:
        return read_sheet(job, sheet_name, selection or table), selection.replace("$", "")
    # The whole sheet, since Excel's own region would stop at the first empty row and lose the series under it.
    top, left, bottom, right = used_corners(job, sheet_name)
    too_large = (bottom - top + 1) * (right - left + 1) > MOST_CELLS
    grid = read_sheet(job, sheet_name, job.do("region", sheet_name, active) if too_large else "A:XFD")
    row, column, *_ = corners(active)
    return replace(grid, focus=(row - grid.top, column - grid.left)), ""
