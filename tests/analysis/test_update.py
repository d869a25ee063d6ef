import numpy as np
import openpyxl
import pandas as pd
import pytest

import xlclust
from tests.references import REFERENCE, ROOT
from tests.workbooks import by_series, ordinary_demand, sheet_table
from xlclust.cli import main
from xlclust.excel.settings_sheet import read_settings
from xlclust.intake.grids.files import read_file
from xlclust.model.overrides import Overrides
from xlclust.options.settings import Settings

DEMAND = ordinary_demand(each=10).rename(index={"steady-9": "000123"})
FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture
def earlier(tmp_path):
    return xlclust.cluster_demand(DEMAND.iloc[:, :-1]).save(tmp_path / "earlier.xlsx")


def edit(path, sheet, change):
    book = openpyxl.load_workbook(path)
    change(book[sheet])
    book.save(path)


def beside(sheet, label, offset=1):
    return next(row[offset] for row in sheet.iter_rows() if row[0].value == label)


def test_an_update_keeps_numbers_and_names_and_lists_the_changes(earlier):
    before = sheet_table(openpyxl.load_workbook(earlier)["Time Series and Clusters"], "Time Series").set_index(
        "Time Series"
    )
    smallest = before.index[before.Cluster == 3]
    other = before.index[before.Cluster == 1]
    newcomers = DEMAND.loc[smallest].rename(index="new {}".format)
    data = pd.concat([DEMAND.drop(other[0]), newcomers])
    data.loc[other[1]] = DEMAND.loc[smallest[0]]
    result = xlclust.cluster_demand(data, previous=earlier)
    assert list(result.tables["Clusters"].Size) == [8, 10, 21]
    assert list(result.tables["Clusters"].Name) == list(before.groupby("Cluster")["Cluster Name"].first())
    changes = result.tables["Changes"].query("Change != 'ABC'").iloc[:, :4].astype(object).fillna(0).to_numpy().tolist()
    assert changes == [
        [other[1], "Moved", 1, 3],
        *([name, "Arrived", 0, 3] for name in newcomers.iloc[:, -12:].sum(axis=1).sort_values(ascending=False).index),
        [other[0], "Left", 1, 0],
    ]
    assert result.facts["Model still fits"] == "Yes"
    again = xlclust.cluster_demand(data, previous=result.save(earlier.with_name("later.xlsx")))
    assert again.tables["Changes"].empty
    assert again.save(earlier.with_name("again.xlsx"))


def test_a_cluster_may_be_left_empty(earlier):
    result = xlclust.cluster_demand(DEMAND.iloc[10:], previous=earlier)
    assert sorted(result.tables["Clusters"].Size) == [0, 10, 10]
    assert len(openpyxl.load_workbook(result.save(earlier.with_name("later.xlsx")))["Clusters"]._charts) == 5


def test_it_says_when_the_model_no_longer_fits(earlier):
    result = xlclust.cluster_demand(DEMAND * np.linspace(4, 0.3, 36), previous=earlier)
    assert "should be rebuilt" in " ".join(result.sentences)


