import re
import runpy
import zipfile

import openpyxl
import pytest

import xlclust
from tests.excel.user import call_formula
from tests.references import ROOT
from tests.workbooks import by_series
from xlclust.demand.features import FEATURES
from xlclust.excel.formulas import FORMULAS
from xlclust.excel.settings_sheet import NOT_ON_THE_SHEET, read_settings
from xlclust.intake.grids.grid import Grid, corners
from xlclust.options.settings import OPTIONS, Settings

FOLDER = ROOT / "workbook_templates"
NAMES = ["any_table.xlsx", "demand_long.xlsx", "demand_wide.xlsx", "formula_tour.xlsx"]


def test_the_templates_are_what_the_script_makes_and_hold_no_macros(tmp_path):
    def values(path):
        return {
            sheet.title: [[getattr(cell, "text", cell) for cell in row] for row in sheet.values]
            for sheet in openpyxl.load_workbook(path)
        }

    runpy.run_path(str(FOLDER / "make.py"))["make"](tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == NAMES
    for name in NAMES:
        assert values(FOLDER / name) == values(tmp_path / name), "run workbook_templates/make.py"
        assert not [part for part in zipfile.ZipFile(FOLDER / name).namelist() if "vba" in part.lower()]


def test_the_settings_sheet_has_every_option_with_a_drop_down_at_its_default():
    sheet = openpyxl.load_workbook(FOLDER / NAMES[0])["Settings"]
    listed = {
        sheet.cell(rule.sqref.ranges.copy().pop().min_row, 1).value for rule in sheet.data_validations.dataValidation
    }
    assert listed == {*FEATURES, *(option.label for name, option in OPTIONS.items() if name not in NOT_ON_THE_SHEET)}
    assert read_settings(Grid.of(sheet.values)) == Settings()


def test_the_settings_sheet_shows_the_most_used_and_offers_the_datas_headings():
    sheet = openpyxl.load_workbook(FOLDER / NAMES[0])["Settings"]
    sources = {min(rule.sqref.ranges).min_row: rule.formula1 for rule in sheet.data_validations.dataValidation}
    rows = {sheet.cell(row, 1).value: row for row in sources}
    folded = {label for label, row in rows.items() if sheet.row_dimensions[row].hidden}
    assert list(rows)[:3] == ["Number of clusters", "Lead time", "Service level"]
    assert folded == set(list(rows)[11:])
    assert all(sheet.row_dimensions[rows[label]].outline_level == 1 for label in folded)
    assert sources[rows["Columns"]] == "Stores!$A$1:$Z$1"


def test_the_data_templates_run():
    wide, long = (by_series(xlclust.cluster_demand(FOLDER / f"demand_{shape}.xlsx")) for shape in ("wide", "long"))
    assert len(wide) == 60
    assert list(wide.Cluster) == list(long.Cluster)
    assert xlclust.cluster_table(FOLDER / "any_table.xlsx").facts["Clusters"] == 3


@pytest.mark.parametrize("formula", FORMULAS)
def test_each_formula_of_the_tour_gives_a_result(formula):
    book = openpyxl.load_workbook(FOLDER / "formula_tour.xlsx")

    def value_of(text):
        if call := re.fullmatch(r"=?(\w+)\((.*)\)", text):
            return call_formula(call[1], *map(value_of, re.split(r",(?![^(]*\))", call[2])))
        if "!" not in text:
            return float(text) if text else None
        sheet, columns = text.split("!")
        return [list(row[: corners(columns)[3] + 1]) for row in book[sheet].values]

    text = book[formula.removeprefix("XLCLUST_").capitalize()]["A4"].value.text
    assert text.startswith(f"=[1]!{formula}(")
    assert isinstance(value_of(text.replace("[1]!", "")), list)
    (link,) = book._external_links
    assert link.file_link.Target == "xlclust.xlam"
    assert formula in [name.name for name in link.externalBook.definedNames]
