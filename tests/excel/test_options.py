"""The Options button and the Settings sheet, in the interpreter. test_libreoffice.py has the form itself."""

import shutil
from itertools import combinations

import openpyxl
import pytest

from tests.excel.form_user import FormUser
from tests.excel.interpreter import Interpreter
from tests.excel.mac import Mac
from tests.excel.test_buttons import SERIES, demand_rows
from tests.excel.test_refusals import everything_in
from tests.excel.user import Excel
from tests.references import ROOT
from tests.workbooks import save_rows, table_in
from xlclust import pipeline
from xlclust.demand.features import FEATURES
from xlclust.excel.job import Job, Origin
from xlclust.excel.settings_sheet import read_settings
from xlclust.intake.grids.grid import Grid
from xlclust.options.settings import OPTIONS, Settings
from xlclust.report.sheets import SHEETS

SHORT_REPORT = (SERIES, "Rows and Clusters")
CANCEL = {"press": "Cancel"}
STORES = [["Store", "Area", "Visits, all", "Basket"], *([f"S{n}", n**2, 50 - n, n % 3 + 2] for n in range(1, 9))]


def two_quantities():
    """Nothing says which of the last two columns is demand."""
    headings, *series = demand_rows(each=2)
    lines = [
        [row[0], month, sold, 3 * sold + 1]
        for row in series
        for month, sold in zip(headings[1:14], row[1:], strict=False)
    ]
    return [["SKU", "Month", "Alpha", "Beta"], *lines]


@pytest.fixture(autouse=True)
def short_reports(monkeypatch):
    """The interpreter takes seconds to copy a whole report."""
    monkeypatch.setattr(pipeline, "SHEETS", [sheet for sheet in pipeline.SHEETS if sheet.name in SHORT_REPORT])


@pytest.fixture
def with_rows(opened, tmp_path):
    return lambda rows: opened(save_rows(tmp_path / "book.xlsx", rows, "Bob's data"))


def answer(excel, *turns, button="options", sheet="Bob's data"):
    """Return each showing of the form."""
    excel.host.form = FormUser(*turns)
    assert excel.click(button, sheet, "B3") == ""
    assert len(excel.host.form.seen) == len(turns)
    return excel.host.form.seen


def saved(excel):
    return read_settings(Grid.of(excel.rows("Settings")))


def row_of(excel, label):
    return [cells[0] for cells in excel.rows("Settings")].index(label) + 1


def cell_of(excel, label):
    return f'Sheets("Settings").Range("B{row_of(excel, label)}")'


def test_the_form_shows_how_demand_was_read_and_cancel_changes_nothing(with_rows):
    excel = with_rows(demand_rows())
    excel.host.run("SelectCells", excel.name, "Bob's data", "B3")
    before = everything_in(excel.host)
    (shown,) = answer(excel, CANCEL | {"Number of clusters": "4"})
    assert everything_in(excel.host) == before
    assert shown.text.startswith("Demand: 9 series over 25 months")
    key = demand_rows()[0][0]
    assert shown.entries == {
        "Keys": [key],
        "Period": "Along the headings",
        "Quantity": "automatic",
        "Model": "Automatic",
        "Features": [],
        "Number of clusters": "automatic",
        "Lead time": "1",
        "Service level": "95",
    }
    assert (shown.offered["Keys"], shown.offered["Features"]) == ([key], list(FEATURES))

    whole, *controls = (part for part in shown.parts if part.width)
    assert all(part.left + part.width <= whole.width and part.top + part.height <= whole.height for part in controls)
    assert not [pair for pair in combinations(controls, 2) if overlap(*pair)]
    shortcuts = {part.shortcut.lower() for part in controls if part.shortcut}
    assert len(shortcuts) == len(shown.entries) + 3


def overlap(one, other):
    across = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
    down = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
    return min(across, down) > 0.01


def test_run_records_only_what_was_changed_and_the_next_form_starts_from_it(with_rows):
    excel = with_rows(demand_rows())
    changes = {"Model": "User-defined", "Features": ["Trend", "Mean"], "Number of clusters": "2"}
    answer(excel, changes)
    assert saved(excel) == Settings(k=range(2, 3), features=("Trend", "Mean"))
    folded = [excel.host.execute(f"result = {cell_of(excel, label)}.EntireRow.Hidden") for label in ("Trend", "Seed")]
    assert folded == [False, True]

    (shown,) = answer(excel, {"Model": "Automatic"}, sheet=SERIES)
    assert shown.entries.items() >= changes.items()
    assert saved(excel) == Settings(k=range(2, 3))


