"""The built add-in's VBA, with the few edits that let it run outside Excel."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pyopenvba import ExcelFile

from xlclust.excel.addin import build_addin

PYTHON = r"C:\Users\Zoë Smith\xlclust\pythonw.exe"
MESSAGES = """
Private shown As String
Public Sub RecordMessage(ByVal message As String, ByVal style As Long, ByVal title As String)
    shown = shown & message
End Sub
Public Function TakeMessages() As String
    TakeMessages = shown
    shown = ""
End Function
"""


def modules_of(addin):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "built.xlam"
        path.write_bytes(addin)
        with ExcelFile(path) as book:
            names = [name for name in book.module_names() if name not in ("ThisWorkbook", "Sheet1", "Sheet2")]
            return {name: book.get_module(name).replace("\r\n", "\n") for name in names}


@cache
def built_modules():
    return modules_of(build_addin(PYTHON))


def edited(modules, edits):
    """Each edit must apply, so that none goes stale."""
    for old, new in edits.items():
        assert any(old in source for source in modules.values()), old
        modules = {name: source.replace(old, new) for name, source in modules.items()}
    return modules


def edited_modules(edits):
    modules = edited(built_modules(), {"MsgBox message": "RecordMessage message", **edits})
    del modules["xlwings"]  # it only loads a Windows DLL
    return modules | {"Harness": Path(__file__).with_name("Harness.bas").read_text(), "Messages": MESSAGES}
