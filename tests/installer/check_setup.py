"""python -m tests.installer.check_setup SETUP.exe installs, uses, upgrades and removes xlclust under Wine."""

import pickle
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

import xlclust
from installer.payload import MANIFEST
from tests.excel.interpreter import Interpreter
from tests.excel.user import call_formula
from tests.excel.vba_sources import modules_of
from tests.installer.formula_calls import calls
from tests.installer.wine import windows_account
from tests.references import ROOT
from tests.workbooks import sheet_table
from xlclust.excel import FORM_ADDIN, defender
from xlclust.excel.addin import build_addin, interpreter_of
from xlclust.excel.formulas import FORMULAS

KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\xlclust"
IN_USE, FOLDER_TAKEN = 3, 4
SERIES = "Time Series and Clusters"
STAY = "print(flush=True); input()"
EXCEL_WINDOW = f"""import win32gui
kind = win32gui.WNDCLASS(); kind.lpszClassName = 'XLMAIN'
win32gui.CreateWindow(win32gui.RegisterClass(kind), 'Excel', 0, 0, 0, 9, 9, 0, 0, 0, None)
{STAY}"""


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def write(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class Account:
    """Each step builds on the one before."""

    def __init__(self, wine, setup):
        self.wine, self.setup, self.work = wine, setup, wine.prefix.parent
        self.folder = wine.home / "AppData/Local/Programs/xlclust"
        self.addin = wine.home / "AppData/Roaming/Microsoft/Excel/XLSTART/xlclust.xlam"
        self.python = self.folder / "runtime/python.exe"
        self.packages = self.folder / "runtime/Lib/site-packages"
        self.theirs = {
            write(self.addin.with_name("theirs.xlam")),
            # Another Python's package, which ours must not load.
            write(wine.home / "AppData/Roaming/Python/Python312/site-packages/numpy.py", "raise SystemExit(9)"),
        }
        self.before = files(wine.home)

    def xlclust(self, *arguments, status=0):
        return self.wine.run(self.python, "-m", "xlclust", *arguments, status=status)

    def uninstall(self, status=0):
        """From a copy, as it runs itself; but so that it can be waited for. NSIS takes the folder without quotes."""
        copy = self.work / "uninstall.exe"
        copy.write_bytes((self.folder / "uninstall-xlclust.exe").read_bytes())
        self.wine.run(copy, "/S", *f"_?={self.wine.windows_path(self.folder)}".split(), status=status)

    def kernels(self):
        return {path: path.stat().st_mtime_ns for path in self.packages.rglob("*.nb[ic]")}

    def leaves_another_programs_folder_alone(self):
        other = self.wine.prefix / "drive_c/other"
        python = write(other / "runtime/python.exe")
        self.wine.run(self.setup, "/S", r"/D=C:\other", status=FOLDER_TAKEN)
        assert files(other) == {python}

    def installs_silently(self):
        self.wine.run(self.setup, "/S")
        assert interpreter_of(self.addin) == self.wine.windows_path(self.python.with_name("pythonw.exe"))
        assert "XlclustForm" in modules_of(self.addin.with_name(FORM_ADDIN).read_bytes())
        assert xlclust.__version__ in self.wine.run("reg", "query", KEY, "/v", "DisplayVersion")
        templates = files(self.folder / "templates")
        assert {path.name for path in templates} == {path.name for path in ROOT.glob("workbook_templates/*.xlsx")}
        assert not any(path.stat().st_mode & 0o200 for path in templates)
        for name in ("python", "xlclust", "xlwings", "numpy", "llvmlite"):
            assert list(self.folder.glob(f"licences/{name}-*/LICENSE*")), name
        assert not [*self.packages.glob("xlwings/pro"), *self.packages.glob("xlwings/xlwingslib*")]
        assert (self.packages / "pandas/io/__pycache__/stata.cpython-312.pyc").exists()
        assert len(list(self.wine.home.rglob("xlclust *.lnk"))) == 3
        self.compiled = self.kernels()
        assert self.compiled

    def passes_the_doctor_up_to_the_missing_excel(self):
        assert xlclust.__version__ in self.wine.run("cmd", "/c", "call", self.folder / "xlclust.cmd", "--version")
        said = self.xlclust("doctor", "--excel", status=2)
        assert "FAIL  Excel starts" in said, said
        assert "1 check failed" in said, said

    def explains_a_failure_to_attach_and_a_rule_of_defenders(self):
        rule, key = next(iter(defender.RULES)), rf"HKLM\{defender.GROUP_POLICY}"
        self.wine.run(self.python, "-m", "xlclust.excel", "demand", "1", "4242", status=1)
        self.wine.run("reg", "add", key, "/v", rule.upper(), "/d", "1", "/f")
        said = self.xlclust("doctor", status=2)
        assert all(text in said for text in (rule, "could not load xlclust or reach Excel", "2 checks failed")), said
        self.wine.run("reg", "delete", key, "/f")

    def clusters_the_sample_as_on_linux(self):
        sample, report = self.work / "données 1.xlsx", self.work / "windows.xlsx"
        self.xlclust("sample", sample)
        self.xlclust("demand", sample, "-o", report)
        xlclust.cluster_demand(sample).save(self.work / "linux.xlsx")
        found, expected = (
            sheet_table(openpyxl.load_workbook(path)[SERIES], "Time Series")
            for path in (report, self.work / "linux.xlsx")
        )
        assert len(found) == 300
        pd.testing.assert_frame_equal(found, expected, rtol=1e-6, check_dtype=False)

    def answers_every_formula_through_xlwings_dll(self):
        cases, interpreter, vba = calls(), interpreter_of(self.addin), Interpreter()
        assert {formula for formula, _, _ in cases.values()} == set(FORMULAS)
        vba.execute(f'Sheets(1).Range("B1").Value = "{interpreter}"')
        sent = [(formula, "Data/1/1", *[*given, None, None, None][:4]) for formula, given, _ in cases.values()]
        request = self.work / "request"
        request.write_bytes(pickle.dumps((interpreter, vba.run("XLPyCommand"), sent)))
        self.wine.run(self.python, Path(__file__).with_name("com_client.py"), request)
        answers = pickle.loads(request.read_bytes())
        for (name, (formula, given, text)), (answer, _) in zip(cases.items(), answers, strict=True):
            found, expected = (
                np.array(each, dtype=object, ndmin=2) for each in (answer, call_formula(formula, *given))
            )
            assert any(text in str(cell) for cell in found.flat), (name, answer)
            assert found.shape == expected.shape, name
            for ours, linux in zip(found.flat, expected.flat, strict=True):
                assert ours == linux or np.isclose(ours, linux, rtol=1e-6), (name, ours, linux)
        print(f"      the first formula took {answers[0][1]:.1f} s")

    def needed_to_compile_nothing_more(self):
        assert self.kernels() == self.compiled

    def refuses_while_excel_or_xlclust_runs(self):
        # Under another name, so that it is the window that is noticed and not the running Python.
        excel = self.python.with_name("excel.exe")
        excel.write_bytes(self.python.read_bytes())
        before = files(self.folder)
        for program, script in ((excel, EXCEL_WINDOW), (self.python, STAY)):
            with self.wine.start(program, "-c", script) as running:
                assert running.stdout.readline().strip() == b""
                self.wine.run(self.setup, "/S", status=IN_USE)
                self.uninstall(status=IN_USE)
                running.communicate(b"\n")
        assert files(self.folder) == before
        excel.unlink()

    def upgrades_in_place(self):
        dropped = write(self.packages / "dropped/module.py")
        write(self.packages / "dropped/__pycache__/module.pyc")
        manifest = self.folder / MANIFEST
        listed = b"runtime\\Lib\\site-packages\\dropped\\"
        manifest.write_bytes(listed + b"module.py\r\n" + listed + b"\r\n" + manifest.read_bytes())
        write(self.packages / "xlclust/__init__.py", "raise SystemExit('an earlier version')")
        current = self.addin.read_bytes()
        self.addin.write_bytes(build_addin(r"C:\earlier\pythonw.exe"))
        self.theirs |= {write(self.folder / "templates/my plan.xlsx"), write(self.folder / "runtime/notes.txt")}
        self.wine.run(self.setup, "/S")
        assert not dropped.parent.exists()
        assert "an earlier version" not in (self.packages / "xlclust/__init__.py").read_text()
        assert self.addin.read_bytes() == current
        assert self.kernels().keys() == self.compiled.keys()

    def uninstalls_its_own_files_and_no_others(self):
        self.uninstall()
        left = files(self.wine.home) - files(self.wine.home / "Temp/gen_py")  # pywin32's cache, which Pythons share
        assert left == self.before | self.theirs, left ^ (self.before | self.theirs)
        assert {path.name for path in self.folder.rglob("*") if path.is_dir()} == {"templates", "runtime"}
        self.wine.run("reg", "query", KEY, status=1)


def main(setup):
    with tempfile.TemporaryDirectory() as folder, windows_account(Path(folder)) as wine:
        account = Account(wine, setup.resolve())
        for step in (
            account.leaves_another_programs_folder_alone,
            account.installs_silently,
            account.passes_the_doctor_up_to_the_missing_excel,
            account.explains_a_failure_to_attach_and_a_rule_of_defenders,
            account.clusters_the_sample_as_on_linux,
            account.answers_every_formula_through_xlwings_dll,
            account.needed_to_compile_nothing_more,
            account.refuses_while_excel_or_xlclust_runs,
            account.upgrades_in_place,
            account.uninstalls_its_own_files_and_no_others,
        ):
            began = time.perf_counter()
            step()
            print(f"ok    {step.__name__.replace('_', ' ')} ({time.perf_counter() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