def test_a_tables_ticks_are_written_as_text_and_its_headings_are_offered(with_rows):
    excel = with_rows(STORES)
    excel.type("Bob's data", "B1", "'=Area")
    (shown,) = answer(excel, {"Columns": ["=Area", "Visits, all"], "Number of clusters": "2"})
    assert shown.entries["Columns"] == ["=Area", "Visits, all", "Basket"]
    assert shown.offered["Columns"] == ["Store", *shown.entries["Columns"]]
    assert shown.offered["Distance"] == list(OPTIONS["distance"].choices)
    assert saved(excel) == Settings(k=range(2, 3), columns=("=Area", "Visits, all"))
    assert excel.host.lists[row_of(excel, "Columns")] == "='Bob''s data'!$A$1:$D$1"


def test_a_ticked_column_of_words_comes_back_as_one_tick(with_rows):
    headings, *stores = STORES
    excel = with_rows([[*headings, "Region"], *([*row, ("North", "East", "West")[row[3] - 2]] for row in stores)])
    changes = {"Columns": ["Area", "Region"], "Missing": "skip", "Number of clusters": "2"}
    answer(excel, changes)
    (shown,) = answer(excel, CANCEL)
    assert shown.entries.items() >= changes.items()
    assert shown.offered["Columns"] == [*headings, "Region"]


def test_settings_offers_the_headings_of_the_data_that_was_clicked(with_rows):
    excel = with_rows([["Stores in March"], [], *([None, *row] for row in STORES)])
    assert excel.click("settings", "Bob's data", "C6") == ""
    for label in ("Keys", "Period", "Quantity", "Price", "Columns"):
        assert excel.host.lists[row_of(excel, label)].endswith("!$B$3:$E$3")
    assert saved(excel) == Settings()


def test_settings_opens_though_there_is_no_cell_to_find_headings_from(with_rows, monkeypatch):
    excel = with_rows(STORES)
    on_a_chart = Origin(workbook=excel.name, sheet="Bob's data", selection="", active_cell="", table="")
    monkeypatch.setattr(Job, "origin", on_a_chart)
    assert excel.click("settings") == ""
    assert (saved(excel), excel.host.lists) == (Settings(), {})


def test_a_key_that_was_unticked_can_be_ticked_again(with_rows):
    (key, *months), *series = demand_rows()
    excel = with_rows([["Kind", key, *months], *([row[0][:-2], *row] for row in series)])
    answer(excel, {"Keys": ["Kind"]})
    assert len(table_in(excel.rows(SERIES), "Time Series")) == 3
    (shown,) = answer(excel, CANCEL)
    assert (shown.entries["Keys"], shown.offered["Keys"]) == (["Kind"], ["Kind", key])


def test_an_entry_that_will_not_do_brings_the_form_back_as_it_was_left(with_rows):
    excel = with_rows(demand_rows())
    turns = [
        {"Service level": "120", "Lead time": "21 days"},
        {"Service level": "98", "Features": ["Mean"]},
        {"Model": "User-defined", "Features": []},
        {"Model": "Automatic", "Lead time": "No such column"},
        CANCEL,
    ]
    _, *again = answer(excel, *turns)
    complaints = ['"Service level" is "120"', "choose the User-defined model", "at least one", "has no such column"]
    for shown, turn, complaint in zip(again, turns, complaints, strict=False):
        assert complaint in shown.text
        assert shown.entries.items() >= turn.items()
    assert excel.sheet_names == ["Bob's data"]


def test_the_other_analysis_is_a_button_away(with_rows):
    excel = with_rows(STORES)
    shown = answer(excel, {"press": "Read it as demand"}, {"press": "Read it as a table"}, {})
    assert "cannot be read as demand" in shown[1].text
    assert shown[1].offered["Keys"] == STORES[0]
    assert excel.sheet_names == ["Bob's data", "Rows and Clusters"]


def test_numbered_columns_are_taken_for_a_table_first(with_rows):
    rows = [
        ["Kind", "v1", "v2", "v3", "v4", "v5", "v6"],
        *([f"k{n}", n, 2 * n, 7, n % 3, 9 - n, n**2] for n in range(9)),
    ]
    table, demand = answer(with_rows(rows), {"press": "Read it as demand"}, CANCEL)
    assert table.text.startswith("A table: 9 rows")
    assert demand.text.startswith("Demand: 9 series over 6 periods")


