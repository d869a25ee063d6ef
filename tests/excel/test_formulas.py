"""The Python behind the formulas, with arguments and results passing through xlwings' converters."""

import threading

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import silhouette_samples

import xlclust
from tests.excel.user import call_formula
from tests.excel.windows import ERROR_BASE
from tests.references import REFERENCE
from tests.workbooks import by_series, ordinary_demand, sheet_table
from xlclust.cli import main
from xlclust.demand.features import FEATURES
from xlclust.excel import udf
from xlclust.excel.formulas import FORMULAS
from xlclust.kmeans import study
from xlclust.model import building, clustering

IRIS = pd.read_csv(REFERENCE / "kmeans" / "iris.csv")
DEMAND = ordinary_demand().reset_index()


def cells(frame):
    return [list(frame.columns), *frame.astype(object).to_numpy().tolist()]


def result(formula, *arguments):
    rows = call_formula(formula, *arguments)
    assert not isinstance(rows, str), rows
    return pd.DataFrame([[np.nan if cell == "" else cell for cell in row] for row in rows[1:]], columns=rows[0])


def assert_same(found, expected):
    pd.testing.assert_frame_equal(
        found, expected[found.columns].fillna(np.nan).infer_objects(), check_dtype=False, rtol=1e-12
    )


def report(tmp_path, analysis, frame, *options):
    frame.to_csv(tmp_path / "data.csv", index=False)
    assert main([analysis, str(tmp_path / "data.csv"), *options]) == 0
    return openpyxl.load_workbook(tmp_path / "data-clusters.xlsx")


def test_the_forecast_formula_gives_the_plans_numbers_and_takes_a_bare_row():
    plan = xlclust.cluster_demand(DEMAND, horizon=3).tables["Plan"]
    assert_same(result("XLCLUST_FORECAST", cells(DEMAND), 3.0), plan.iloc[:, [0, -3, -2, -1]])
    bare = result("XLCLUST_FORECAST", [[*[10.0] * 11, 30.0] * 3], 12.0)
    assert list(bare.iloc[0, 1:]) == pytest.approx([10] * 11 + [30], rel=0.01)


def test_the_demand_formulas_give_the_command_lines_numbers(tmp_path):
    sheet = report(tmp_path, "demand", DEMAND, "--k", "4", "--features", "Trend,Mean")["Time Series and Clusters"]
    expected = sheet_table(sheet, "Time Series")
    found = result("XLCLUST_DEMAND", cells(DEMAND), 4.0, [["Mean"], ["Trend"]])
    assert list(found.columns) == list(expected.columns)
    assert_same(found, expected)
    for formula, columns in (("XLCLUST_FEATURES", FEATURES), ("XLCLUST_CLASSIFY", ["Demand Class", "ADI", "CV²"])):
        assert_same(result(formula, cells(DEMAND)), expected[["Time Series", *columns]])


def test_the_table_formulas_give_the_command_lines_numbers(tmp_path):
    book = report(tmp_path, "table", IRIS, "--k", "2-6", "--scale", "none", "--algorithm", "lloyd")
    options = [["Setting", "Value"], ["Algorithm", "Lloyd"], ["k", "2 to 6"], [None, None]]
    rows, clusters = sheet_table(book["Rows and Clusters"], "Row"), sheet_table(book["Clusters"], "Size")
    assert_same(result("XLCLUST_KMEANS", cells(IRIS), None, "none", options), rows)
    assert_same(result("XLCLUST_CENTERS", cells(IRIS), None, "none", options), clusters)
    assert_same(
        result("XLCLUST_SUMMARY", cells(IRIS), 6.0, "none", options), sheet_table(book["K-means summary"], "WCSS")
    )
    assert call_formula("XLCLUST_OPTIMALK", cells(IRIS), 6.0, "none", options) == [[len(clusters)]]
    assert_same(
        result(
            "XLCLUST_SILHOUETTE",
            cells(IRIS),
            call_formula("XLCLUST_KMEANS", cells(IRIS), None, "none", options),
            "none",
        ),
        rows,
    )


@pytest.mark.parametrize("heading", [[["Species"]], []])
def test_silhouettes_of_the_users_own_labels(heading):
    found = result("XLCLUST_SILHOUETTE", cells(IRIS), heading + [[label] for label in IRIS.label], "none")
    np.testing.assert_allclose(found.Silhouette, silhouette_samples(IRIS.iloc[:, :4], IRIS.label), atol=1e-9)


def test_a_bare_row_or_column_has_the_features_of_its_series():
    numbers = list(DEMAND.iloc[-1, 1:])
    expected = by_series(xlclust.cluster_demand(DEMAND)).iloc[-1][list(FEATURES)]
    for data in ([numbers], [["Units"], *([number] for number in numbers), [None]]):
        np.testing.assert_allclose(result("XLCLUST_FEATURES", data).iloc[0], expected.astype(float), rtol=1e-9)


