"""The built add-in: its structure, static analysis, and its VBA run up to the point where Python takes over."""

import io
import re
import zipfile
from functools import partial
from xml.etree import ElementTree

import pytest
from pyopenvba import ExcelFile
from pyopenvba.cfb import CFB
from pyopenvba.exceptions import PyOpenVBAError
from pyvbaanalysis import ConditionalCompilationEnvironment, analyze_office_file

from tests.excel.interpreter import Interpreter, quickly_hashed
from tests.excel.vba_sources import PYTHON, built_modules
from tests.excel.windows import ERROR_BASE
from tests.workbooks import save_rows
from xlclust.excel.addin import build_addin
from xlclust.excel.buttons import BUTTONS
from xlclust.excel.form_addin import build_form_addin
from xlclust.excel.formulas import ARGUMENT_HELP, FORMULAS, usage

COMMAND = f'"{PYTHON}" -E -P -m xlclust.excel'


def ribbon():
    return zipfile.ZipFile(io.BytesIO(build_addin(PYTHON))).read("customUI/customUI.xml").decode()


def launched_by_each_button(xml, host):
    commands = {}
    host.app.add_module("Public Tag As String", name="RibbonControl", kind="class")
    for button in ElementTree.fromstring(xml).iterfind(".//{*}button"):
        assert all(button.get(name) for name in ("imageMso", "screentip", "supertip"))
        control = f'Dim control As New RibbonControl\ncontrol.Tag = "{button.get("tag")}"'
        commands[button.get("label")] = host.execute(
            f'{control}\ncommands = ""\npythonFinishes = True\n{button.get("onAction")} control\nresult = commands'
        )
    return commands


@pytest.fixture
def host():
    return Interpreter(on_mac=False)


@pytest.fixture(params=[partial(build_addin, PYTHON), build_form_addin], ids=["main", "form"])
def build(request):
    return request.param


def test_the_build_is_reproducible_and_sound(build, tmp_path):
    path = tmp_path / "xlclust.xlam"
    path.write_bytes(build())
    assert path.read_bytes() == build()
    with ExcelFile(path) as book, zipfile.ZipFile(path) as archive:
        assert book.validate() == []
        records = CFB.from_bytes(archive.read("xl/vbaProject.bin")).get_stream("PROJECT").partition(b"[Workspace]")[2]
        assert all(records.splitlines()[1:])
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                ElementTree.fromstring(archive.read(name))


def test_the_main_add_in_has_xlwings_licence_and_no_form(tmp_path):
    path = tmp_path / "xlclust.xlam"
    path.write_bytes(build_addin(PYTHON))
    with ExcelFile(path) as book:
        assert book.forms() == []
    assert "Zoomer Analytics" in built_modules()["xlwings"]


def test_static_analysis_finds_nothing_in_our_modules_and_no_error_in_xlwings(build, tmp_path):
    path = tmp_path / "xlclust.xlam"
    path.write_bytes(build())
    found = [(module, each) for module, problems in analyze_office_file(path).items() for each in problems]
    assert [
        (module, each.message) for module, each in found if module != "xlwings" or each.severity.value == "error"
    ] == []
    assert max(len(line) for source in built_modules().values() for line in source.splitlines()) < 1023


def test_as_compiled_for_a_mac_static_analysis_lacks_only_apple_script_task(tmp_path):
    path = tmp_path / "xlclust.xlam"
    path.write_bytes(build_addin(PYTHON))
    differing = [name for name, source in built_modules().items() if "#If Mac" in source and name != "xlwings"]
    on_a_mac = ConditionalCompilationEnvironment({"Mac": True})
    found = analyze_office_file(path, only=differing, conditional_compilation=on_a_mac)
    messages = [each.message for problems in found.values() for each in problems]
    assert messages
    assert all("not defined: 'AppleScriptTask'" in message for message in messages), messages


def test_each_button_launches_its_python_whatever_the_workbook_says(host, tmp_path):
    hostile = save_rows(
        tmp_path / "a & calc %PATH% $(id).xlsx", [["INTERPRETER_WIN", "calc.exe"]], sheet="xlclust.conf"
    )
    (tmp_path / "xlclust.conf").write_text('"INTERPRETER_WIN","calc.exe"')
    host.run("OpenBook", str(hostile))
    commands = launched_by_each_button(ribbon(), host)
    assert list(commands) == [
        "Cluster Demand",
        "Cluster Table",
        "Update",
        "Options",
        "Check Data",
        "Settings",
        "Open Sample",
        "Help",
    ]
    assert list(commands.values()) == [f"{COMMAND} {button} {job} 4242" for job, button in enumerate(BUTTONS, 1)]
    assert host.run("XLPyCommand") == f"{COMMAND} serve $(CLSID)"
    assert host.run("TakeMessages") == ""
    assert not re.search(r"FullName|cmd\.exe|ActiveWorkbook\.", "".join(built_modules().values()))


