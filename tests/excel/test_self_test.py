"""The logic of `xlclust doctor --excel`, through xlwings' real engines, with the add-in's VBA in the interpreter."""

import re
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from tests.excel.engines import literal
from tests.excel.form_user import FormUser
from tests.excel.user import call_formula
from tests.excel.windows import WINDOW, Windows
from tests.workbooks import save_rows
from xlclust.basics.errors import XlclustError
from xlclust.cli import main
from xlclust.excel import ADDIN, FORM_ADDIN, buttons, cells, connection, self_test
from xlclust.excel.bridge import xw
from xlclust.excel.formulas import FORMULAS
from xlclust.excel.settings_entries import SettingsEntries

THEIRS = "theirs.xlsx"


def spill(host, cell, formula, answer_to):
    """The interpreter has no VBA functions in cells, so the wrapper is called and its answer written out."""
    call = as_vba(formula)
    answer = host.execute(f'{cell}.Parent.Activate\n{cell}.Select\nudfAnswer = ""\nresult = {call}')
    if "WHY" not in call:
        name, _, *arguments = (host.execute(f"result = udfArguments({position})") for position in range(6))
        answer = answer_to(name, *arguments)
        if isinstance(answer, str):
            host.execute(f"udfAnswer = {literal(answer)}\n{cell}.Value = {call}")
            return
    write_out(host, cell, answer)


def spill_on_a_mac(host, cell, formula):
    """There the wrapper reaches Python by itself."""
    call = as_vba(formula)
    host.execute(f"{cell}.Parent.Activate\n{cell}.Select")
    answer = host.execute(f"result = {call}\nIf IsError(result) Then {cell}.Value = result")
    if not isinstance(answer, int):
        write_out(host, cell, answer)


def as_vba(formula):
    return re.sub(r"(\w+)!([A-Z\d:]+)", r'Sheets("\1").Range("\2")', formula[1:])


def write_out(host, cell, answer):
    for row, line in enumerate(answer if isinstance(answer, list) else [[answer]]):
        host.execute(f"{cell}.Offset({row}).Resize(1, {len(line)}).Value = Array({', '.join(map(literal, line))})")


@pytest.fixture
def system_name():
    return "Windows"


@pytest.fixture
def app(system, apple_script, monkeypatch):
    system.host.form = FormUser({})
    if isinstance(system, Windows):
        system.spill = lambda cell, formula: spill(system.host, cell, formula, call_formula)
        return xw.App(impl=system.engine().App(xl=WINDOW))
    system.spill = lambda cell, formula: spill_on_a_mac(system.host, cell, formula)
    system.host.apple_script_task = apple_script.task
    monkeypatch.setattr(self_test, "sys", SimpleNamespace(platform="darwin"))
    return xw.apps.active


def failures(app, folder):
    (folder / ADDIN).touch()
    (folder / FORM_ADDIN).touch()
    checks = list(self_test.checks_in(app, folder / ADDIN))
    return len(checks), {check.claim: check.remedy for check in checks if not check.passed}


@pytest.mark.parametrize(("system_name", "count"), [("Windows", 15 + len(FORMULAS)), ("macOS", 16 + len(FORMULAS))])
def test_a_sound_add_in_passes_and_an_open_workbook_is_untouched(app, opened, tmp_path, system_name, count):
    theirs = opened(save_rows(tmp_path / THEIRS, [["SKU", "Jan"], ["a", 1]], "Sales"))
    assert failures(app, tmp_path) == (count, {})
    assert theirs.host.run("TakeMessages") == ""
    assert [book.name for book in app.books][1:] == [THEIRS]
    assert theirs.snapshot() == {"Sales": [["SKU", "Jan"], ["a", 1]]}


