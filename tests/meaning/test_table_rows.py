"""Rows and Clusters, Representatives, Feature Importance and Rows at every k."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import xlclust
from tests.meaning.reports import ARRESTS, ARRESTS_IN_R, CRIMES, SCALED_CRIMES, arrests, ring, stacked, table_report
from tests.workbooks import save_rows


def distances_to_means(rows, labels):
    return np.linalg.norm(rows - rows.groupby(labels).transform("mean"), axis=1)


@pytest.fixture(scope="module")
def with_a_gap():
    return table_report(ARRESTS.assign(Assault=ARRESTS.Assault.mask(ARRESTS.name == "Arizona")), k=3, missing="skip")


def test_each_row_has_its_own_distance_silhouette_and_input(with_a_gap):
    listed = with_a_gap.table("Rows and Clusters", "Row")
    assert list(listed.Row) == list(range(2, 52))
    assert list(listed.name) == list(ARRESTS.name)
    used, kept = listed.drop(2), CRIMES.drop(2)
    scaled, labels = (kept - kept.mean()) / kept.std(), used.Cluster.astype(int)
    np.testing.assert_allclose(used[CRIMES.columns], kept)
    np.testing.assert_allclose(used["Distance to center"], distances_to_means(scaled, labels))
    np.testing.assert_allclose(used.Silhouette, silhouette_samples(scaled, labels))
    assert used.Note.isna().all()


def test_a_skipped_row_has_a_reason_and_no_measures(with_a_gap):
    row = with_a_gap.table("Rows and Clusters", "Row").iloc[2]
    assert (row.Cluster, row.Note) == ("Unclustered", "Skipped: cell C4 is empty.")
    assert row[["Distance to center", "Silhouette"]].isna().all()


def test_representatives_are_the_nearest_rows_even_after_a_skipped_one(with_a_gap):
    used = with_a_gap.table("Rows and Clusters", "Row").drop(2)
    nearest = used.loc[used.groupby("Cluster")["Distance to center"].idxmin()].drop(columns=["Note", "Nearest cluster"])
    found = with_a_gap.table("Representatives", "Row").drop(columns=["Note", "Nearest cluster"])
    assert found.to_numpy().tolist() == nearest.to_numpy().tolist()
    assert list(with_a_gap.tables["Overview"].Representative) == list(nearest.name)


def test_rows_are_numbered_as_on_the_input_sheet(tmp_path):
    rows = [["Shops"], [], [], ["x", "y"], *stacked(ring(0, 0, 5), ring(9, 9, 4)).to_numpy().tolist()]
    tables = xlclust.cluster_table(save_rows(tmp_path / "shops.xlsx", rows), k=2).tables
    assert list(tables["Rows and Clusters"].Row) == list(tables["Rows at every k"].Row) == list(range(5, 14))


def test_importance_runs_from_1_for_no_difference_to_100_for_the_greatest():
    between = CRIMES.groupby(arrests().labels).transform("mean").var() / CRIMES.var()
    expected = between.sort_values(ascending=False)
    found = arrests().table("Feature Importance", "Feature")
    assert list(found.Feature) == list(expected.index)
    np.testing.assert_allclose(found["Share of its variance explained"], expected)
    np.testing.assert_allclose(found.Importance, 1 + 99 * expected / expected.max())
    assert set(found.Selected) == {"Yes"}


def test_variables_on_which_the_clusters_agree_have_an_importance_of_1():
    found = table_report(stacked(ring(0, 0, 12), ring(0, 30, 8)).assign(flat=2.5), k=2, scale="none")
    importance = found.tables["Feature Importance"].set_index("Feature").Importance
    assert dict(importance) == pytest.approx({"y": 100, "x": 1, "flat": 1})


@pytest.mark.parametrize("k", range(2, 9))
def test_rows_at_every_k_are_in_rs_partitions_largest_cluster_first(k):
    found, labels = arrests().tables["Rows at every k"], np.array(ARRESTS_IN_R["partitions"][k - 1]["labels"])
    assert adjusted_rand_score(labels, found[f"Cluster at k = {k}"]) == 1
    assert list(np.bincount(found[f"Cluster at k = {k}"])) == [0, *sorted(np.bincount(labels)[1:], reverse=True)]
    np.testing.assert_allclose(found[f"Distance at k = {k}"], distances_to_means(SCALED_CRIMES, labels))


def test_rows_at_every_k_leave_out_a_skipped_row(with_a_gap):
    found = with_a_gap.table("Rows at every k", "Row")
    assert list(found.Row) == [2, 3, *range(5, 52)]
    assert list(found["Cluster at k = 3"]) == list(with_a_gap.labels.drop(2))


@pytest.mark.parametrize(
    ("scale", "expected"), [("standardize", SCALED_CRIMES), ("center", CRIMES - CRIMES.mean()), ("none", CRIMES)]
)
def test_the_scaled_values_follow_the_scale_setting(scale, expected):
    found = table_report(ARRESTS, k=range(2, 4), scale=scale).tables["Rows at every k"]
    pd.testing.assert_frame_equal(found.filter(like="Scaled "), expected.astype(float).add_prefix("Scaled "))
