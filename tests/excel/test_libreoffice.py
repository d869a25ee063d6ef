import zipfile
from dataclasses import replace
from unittest.mock import ANY

import numpy as np
import openpyxl
import pytest

from tests.excel.libreoffice import libreoffice
from tests.excel.test_buttons import SERIES, as_floats, demand_rows
from tests.excel.test_options import STORES, two_quantities
from tests.excel.user import Excel, call_formula
from tests.excel.windows import Windows
from tests.workbooks import save_rows, sheet_table, summary_facts, table_in
from xlclust import pipeline
from xlclust.cli import main
from xlclust.excel.settings_sheet import read_settings
from xlclust.intake.grids.grid import Grid
from xlclust.options.settings import Settings
from xlclust.report.sheets import item

FORM_TITLE = "xlclust options"
DATA = "Bob's data"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with libreoffice(tmp_path_factory.mktemp("libreoffice")) as host:
        yield host


@pytest.fixture
def system(host):
    with Windows(host) as system:
        yield system


@pytest.fixture
def short_reports(monkeypatch):
    """LibreOffice takes many seconds to copy a whole report."""
    kept = (SERIES, "Plan", "Rows and Clusters")
    monkeypatch.setattr(pipeline, "SHEETS", [sheet for sheet in pipeline.SHEETS if sheet.name in kept])


def test_cluster_demand_twice_in_live_libreoffice(host, system, tmp_path):
    path, saved = tmp_path / "sales.xlsx", tmp_path / "saved.xlsx"
    main(["sample", str(path)])
    book = openpyxl.load_workbook(path)
    book.create_sheet("Summary")["A1"] = "SKU-1001"
    book.save(path)
    lookups = {"B1": "=VLOOKUP(A1,'Time Series and Clusters'!A5:F400,6,0)", "C1": "=SUM(Clusters!C5:C6)"}

    excel = Excel(system, path)
    assert excel.click("demand", "Sales", "B5") == ""
    names = excel.sheet_names
    for address, formula in lookups.items():
        excel.type("Summary", address, formula)
    mean_before = excel.rows("Summary")[0][1]
    excel.type("Item", "B4", chosen := excel.rows("Item")[-9][0])
    shown, plan = excel.rows("Item"), table_in(excel.rows("Plan"), "Time Series").set_index("Time Series")
    assert [row[1] for row in shown[3:7]] == [chosen, ANY, *plan.loc[chosen, ["ABC", "XYZ"]]]
    assert [cell for cell in shown[item.FEED + 3][1:] if cell] == pytest.approx(list(plan.loc[chosen][-12:]))
    excel.type("Sales", "D2", book["Sales"]["D2"].value + 48)
    assert excel.click("demand", "Sales", "B5") == ""
    assert excel.sheet_names == names
    host.request("save", excel.name, str(saved))

    formulas, values = openpyxl.load_workbook(saved), openpyxl.load_workbook(saved, data_only=True)
    assert {address: formulas["Summary"][address].value for address in lookups} == lookups
    sizes = [values["Clusters"][address].value for address in ("C5", "C6")]
    key, mean, size = (cell.value for cell in values["Summary"][1])
    assert (key, round(mean - mean_before, 9), size) == ("SKU-1001", 1, sum(sizes))
    clusters = summary_facts(values, "Summary (xlclust)")["Clusters"]
    charts = {sheet.title: len(sheet._charts) for sheet in formulas if sheet._charts}
    assert charts == {"Clusters": 3 + clusters, "Feature Importance": 1, "K-means summary": 3} | {
        "Summary (xlclust)": 2,
        "Item": 1,
        "ABC by cluster": 1,
        "Seasonal indices": ANY,
    }
    links = [cell.hyperlink for cell in formulas["Summary (xlclust)"]["A"] if cell.hyperlink]
    linked = [link.location.rpartition("!")[0].strip("'") for link in links]
    linked.remove("Policies")  # the sample's own, which stays where it was
    assert names == ["Sales", "Policies", "Summary", "Summary (xlclust)", *linked]
    with zipfile.ZipFile(saved) as archive:
        assert not [name for name in archive.namelist() if "external" in name.lower()]
        drawn = b"".join(archive.read(name) for name in archive.namelist() if "charts/chart" in name)
    assert b"<c:f>Clusters!" in drawn
    assert not any(trace in drawn for trace in (b"#REF", b"xlclust_", b"file:"))