def test_each_broken_part_fails_its_own_check(app, system, tmp_path, monkeypatch):
    def answer(formula, *arguments):
        if formula == "XLCLUST_SUMMARY" or arguments[1] == 1.5:
            return "Could not load the DLL."
        grid = call_formula(formula, *arguments)
        return {"XLCLUST_CENTERS": grid[:1], "XLCLUST_OPTIMALK": [[99.0]]}.get(formula, grid)

    once = iter([buttons.BUTTONS["demand"]])
    monkeypatch.setitem(buttons.BUTTONS, "demand", lambda job: next(once)(job))
    for button in ("update", "table", "settings", "help"):
        monkeypatch.setitem(buttons.BUTTONS, button, lambda job: None)
    system.host.execute(f'linkedBook = "{self_test.SCRATCH}.xlsx"')
    system.host.form = FormUser({"Lead time": "14 days"})
    monkeypatch.setattr(SettingsEntries, "enter", Mock())
    monkeypatch.setitem(cells.ERROR_NAMES, 2042, None)
    monkeypatch.setattr("xlsxwriter.Workbook._prepare_drawings", Mock())
    system.spill = lambda cell, formula: spill(system.host, cell, formula, answer)
    found = {claim.split(" adds")[0].split(" spills")[0]: why for claim, why in failures(app, tmp_path)[1].items()}
    expected = {
        "Errors, dates, currency and long text are read as they are": "Row 2 has None",
        "The report has its charts": "no chart",
        "A rerun replaces the report, and formulas that point at it follow": "where Python has",
        "Update brings the report up to date": "where Python has",
        "Cluster Table": 'no sheet "Rows and Clusters"',
        "The reports have no link to the files that they came from": "Edit Links",
        "Settings": 'no sheet "Settings"',
        "Help opens a workbook": "No workbook opened",
        "The Options form shows, and hands back what is in it": "14 days",
        "The form's answers reach the Settings sheet as text": "does not have what was written",
        "XLCLUST_CENTERS": "Row 2 has None",
        "XLCLUST_SUMMARY": "Could not load the DLL",
        "XLCLUST_OPTIMALK": "Row 1 has 99.0",
        "A fault gives #VALUE!, and XLCLUST_WHY its reason": "Could not load the DLL",
    }
    assert list(found) == list(expected)
    assert all(text in found[claim] for claim, text in expected.items()), found


def test_an_excel_that_cannot_spill_is_not_given_formulas(app, system, tmp_path, monkeypatch):
    steps = Mock(return_value={})
    monkeypatch.setattr(self_test.Trial, "steps", steps)
    system.has_formula2 = False
    (tmp_path / ADDIN).touch()
    checks = list(self_test.checks_in(app, tmp_path / ADDIN))
    assert "need Excel 2021 or 365" in checks[-1].claim
    steps.assert_called_once_with(False)


def test_a_property_that_excel_lacks_fails_its_check_and_does_not_hang(app, system, tmp_path, monkeypatch):
    monkeypatch.setattr(self_test.Trial, "can_spill", lambda trial: True)
    monkeypatch.setattr(self_test.Trial, "steps", lambda trial, _: {"A formula": trial.fault})
    system.has_formula2 = False
    assert failures(app, tmp_path)[1] == {"A formula": "AttributeError: Formula2"}


def test_nothing_is_tried_when_macros_are_blocked(app, system, tmp_path):
    system.run_macro = Mock(side_effect=OSError("Macros may be disabled."))
    count, found = failures(app, tmp_path)
    assert count == 1
    assert "Trust Center" in found["Excel runs the add-in's macros"]
    assert len(app.books) == 1  # the add-in


@pytest.mark.parametrize(("theirs", "quits"), [([], 1), ([THEIRS], 0)])
def test_our_excel_is_closed_unless_the_user_opened_a_file_in_it(monkeypatch, theirs, quits):
    excel = Mock(books=[])
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform="win32", modules={}))
    monkeypatch.setattr(xw, "App", lambda **_: excel)
    with connection.own_excel():
        excel.books = [SimpleNamespace(name=name) for name in theirs]
    assert (excel.api.Quit.call_count, excel.quit.call_count) == (quits, 0)


def test_on_a_mac_a_running_excel_is_left_alone(monkeypatch):
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform="darwin", modules={}))
    monkeypatch.setattr(xw, "apps", ["theirs"])
    with pytest.raises(XlclustError, match="Quit Excel"), connection.own_excel():
        pass


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="would start Excel")
def test_the_command_says_when_there_is_no_excel(tmp_path, capsys):
    assert main(["install", "--to", str(tmp_path)]) == 0
    assert main(["doctor", "--excel", "--to", str(tmp_path)]) == 2
    assert "FAIL  Excel starts\n      This test needs desktop Excel" in capsys.readouterr().out
