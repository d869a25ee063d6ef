"""A host on pyopenvba's VBA interpreter and its model of Excel."""

import datetime as dt
import re
import struct
from pathlib import Path

import openpyxl
from pyopenvba.apps.excel import ExcelApplication, _plain
from pyopenvba.interpreter._intrinsics import intrinsic
from pyopenvba.interpreter._values import error

from tests.excel.vba_sources import PYTHON, edited_modules
from tests.excel.windows import ERROR_BASE

# Members of Excel, Windows and macOS that the interpreter lacks, or has without their faults.
EDITS = {
    "book.Excel8CompatibilityMode": 'Right(book.Name, 4) = ".xls"',
    "book.FileFormat": "fileFormat",
    "book.MultiUserEditing": "isShared",
    "book.LinkSources(xlExcelLinks)": "FakeLinks(book)",
    "Application.EnableCancelKey": "cancelKey",
    "Application.OnTime Now + TimeSerial(0, 0, SECONDS": "FakeOnTime Now + TimeSerial(0, 0, SECONDS",
    "drawing.FormControlType": 'IIf(drawing.Name Like "Drop Down*", xlDropDown, xlButtonControl)',
    "book.Sheets(sheetName).Name = newName": "book.Sheets(sheetName).Name = newName: Follow book, sheetName, newName",
    "destination.Sheets(sheetName).Delete": (
        'destination.Sheets(sheetName).Delete: Follow destination, sheetName, "#REF"'
    ),
    "TakeStep steps(": "BeforeStep steps(row, 1): TakeStep steps(",
    "hash = HashOfValues(": "hash = RememberedHash(",
    "= Hashed(hash,": "= QuicklyHashed(hash,",
    "cell.CurrentArray.Replace oldName, newName, xlPart": "ReplaceOnSheet cell, oldName, newName",
    "sheet.CommentsThreaded.Count": "-(sheet.Name = threadedSheet)",
    "JsonRows(CellValues(book.Sheets(first).Range(second)))": "RememberedRows(book.Sheets(first).Range(second))",
    "opened = Workbooks.Open(path)": "opened = FakeOpen(path)",
    "Workbooks.Add first": "Workbooks.Open first",
    "target.PageSetup.PrintArea = source.PageSetup.PrintArea": "",
    "            RepointValidation sheet\n": "",
    "    RepointCharts book\n": "",
    "Application.Hwnd": "4242",
    'CreateObject("WScript.Shell").Run(': "FakeShell(",
    "AppleScriptTask": "FakeScript",
    'Workbooks(FORM_ADDIN).Name <> ""': "HasForm()",
    """Application.Run("'" & FORM_ADDIN & "'!XlclustShowForm", """: "FakeForm(",
    "Split(JoinedLines(path)": "Split(ReadFile(path)",
    "    WriteLineToFile folder": "    WriteFile folder",
    "cell.Validation.Add xlValidateList, xlValidAlertInformation, xlBetween, ": "RecordList cell.Row, ",
    "Kill folder": "RemovePath folder",
    "RmDir folder": "RemovePath folder",
    "AppendToLog Format": "FakeLog Format",
    'ThisWorkbook.Worksheets("xlclust.conf")': 'Workbooks(1).Worksheets("xlclust.conf")',
    "Application.Caller": "FakeCaller()",
    'Application.CommandBars("Standard").Controls(1).Enabled': "Not toolbarIsGrey",
    'FindWindowA("bosa_sdm_XL9", vbNullString)': "dialogWindow",
    "Set server = XLPy()": "FakeStart",
    "server.CallUDF(": "FakeCallUDF(",
}
_ANSWERS = {}
FAKES = Path(__file__).with_name("Fakes.bas").read_text()


@intrinsic("Recalled", "values", "answer", minimum=1)
def _recalled(interpreter, values, answer):
    key = repr(_plain(values))
    return _ANSWERS.setdefault(key, answer) if isinstance(answer, str) and answer else _ANSWERS.get(key, "")


@intrinsic("ReplaceOnSheet", "cell", "old", "new")
def _replace_on_sheet(interpreter, cell, old, new):
    for each in cell.sheet.cells_.values():
        each.formula = each.formula and each.formula.replace(old, new)


@intrinsic("QuicklyHashed", "hash", "text")
def quickly_hashed(interpreter, number, text):
    """The add-in's Hashed, which takes too long here, letter by letter. test_vba.py compares the two."""
    number = int(number)
    for (code,) in struct.iter_unpack("<H", text.encode("utf-16-le", "surrogatepass")):
        number = (number * 65599 + code) % 68719476731
    return float(number)


@intrinsic("RunPython", "command")
def _run_python(interpreter, command):
    return float(interpreter.test_host.python(*command.split()[-3:]))


@intrinsic("HasForm", minimum=0)
def _has_form(interpreter):
    return interpreter.test_host.form is not None


@intrinsic("FakeForm", "path", "unattended")
def _show_form(interpreter, path, unattended):
    return interpreter.test_host.form.show(Path(path))


@intrinsic("RecordList", "row", "source")
def _record_list(interpreter, row, source):
    """It has no lists that are read from another sheet."""
    interpreter.test_host.lists[int(row)] = source


