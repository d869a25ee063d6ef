"""New rows in saved clusters: a row's result does not depend on the rest of its batch."""

import numpy as np
import pandas as pd
import pytest

from tests.meaning.reports import table_report
from tests.meaning.surveys import customers, rows_of

TABLE, _ = customers()
RESULT = ["Cluster", "Distance to center", "Cluster Name", "Nearest cluster"]


def newcomers():
    """Row 0 is wild, row 1 has an empty cell and row 2 a code for one."""
    table, _ = customers(60, seed=1)
    table.loc[0, "Basket"] = 4321
    table.loc[1, "Points"] = np.nan
    table.loc[2, "Visits"] = -999
    return table.assign(Email=[f"person{number}@example.com" for number in range(60)])


@pytest.fixture(
    scope="module", params=[{}, {"distance": "mahalanobis"}, {"scale": "standardize", "outliers": 4}], ids=str
)
def saved(request):
    return table_report(TABLE.assign(Email="none given"), k=3, **request.param)


@pytest.mark.parametrize("rows", [[0], [1], [2], [7], [0, 7], [3, 2, 1, 0]], ids=str)
def test_a_row_alone_or_among_few_gets_what_it_gets_among_many(saved, rows):
    among_many = rows_of(saved.updated(newcomers()))
    few = saved.updated(newcomers().loc[rows])
    assert list(among_many.Cluster[:4] == "Unclustered") == [True, False, False, False]
    for column in RESULT:
        assert list(rows_of(few)[column]) == pytest.approx(list(among_many[column][rows]), nan_ok=True)
    assert list(few.table("Rows and Clusters", "Row").Customer) == list(newcomers().Customer[rows])
    assert (few.facts["Model still fits"], few.facts["Structure"]) == ("Not tested", None)
    assert rows_of(few).Silhouette.isna().all()


def test_a_row_goes_to_the_nearest_centre_on_the_saved_scale():
    saved = table_report(TABLE, k=3)
    measures = TABLE.drop(columns="Customer")
    centers = ((measures - measures.mean()) / measures.std()).groupby(saved.labels).mean()
    new = newcomers().loc[[7]]
    away = np.linalg.norm(centers - ((new[measures.columns] - measures.mean()) / measures.std()).to_numpy(), axis=1)
    row = rows_of(saved.updated(new)).iloc[0]
    assert (row.Cluster, row["Distance to center"]) == (away.argmin() + 1, pytest.approx(away.min()))


def test_a_batch_keeps_the_column_of_names_and_nobody_has_left(saved):
    batch = saved.updated(newcomers()[3:28][["Email", *TABLE]])
    changes = batch.tables["Changes"]
    assert list(changes["Row name"]) == list(newcomers().Customer[3:28])
    assert set(changes.Change) == {"Arrived"}
    assert "25 new rows came to be put in its clusters." in batch.text()


def test_after_a_batch_the_model_still_knows_the_earlier_rows(saved):
    again = saved.updated(newcomers().loc[[7]]).updated(saved.data)
    assert again.tables["Changes"][["Row name", "Change"]].to_numpy().tolist() == [[newcomers().Customer[7], "Left"]]
    pd.testing.assert_frame_equal(rows_of(again), rows_of(saved))


def test_a_batch_that_lies_far_from_every_centre_calls_for_a_rebuild():
    drifted = TABLE.assign(Basket=TABLE.Basket + 500 * (TABLE.index % 4 == 0))
    assert "many rows lie far from every centre" in table_report(TABLE, k=3).updated(drifted).text()


def test_a_lone_number_that_either_mark_could_have_is_read_as_the_models_file_was(tmp_path):
    TABLE.to_csv(tmp_path / "all.csv", sep=";", decimal=",", index=False)
    (tmp_path / "one.csv").write_text("Customer;Visits;Basket;Distance;Points\nNew;20;60;8,125;300\n")
    assert rows_of(table_report(tmp_path / "all.csv", k=3).updated(tmp_path / "one.csv")).Distance[0] == 8.125
