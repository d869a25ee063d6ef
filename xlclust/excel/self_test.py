"""Drives the installed add-in in a scratch workbook, and compares what Excel shows with what Python computes."""

import datetime as dt
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

from xlsxwriter import Workbook

from xlclust import pipeline
from xlclust.basics.errors import XlclustError
from xlclust.excel import FORM_ADDIN, MAC_SANDBOX, locating
from xlclust.excel.bridge import com_attempts, xw
from xlclust.excel.cells import read_rows, read_sheet, used_corners
from xlclust.excel.check import Check
from xlclust.excel.connection import own_excel
from xlclust.excel.form_contents import OWN_MODEL, Survey, form_for
from xlclust.excel.form_layout import RUN
from xlclust.excel.form_showing import show_form
from xlclust.excel.formulas import FORMULAS, Rows
from xlclust.excel.job import Job, rendered
from xlclust.excel.mac_scripts import FOLDER_PREFIX
from xlclust.excel.macros import com_codes, run_macro, run_once
from xlclust.excel.settings_entries import delivery_recording
from xlclust.excel.udf import evaluate
from xlclust.intake.finding.blocks import blocks
from xlclust.options.settings import SETTINGS_TITLE, Settings
from xlclust.report.theme import formats_of
from xlclust.sample import add_data_sheet, sample_frame

SCRATCH = "xlclust self-test"
SERIES = "Time Series and Clusters"
ROWS = "Rows and Clusters"
PATIENCE = 180  # seconds for one click
PATIENCE_AT_FIRST = 15  # seconds. Excel refuses a blocked macro in the same words as it does when it is busy
COM_ATTEMPTS = 10_000  # by xlwings, which makes no pause between them
UNKNOWN_NAME = 0x80020006  # DISP_E_UNKNOWNNAME
# A formula's data, and its next argument: as typed, and as a number or a column's heading. The rest get just Items.
ARGUMENTS: dict[str, tuple[str, str, Any]] = {
    "XLCLUST_DEMAND": ("Sales", "", None),
    "XLCLUST_FORECAST": ("Sales", "", None),
    "XLCLUST_FEATURES": ("Sales", "", None),
    "XLCLUST_CLASSIFY": ("Sales", "", None),
    "XLCLUST_KMEANS": ("Items", ",3", 3.0),
    "XLCLUST_SILHOUETTE": ("Items", ",Items!B:B", "Category"),
}
COLUMNS = {"Sales": "Sales!A:AY", "Items": "Items!A:E"}
# Values and number formats that Excel is known to hand over wrongly, or not at all.
AWKWARD_CELLS = [
    (dt.datetime(2024, 2, 29), "yyyy-mm-dd"),
    (3e9, "yyyy-mm-dd"),
    (0.123456789, "$0.00"),
    ("Crème 東京 " * 3_600 + "end", "General"),
]
# Answers that Excel would take for a date and a formula.
AWKWARD_ANSWERS = {"k": "2-10", "keys": ["=Crème"], "features": ["Trend", "Mean"]}
AWKWARD_FORMULAS = {"=NA()": "#N/A", "=1": 1, "=1/0": "#DIV/0!", "=2": 2}


def _expect(condition: Any, otherwise: str) -> None:
    if not condition:
        raise XlclustError(otherwise)


def _expect_same(shown: Rows, expected: Rows) -> None:
    for number, (row, wanted) in enumerate(zip_longest(shown, expected), 1):
        for cell, value in zip_longest(row or [], wanted or []):
            close = isinstance(cell, float) and isinstance(value, float) and math.isclose(cell, value, abs_tol=1e-9)
            same = close or cell == value or (cell in ("", None) and value in ("", None))
            _expect(same, f"Row {number} has {cell!r:.60} where Python has {value!r:.60}.")


def _write_scratch(file: BinaryIO) -> None:
    sales = sample_frame().head(24)
    items = sales.iloc[:, :5].set_axis([*sales.columns[:3], "Stock", "Orders"], axis=1)
    with Workbook(file, {"in_memory": True}) as workbook:
        formats = formats_of(workbook)
        add_data_sheet(workbook, formats, "Sales", sales)
        add_data_sheet(workbook, formats, "Items", items)
        awkward = workbook.add_worksheet("Awkward")
        for column, (value, pattern) in enumerate(AWKWARD_CELLS):
            awkward.write(0, column, value, formats("plain", num_format=pattern))
        for column, (formula, value) in enumerate(AWKWARD_FORMULAS.items()):
            awkward.write_formula(1, column, formula, None, value)
        for name in ("Mine", *FORMULAS):
            workbook.add_worksheet(name)