def test_a_typo_in_a_callback_is_caught(host):
    with pytest.raises(PyOpenVBAError, match="XlclustClickd"):
        launched_by_each_button(ribbon().replace("XlclustClicked", "XlclustClickd"), host)


def test_the_status_bar_is_restored_when_python_dies(host):
    host.execute('Application.StatusBar = "Theirs"\nXlclustPress "demand"')
    assert host.execute("result = Application.StatusBar") == "Theirs"
    assert "xlclust doctor" in host.run("TakeMessages")
    assert "ended with status 3" in host.execute("result = logged")
    assert "The click is over" in host.run("XlclustDo", 1, 1, 0, "status", "Late", "")


def test_on_a_mac_the_status_bar_is_cleared_once_python_has_gone():
    host = Interpreter(on_mac=True)
    status_after_a_look = "RunScheduled\nresult = Application.StatusBar"
    host.execute('XlclustPress "demand"\npythonRuns = True')
    assert host.execute(status_after_a_look) == "xlclust: Starting..."
    host.execute("pythonRuns = False")
    assert host.execute(status_after_a_look) is False


@pytest.mark.parametrize("entry", ['XlclustPress "help"', 'XlclustDo 0, 1, 0, "origin", "", ""', "XlclustWatch"])
def test_esc_cannot_end_a_macro_half_way(host, entry):
    assert host.execute(f"cancelKey = xlInterrupt\n{entry}\nresult = (cancelKey = xlDisabled)") is True


def test_a_late_request_or_another_jobs_is_not_carried_out(host):
    job = host.run("BeginJob")
    host.run("XlclustDo", job, 2, 0, "status", "Second", "")
    host.run("XlclustDo", job, 1, 0, "status", "First", "")
    host.run("XlclustDo", job - 1, 3, 0, "status", "Earlier job", "")
    assert host.execute("result = Application.StatusBar") == "xlclust: Second..."


@pytest.mark.parametrize(
    ("action", "is_an_edit"),
    [
        ("ActiveSheet.Shapes.AddFormControl xlDropDown, 9, 9, 50, 15", False),  # as Excel does for a list's arrow
        ('ActiveSheet.Shapes.AddFormControl(xlDropDown, 9, 9, 50, 15).ControlFormat.ListFillRange = "A1:A2"', True),
        ("ActiveSheet.Shapes.AddFormControl xlButtonControl, 9, 9, 50, 15", True),
        ("ActiveSheet.Shapes.AddShape 1, 9, 9, 50, 15", True),
        ('ActiveSheet.ListObjects.Add xlSrcRange, Range("A1:B2"), , xlYes', True),
        ('Range("A2").Value = 0.100000001', True),
        ('Range("A2:B2").Value = Array(Empty, 0.1)', True),
        ('Range("B2").Interior.Color = 255', True),
        ('Range("C2").Value = "live"', False),
        ('Range("C1").Value = "above the live cell"', True),
    ],
)
def test_what_counts_as_an_edit(host, tmp_path, action, is_an_edit):
    host.run("OpenBook", str(save_rows(tmp_path / "book.xlsx", [["a", "b", "c"], [0.1, None, 3]], "Data")))
    fingerprint = 'result = Fingerprint(ActiveSheet, "C2,Z9:Z10")'
    before = host.execute(fingerprint)
    assert (host.execute(f"{action}\n{fingerprint}") != before) == is_an_edit


@pytest.mark.parametrize("text", ["", "a", "Crème 東京 ｚ 0.123456789 " * 20])
def test_the_hash_is_exact_in_doubles(host, text):
    assert host.run("Hashed", 68719476730.0, text) == quickly_hashed(None, 68719476730, text)


def test_a_second_click_leaves_the_first_to_finish(host):
    host.execute('pythonFinishes = True\nclickMeanwhile = "table"\nXlclustPress "demand"')
    assert host.execute("result = commands & logged") == f"{COMMAND} demand 1 4242"
    assert host.run("TakeMessages").endswith("Wait until the status bar clears.")
    assert not host.run("JobIsOpen")


