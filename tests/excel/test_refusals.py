"""Every button, with Excel refusing each of its calls in turn: once, several times, and for good.

The report is cut down to a sheet of each kind, and is worked out once for each button. Neither changes the calls
that are made, apart from the number that show progress.
"""

import io
from contextlib import contextmanager
from itertools import chain, count, cycle, islice, repeat
from unittest.mock import patch

import openpyxl
import pytest

from tests.excel.engines import Refusal
from tests.excel.form_user import FormUser
from tests.excel.interpreter import Interpreter
from tests.excel.mac import CommandError, Mac
from tests.excel.test_buttons import SERIES, demand_rows
from tests.excel.user import Excel
from tests.excel.windows import ComError, Windows
from tests.workbooks import save_rows
from xlclust import pipeline
from xlclust.excel import EXCEL_WAS_BUSY, buttons, job, macros, settings_sheet
from xlclust.model.runs import FRESH, Update
from xlclust.report.result import Result

ROLES = ("Feature Importance", SERIES, "Rows and Clusters", "Overrides", "Model")
SERVER_UNAVAILABLE = 0x800706BA


def remembering_result(run):
    """The data is still read each time, since that involves calls to Excel."""
    results = {}

    def remembered(analysis, grids, settings, kind=FRESH, *others):
        result = run(analysis, grids, settings, kind, *others)
        return results.setdefault(
            (analysis, repr(grids[0].cells.tolist()), settings.k, isinstance(kind, Update)), result
        )

    return remembered


def remembering_file(write):
    files = {}

    def remembered(*arguments, **options):
        *sources, file = arguments
        key = (*map(id, sources), repr(options))
        if key not in files:
            files[key] = io.BytesIO()
            write(*sources, files[key], **options)
        file.write(files[key].getvalue())

    return remembered


@pytest.fixture(scope="module", autouse=True)
def small_remembered_reports():
    with pytest.MonkeyPatch.context() as patches:
        patches.setattr(pipeline, "SHEETS", [sheet for sheet in pipeline.SHEETS if sheet.name in ROLES])
        patches.setattr(pipeline, "run", remembering_result(pipeline.run))
        patches.setattr(Result, "write", remembering_file(Result.write))
        for name in ("write_sample", "write_help"):
            patches.setattr(buttons, name, remembering_file(getattr(buttons, name)))
        write_settings = settings_sheet.write_settings_workbook
        patches.setattr(settings_sheet, "write_settings_workbook", remembering_file(write_settings))
        yield


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = save_rows(tmp_path_factory.mktemp("busy") / "sales.xlsx", demand_rows(), "Sales")
    book = openpyxl.load_workbook(path)
    book.create_sheet("Mine")
    book.save(path)
    return path


@contextmanager
def about_to_click(kind, path, button):
    """Update replaces a report that a formula points at. The other buttons add something new."""
    with kind(Interpreter(on_mac=kind is Mac)) as system:
        excel = Excel(system, path)
        excel.host.form = FormUser({"Number of clusters": "2"}, again=True)
        if button == "update":
            assert excel.click("demand", "Sales") == ""
            excel.type("Mine", "A1", "=COUNT('Feature Importance'!B5:B9)")
            excel.type("Sales", "B2", 9999)
        excel.host.execute("Application.Calculation = xlCalculationSemiautomatic")
        excel.host.run("SelectCells", excel.name, "Sales", "B2")
        yield excel


def everything_in(host):
    """Excel's settings, and each sheet and name of each workbook, read from the interpreter's own records."""
    found = {"settings": host.run("ApplicationState"), "active": host.app.evaluate("ActiveSheet.Name")}
    for number, book in enumerate(host.app.workbooks()):
        found[number, "order"] = [sheet.name for sheet in book.sheets_]
        found[number, "names"] = {entry.name: entry.refers_to for entry in book.names_.entries}
        for sheet in book.sheets_:
            found[number, sheet.name] = {place: cell.formula or cell.value for place, cell in sheet.cells_.items()}
    return found


def status_bar(host):
    return host.app.evaluate("Application.StatusBar")


class Recording:
    """A click that nothing refused: how it ended, and what the add-in was asked and answered on the way."""

    def __init__(self, kind, path, button):
        self.requests = []
        self.replies = {}
        with about_to_click(kind, path, button) as excel:
            self._run = excel.system.run_macro
            excel.system.run_macro = self._record
            assert excel.click(button) == ""
            self.outcome = everything_in(excel.host)

    def _record(self, macro, *arguments):
        request = request_in(*arguments)
        self.requests.append(request)
        self.replies[request] = self._run(macro, *arguments)
        return self.replies[request]


def request_in(job_number, request_number, received, operation, first, second):
    if operation in ("deliver", "show file", "ask", "status"):  # a temporary file's path, or a step of progress
        first = ""
    return operation, first, second, received


@pytest.fixture(scope="module", params=[Windows, Mac])
def kind(request):
    return request.param


@pytest.fixture(scope="module", params=buttons.BUTTONS)
def button(request):
    return request.param


@pytest.fixture(scope="module")
def unrefused(kind, path, button):
    return Recording(kind, path, button)