class Trial:
    def __init__(self, app: xw.App, book: xw.Book, addin: Path) -> None:
        self.app = app
        self.book = book
        self.addin = addin

    def load(self, name: str) -> None:
        if sys.platform != "darwin":  # an Excel started through COM passes over its start-up folder
            self.app.books.open(self.addin.with_name(name))

    def names(self) -> list[str]:
        return [sheet.name for sheet in self.book.sheets]

    def rows(self, sheet: str) -> Rows:
        _expect(sheet in self.names(), f'There is no sheet "{sheet}".')
        with self.job() as job:
            return list(read_rows(job, sheet, 0, 0, *used_corners(job, sheet)[2:]))

    @contextmanager
    def job(self) -> Iterator[Job]:
        self.book.activate()
        job = Job(self.app, int(run_macro(self.app, "BeginJob")))
        try:
            yield job
        finally:
            job.do("finish")

    def can_spill(self) -> bool:
        """Excel 2019 and earlier have no Formula2. Any other fault is left for the formulas' checks to report."""
        try:
            _ = self.book.sheets["Mine"].range("A1").formula2
        except Exception as fault:
            return UNKNOWN_NAME not in com_codes(fault)
        return True

    def column(self, sheet: str, heading: str) -> Rows:
        """The column under `heading`, with it."""
        rows = self.rows(sheet)
        top = next(number for number, row in enumerate(rows) if heading in row)
        return [[row[rows[top].index(heading)]] for row in rows[top:]]

    def computed(self, formula: str, sheet: str, argument: Any = None) -> Rows:
        second = self.column(sheet, argument) if isinstance(argument, str) else [[argument]]
        answer = evaluate(formula, "", self.rows(sheet), second, [[None]], [[None]])
        if isinstance(answer, str):
            raise XlclustError(answer)
        return answer

    def press(self, button: str, sheet: str = "Sales") -> None:
        self.book.sheets[sheet].activate()
        self.book.sheets[sheet].range("A2").select()
        run_macro(self.app, "JobIsOpen")  # waits until Excel takes calls, since a click is not safe to repeat
        run_once(self.app, "XlclustPress", button)
        deadline = time.monotonic() + PATIENCE
        while run_macro(self.app, "JobIsOpen"):  # on macOS a callback returns at once
            _expect(time.monotonic() < deadline, f"It had not finished after {PATIENCE} seconds.")
            time.sleep(0.5)

    def awkward_cells(self) -> None:
        _expect_same(self.rows("Awkward"), [[value for value, _ in AWKWARD_CELLS], [*AWKWARD_FORMULAS.values()]])

    def cluster_demand(self) -> None:
        self.press("demand")
        self.expect_series("Time Series", "Cluster", "Mean")

    def expect_series(self, *headings: str) -> None:
        table = self.computed("XLCLUST_DEMAND", "Sales")
        for name in headings:
            _expect_same(self.column(SERIES, name), [[row[table[0].index(name)]] for row in table])

    def charts(self) -> None:
        _expect("Clusters" in self.names() and len(self.book.sheets["Clusters"].charts), "Clusters has no chart.")

    def no_links(self) -> None:
        with self.job() as job:
            _expect(not job.do("look for links"), "The workbook has a link. Data > Edit Links shows where it leads.")

    def rerun(self) -> None:
        names = self.names()
        mine = self.book.sheets["Mine"]
        sale = self.book.sheets["Sales"].range("AY2")
        sums = {"A1": f"=SUM('{SERIES}'!A1:Z99)", "A2": "=COUNT(Clusters!A1:Z99)"}
        for address, formula in sums.items():
            mine.range(address).formula = formula
        before = self.rows("Mine")[0][0]
        sale.value += 480
        self.press("demand")
        self.expect_series("Time Series", "Mean")  # the clusters keep their numbers, which a formula does not know
        _expect(self.names() == names, f"The sheets changed to {', '.join(self.names())}.")
        total, count = (row[0] for row in self.rows("Mine")[:2])
        followed = isinstance(total, float) and total != before and count
        _expect(followed, "A formula that points at the report did not follow it.")

    def update(self) -> None:
        self.book.sheets["Sales"].range("AY3").value += 480
        self.press("update")
        self.expect_series("Time Series", "Mean")

    def cluster_table(self) -> None:
        self.press("table", "Items")
        sheet = next((name for name in self.names() if name.startswith(ROWS)), ROWS)  # a second run's has a suffix
        _expect_same(self.column(sheet, "Cluster"), self.computed("XLCLUST_KMEANS", "Items"))

    def settings(self) -> None:
        self.press("settings")
        _expect(self.rows("Settings")[0][0] == SETTINGS_TITLE, "The Settings sheet lacks its title.")

    def form(self) -> None:
        self.load(FORM_ADDIN)
        with self.job() as job:
            grid = read_sheet(job, "Sales")
            survey = Survey.of(lambda kind, settings: pipeline.run(kind, [grid], settings), "demand", Settings())
            form = form_for(survey, blocks(grid)[0])
            entries = form.entries
            entries.update(model=OWN_MODEL, features=("Trend", "Mean"), lead_time="14")
            reply = show_form(job, form.holding(entries), unattended=True)
        _expect(reply == (RUN, entries), f"It handed back {reply}.")

    def answers(self) -> None:
        wanted = Settings().changed(AWKWARD_ANSWERS)
        with self.job() as job:
            data = blocks(read_sheet(job, "Items"))[0]
            with delivery_recording(job, wanted, AWKWARD_ANSWERS, data) as delivery:
                delivery.carry_out()
            _expect(locating.settings(job) == wanted, "The sheet does not have what was written on it.")

    def opens(self, button: str) -> None:
        self.press(button)
        opened = [book for book in self.app.books if book.name.startswith(f"xlclust {button}")]
        _expect(opened, "No workbook opened.")
        opened[0].close()

    def formula(self, name: str) -> None:
        sheet, typed, argument = ARGUMENTS.get(name, ("Items", "", None))
        self.book.sheets[name].range("A1").formula2 = f"={name}({COLUMNS[sheet]}{typed})"
        self.app.calculate()
        if self.rows(name)[0][0] == "#VALUE!":
            raise XlclustError(self.why(f"{name}!A1"))
        _expect_same(self.rows(name), self.computed(name, sheet, argument))

    def why(self, address: str) -> str:
        cell = self.book.sheets["Mine"].range("C2")
        cell.formula2 = f"=XLCLUST_WHY({address})"
        self.app.calculate()
        return str(cell.value)

    def fault(self) -> None:
        cell = self.book.sheets["Mine"].range("C1")
        cell.formula2 = f"=XLCLUST_KMEANS({COLUMNS['Items']},1.5)"
        self.app.calculate()
        _expect_same([self.rows("Mine")[0][2:3]], [["#VALUE!"]])
        reason = self.why("Mine!C1")
        _expect("whole number" in reason, f'The reason given is "{reason}".')

    def no_files(self) -> None:
        container = Path.home() / MAC_SANDBOX
        left = [folder.name for folder in container.glob(f"{FOLDER_PREFIX}*")]
        _expect(not left, f"{container} still has {', '.join(left)}.")

    def steps(self, with_formulas: bool) -> dict[str, Callable[[], Any]]:
        buttons: dict[str, Callable[[], Any]] = {
            "Errors, dates, currency and long text are read as they are": self.awkward_cells,
            "Cluster Demand adds a report with Python's numbers": self.cluster_demand,
            "The report has its charts": self.charts,
            "A rerun replaces the report, and formulas that point at it follow": self.rerun,
            "Update brings the report up to date": self.update,
            "Cluster Table adds a report with Python's numbers": self.cluster_table,
            "The reports have no link to the files that they came from": self.no_links,
            "Settings adds its sheet": self.settings,
            "Check Data opens a workbook": partial(self.opens, "check"),
            "Open Sample opens a workbook": partial(self.opens, "sample"),
            "Help opens a workbook": partial(self.opens, "help"),
            "The Options form shows, and hands back what is in it": self.form,
            "The form's answers reach the Settings sheet as text": self.answers,
        }
        formulas: dict[str, Callable[[], Any]] = {
            **{f"{name} spills Python's numbers": partial(self.formula, name) for name in FORMULAS},
            "A fault gives #VALUE!, and XLCLUST_WHY its reason": self.fault,
        }
        if sys.platform == "darwin":
            formulas["The formulas leave no files behind"] = self.no_files
        return {**buttons, **(formulas if with_formulas else {})}


