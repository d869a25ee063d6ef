"""xlwings' real macOS engine, on a stand-in for Apple events that has the faults reported to xlwings.

| Fault | xlwings' issue |
|---|---|
| Error cells are dropped from their rows | 1924, 1188 |
| Excel crashes on a large range with an error cell | 1028 |
| A large reply fails | the note on `max_cells_per_read` in _xlmac.py |
| An event gives up after a minute, unless it is given longer | 2300 |
| A macro's answer is cut off without a word | none: no limit is known, so one is assumed |
| A macro that Excel will not run gives error -50 | 919, 931 |
| A busy Excel gives that, a time-out, or no value | none: assumed |
"""

import struct
import subprocess
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

from tests.excel.engines import Refusal, System, literal, load_engine
from xlclust.excel.__main__ import main

PID = 4242
LONGEST_ANSWER, LARGEST_REPLY, MOST_CELLS_WITH_AN_ERROR = 12_345, 30_000, 4
IN_VBA = {
    "workbooks": ".Workbooks",
    "worksheets": ".Worksheets",
    "cells": ".Range",
    "used_range": ".UsedRange",
    "chart_objects": ".ChartObjects",
    "name": ".Name",
    "value": ".Value",
    "string_value": ".Value",
    "formula": ".Formula",
    "first_row_index": ".Row",
    "first_column_index": ".Column",
}


class CommandError(Exception):
    def __init__(self, number, text):
        super().__init__(f"OSERROR: {number} {text}")
        self.errornumber = number


class Keywords:
    def __getattr__(self, name):
        return f"k.{name}"


class Reference:
    """Like appscript's, it sends nothing until it is given a command. It keeps its path as VBA."""

    AS_appdata = MagicMock()
    AS_appdata.target().addressdesc.coerce().data = struct.pack("i", PID)

    def __init__(self, path="Application"):
        self.path, self.system = path, System.current

    def __getattr__(self, name):
        if name == "formula2":
            return SimpleNamespace(get=lambda: "", set=lambda formula: self.system.spill(self.path, formula))
        return Reference(self.path + IN_VBA[name])

    def __getitem__(self, key):
        return Reference(f"{self.path}({literal(key)})")

    def _send(self, statement):
        return self.system.send(self.system.host.execute, statement)

    def get(self):
        value = self._send(f"result = {self.path}")
        if self.path.endswith(".Value"):
            return _as_excel_replies(value)
        return int(value) if type(value) is float else value

    def set(self, value):
        self._send(f"{self.path} = {literal(value)}")

    def get_address(self):
        return self._send(f"result = {self.path}.Address")

    def count(self, each):
        if each == "k.chart_object":
            return self.system.host.count_charts(self.path)
        return int(self._send(f"result = {self.path}.{each[2:]}s.Count"))

    def exists(self):
        return bool(self._send(f"On Error Resume Next\nresult = {self.path}.Name"))

    def activate_object(self):
        self._send(f"{self.path}.Activate")

    def select(self):
        self._send(f"{self.path}.Select")

    def close(self, saving):
        self._send(f"{self.path}.Close False")

    def calculate(self):
        self._send("Application.Calculate")

    def open_workbook(self, workbook_file_name, **_):
        self.system.host.run("OpenBook", workbook_file_name)

    def run_VB_macro(self, macro, timeout=60, **arguments):
        answer = self.system.send(self.system.answer, next(self.system.refusals, None), macro, *arguments.values())
        if self.system.seconds_per_macro > timeout:
            raise CommandError(-1712, "Apple event timed out.")
        return answer[:LONGEST_ANSWER] if isinstance(answer, str) else answer


def _as_excel_replies(value):
    if not isinstance(value, list):
        return "k.missing_value" if type(value) is int else value
    rows = [["" if cell is None else cell for cell in row if type(cell) is not int] for row in value]
    if len(repr(rows)) > LARGEST_REPLY:
        raise CommandError(-1741, "Buffer for AEFlattenDesc too small.")
    if sum(map(len, value)) > max(sum(map(len, rows)), MOST_CELLS_WITH_AN_ERROR):
        raise CommandError(-609, "Connection is invalid.")
    return rows[0] if len(rows) == 1 else [cell for row in rows for cell in row] if len(value[0]) == 1 else rows


def _launch_services(command):
    return b'ASN:0x0-0x1-"Microsoft_Excel":' if "visibleprocesslist" in command else b'"pid"=%d' % PID


class Mac(System):
    REFUSALS = (
        Refusal(CommandError(-50, "Parameter error.")),
        Refusal(CommandError(-1712, "Apple event timed out.")),
        Refusal(None),
        Refusal(CommandError(-1712, "Apple event timed out."), after_running=True),
    )
    automation_allowed, seconds_per_macro = True, 90

    @staticmethod
    @cache
    def engine():
        appscript = MagicMock(k=Keywords(), app=lambda *name, **_: MagicMock() if name else Reference())
        appscript.reference = SimpleNamespace(CommandError=CommandError, Reference=Reference)
        libraries = {"appscript": appscript, "appscript.reference": appscript.reference}
        return load_engine("_xlmac", libraries | {name: MagicMock() for name in ("aem", "osax", "psutil")})

    def __enter__(self):
        programs = MagicMock(subprocess, check_output=_launch_services)
        self.enter_context(patch.object(self.engine(), "subprocess", programs))
        return super().__enter__()

    def send(self, command, *arguments):
        if not self.automation_allowed:
            raise CommandError(-1743, "The user has declined permission.")
        return command(*arguments)

    def press(self, button):
        """The ribbon's VBA returns as soon as its script has started Python."""
        status = main(*self.host.execute(f'commands = ""\nXlclustPress "{button}"\nresult = commands').split())
        self.host.run("RunScheduled")
        return status
