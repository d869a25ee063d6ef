"""The Item sheet, recalculated by LibreOffice."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

import xlclust
from tests.references import require
from tests.workbooks import by_series, ordinary_demand
from xlclust.report.sheets import item

CHOICES = ["A*", "a*", "000123", "sporadic", "no such item"]


def shown(sheet):
    """The facts, and the rows that feed the chart."""
    rows = list(sheet.iter_rows(max_row=item.FEED + 6, values_only=True))
    facts = {row[0]: row[1] for row in rows[item.CHOICE : item.CHART]}
    return facts, {row[0]: [cell for cell in row[1:] if cell is not None] for row in rows[item.FEED + 1 :]}


@pytest.fixture(scope="module")
def frame():
    frame = ordinary_demand().rename(index={"steady-0": "A*", "growing-0": "a*", "seasonal-0": "000123"})
    frame.loc["sporadic"] = [4, 0, 0, 0, 0, 1, 0, 0, 0] * 4
    return frame


@pytest.fixture(scope="module")
def result(frame):
    return xlclust.cluster_demand(frame)


@pytest.fixture(scope="module")
def recalculated(result, tmp_path_factory):
    """Each choice in a copy of the sheet alone, under another name."""
    require(shutil.which("soffice"), "LibreOffice")
    folder = tmp_path_factory.mktemp("item")
    book = openpyxl.load_workbook(result.save(folder / "report.xlsx"))
    for choice in [*CHOICES, book["Item"]["B4"].value]:
        book.copy_worksheet(book["Item"])["B4"] = choice
    for sheet in book.worksheets[: -len(CHOICES) - 1]:
        book.remove(sheet)
    book.save(folder / "chosen.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    converting = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "out",
        folder / "chosen.xlsx",
    ]
    subprocess.run(converting, check=True, capture_output=True)
    return {
        sheet["B4"].value: shown(sheet) for sheet in openpyxl.load_workbook(folder / "out/chosen.xlsx", data_only=True)
    }


@pytest.mark.parametrize("choice", CHOICES[:4])
def test_the_sheet_follows_the_choice(frame, result, recalculated, choice):
    (facts, curves), plan = recalculated[choice], result.tables["Plan"].set_index("Time Series").loc[choice]
    assert facts["Cluster"] == ("Intermittent" if choice == "sporadic" else f"{plan.Cluster}. {plan['Cluster Name']}")
    assert [facts[name] for name in ("ABC", "XYZ", "Outlook", "Action")] == list(
        plan[["ABC", "XYZ", "Outlook", "Action"]]
    )
    assert curves["Demand"] == list(frame.loc[choice])
    assert curves["Forecast"] == pytest.approx(list(plan[-12:]))
    members = frame[by_series(result).Cluster == plan.Cluster]
    low, high = members.div(members.mean(axis=1), axis=0).quantile([0.1, 0.9]).to_numpy() * frame.loc[choice].mean()
    np.testing.assert_allclose(
        [curves["Low"], curves["Middle 80% of its cluster"]], np.array([low, high - low]) * (choice != "sporadic")
    )


def test_an_unknown_item_shows_no_other_items_figures(recalculated):
    facts, curves = recalculated["no such item"]
    assert (facts["Cluster"], facts["ABC"], any(curves["Demand"])) == ("Choose an item from the list.", None, False)


def test_the_stored_values_are_those_that_the_formulas_give(result, recalculated, tmp_path):
    facts, curves = shown(openpyxl.load_workbook(result.save(tmp_path / "report.xlsx"), data_only=True)["Item"])
    again = recalculated[facts["Choose an item"]]
    assert (facts, curves) == (pytest.approx(again[0]), {name: pytest.approx(row) for name, row in again[1].items()})


def test_the_sentence_names_the_next_nearest_cluster_and_what_sets_the_item_apart(frame):
    result = xlclust.cluster_demand(frame, features="Trend,Seasonality", k=3)
    why, steady = result.tables["Item"].set_index("Time Series")["Why this cluster"], by_series(result).Cluster["A*"]
    assert why["a*"].endswith(f"cluster {steady} (Steady), from which its higher Trend most sets it apart.")
    assert why["sporadic"].startswith("Intermittent")


def test_a_long_list_is_capped_at_the_largest_and_says_so(tmp_path):
    frame = ordinary_demand(each=100)
    result = xlclust.cluster_demand(frame, features="Trend", k=2)
    listed = result.tables["Item"]["Time Series"]
    assert len(listed) == 250
    assert list(listed[:200]) == list(frame.iloc[:, -12:].sum(axis=1).sort_index().nlargest(200).index)
    sheet = openpyxl.load_workbook(result.save(tmp_path / "report.xlsx"))["Item"]
    assert "The list has the 250 of 300 items" in str([cell.value for cell in sheet["A"]])
