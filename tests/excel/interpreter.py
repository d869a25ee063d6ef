"""A host on pyopenvba's VBA interpreter and its model of Excel."""

import datetime as dt
import re
from pathlib import Path

import openpyxl
from pyopenvba.apps.excel import ExcelApplication, _plain
from pyopenvba.interpreter._intrinsics import intrinsic

from tests.excel.vba_sources import PYTHON, edited_modules
from tests.excel.windows import ERROR_BASE

# Members of Excel, Windows and macOS that the interpreter lacks, or has without their faults.
EDITS = {
    "book.Excel8CompatibilityMode": 'Right(book.Name, 4) = ".xls"',
    "book.FileFormat": "fileFormat",
    "book.MultiUserEditing": "isShared",
    "other.LinkSources(xlExcelLinks)": "Array()",
    "cell.CurrentArray.Replace oldName, newName, xlPart": "ReplaceOnSheet cell, oldName, newName",
    "sheet.CommentsThreaded.Count": "-(sheet.Name = threadedSheet)",
    "JsonRows(CellValues(book.Sheets(first).Range(second)))": "RememberedRows(book.Sheets(first).Range(second))",
    "Workbooks.Open(first)": "FakeOpen(first)",
    "Workbooks.Add first": "Workbooks.Open first",
    "target.PageSetup.PrintArea = source.PageSetup.PrintArea": "",
    "            RepointValidation sheet\n": "",
    "    RepointCharts book\n": "",
    "Application.Hwnd": "4242",
    'CreateObject("WScript.Shell").Run(': "FakeShell(",
    "AppleScriptTask": "FakeScript",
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
    def __init__(self, on_mac=False):
        self.app, self.fail_at, self.steps = ExcelApplication(), None, []
        self.charts = {}
        self.app.add_workbook()  # stands in for the add-in
        for name, source in (edited_modules(EDITS | {"#If Mac ": f"#If {on_mac} "}) | {"Fakes": FAKES}).items():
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
        step = arguments[1] if macro == "XlclustDo" else None
        if step not in (None, "rest"):
            self.steps.append(step)
            if len(self.steps) == self.fail_at:
                return '26:-"A failure for the test."'
        if step == "open report":
            self.charts = _without_what_cannot_be_copied(Path(arguments[2]))
        answer = as_com_would(self.app.run(macro, *arguments))
        if step in ("rename", "rename in report", "delete") and answer.endswith(":+null"):
            for book in self.app.workbooks()[-1 if "report" in step else 0 :]:
                self._follow(arguments[2], arguments[3] or "#REF", book)
            self.charts[arguments[3]] = self.charts.pop(arguments[2], 0)
        return answer

    def count_charts(self, sheet):
        """It cannot copy a chart, so it counts those that a delivered sheet had in its report."""
        return self.charts.get(self.app.evaluate(f"{sheet}.Name"), 0)

    @staticmethod
    def _follow(old, new, book):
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
