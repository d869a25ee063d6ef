"""Runs under the system's Python, which has UNO: starts LibreOffice and answers one JSON request a line.

While a macro runs it may ask the tests something in turn. That is a line with an object, where an answer never is one.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import uno
import unohelper
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.util import XStringEscape

ALWAYS_RUN_MACROS = 4


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(600):
        with contextlib.suppress(NoConnectException):
            context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


class Tests(unohelper.Base, XStringEscape):
    """The interface is merely one that takes a text and returns another."""

    def escapeString(self, text):
        print(json.dumps({"question": text}), flush=True)
        return json.loads(sys.stdin.readline())


def load(desktop, workbook):
    url = uno.systemPathToFileUrl(str(workbook))
    return desktop.loadComponentFromURL(url, "_blank", 0, properties(MacroExecutionMode=ALWAYS_RUN_MACROS))


def run(scripts, macro, *arguments):
    library = next(name for name in scripts.BasicLibraries.ElementNames if name != "Standard")
    address = f"vnd.sun.star.script:{library}.{macro}?language=Basic&location=document"
    return scripts.getScriptProvider().getScript(address).invoke(arguments, (), ())[0]


def calculated(scripts, rows, formula, address):
    """The values of an array formula beside the rows, once everything has been calculated afresh."""
    sheet = scripts.Sheets.getByIndex(0)
    sheet.getCellRangeByPosition(0, 0, len(rows[0]) - 1, len(rows) - 1).setDataArray(tuple(map(tuple, rows)))
    cells = sheet.getCellRangeByName(address)
    cells.setArrayFormula(formula)
    scripts.calculateAll()
    values = cells.getDataArray()
    cells.setArrayFormula("")
    return values


def serve(desktop, addin):
    scripts = load(desktop, addin)
    for line in sys.stdin:
        macro, *arguments = json.loads(line)
        book = next((book for book in desktop.Components if [book.Title] == arguments[:1]), None)
        if macro == "Harness.ReadCells":  # its VBA loses dates; this gives their serial numbers
            answer = book.Sheets.getByName(arguments[1]).getCellRangeByName(arguments[2]).getDataArray()
        elif macro == "save":
            answer = book.storeToURL(
                uno.systemPathToFileUrl(arguments[1]), properties(FilterName="Calc MS Excel 2007 XML")
            )
        elif macro == "load":
            answer = load(desktop, arguments[0]).Title
        elif macro == "formula":  # only the workbook with the macros can use them in its cells
            answer = calculated(scripts, *arguments)
        elif macro == "close":
            answer = book.close(True)
        elif macro == "Outside.Connect":
            answer = run(scripts, macro, Tests())
        else:
            answer = run(scripts, macro, *arguments)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    addin, pipe = Path(sys.argv[1]), f"xlclust{os.getpid()}"
    profile = f"-env:UserInstallation={(addin.parent / 'profile').as_uri()}"
    command = ["soffice", "--nologo", "--nodefault", "--norestore", profile, f"--accept=pipe,name={pipe};urp;"]
    environment = os.environ | {"TMPDIR": str(addin.parent)}
    office = subprocess.Popen(command, stdout=sys.stderr, env=environment, start_new_session=True)
    try:
        serve(connect(pipe), addin)
    finally:
        os.killpg(office.pid, signal.SIGKILL)  # asked to quit, it would ask whether to save
        office.wait()