@pytest.mark.parametrize(("code", "name"), [(2042, "#N/A"), (2045, "#SPILL!"), (2050, "#CALC!"), (2099, "#ERROR!")])
def test_an_error_cell_is_never_a_number(code, name):
    data = cells(DEMAND)
    data[3][4] = ERROR_BASE + code
    row = result("XLCLUST_DEMAND", data).iloc[2]
    assert row.Cluster == "Unclustered"
    assert f'Cell E4 holds "{name}"' in row.Note


def test_clusters_stay_in_line_with_their_rows():
    data = [
        ["Title", None],
        [None, None],
        ["x", "y"],
        [0.0, 0.0],
        [0.0, 1.0],
        [None, None],
        [9.0, "?"],
        [9.0, 9.0],
        [1.0, 0.0],
        [None, None],
    ]
    assert [row[0] for row in call_formula("XLCLUST_KMEANS", data, 2.0, None, [["Missing", "skip"]])] == [
        "",
        "",
        "Cluster",
        1,
        1,
        "",
        "Unclustered",
        2,
        1,
    ]


@pytest.fixture
def work(monkeypatch):
    """The costly steps, by name, as they are taken."""
    taken = []
    steps = {
        building: ["best_fit"],
        study: ["best_fits", "gap_statistic", "index_values", "mixture_scores", "has_structure", "stabilities"],
        clustering: ["silhouettes"],
    }
    for module, name in ((module, name) for module, names in steps.items() for name in names):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, name=name, real=real: taken.append(name) or real(*given))
    return taken


def test_formulas_on_one_range_share_one_computation(work):
    data = cells(IRIS.iloc[::2])
    for formula, argument in (("KMEANS", None), ("CENTERS", None), ("SUMMARY", 10.0), ("OPTIMALK", None)):
        assert isinstance(call_formula(f"XLCLUST_{formula}", data, argument), list)
    assert work == ["best_fits", "gap_statistic", "index_values", "mixture_scores"]
    data[1][0] += 1
    call_formula("XLCLUST_KMEANS", data)
    assert work.count("best_fits") == 2


@pytest.mark.parametrize(
    ("formula", "data", "k", "steps"),
    [
        ("XLCLUST_KMEANS", IRIS[1:], 3.0, ["best_fit"]),
        ("XLCLUST_CENTERS", IRIS[2:], 3.0, ["best_fit"]),
        ("XLCLUST_DEMAND", DEMAND[1:], 3.0, ["best_fit", "silhouettes"]),
        ("XLCLUST_CLASSIFY", DEMAND[2:], None, []),
    ],
)
def test_a_formula_pays_only_for_what_it_shows(work, formula, data, k, steps):
    assert isinstance(call_formula(formula, cells(data), k), list)
    assert work == steps


def test_python_pays_for_a_table_when_it_is_read(work):
    tables = xlclust.cluster_table(IRIS, k=3).tables
    assert (len(tables["Overview"]), work) == (3, ["best_fit"])
    assert (len(tables["Clusters"]), work) == (3, ["best_fit", "silhouettes", "stabilities"])


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("XLCLUST_KMEANS", None), "no table of data"),
        (("XLCLUST_KMEANS", cells(IRIS), 1.5), "whole number"),
        (("XLCLUST_KMEANS", cells(IRIS), ERROR_BASE + 2045), "#SPILL!"),
        (("XLCLUST_KMEANS", cells(IRIS), None, None, [["Sead", 1.0]]), 'Did you mean "Seed"'),
        (("XLCLUST_KMEANS", cells(IRIS), None, None, [["Format version", 4.0]]), "Upgrade xlclust"),
        (("XLCLUST_DEMAND", cells(IRIS)), "No periods"),
        (("XLCLUST_FEATURES", [[1.0, 2.0, ERROR_BASE + 2042]]), "cell C1"),
        (("XLCLUST_SILHOUETTE", cells(IRIS), [[1.0], [2.0]]), "2 labels"),
    ],
)
def test_a_fault_comes_back_as_one_reason(arguments, reason):
    assert reason in call_formula(*arguments)


def test_a_slow_formula_answers_in_good_time_and_can_be_collected(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(udf, "LONGEST_WAIT", 0)
    monkeypatch.setitem(FORMULAS, "XLCLUST_CLASSIFY", lambda data, options: released.wait() and [["😀" * 200]])
    assert udf.begin("XLCLUST_CLASSIFY", "", *[[[None]]] * 4) is udf.collect("XLCLUST_CLASSIFY") is True
    released.set()
    monkeypatch.setattr(udf, "LONGEST_WAIT", 60)
    assert udf.collect("XLCLUST_CLASSIFY") == [["😀" * 127]]
