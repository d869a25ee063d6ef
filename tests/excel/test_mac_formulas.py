"""The formulas as on macOS: from the VBA wrapper in the interpreter, through the script and its files, and back."""

import datetime as dt
import os

import pytest

from tests.excel.interpreter import Interpreter
from tests.excel.user import call_formula
from tests.excel.windows import ERROR_BASE
from tests.workbooks import ordinary_demand, save_rows
from xlclust.excel.formulas import FORMULAS
from xlclust.excel.mac_scripts import FOLDER_PREFIX

VALUE_ERROR = ERROR_BASE + 2015
HOSTILE = '\'; touch owned; $(id) " & quit & " | \\00065\tCrème 東京\nend'
LONG = "x" * 32_000


def sales():
    frame = ordinary_demand(each=2, months=13)
    months = [dt.datetime(2022 + month // 12, month % 12 + 1, 1) for month in range(13)]
    rows = [["SKU", *months], *frame.reset_index().to_numpy().tolist()]
    rows[1][0] = HOSTILE
    rows[2][0] = LONG
    rows[3][4] = "=NA()"
    return rows


def table():
    rows = [[HOSTILE, "Größe", "Kind"], *([row / 3, 1e-7 * row**2, "ab"[row > 5]] for row in range(1, 11))]
    rows[2][1] = "=1/0"
    rows[3][2] = LONG
    return rows


class MacExcel:
    def __init__(self, apple_script, path):
        self.host = Interpreter(on_mac=True)
        self.host.apple_script_task = apple_script.task
        self.host.run("OpenBook", str(path))

    def on_a_mac(self, formula, *arguments):
        return self.host.execute(f"result = {formula}({', '.join(arguments)})")

    def on_windows(self, formula, *arguments):
        def value(argument):
            read = f"CellValues({argument})" if argument.startswith("Range") else argument
            return self.host.execute(f"result = {read or 'Empty'}")

        return call_formula(formula, *map(value, arguments))

    def reason(self, call):
        return self.host.execute(f'Range("Z1").Select\nRange("Z1").Value = {call}\nresult = XLCLUST_WHY(Range("Z1"))')


@pytest.fixture
def with_rows(apple_script, tmp_path):
    return lambda rows: MacExcel(apple_script, save_rows(tmp_path / "book.xlsx", rows, "Secret plans"))


def test_every_formula_gives_what_it_gives_on_windows(with_rows, apple_script):
    histories = 'Range("A1:N7")'
    numbers = 'Range("A1:C11")'
    cases = [
        (
            sales(),
            {
                "XLCLUST_DEMAND": [histories, "2", 'Array("Trend", "Mean")'],
                "XLCLUST_FORECAST": [histories, "3"],
                "XLCLUST_FEATURES": [histories],
                "XLCLUST_CLASSIFY": [histories],
            },
        ),
        (
            table(),
            {
                "XLCLUST_KMEANS": [numbers, "2"],
                "XLCLUST_CENTERS": [numbers, "2", '"none"'],
                "XLCLUST_SUMMARY": [numbers, "3"],
                "XLCLUST_OPTIMALK": [numbers, "3"],
                "XLCLUST_SILHOUETTE": [numbers, 'Range("C1:C11")'],
            },
        ),
    ]
    answers = {}
    for rows, calls in cases:
        excel = with_rows(rows)
        for formula, arguments in calls.items():
            answers[formula] = excel.on_a_mac(formula, *arguments)
            assert answers[formula] == list(map(list, excel.on_windows(formula, *arguments))), formula
    assert set(answers) == set(FORMULAS)
    assert [row[0] for row in answers["XLCLUST_CLASSIFY"][1:3]] == [HOSTILE, LONG[:255]]
    assert 'holds "#N/A"' in str(answers["XLCLUST_DEMAND"])

    assert apple_script.modes == {0o700}
    assert list(apple_script.container.iterdir()) == []
    for text in ("touch", "Crème", "xxx", "Secret", "XLCLUST_"):
        assert text not in "".join(apple_script.commands)


def test_only_changed_cells_or_arguments_start_python_again(with_rows, apple_script):
    excel = with_rows([["a", "b"], [1, 2], [1, 3], [8, 9], [9, 9]])
    centers = ("XLCLUST_CENTERS", 'Range("A:B")', "2")
    first = excel.on_a_mac(*centers)
    assert excel.on_a_mac("XLCLUST_CENTERS", 'Range("A:B")', "1.5") == VALUE_ERROR
    assert excel.on_a_mac(*centers) == first
    assert "whole number" in excel.reason('XLCLUST_CENTERS(Range("A:B"), 1.5)')
    assert apple_script.pythons_started == 2

    excel.host.execute('Range("A1").Value = "A"')
    assert excel.on_a_mac(*centers)[0][1] == "A"
    assert apple_script.pythons_started == 3


def test_a_python_that_fails_gives_a_reason_leaves_no_file_and_is_tried_again(with_rows, apple_script):
    excel = with_rows([["a"], [1], [2], [8], [9]])
    working = apple_script.python
    apple_script.python = "/moved away/python"
    apple_script.starts_a_process = True
    assert "Python could not be run" in excel.reason('XLCLUST_KMEANS(Range("A:A"), 2)')
    assert list(apple_script.container.iterdir()) == []

    apple_script.python = working
    apple_script.starts_a_process = False
    assert excel.on_a_mac("XLCLUST_KMEANS", 'Range("A1:A5")', "2") == [["Cluster"], [1], [1], [2], [2]]


def test_what_a_forced_quit_left_is_cleared_by_a_later_formula(with_rows, apple_script):
    names = [f"{FOLDER_PREFIX}longsago", f"{FOLDER_PREFIX}just_now", "theirs"]
    for name in names:
        (apple_script.container / name).mkdir()
        (apple_script.container / name / "request.json").touch()
    for name in (names[0], "theirs"):
        os.utime(apple_script.container / name, (0, 0))
    with_rows([["a"], [1], [2], [8], [9]]).on_a_mac("XLCLUST_KMEANS", 'Range("A:A")', "2")
    assert {path.name for path in apple_script.container.iterdir()} == set(names[1:])