def test_overrides_are_applied_and_carried_on_unchanged(earlier):
    rows = [
        ["growing-0", "steady", "flat from now on"],
        [123, "Intermittent", None],
        ["seasonal-1", None, "=ask"],
        ["gone", 1, None],
        ["growing-1", 9, None],
    ]

    def fill(sheet):
        for number, row in enumerate(rows, 5):
            for column, value in enumerate(row, 1):
                sheet.cell(number, column, value).data_type = "n" if isinstance(value, int) or value is None else "s"

    edit(earlier, "Overrides", fill)
    DEMAND.to_csv(earlier.with_name("sales.csv"))
    assert main(["demand", str(earlier.with_name("sales.csv")), "--previous", str(earlier)]) == 0
    later = earlier.with_name("sales-clusters.xlsx")
    assert [
        list(row)
        for row in openpyxl.load_workbook(later)["Overrides"].iter_rows(min_row=5, max_col=3, values_only=True)
    ] == rows
    for result in (xlclust.cluster_demand(DEMAND, previous=later), xlclust.cluster_demand(DEMAND, overrides=later)):
        found = by_series(result)
        assert list(found["Cluster Name"][["growing-0", "growing-1"]]) == ["Steady", "Growing"]
        assert (found.Cluster["000123"], found.Comment["seasonal-1"]) == ("Intermittent", "=ask")
        assert list(result.tables["Clusters"].Size) == [(found.Cluster == number).sum() for number in (1, 2, 3)]
        assert all(words in " ".join(result.notes) for words in ('not in the data: "gone"', "9 in cell B9"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: setattr(beside(sheet, "Format version"), "value", 4), "newer xlclust"),
        (lambda sheet: setattr(beside(sheet, "Format version"), "value", "one"), "damaged"),
        (lambda sheet: setattr(beside(sheet, 2, 3), "value", 0.123), "damaged"),
        (lambda sheet: setattr(beside(sheet, 2, 3), "value", "x"), "damaged"),
        (lambda sheet: sheet.delete_rows(beside(sheet, 3).row), "damaged"),
        (lambda sheet: sheet.delete_rows(beside(sheet, "Variable").row, 1000), "damaged"),
        (lambda sheet: setattr(beside(sheet, "Trend", 0), "value", "Entropy"), "damaged"),
        (lambda sheet: setattr(beside(sheet, "Distance"), "value", "manhattan"), "damaged"),
        (lambda sheet: [setattr(beside(sheet, "growing-3", at), "value", None) for at in (1, 0)], "damaged"),
        (lambda sheet: setattr(beside(sheet, "growing-3"), "value", None), "damaged"),
        (lambda sheet: setattr(beside(sheet, "growing-3"), "value", 7), "damaged"),
        (lambda sheet: sheet.delete_cols(2), "damaged"),
        (lambda sheet: sheet.parent.remove(sheet), "no Model sheet"),
    ],
)
def test_a_damaged_or_newer_model_gets_a_clear_message(earlier, change, message):
    edit(earlier, "Model", change)
    with pytest.raises(xlclust.InputError, match=message):
        xlclust.cluster_demand(DEMAND, previous=earlier)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"k": 4}, "saved model decides"), ({"scale": "none"}, "model decides"), ({"bucket": "quarter"}, "is for months")],
)
def test_options_that_the_model_rules_out_are_refused(earlier, options, message):
    with pytest.raises(xlclust.InputError, match=message):
        xlclust.cluster_demand(DEMAND, previous=earlier, **options)


def test_an_empty_row_or_a_renamed_tab_loses_nothing_of_the_model(earlier):
    def change(sheet):
        sheet.insert_rows(beside(sheet, "growing-3").row)
        sheet.title = "Keep this"

    edit(earlier, "Model", change)
    assert xlclust.cluster_demand(DEMAND.iloc[:, :-1], previous=earlier).tables["Changes"].empty


def test_a_setting_given_at_its_default_holds_and_is_carried_on(tmp_path):
    def update(previous, name, **options):
        result = xlclust.cluster_demand(DEMAND, previous=previous, as_of="2023-12-15", **options)
        return result.facts["Last period"], result.save(tmp_path / name), " ".join(result.notes)

    first = xlclust.cluster_demand(DEMAND, incomplete_periods="keep", small_mean="0.00001", k=3).save(
        tmp_path / "1.xlsx"
    )
    assert update(first, "2.xlsx", k=3)[0] == "2023-12"
    last, third, notes = update(first, "3.xlsx", incomplete_periods="drop")
    assert last == update(third, "4.xlsx")[0] == "2023-11"
    assert "Incomplete periods is drop (it was keep)" in notes


def test_a_default_that_the_model_rules_out_is_refused_too(tmp_path):
    first = xlclust.cluster_demand(DEMAND, scale="none").save(tmp_path / "first.xlsx")
    with pytest.raises(xlclust.InputError, match='decides "Scale"'):
        xlclust.cluster_demand(DEMAND, previous=first, scale="standardize")