@pytest.mark.usefixtures("short_reports")
@pytest.mark.parametrize(
    ("rows", "keys", "command", "tables"),
    [
        (
            two_quantities(),
            "alt+q B e t a alt+m Down alt+f Down Down shift+Down alt+n 2 Tab 2 1 space d a y s Tab 9 9 alt+r",
            [
                "demand",
                "--quantity=Beta",
                "--features=Trend,Mean",
                "--k=2",
                "--lead-time=21 days",
                "--service-level=99",
            ],
            {SERIES: "Time Series", "Plan": "Time Series"},
        ),
        (
            STORES,
            "alt+t Home Down Down shift+Down alt+s n o n e alt+d m a n alt+n 3 alt+r",
            ["table", '--columns="Visits, all",Basket', "--scale=none", "--distance=manhattan", "--k=3"],
            {"Rows and Clusters": "Row"},
        ),
    ],
    ids=["demand", "table"],
)
def test_the_form_filled_from_the_keyboard_gives_the_report_of_the_same_flags(
    host, system, tmp_path, rows, keys, command, tables
):
    path = save_rows(tmp_path / f"{command[0]}.xlsx", rows, DATA)
    assert main([*command, str(path), "-o", str(tmp_path / "report.xlsx")]) == 0
    report = openpyxl.load_workbook(tmp_path / "report.xlsx")
    excel = Excel(system, path)
    with host.form_loaded(), host.screen.typing(FORM_TITLE, keys, way_out="alt+c"):
        assert excel.click("options", DATA, "B3") == ""
    for name, first in tables.items():
        expected = as_floats(sheet_table(report[name], first))
        assert table_in(excel.rows(name), first).to_csv(float_format="%.12g") == expected.to_csv(float_format="%.12g")

    host.request("save", excel.name, str(tmp_path / "saved.xlsx"))
    settings = openpyxl.load_workbook(tmp_path / "saved.xlsx")["Settings"]
    flags = dict(flag.removeprefix("--").split("=") for flag in command[1:])
    assert replace(read_settings(Grid.of(settings.values)), keys=None, period=None) == Settings().changed(flags)
    sources = [rule.formula1 for rule in settings.data_validations.dataValidation]
    assert "'Bob''s data'!$A$1:$D$1" in sources


def test_cancel_changes_nothing(host, system, tmp_path):
    excel = Excel(system, save_rows(tmp_path / "cancel.xlsx", STORES, DATA))
    with host.form_loaded(), host.screen.typing(FORM_TITLE, "alt+n 3 alt+c", way_out="alt+r"):
        assert excel.click("options", DATA, "B3") == ""
    assert excel.snapshot() == {DATA: STORES}


@pytest.mark.usefixtures("short_reports")
def test_with_the_forms_module_broken_options_opens_settings_and_cluster_demand_runs(host, system, tmp_path):
    excel = Excel(system, save_rows(tmp_path / "broken.xlsx", demand_rows(), DATA))
    with host.form_loaded({"    AddControls\n": "    AddContrls\n"}):
        assert excel.click("options", DATA, "B3").startswith("The Options form could not be shown")
        assert excel.sheet_names == [DATA, "Settings"]
        assert excel.click("demand", DATA, "B3") == ""
    assert len(table_in(excel.rows(SERIES), "Time Series")) == 9


def test_a_formula_in_cells_takes_20_000_rows_to_a_python_of_its_own_as_on_a_mac(host, apple_script):
    random = np.random.default_rng(0)
    numbers = (random.normal(size=(20_000, 2)) + 6 * random.integers(2, size=(20_000, 1))).round(3)
    rows = [["Größe 東京 😀", "b"], *numbers.tolist()]
    host.apple_script_task = apple_script.task
    apple_script.starts_a_process = True
    found = host.request("formula", rows, "=XLCLUST_KMEANS(A1:B20001;2)", "D1:D20001")
    np.testing.assert_array_equal(found, call_formula("XLCLUST_KMEANS", rows, 2.0))
    assert apple_script.pythons_started == 1  # though it was entered, and then calculated again
    assert list(apple_script.container.iterdir()) == []

    apple_script.starts_a_process = False
    found = host.request("formula", rows[:99], "=XLCLUST_CENTERS(A1:B99;2)", "D1:G3")
    expected = call_formula("XLCLUST_CENTERS", rows[:99], 2.0)
    assert found[0] == list(expected[0])
    np.testing.assert_allclose(found[1:], expected[1:], rtol=1e-14)
