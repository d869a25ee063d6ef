"""What the defaults make of clouds, many clusters, long clusters and mere slices."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

import xlclust
from tests.meaning.reports import table_report
from tests.meaning.surveys import customers, rows_of
from tests.references import shared
from tests.workbooks import ordinary_demand


def table(rows):
    return pd.DataFrame(rows).add_prefix("x")


def cigars():
    """Return (table, groups): two long clusters side by side, tilted."""
    groups = np.repeat([0, 1], 120)
    rows = np.random.default_rng(0).normal(size=(240, 2)).clip(-2.5, 2.5) * [12, 1] + np.outer(groups, [0, 7])
    return table(rows @ [[0.8, 0.6], [-0.6, 0.8]] + 100), groups


def said(result):
    return " ".join(result.sentences)


@pytest.mark.parametrize("mean", [-2, 0.3, 0.7, 1, 1.5, 3])
def test_a_normal_cloud_about_any_mean_keeps_its_scale_and_has_no_structure(mean):
    result = xlclust.cluster_table(table(np.random.default_rng(3).normal(mean, 1, (400, 2))), k=2)
    assert result.facts["Structure"] == "None"
    assert "Logarithms" not in said(result)


def test_skewed_amounts_with_returns_are_still_logged():
    random = np.random.default_rng(0)
    amounts = random.lognormal(3, 1.2, (400, 2)) * random.choice([1, -1], (400, 2), p=[0.9, 0.1])
    assert "Logarithms were taken of the heavily skewed x0 and x1." in xlclust.cluster_table(table(amounts), k=2).notes


@pytest.mark.parametrize(("k", "options", "found"), [(16, {}, 16), (9, {}, 9), (16, {"k": (2, 4)}, 4)])
def test_the_search_goes_past_ten_unless_the_user_set_its_end(k, options, found):
    side = int(k**0.5)
    places = np.repeat([divmod(number, side) for number in range(k)], 20, axis=0)
    result = xlclust.cluster_table(table(np.random.default_rng(0).normal(places * 8, 1)), **options)
    assert result.facts["Clusters"] == found
    assert ("went past the usual 10" in said(result)) == (found == 16)
    assert ("the most that was weighed" in said(result)) == (found == 4)


def test_the_digits_keep_the_ten_clusters_that_panel_and_vote_agree_on():
    assert xlclust.cluster_table(table(load_digits().data)).analysis.clustering.fit.k == 10


def test_a_cluster_of_one_row_has_no_stability():
    rows = np.vstack([np.random.default_rng(0).normal(size=(30, 2)), [[40, 40]]])
    clusters = xlclust.cluster_table(table(rows), k=2, scale="standardize").tables["Clusters"]
    assert list(clusters.Size) == [30, 1]
    assert list(clusters["Stability reading"].isna()) == [False, True]


def test_slices_by_size_are_weak_and_said_to_be_slices_while_the_wines_are_kinds():
    random = np.random.default_rng(0)
    sizes = random.uniform(10, 30, (300, 1))
    sliced = xlclust.cluster_table(table(sizes * [1, 2, 3, 0.5] * random.normal(1, 0.03, (300, 4))), k=2)
    wines = xlclust.cluster_table(load_wine(as_frame=True).data)
    assert sliced.tables["All clusters"].Silhouette[0] > 0.5 > wines.tables["All clusters"].Silhouette[0]
    assert sliced.facts["Structure"] in ("None", "Weak")
    assert "only slice one direction, overall size" in said(sliced)
    assert (wines.facts["Structure"], "slice" in said(wines)) == ("Reasonable", False)


def test_a_direction_that_is_not_size_names_what_rises_and_what_falls():
    along = np.random.default_rng(0).normal(size=(300, 1))
    rows = along * [1, 1, -1] + np.random.default_rng(1).normal(size=(300, 3)) * [0.2, 0.4, 0.3]
    assert "towards higher x0 and x1, and lower x2." in said(xlclust.cluster_table(table(rows), k=3))


def test_mahalanobis_finds_long_clusters_and_is_advised_for_them_alone():
    rows, groups = cigars()
    plain = xlclust.cluster_table(rows)
    assert adjusted_rand_score(groups, rows_of(plain).Cluster) < 0.3
    assert 'to mahalanobis, and "Number of clusters" (--k) to 2.' in said(plain)
    turned = xlclust.cluster_table(rows, distance="mahalanobis")
    assert adjusted_rand_score(groups, rows_of(turned).Cluster) > 0.95
    assert turned.facts["Structure"] in ("Reasonable", "Strong")
    assert "Mahalanobis" not in said(turned) + said(xlclust.cluster_table(customers()[0]))


def test_a_mahalanobis_distance_is_that_of_the_clusters_pooled_covariance():
    rows, groups = cigars()
    report = table_report(rows, k=2, distance="mahalanobis", scale="none")
    within = (rows - rows.groupby(groups).transform("mean")).to_numpy()
    expected = np.sqrt((within @ np.linalg.inv(within.T @ within / 240) * within).sum(axis=1))
    np.testing.assert_allclose(rows_of(report)["Distance to center"], expected, rtol=0.1)  # the ridge shortens it
    centers = report.tables["Cluster details"].query("k == 2").Center.to_numpy().reshape(2, 2)
    np.testing.assert_allclose(centers, rows.groupby(report.labels).mean())


def test_mahalanobis_tells_the_irises_apart():
    iris = load_iris(as_frame=True)
    result = xlclust.cluster_table(iris.data, k=3, distance="mahalanobis")
    assert adjusted_rand_score(iris.target, rows_of(result).Cluster) > 0.88


def test_mahalanobis_serves_demand_and_its_update(tmp_path):
    first = xlclust.cluster_demand(ordinary_demand(), distance="mahalanobis")
    again = xlclust.cluster_demand(ordinary_demand(), previous=first.save(tmp_path / "first.xlsx"))
    assert list(again.tables["Plan"].Cluster) == list(first.tables["Plan"].Cluster)
    pd.testing.assert_frame_equal(again.tables["All clusters"], first.tables["All clusters"])


def test_merging_as_advised_never_joins_kinds_that_have_a_gap_between_them():
    wine = load_wine(as_frame=True)
    assert list(xlclust.cluster_table(wine.data, k=3, merge=1).tables["Clusters"].Size) == [65, 62, 51]


def test_mahalanobis_finds_the_species_of_crab_that_size_hides():
    crabs = pd.read_csv(shared("data/tables/crabs.csv"))
    result = xlclust.cluster_table(crabs[["FL", "RW", "CL", "CW", "BD"]], k=2, distance="mahalanobis")
    assert adjusted_rand_score(crabs.sp, rows_of(result).Cluster) > 0.95