def test_a_question_of_the_readers_opens_the_form_with_the_likeliest_answer(with_rows):
    excel = with_rows(two_quantities())
    (shown,) = answer(excel, {"Quantity": "Beta", "Number of clusters": "2"}, button="demand")
    assert 'may be "Alpha" or "Beta"' in shown.text
    assert [shown.entries[label] for label in ("Keys", "Period", "Quantity")] == [["SKU"], ["Month"], "Alpha"]
    assert saved(excel) == Settings(keys=("SKU",), period=("Month",), quantity="Beta", k=range(2, 3))
    first_series = [beta for _, _, _, beta in two_quantities()[1:14]]
    assert table_in(excel.rows(SERIES), "Time Series").Mean[0] == pytest.approx(sum(first_series) / 13)


def test_each_of_several_questions_has_its_field(with_rows):
    headings, *lines = two_quantities()
    excel = with_rows(
        [headings, *([key, month, f"1,{100 + alpha % 900:.0f}", beta] for key, month, alpha, beta in lines)]
    )
    (shown,) = answer(excel, {"Decimal mark": "comma", "Number of clusters": "2"}, button="demand")
    assert shown.offered["Decimal mark"] == ["automatic", "point", "comma"]
    assert (saved(excel).quantity, saved(excel).decimal) == ("Alpha", "comma")
    assert table_in(excel.rows(SERIES), "Time Series").Mean.between(1, 2).all()


def test_without_the_form_a_question_opens_the_settings_sheet(with_rows):
    excel = with_rows(two_quantities())
    message = excel.click("demand", "Bob's data")
    assert "xlclust-form.xlam is not loaded" in message
    assert "The likeliest answer is: Alpha" in message
    assert excel.host.execute("result = ActiveSheet.Name") == "Settings"
    assert excel.sheet_names == ["Bob's data", "Settings"]


def test_an_older_settings_sheet_keeps_its_values_and_gains_the_rows_it_lacks(opened, tmp_path):
    book = openpyxl.load_workbook(shutil.copy(ROOT / "tests/fixtures/format_1.xlsx", tmp_path))
    for name in set(book.sheetnames) - {"Sales", "Settings"}:
        del book[name]
    book.save(tmp_path / "old.xlsx")
    excel = opened(tmp_path / "old.xlsx")
    answer(excel, {"Number of clusters": "2", "Lead time": "3 weeks", "Service level": "98"}, sheet="Sales")
    assert saved(excel) == Settings(
        backtest=False, scale="standardize", k=range(2, 3), lead_time="3 weeks", service_level=98
    )


def test_answers_are_taken_back_if_their_report_cannot_be_added(with_rows):
    excel = with_rows(STORES)
    excel.click("settings", "Bob's data")
    excel.host.execute(f'{cell_of(excel, "Number of clusters")}.Value = "\'2-4"')
    before = excel.snapshot()
    excel.host.steps.clear()
    excel.host.fail_at = 9
    excel.host.form = FormUser({"Number of clusters": "3", "Distance": "manhattan"})
    assert "Your workbook is as it was" in excel.click("options", "Bob's data")
    assert excel.host.steps.count("enter") == 2
    assert excel.snapshot() == before
    assert excel.host.execute(f"result = {cell_of(excel, 'Distance')}.EntireRow.Hidden") is True


def test_a_workbook_that_cannot_keep_sheets_gets_its_report_and_is_told(with_rows, monkeypatch):
    monkeypatch.setattr(pipeline, "SHEETS", SHEETS)
    excel = with_rows(STORES)
    excel.host.execute("fileFormat = xlCSV")
    excel.host.form = FormUser({"Number of clusters": "4"})
    assert "Your answers were used, but not saved" in excel.click("options", "Bob's data")
    assert excel.sheet_names == ["Bob's data"]
    excel.name = "xlclust report.xlsx"
    assert dict(row[:2] for row in excel.rows("Summary"))["Clusters"] == 4


def test_the_buttons_need_none_of_the_modules_of_the_form_or_the_formulas(tmp_path):
    missing = ("XlclustAsking", "XlclustGridFiles", "XlclustMacCalls", "XlclustCalls", "XlclustFormulas")
    with Mac(Interpreter(on_mac=True, without=missing)) as system:
        excel = Excel(system, save_rows(tmp_path / "book.xlsx", demand_rows(), "Sales"))
        assert excel.click("demand", "Sales") == ""
        assert len(table_in(excel.rows(SERIES), "Time Series")) == 9
