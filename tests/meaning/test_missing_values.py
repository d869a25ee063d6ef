"""Empty cells and codes for them: estimated by default, marked, and never the cause of a cluster."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import xlclust
from tests.meaning.reports import table_report
from tests.meaning.surveys import customers, ratings, rows_of

TABLE, GROUPS = customers()
MEASURES = list(TABLE.columns[1:])


def emptied(table, share=0.1, seed=0):
    numbers = table.select_dtypes("number")
    return table.assign(**numbers.mask(np.random.default_rng(seed).random(numbers.shape) < share))


@pytest.fixture(scope="module")
def report():
    return table_report(emptied(TABLE))


def test_incomplete_rows_find_their_groups(report):
    assert adjusted_rand_score(GROUPS, report.labels.astype(str)) > 0.95
    assert report.facts["Clusters"] == 3


def test_just_the_incomplete_rows_are_marked_and_their_cells_stay_empty(report):
    rows = rows_of(report)
    lacks = report.data[MEASURES].isna()
    assert list(rows.Note.notna()) == list(lacks.any(axis=1))
    assert (rows[MEASURES].isna() == lacks).all(axis=None)
    assert report.facts["Rows estimated"] == rows.Note.str.startswith("Estimated").sum() > 30
    assert report.tables["Representatives"].Note.isna().all()


def test_an_estimate_comes_from_like_rows_and_not_from_the_mean():
    table = TABLE.copy()
    row = int(np.flatnonzero(GROUPS == 1)[0])
    table.loc[row, "Points"] = np.nan
    result = xlclust.cluster_table(table, k=3)
    scaled = result.tables["Rows at every k"]["Scaled Points"][row]
    assert TABLE.Points.mean() + scaled * TABLE.Points.std() == pytest.approx(500, abs=50)
    assert rows_of(result).Note[row] == f"Estimated: Points (cell E{row + 2} is empty)."


def test_profiles_are_of_the_values_that_were_given(report):
    means = report.tables["Profiles"].set_index("Column").loc["Basket: mean"]
    by_cluster = report.data.Basket.groupby(report.labels).mean()
    assert list(means[["Cluster 1", "Cluster 2", "Cluster 3"]]) == pytest.approx(list(by_cluster[[1, 2, 3]]))


def test_the_order_of_the_rows_does_not_change_an_estimate(report):
    backwards = rows_of(xlclust.cluster_table(report.data[::-1]))
    np.testing.assert_allclose(backwards["Distance to center"][::-1], rows_of(report)["Distance to center"])


def test_an_update_estimates_as_the_fit_did(report):
    pd.testing.assert_frame_equal(rows_of(report.updated(report.data)), rows_of(report))


def test_skip_leaves_out_every_incomplete_row(report):
    rows = rows_of(xlclust.cluster_table(report.data, missing="skip"))
    assert list(rows.Cluster == "Unclustered") == list(report.data.isna().any(axis=1))


@pytest.mark.parametrize(("known", "is_clustered"), [(2, True), (1, False)])
def test_a_row_needs_a_third_of_its_values(known, is_clustered):
    table = ratings()[0].astype(float)
    table.iloc[4, known:] = np.nan
    row = rows_of(xlclust.cluster_table(table, k=2)).iloc[4]
    assert (row.Cluster != "Unclustered") == is_clustered
    assert row.Note.startswith("Estimated" if is_clustered else "Skipped: cell B6 is empty, and too little")


def test_estimates_do_not_make_clusters_of_a_cloud():
    clouds = (pd.DataFrame(np.random.default_rng(seed).normal(size=(300, 3))).add_prefix("x") for seed in range(5))
    assert {xlclust.cluster_table(emptied(cloud), k=2).facts["Structure"] for cloud in clouds} == {"None"}


@pytest.mark.parametrize(
    ("column", "code"), [("Points", -999), ("Points", 9999), ("Distance", 99), ("Basket", -1), ("Visits", 999.9)]
)
def test_a_code_far_outside_its_column_is_an_empty_cell(column, code):
    holes = TABLE.index % 7 == 3
    coded = xlclust.cluster_table(TABLE.assign(**{column: TABLE[column].mask(holes, code)}), k=3)
    empty = xlclust.cluster_table(TABLE.assign(**{column: TABLE[column].mask(holes)}), k=3)
    np.testing.assert_allclose(rows_of(coded)["Distance to center"], rows_of(empty)["Distance to center"])
    pd.testing.assert_frame_equal(coded.tables["Profiles"], empty.tables["Profiles"])
    assert rows_of(coded)[column][3] == code
    assert any(f'{code} in "{column}"' in note for note in coded.notes)


def test_keep_says_that_a_code_is_a_real_value():
    table = TABLE.assign(Points=TABLE.Points.mask(TABLE.index % 7 == 3, -999))
    assert xlclust.cluster_table(table, k=3, keep="-999").facts["Rows estimated"] == 0


def test_several_kinds_of_non_answer_on_a_scale_are_all_missing():
    table = ratings()[0]
    table.iloc[[2, 5, 8], 0] = [98, 99, 99]
    table.iloc[9, 1] = 9
    table.iloc[[11, 12, 13], 2] = [-7, -8, -9]
    assert list(np.flatnonzero(rows_of(xlclust.cluster_table(table, k=2)).Note.notna())) == [2, 5, 8, 9, 11, 12, 13]


@pytest.mark.parametrize(
    "values",
    [
        np.arange(150) % 100,
        np.array([9, 19, 29, 99])[np.arange(150) % 4],
        np.arange(150) % 7 - 1,
        np.arange(150) - 99,
        np.arange(150) % 3 - 1,
        np.append(np.arange(149) % 40, -9),
    ],
    ids=["percentages", "prices", "a scale from -1", "below zero", "against, neither or for", "one fall"],
)
def test_a_like_number_that_belongs_to_its_column_stays(values):
    result = xlclust.cluster_table(TABLE.assign(Other=np.random.default_rng(0).permutation(values)), k=3)
    assert result.facts["Rows estimated"] == 0
