"""What each button of the ribbon does."""

import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from xlclust import pipeline
from xlclust.basics.errors import InputError, XlclustError, unexpected
from xlclust.excel import locating
from xlclust.excel.delivery import Delivery, deliver, earlier_sheets, tab_names, why_no_sheets
from xlclust.excel.dialog import ask_and_run
from xlclust.excel.form_contents import Survey
from xlclust.excel.form_showing import FormError
from xlclust.excel.help import write_help
from xlclust.excel.job import Job, rendered
from xlclust.excel.macros import BusyError
from xlclust.excel.marks import Mark, Run, inventory
from xlclust.excel.settings_entries import delivery_recording, settings_entries
from xlclust.intake.finding.blocks import Block
from xlclust.intake.grids.grid import Grid
from xlclust.model.model import Model
from xlclust.model.runs import Rebuild, starting_from
from xlclust.model.user_sheets import Form, UserSheet
from xlclust.options.questions import Unsettled
from xlclust.options.settings import Settings
from xlclust.report.replacing import notes_on_replacing_model
from xlclust.report.result import Result
from xlclust.runtime import progress
from xlclust.sample import write_sample


def click(job: Job, button: str) -> None:
    """Do a button's work. Whatever happens, it is done wholly or not at all, and the user sees at most one message."""
    try:
        with progress.reported_to(job.announce):
            message = BUTTONS[button](job) or ""
    except BusyError:  # Excel would not show a message either
        raise
    except XlclustError as fault:
        message = str(fault)
    except Exception as fault:
        message = unexpected(fault)
    job.do("finish", message)


@dataclass(frozen=True)
class _Input:
    grid: Grid
    selection: str  # its address, if the user selected it
    settings: Settings
    answered: Collection[str] = ()  # the settings that come from the form, and are not on the Settings sheet yet

    @classmethod
    def of(cls, job: Job, analysis: str | None, model_run: Run | None = None) -> "_Input":
        progress.announce("Reading the data")
        settings = locating.settings(job)
        grid, selection = locating.data(job, analysis, model_run)
        return cls(grid=grid, selection=selection, settings=settings)

    def read_as(self, analysis: str, settings: Settings) -> Result:
        return pipeline.run(analysis, [self.grid], settings)


def _cluster(job: Job, analysis: str) -> str:
    given = _Input.of(job, analysis)
    try:
        return _run(job, analysis, given)
    except Unsettled:
        return _ask(job, given, Survey.of(given.read_as, analysis, given.settings))


def _options(job: Job) -> str:
    """On a report's sheet, the options are those of its analysis."""
    mark = inventory(job)[job.origin.sheet]
    given = _Input.of(job, None)
    if mark:
        return _ask(job, given, Survey.of(given.read_as, mark.run.analysis, given.settings))
    return _ask(job, given, Survey.of_likeliest_analysis(given.read_as, given.settings))


def _ask(job: Job, given: _Input, survey: Survey) -> str:
    """Show the Options form and run with its answers, or else open the Settings sheet."""
    clicked = locating.clicked_table(given.grid)
    if clicked is None:
        raise InputError(f"There is no table of data on {given.grid.name}. Click in your data, then click again.")

    def run(analysis: str, settings: Settings, answered: Collection[str]) -> str:
        return _run(job, analysis, replace(given, settings=settings, answered=answered))

    try:
        return ask_and_run(job, survey, clicked, given.settings, given.read_as, run)
    except FormError as fault:
        instead = _open_settings(job) or "Use the Settings sheet instead."
        return "\n\n".join([f"{fault} {instead}", *map(str, survey.questions)])


def _run(job: Job, analysis: str, given: _Input, model: Model | None = None, model_run: Run | None = None) -> str:
    grid = given.grid
    settings = given.settings
    kind = starting_from(model, settings)
    if analysis == "demand" and not model:
        remembered = locating.remembered(job, grid.sheet)
        if remembered:
            kind = Rebuild(remembered, keeps_settings_and_reading=False)
    user_tabs: dict[str, str] = {}  # by role: the user's first sheet of that kind, which stays as it is

    def run_on(source: Block) -> tuple[Run, dict[str, Mark]]:
        """An update on data that lies elsewhere replaces its model's report, so that lookups show the new figures."""
        run = Run(analysis=analysis, sheet=grid.sheet, corner=source.address.split(":")[0], selection=given.selection)
        return run, earlier_sheets(job, run) or (earlier_sheets(job, model_run) if model_run else {})

    def sheets_for(form: Form, source: Block) -> list[UserSheet]:
        _, earlier = run_on(source)
        sheets = locating.user_sheets(job, form, earlier, grid.sheet)
        applied = [sheet.name for sheet in sheets if sheet.headings]
        if applied:
            user_tabs[form.name] = applied[0]
        elif form.name in earlier:
            user_tabs[form.name] = earlier[form.name].name
        return sheets

    result = pipeline.run(analysis, [grid], settings, kind, sheets_for)
    if obstacle := why_no_sheets(job):
        job.show(result.write, "xlclust report")
        unsaved = " Your answers were used, but not saved." if given.answered else ""
        return f"The report has opened as a workbook of its own.{unsaved} {obstacle}"

    run, earlier = run_on(result.analysis.source)
    return _add_report(job, given, result, run, earlier, user_tabs)


def _add_report(
    job: Job, given: _Input, result: Result, run: Run, earlier: dict[str, Mark], user_tabs: dict[str, str]
) -> str:
    """Put the report in the workbook, in place of the `earlier` sheets."""
    replaced = locating.model_among(job, earlier) if result.analysis.has_clusters else None
    if replaced:
        result = replace(result, notes_on_replacing=notes_on_replacing_model(replaced, result.analysis))
    roles = [sheet.name for sheet in result.sheets if sheet.name not in user_tabs]
    # A sheet that this run does not have must not go on showing the last run's figures. A model is worth keeping.
    emptied = [role for role in earlier if role not in (*roles, *user_tabs, "Model")]
    names = tab_names(job, roles + emptied, earlier)
    tabs = user_tabs | names
    with rendered(partial(result.write, empty_sheets=emptied, tabs=tabs), f"xlclust {secrets.token_hex(4)}") as path:
        progress.announce("Adding the sheets")
        with delivery_recording(job, given.settings, given.answered, result.analysis.source) as delivery:
            return deliver(delivery, run, path, names, earlier)


def _update(job: Job) -> str | None:
    model, run = locating.model(job)
    return _run(job, model.analysis, _Input.of(job, model.analysis, run), model, run)


def _check(job: Job) -> None:
    given = _Input.of(job, None)
    job.show(pipeline.preview(given.read_as, given.settings).write, "xlclust check")


def _open_settings(job: Job) -> str | None:
    if locating.settings_sheet_name(job) is None and (obstacle := why_no_sheets(job)):
        return obstacle
    delivery = Delivery(job)
    with settings_entries(delivery) as sheet:
        if data := locating.top_of_data(job):
            sheet.offer_headings(data)
        delivery.add("activate", sheet.name)
        delivery.carry_out()
    return None


BUTTONS: dict[str, Callable[[Job], str | None]] = {
    "demand": partial(_cluster, analysis="demand"),
    "table": partial(_cluster, analysis="table"),
    "update": _update,
    "options": _options,
    "check": _check,
    "settings": _open_settings,
    "sample": lambda job: job.show(write_sample, "xlclust sample"),
    "help": lambda job: job.show(write_help, "xlclust help"),
}