@intrinsic("RunScript", "script", "handler", "argument")
def _run_script(interpreter, script, handler, argument):
    try:
        return interpreter.test_host.apple_script_task(script, handler, argument)
    except OSError as fault:
        raise error(5, str(fault)) from None


@intrinsic("ReadFile", "path")
def _read_file(interpreter, path):
    return Path(path).read_text(encoding="ascii").replace("\n", "")


@intrinsic("WriteFile", "path", "text")
def _write_file(interpreter, path, text):
    Path(path).write_text(text + "\n", encoding="ascii")


@intrinsic("RemovePath", "path")
def _remove_path(interpreter, path):
    if Path(path).is_dir():
        Path(path).rmdir()
    else:
        Path(path).unlink(missing_ok=True)


@intrinsic("BeforeStep", "action")
def _before_step(interpreter, action):
    host = interpreter.test_host
    host.steps.append(action)
    if len(host.steps) == host.fail_at:
        raise error(1004, "A failure for the test.")


@intrinsic("BeforeOpening", "path")
def _before_opening(interpreter, path):
    interpreter.test_host.charts |= _without_what_cannot_be_copied(Path(path))


@intrinsic("Follow", "book", "old", "new")
def _follow(interpreter, book, old, new):
    """Excel's references follow a sheet that is renamed and break when it is deleted. The interpreter's do not."""

    def followed(text):
        return re.sub(
            rf"(?<!\w)('?){re.escape(old)}\1!", f"{new}!" if re.fullmatch(r"[#\w]+", new) else f"'{new}'!", text
        )

    for cell in (cell for sheet in book.sheets_ for cell in sheet.cells_.values() if cell.formula):
        cell.formula = followed(cell.formula)
    for entry in book.names_.entries:
        entry.name, entry.refers_to = followed(entry.name), followed(entry.refers_to)
    book.names_.entries[:] = [entry for entry in book.names_.entries if not entry.name.startswith("#REF")]
    book.calculator.rebuild()
    charts = interpreter.test_host.charts
    charts[new] = charts.pop(old, 0)


def _with_room_for_frames(function, *arguments):
    """CPython keeps frames in small chunks, and frees one whenever a call returns across its edge.

    The VBA interpreter recurses deeply, and spent a third of its time there. One large frame gets a large chunk.
    """
    return function(*arguments)


_with_room_for_frames.__code__ = _with_room_for_frames.__code__.replace(co_stacksize=70_000)


def as_com_would(value):
    if isinstance(value, list | tuple):
        return [as_com_would(each) for each in value]
    if str(value).startswith("Error ") and not isinstance(value, str):
        return ERROR_BASE + int(str(value).split()[1])
    return value if isinstance(value, str | bool | dt.datetime | None) else float(value)


def _without_what_cannot_be_copied(path):
    """Return how many charts each sheet had."""
    book = openpyxl.load_workbook(path)
    charts = {sheet.title: len(sheet._charts) for sheet in book}
    for sheet in book:
        sheet._charts.clear()
        sheet.data_validations.dataValidation.clear()
        sheet.conditional_formatting = type(sheet.conditional_formatting)()
        sheet.merged_cells.ranges.clear()
    book.save(path)
    return charts


class Interpreter:
    def __init__(self, on_mac=False, without=()):
        """`without` names modules that are to be missing."""
        self.app = ExcelApplication()
        self.app.interpreter.test_host = self
        self.steps = []  # of deliveries
        self.fail_at = None  # the number of a step
        self.charts = {}
        self.lists = {}  # the source of each drop-down that was added, by row
        self.form = None  # a FormUser, once the form's add-in is loaded
        self.apple_script_task = None  # for the formulas
        self.app.add_workbook()  # stands in for the add-in
        for name, source in (edited_modules(EDITS | {"#If Mac ": f"#If {on_mac} "}) | {"Fakes": FAKES}).items():
            if name not in without:
                self.app.add_module(source, name=name)
        self.execute(
            'With Sheets(1)\n.Name = "xlclust.conf"\n.Range("A1:B1").Value = Array("INTERPRETER_WIN", '
            f'"{PYTHON}")\nEnd With\nfileFormat = 51'
        )

    def execute(self, statements):
        """Run VBA statements, and return what they leave in `result`."""
        self.app.add_module(
            f"Function Snippet()\nDim result\n{statements}\nSnippet = result\nEnd Function", name="Snippets"
        )
        return self.run("Snippet")

    def run(self, macro, *arguments):
        return as_com_would(_with_room_for_frames(self.app.run, macro, *arguments))

    def press_and_wait(self, button, main, window):
        """Run the ribbon's VBA for Windows, with `main` as the Python that it starts. Return its exit status."""
        statuses = []

        def python(*arguments):
            statuses.append(main(*arguments))
            return statuses[0]

        self.python = python
        self.execute("pythonIsReal = True")
        self.run("XlclustPress", button)
        return statuses[0]

    def count_charts(self, sheet):
        """It cannot copy a chart, so it counts those that a delivered sheet had in its report."""
        return self.charts.get(self.app.evaluate(f"{sheet}.Name"), 0)