@pytest.mark.parametrize(("alive", "started"), [(True, "demand 1"), (False, "demand 1table 2")])
def test_on_a_mac_a_second_click_waits_only_for_a_python_that_is_alive(alive, started):
    clicks = f'XlclustPress "demand"\npythonRuns = {alive}\nXlclustPress "table"\nresult = commands'
    assert Interpreter(on_mac=True).execute(clicks) == started


@pytest.mark.parametrize(("error", "blames_a_rule"), [(70, True), (53, False)])
def test_a_failure_to_start_is_explained_and_logged(host, error, blames_a_rule):
    host.execute(f'startError = {error}\nXlclustPress "demand"\nRange("D4").Select')
    assert ("security rule" in host.run("TakeMessages")) == blames_a_rule
    host.execute('Range("D4").Value = XLCLUST_KMEANS(Range("A1:B1"))')
    assert "could not be started" in host.execute('result = XLCLUST_WHY(Range("D4"))')
    assert host.execute("result = logged").count(f"could not start Python: error {error}") == 2
    host.execute('startError = 0\npythonFinishes = True\nXlclustPress "demand"')
    assert host.run("TakeMessages") == ""


@pytest.mark.parametrize(
    ("situation", "answer"),
    [
        ("toolbarIsGrey = True: dialogWindow = 1", ERROR_BASE + 2015),
        ("toolbarIsGrey = True", 7),
        ("dialogWindow = 1", 7),
        ('toolbarIsGrey = True: dialogWindow = 1: callingCell = "Z9"', 7),
    ],
    ids=["wizard", "opening a workbook", "Find is open", "another cell"],
)
def test_only_the_function_wizard_holds_a_formula_back(host, situation, answer):
    assert host.execute(f'{situation}\nudfAnswer = 7\nresult = XLCLUST_KMEANS(Range("A1:B1"))') == answer


def test_a_slow_formula_is_asked_again(host):
    assert host.execute('udfDelays = 2\nudfAnswer = 7\nresult = XLCLUST_KMEANS(Range("A1:B1"))') == 7
    assert host.execute("result = commands").replace("xlclust.excel.udf.", "") == "begin collect collect "


def test_the_formulas_have_their_fixed_signatures_and_short_help():
    assert list(map(usage, FORMULAS)) == [
        "XLCLUST_DEMAND(data, [k], [features], [options])",
        "XLCLUST_FORECAST(data, [periods], [options])",
        "XLCLUST_FEATURES(data, [cycle], [options])",
        "XLCLUST_CLASSIFY(data, [options])",
        "XLCLUST_KMEANS(data, [k], [scale], [options])",
        "XLCLUST_CENTERS(data, [k], [scale], [options])",
        "XLCLUST_SUMMARY(data, [max_k], [scale], [options])",
        "XLCLUST_OPTIMALK(data, [max_k], [scale], [options])",
        "XLCLUST_SILHOUETTE(data, labels, [scale], [options])",
    ]
    assert max(map(len, [*ARGUMENT_HELP.values(), *(function.__doc__ for function in FORMULAS.values())])) <= 255
    assert re.findall(r'Macro:="(\w+)"', built_modules()["XlclustHelp"]) == [*FORMULAS, "XLCLUST_WHY"]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_wrapper_sends_only_the_used_part_of_whole_columns(host, tmp_path, formula):
    host.run("OpenBook", str(save_rows(tmp_path / "book.xlsx", [[], [None, "x", "y"], [None, 1, "=1/0"]], "Data")))
    assert host.execute(f'udfAnswer = 7\nresult = {formula}(Range("B:Z"), 3)') == 7
    assert host.execute("result = commands") == "xlclust.excel.udf.begin "
    sent = [host.execute(f"result = udfArguments({position})") for position in range(6)]
    assert sent == [formula, "Data/1/2", [[None, None], ["x", "y"], [1, ERROR_BASE + 2007]], 3, None, None]


def test_a_fault_becomes_an_error_value_with_a_reason_on_record(host):
    host.execute('Range("D4").Select\nudfAnswer = "Too few rows."\nRange("D4").Value = XLCLUST_KMEANS(Range("A1:B1"))')
    assert host.execute('result = Range("D4").Value') == ERROR_BASE + 2015
    assert host.execute('result = XLCLUST_WHY(Range("D4")) & XLCLUST_WHY(Range("A1"))') == "Too few rows."