def _attempt(claim: str, step: Callable[[], Any], advice: str = "") -> Check:
    try:
        step()
    except Exception as fault:  # Excel's own faults come in types that differ by platform
        reason = str(fault) if isinstance(fault, XlclustError) else f"{type(fault).__name__}: {fault}"
        return Check(claim, False, f"{advice} ({reason})" if advice else reason)
    return Check(claim, True)


def checks_in(app: xw.App, addin: Path) -> Iterator[Check]:
    with com_attempts(COM_ATTEMPTS), rendered(_write_scratch, SCRATCH) as path:
        trial = Trial(app, app.books.open(path), addin)

        def load() -> None:
            trial.load(addin.name)
            run_macro(app, "JobIsOpen", patience=PATIENCE_AT_FIRST)

        try:
            loaded = _attempt("Excel runs the add-in's macros", load, "Allow add-ins in Excel's Trust Center.")
            yield loaded
            if not loaded.passed:
                return
            with_formulas = trial.can_spill()
            if not with_formulas:
                yield Check("The formulas are not tried, since they need Excel 2021 or 365 to spill", True)
            for claim, step in trial.steps(with_formulas).items():
                yield _attempt(claim, step)
        finally:
            trial.book.close()


def checks(addin: Path) -> Iterator[Check]:
    with ExitStack() as stack:
        started: list[xw.App] = []
        yield _attempt(
            "Excel starts",
            lambda: started.append(stack.enter_context(own_excel())),
            "This test needs desktop Excel, on Windows or macOS.",
        )
        if started:
            yield from checks_in(started[0], addin)