@pytest.mark.parametrize("kept", [["A", "C"], ["A", "C", "E"]])
def test_a_saved_variable_is_never_taken_for_a_column_letter(tmp_path, kept):
    rows = pd.DataFrame(np.random.default_rng(0).random((20, 4)), columns=["A", "B", "C", "E"])
    first = xlclust.cluster_table(rows[["A", "B", "C"]], k=2).save(tmp_path / "first.xlsx")
    with pytest.raises(xlclust.InputError, match='needs "B"'):
        xlclust.cluster_table(rows[kept], previous=first)


def test_a_table_is_updated_by_the_names_of_its_columns_and_rows(tmp_path):
    arrests = pd.read_csv(REFERENCE / "kmeans" / "usarrests.csv")
    first = xlclust.cluster_table(arrests, k=4)
    later = xlclust.cluster_table(arrests.iloc[:0:-1, ::-1], previous=first.save(tmp_path / "first.xlsx"))
    assert list(later.tables["Rows and Clusters"].Cluster) == list(first.tables["Rows and Clusters"].Cluster[:0:-1])
    assert later.tables["Changes"].iloc[:, :2].to_numpy().tolist() == [["Alabama", "Left"]]


def test_an_update_screens_outliers_by_the_saved_model(tmp_path):
    rows = pd.DataFrame(
        np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([0, 30], 30)[:, None], columns=["x", "y"]
    )
    first = xlclust.cluster_table(rows, k=2, outliers=4).save(tmp_path / "first.xlsx")
    rows.iloc[0] = 900
    clusters = xlclust.cluster_table(rows.iloc[:38], previous=first).tables["Rows and Clusters"].Cluster
    assert list(clusters == "Unclustered") == [True] + [False] * 37


def test_overrides_tell_similar_names_apart():
    wishes = {key: (wish, "B5") for key, wish in {"a": "A+", "b": "a-", "c": "-2", "d": "2"}.items()}
    assert Overrides(pd.DataFrame(), wishes).placed(["A+", "A-"])[0] == {"a": 1, "b": 2, "d": 2}


def test_an_update_on_recent_months_alone_asks_for_the_whole_history(earlier):
    with pytest.raises(xlclust.InputError, match="whole history"):
        xlclust.cluster_demand(DEMAND.iloc[:, -14:], previous=earlier)


def test_a_workbook_of_format_1_still_opens_whole():
    """The fixture must never be written again: it stands for what users have stored."""
    path = FIXTURES / "format_1.xlsx"
    stored = sheet_table(openpyxl.load_workbook(path)["Time Series and Clusters"], "Time Series")
    result = xlclust.cluster_demand(path, previous=path)
    for column in ("Cluster", "Cluster Name", "Comment"):
        assert list(by_series(result)[column].fillna("")) == list(stored[column].fillna(""))
    np.testing.assert_allclose(
        by_series(result)["Distance to center"], stored["Distance to center"].astype(float), atol=1e-7
    )
    assert result.tables["Changes"].empty
    assert read_settings(next(read_file(path, "Settings"))) == Settings(backtest=False, scale="standardize")


def test_a_model_of_format_1_keeps_its_own_scale_for_variance(tmp_path):
    path = FIXTURES / "format_1_variance.xlsx"
    stored = sheet_table(openpyxl.load_workbook(path)["Time Series and Clusters"], "Time Series")
    for number in range(2):  # the second time from the format that this release writes
        result = xlclust.cluster_demand(ordinary_demand(each=4), previous=path)
        distances = by_series(result)["Distance to center"]
        np.testing.assert_allclose(distances, stored["Distance to center"].astype(float), atol=1e-7)
        path = result.save(tmp_path / f"{number}.xlsx")


