"""A host on live LibreOffice, which runs the add-in's VBA and really copies sheets with their charts."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.interpreter._preprocess import strip_directives

from tests.excel.screen import virtual_screen
from tests.excel.vba_sources import PYTHON, edited, edited_modules, modules_of
from tests.references import require
from xlclust.excel.addin import build_addin, repacked, with_windows_lines
from xlclust.excel.form_addin import build_form_addin

SYSTEM_PYTHON = "/usr/bin/python3"
# Its Like does not look past the end of a line.
JSON_EDITS = {'Like "*[! -~]*"': 'Like "*[! -~]*" Or InStr(text, vbLf) > 0'}
# Members of Excel that LibreOffice lacks.
EDITS = JSON_EDITS | {
    "book.Excel8CompatibilityMode": 'Right(book.Name, 4) = ".xls"',
    "book.MultiUserEditing": "False",
    "book.FileFormat": "51",
    "book.LinkSources(xlExcelLinks)": "Empty",
    "sheet.ListObjects.Count": "0",
    ".Value2": ".Value",
    "xlBetween, source": 'xlBetween, "$" & Replace(Mid(source, 2), "!", ".")',  # its own spelling of a reference
    "Fault = CVErr(xlErrValue)": "Fault = reason: Exit Function",  # it has no Application.Caller
    # It fails to call this with a number once it has returned an array.
    "ValuesOf(first), ValuesOf(second), ValuesOf(third)": "first, Empty, Empty",
    '"xlclust-form.xlam"': '"xlclust-form.xlsm"',
    "If Not ActiveCell.ListObject Is Nothing Then listAddress = ActiveCell.ListObject.Range.Address": "",
    "If source.FilterMode Then source.ShowAllData": "",
    "If cell.HasArray Then": 'If Left(cell.Formula, 1) = "{" Then',
    # It makes the copy, then fails to activate it.
    "destination.Sheets(original).Copy ,": "On Error Resume Next: destination.Sheets(original).Copy ,",
    # Its VBA has no names of a sheet's own, so the marks go in a Basic variable.
    "destination.Sheets(sheetName).Names.Add MARK_NAME,": "KeepMark sheetName,",
    "sheet.Names(MARK_NAME).RefersTo": 'Split(Split(marks, "*" & sheet.Name & "*")(1), "*")(0)',
    "Private Const LONGEST_TITLE As Long = 100": """Private Const LONGEST_TITLE As Long = 100
Private marks As String
Sub KeepMark(ByVal sheetName As String, ByVal mark As String, ByVal visible As Boolean)
    marks = "*" & sheetName & "*" & mark & marks
End Sub""",
}
FORM_EDITS = JSON_EDITS | {
    "Me.InsideWidth": "Me.Width",
    "Me.InsideHeight": "Me.Height",
    "added.ListStyle = 1": "",
    "added.MatchEntry = 2": "",
    # Its sign for a shortcut is a tilde in the caption.
    "added.Accelerator = parts(row, SHORTCUT)": (
        'added.Caption = Replace(added.Caption, parts(row, SHORTCUT), "~" & parts(row, SHORTCUT), 1, 1, 0)'
    ),
}
NOT_NEEDED = ("XlclustFailures", "XlclustHelp", "XlclustOpening", "XlclustPython", "XlclustRibbon")


def _macro_workbook(addin, modules, workbook):
    """LibreOffice opens no add-in, but does open the same file as a workbook with macros."""
    draft = workbook.with_suffix(".xlam")
    draft.write_bytes(addin)
    with ExcelFile(draft) as book:
        for name in set(book.module_names()) - {"ThisWorkbook", "Sheet1", "Sheet2", *modules}:
            book.vba_project().delete_module(name)
        for name, source in modules.items():
            put = book.set_module if name in book.module_names() else book.vba_project().add_module
            put(name, with_windows_lines(source))
        book.save()
    workbook.write_bytes(repacked(draft.read_bytes(), {"[Content_Types].xml": {"addin.macro": "sheet.macro"}}))
    return workbook


class LibreOffice:
    def __init__(self, bridge, modules, folder, screen):
        self.bridge = bridge
        self.folder = folder
        self.screen = screen
        self.homes = {
            macro: name for name, source in modules.items() for macro in re.findall(r"Public Function (\w+)", source)
        }
        self.apple_script_task = None  # a function of the script's name, the handler and its argument
        self.run("Connect")

    def request(self, *request):
        print(json.dumps(request), file=self.bridge.stdin, flush=True)
        while isinstance(reply := json.loads(self.bridge.stdout.readline()), dict):
            print(json.dumps(self._scripts_answer(reply["question"])), file=self.bridge.stdin, flush=True)
        return reply

    def _scripts_answer(self, question):
        try:
            return "+" + self.apple_script_task(*question.split("\n"))
        except OSError as fault:
            return f"-{fault}"

    def run(self, macro, *arguments):
        return self.request(f"{self.homes[macro]}.{macro}", *arguments)

    def press_and_wait(self, button, main, window):
        """Without the ribbon's VBA, which could not wait for this process."""
        return main(button, str(int(self.run("BeginJob"))), str(window))

    @contextmanager
    def form_loaded(self, edits=None):
        modules = edited(modules_of(build_form_addin()), FORM_EDITS | (edits or {}))
        workbook = _macro_workbook(build_form_addin(), modules, self.folder / "xlclust-form.xlsm")
        name = self.request("load", str(workbook))
        try:
            yield
        finally:
            self.request("close", name)


def _as_on_a_mac(source):
    """LibreOffice takes no notice of #If."""
    return strip_directives(source, constants={"Mac": True})


@contextmanager
def libreoffice(folder):
    has_uno = (
        shutil.which(SYSTEM_PYTHON)
        and not subprocess.run([SYSTEM_PYTHON, "-c", "import uno"], capture_output=True).returncode
    )
    require(shutil.which("soffice") and has_uno, "LibreOffice and python3-uno")
    # Between two calls from outside, LibreOffice keeps only the variables declared Global.
    modules = {
        name: re.sub(r"^Private (?!Sub|Function|Const)", "Global ", _as_on_a_mac(source), flags=re.M)
        for name, source in edited_modules(EDITS).items()
        if name not in NOT_NEEDED
    }
    modules["Outside"] = Path(__file__).with_name("Outside.bas").read_text()
    workbook = _macro_workbook(build_addin(PYTHON), modules, folder / "xlclust.xlsm")
    command = ["timeout", "900", SYSTEM_PYTHON, Path(__file__).with_name("uno_bridge.py"), workbook]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with virtual_screen() as screen, subprocess.Popen(command, env=screen.environment, **pipes) as bridge:
        yield LibreOffice(bridge, modules, folder, screen)
