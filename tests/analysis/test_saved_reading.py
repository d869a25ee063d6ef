"""Update reads the data as the model's was read, and Check Data shows a reading."""

import numpy as np
import pandas as pd
import pytest

import xlclust
from tests.references import ROOT
from tests.workbooks import by_series
from xlclust import cli
from xlclust.sample import sample_frame


@pytest.fixture(scope="module")
def sales():
    frame = sample_frame()[:40]
    return pd.concat([pd.DataFrame({"Item": frame.iloc[:, 0], "Warehouse": "North"}), frame.iloc[:, -36:]], axis=1)


@pytest.fixture(scope="module")
def report(sales, tmp_path_factory):
    return xlclust.cluster_demand(sales, k=2).save(tmp_path_factory.mktemp("reading") / "report.xlsx")


def test_an_item_in_a_second_warehouse_renames_nothing(sales, report, tmp_path):
    later = pd.concat([sales, sales[:1].assign(Warehouse="South")])
    for _ in range(2):  # the reading is handed on
        update = xlclust.cluster_demand(later, previous=report)
        assert list(by_series(update).index) == list(sales.Item)
        assert "0 arrived and 0 left. The model" in " ".join(update.sentences)
        report = update.save(tmp_path / f"{report.stem}-next.xlsx")


def test_a_setting_overrules_the_saved_keys_and_the_summary_says_that_most_are_new(sales, report):
    update = xlclust.cluster_demand(sales, previous=report, keys=["Item", "Warehouse"])
    assert "Most series are new" in " ".join(update.sentences)
    assert "still fits" not in " ".join(update.sentences)


def test_data_in_another_layout_is_read_afresh_with_a_note(sales, report):
    update = xlclust.cluster_demand(sales.melt(["Item", "Warehouse"], None, "Month", "Qty"), previous=report)
    assert list(by_series(update).index) == list(sales.Item)
    assert "(Layout: wide; Keys: Item), so it was read afresh (Layout: long" in update.notes[0]


def test_check_shows_the_decisions_what_is_left_out_and_the_first_series(tmp_path, capsys):
    (tmp_path / "sales.csv").write_text("Item,2024-01,2024-02,2024-03\na,1,2,3\nb,4,oops,6\nTotal,5,2,9\n")
    assert cli.main(["check", str(tmp_path / "sales.csv")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "Demand: 2 series over 3 months."
    assert 'Keys from: "Item". To change it: "Keys" (--keys)' in lines
    assert 'Note: Left out as totals ("Total"): row 4. To use one, name it in "Keep" (--keep).' in lines
    assert 'Note: b would be Unclustered. Cell C3 holds "oops", which is not a number.' in lines
    assert lines[-2] == "a 1.0 2.0 3.0"
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]


def test_check_shows_data_without_periods_as_a_table():
    preview = xlclust.check_data(pd.DataFrame({"Shop": list("abc"), "x": [1.5, 2, 4], "y": [3, 1.5, None]}))
    assert preview.headline == "A table: 3 rows of 2 variables"
    assert preview.notes[-1] == "Row 4. Estimated: y (cell C4 is empty)."


def test_check_shows_a_table_as_one_though_a_heading_looks_like_a_period():
    stores = xlclust.check_data(ROOT / "workbook_templates" / "any_table.xlsx")
    assert stores.headline == "A table: 90 rows of 3 variables"
    numbered = pd.DataFrame(np.random.default_rng(0).random((30, 13)), columns=[f"v{n}" for n in range(1, 14)])
    assert xlclust.check_data(numbered.assign(label=["b", "a", "c"] * 10)).headline.startswith("A table: 30 rows")
    assert xlclust.check_data(numbered.assign(SKU=[f"item {n}" for n in range(30)])).headline.startswith("Demand: 30")


def test_only_an_update_says_that_the_indices_judge_other_fits(sales, report):
    said = "The indices judge fresh fits"
    assert said in " ".join(xlclust.cluster_demand(sales, previous=report).sentences)
    assert said not in " ".join(xlclust.cluster_demand(sales).sentences)