def test_a_workbook_of_format_2_opens_whole():
    """Like those of format 1, these fixtures must never be written again."""
    path = FIXTURES / "format_2.xlsx"
    stored = sheet_table(openpyxl.load_workbook(path)["Time Series and Clusters"], "Time Series")
    result = xlclust.cluster_demand(path, previous=path)
    found, settings = by_series(result), result.analysis.settings
    assert list(found["Cluster"]) == list(stored["Cluster"])
    assert list(found["Cluster Name"]) == list(stored["Cluster Name"].replace("Growing", "Rising stars"))
    assert found["Comment"].dropna().to_dict() == {"growing-0": "Flat from now on"}
    np.testing.assert_allclose(found["Distance to center"], stored["Distance to center"].astype(float), atol=1e-7)
    assert "Review monthly." in list(result.tables["Overview"]["Suggested treatment"])
    assert (settings.price, settings.lead_time, settings.service_level) == ("Price", 2, 98)
    assert str(result.analysis.earlier.reading) == "Layout: wide; Keys: SKU"
    assert result.analysis.earlier.item_classes["ABC"] == stored.set_index("Time Series")["ABC"].to_dict()
    assert result.tables["Changes"].empty
    assert read_settings(next(read_file(path, "Settings"))) == Settings(lead_time=2, service_level=98)


def test_a_tables_model_of_format_2_keeps_its_logarithms():
    path = FIXTURES / "format_2_table.xlsx"
    stored = sheet_table(openpyxl.load_workbook(path)["Rows and Clusters"], "Row")
    result = xlclust.cluster_table(path, previous=path)
    found = result.tables["Rows and Clusters"]
    assert result.analysis.model.scaling.shifts.all()
    assert list(found["Cluster"]) == list(stored["Cluster"])
    np.testing.assert_allclose(found["Distance to center"], stored["Distance to center"].astype(float), atol=1e-7)


def test_a_workbook_of_format_3_opens_whole():
    path = FIXTURES / "format_3.xlsx"
    book = openpyxl.load_workbook(path)
    stored = sheet_table(book["Time Series and Clusters"], "Time Series")
    result = xlclust.cluster_demand(path, previous=path)
    found = by_series(result)
    assert list(found["Cluster Name"]) == list(stored["Cluster Name"])
    assert "Core range" in set(found["Cluster Name"])
    np.testing.assert_allclose(found["Distance to center"], stored["Distance to center"].astype(float), atol=1e-7)
    assert "Review monthly." in list(result.tables["Overview"]["Suggested treatment"])
    assert found["Comment"].dropna().to_dict() == {"growing-0": "Flat from now on"}
    assert result.tables["Changes"].empty
    assert result.analysis.earlier.biases == pytest.approx([-0.0178])

    plan = result.tables["Plan"].set_index("Time Series")
    assert plan.loc["seasonal-0", "2024-03"] > plan.loc["seasonal-0", "2024-04"] == 0
    assert plan.loc["steady-new", "Last Year"] == sheet_table(book["Sales"], "SKU").iloc[[1, -1], -12:].sum().sum()
    policies = result.tables["Policies"]
    assert (policies["Service level"][0], policies["Lead time"][1]) == (99, "3 months")
    assert read_settings(next(read_file(path, "Settings"))) == Settings(lead_time="2 months", service_level=98)


def test_a_tables_model_of_format_3_keeps_its_words_estimates_and_shape():
    path = FIXTURES / "format_3_table.xlsx"
    stored = sheet_table(openpyxl.load_workbook(path)["Rows and Clusters"], "Row")
    found = xlclust.cluster_table(path, previous=path).tables["Rows and Clusters"]
    assert list(found["Cluster"]) == list(stored["Cluster"])
    assert list(found["Note"].dropna().index) == [3, 5, 9]
    np.testing.assert_allclose(found["Distance to center"], stored["Distance to center"].astype(float), atol=1e-7)


def test_a_tables_model_of_format_2_goes_on_skipping_incomplete_rows_until_told():
    path = FIXTURES / "format_2_table.xlsx"
    rows = pd.read_excel(path, engine="openpyxl")
    rows.iloc[0, -1] = np.nan
    firsts = [
        xlclust.cluster_table(rows, previous=path, **told).analysis.clusters[0]
        for told in ({}, {"missing": "estimate"})
    ]
    assert firsts == ["Unclustered", sheet_table(openpyxl.load_workbook(path)["Rows and Clusters"], "Row").Cluster[0]]
