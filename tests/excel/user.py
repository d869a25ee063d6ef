"""A person at Excel. Clicks reach Python, and Python reaches Excel, through one of xlwings' real engines."""

from unittest import mock

from tests.excel import windows
from xlclust.excel import job, udf
from xlclust.excel.bridge import xw


class Excel:
    """One workbook, open in a host. What the tests look at is read from the host, apart from the code under test."""

    def __init__(self, system, path):
        self.system, self.host = system, system.host
        self.name = self.host.run("OpenBook", str(path))

    def click(self, button, sheet=None, cells="A1"):
        """Return the message shown, if any."""
        if sheet:
            self.host.run("SelectCells", self.name, sheet, cells)
        assert self.system.press(button) == 0
        return self.host.run("TakeMessages")

    def type(self, sheet, address, entry):
        self.host.run("TypeInto", self.name, sheet, address, entry)

    def formula(self, sheet, address):
        return self.host.run("FormulaOf", self.name, sheet, address)

    @property
    def sheet_names(self):
        return self.host.run("SheetNames", self.name).split("/")[:-1]

    def rows(self, sheet):
        values = self.host.run("ReadCells", self.name, sheet, self.host.run("UsedAddress", self.name, sheet))
        rows = values if isinstance(values, list) else [[values]]
        return [[None if cell == "" else cell for cell in row] for row in rows]

    def snapshot(self):
        return {name: self.rows(name) for name in self.sheet_names}


def calls_of(excel, button, sheet):
    """How often a click has Python call Excel."""
    with mock.patch.object(job, "run_macro", wraps=job.run_macro) as macro:
        message = excel.click(button, sheet)
    assert not message, message
    return macro.call_count


def call_formula(formula, *arguments):
    """Do what xlwings' COM server does with the values that the VBA wrapper sends."""
    with windows.Windows(host=None):
        values = [xw.conversion.read(None, value, udf.READ_OPTIONS) for value in (*arguments, None, None, None)[:4]]
        answer = udf.begin(formula, "Data/1/1", *values)
        while answer is True:
            answer = udf.collect(formula)
        written = xw.conversion.write(answer, None, {})
    return written[0][0] if isinstance(answer, str) else written