def test_a_refusal_that_lasts_leaves_everything_as_it_was_or_finished(kind, path, button, unrefused):
    with about_to_click(kind, path, button) as excel:
        before = everything_in(excel.host)
        assert before != unrefused.outcome
        assert before["settings"] == unrefused.outcome["settings"]
        for call in count():
            refusal = kind.REFUSALS[call % len(kind.REFUSALS)]
            excel.system.refusals = chain(repeat(None, call), [refusal], repeat(kind.REFUSALS[0]))
            began = excel.system.clock.now
            status = excel.system.press(button)
            assert status == EXCEL_WAS_BUSY
            assert macros.PATIENCE <= excel.system.clock.now - began <= macros.PATIENCE + macros.LONGEST_PAUSE
            assert status_bar(excel.host) is False
            after = everything_in(excel.host)
            # The call that ends the job may run although it seems refused, and then there is nothing to report.
            may_have_ended = refusal.after_running and after == unrefused.outcome
            if kind is Windows and not may_have_ended:  # on macOS the script that started Python says so
                assert excel.host.run("TakeMessages").startswith("Excel stayed busy")
            if after != before:
                break
        assert after == unrefused.outcome


def test_refusals_that_pass_change_nothing_that_is_asked(kind, button, unrefused):
    """The add-in's replies are played back, since the interpreter would take minutes to give them all again."""
    heard = {}

    def play_back(macro, job_number, request_number, received, *operation):
        request = request_in(job_number, request_number, received, *operation)
        heard[request_number, received] = request
        return unrefused.replies[request]

    def without_progress(requests):
        return [request for request in requests if request[0] != "status"]

    with kind(Interpreter(on_mac=kind is Mac)) as system:
        system.run_macro = play_back
        assert system.press(button) == 0
        calls = len(heard)
        for call in range(calls):
            one = [kind.REFUSALS[call % len(kind.REFUSALS)]]
            for refusals in (one, kind.REFUSALS):
                heard.clear()
                system.refusals = chain(repeat(None, call), refusals)
                assert system.press(button) == 0
                assert list(system.refusals) == []
                assert without_progress(heard.values()) == without_progress(unrefused.requests)


def test_a_click_finishes_when_every_call_is_first_refused_in_every_way(kind, path, button, unrefused):
    """The last of the ways is a call that ran and then seemed refused, so a step taken twice would show."""
    with about_to_click(kind, path, button) as excel:
        before = everything_in(excel.host)

        def refused_at_first(*arguments, **options):
            assert everything_in(excel.host) in (before, unrefused.outcome)
            excel.system.refusals = iter(kind.REFUSALS)
            return macros.run_macro(*arguments, **options)

        with patch.object(job, "run_macro", refused_at_first):
            assert excel.click(button) == ""
        assert everything_in(excel.host) == unrefused.outcome
        assert status_bar(excel.host) is False


def test_a_message_whose_call_seemed_refused_is_shown_once(kind, path):
    with about_to_click(kind, path, "demand") as excel:
        message = excel.click("update")
        assert "no saved model" in message
        lost = kind.REFUSALS[-1]
        excel.system.refusals = cycle([lost, None])
        assert excel.click("update") == message


def test_progress_is_not_waited_for(kind, path):
    with about_to_click(kind, path, "help") as excel:
        excel.system.refusals = islice(kind.REFUSALS, 1)
        assert excel.click("help") == ""
        assert excel.system.clock.now == 0


def test_a_fault_that_is_no_refusal_is_not_waited_for(kind, path):
    excel_has_gone = ComError(SERVER_UNAVAILABLE) if kind is Windows else CommandError(-600, "It is not running.")
    with about_to_click(kind, path, "help") as excel:
        excel.system.refusals = chain([None], repeat(Refusal(excel_has_gone)))
        assert excel.system.press("help") == 1
        assert excel.system.clock.now == 0


def test_a_failure_at_any_step_of_a_delivery_is_undone(path):
    with about_to_click(Mac, path, "update") as excel:
        excel.type(SERIES, "AZ5", "my remark")
        before = everything_in(excel.host)
        for step in count(1):
            excel.host.steps.clear()
            excel.host.fail_at = step
            message = excel.click("update")
            if "A failure for the test. Your workbook is as it was." not in message:
                break
            assert everything_in(excel.host) == before, excel.host.steps
        assert len(excel.host.steps) == step - 1
        assert {"import", "refill", "repoint", "retire", "seal", "mark"} <= set(excel.host.steps)
        assert message.endswith('point at it: "Time Series and Cluste (edited)".')


def test_what_is_typed_while_excel_refuses_the_delivery_is_kept(path):
    with about_to_click(Windows, path, "update") as excel:
        with meanwhile(excel, f'Sheets("{SERIES}").Range("AZ5").Value = "my remark"'):
            assert "(edited)" in excel.click("update")
        assert excel.rows("Time Series and Cluste (edited)")[4][-1] == "my remark"


@pytest.mark.parametrize(
    "change",
    [
        f'Sheets("{SERIES}").Name = "Old"\nFollow ActiveWorkbook, "{SERIES}", "Old"\nSheets("Mine").Name = "{SERIES}"',
        f'Sheets("{SERIES}").ListObjects.Add xlSrcRange, Sheets("{SERIES}").Range("A4:C9"), , xlYes',
    ],
    ids=["their sheet takes its name", "they make a table"],
)
def test_a_sheet_that_becomes_the_users_meanwhile_is_left_alone(path, change):
    with about_to_click(Windows, path, "update") as excel:
        with meanwhile(excel, change) as changed:
            assert "changed while xlclust was working" in excel.click("update")
        assert [everything_in(excel.host)] == changed


@contextmanager
def meanwhile(excel, statements):
    """The user does something just before the delivery. Yields a list, which then holds the state that they left."""
    states = []
    run = excel.system.run_macro

    def run_macro(macro, *arguments):
        if "deliver" in arguments:
            excel.host.execute(statements)
            states.append(everything_in(excel.host))
        return run(macro, *arguments)

    with patch.object(excel.system, "run_macro", run_macro):
        yield states
