"""What the Summary of a Table analysis says."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from sklearn.metrics import silhouette_score

import xlclust
from tests.benchmarks.simulated import clustered
from tests.meaning.reports import ARRESTS, ARRESTS_IN_R, SCALED_CRIMES, arrests, ring, stacked, table_report
from tests.workbooks import summary_facts


def names(report):
    return list(report.tables["Overview"].Name)


def two_groups(**deviations):
    """30 and 20 rows. In each column the 20 lie that many standard deviations from the overall mean."""
    side = np.repeat([-2 / 3, 1], [30, 20])  # has a mean of 0 and a variance of 2/3
    noise = np.tile([-1, 1], 25)
    columns = {name: away * side + np.sqrt(1 - away**2 * 2 / 3) * noise for name, away in deviations.items()}
    return pd.DataFrame(columns)


def named_by(**deviations):
    """The 20 rows' name. Unscaled, a first column that is far wider than the rest settles the members."""
    frame = two_groups(anchor=1.2, **deviations)
    return names(table_report(frame.assign(anchor=1000 * frame.anchor), k=2, scale="none"))[1]


@pytest.fixture(scope="module")
def with_gaps():
    frame = stacked(ring(0, 0, 6), ring(30, 0, 14), ring(0, 30, 10)).assign(flat=7.5)
    frame.loc[[7, 8], "y"] = np.nan
    return table_report(frame, k=3, missing="skip")


def test_the_headline_counts_rows_and_clusters():
    assert arrests().lines()[0] == "50 rows in 4 clusters"


def test_the_headline_counts_rows_left_out_apart(with_gaps):
    assert with_gaps.lines()[0] == "28 rows in 3 clusters, and 2 left out"


def test_the_overview_goes_from_largest_to_smallest_with_shares_of_the_clustered_rows(with_gaps):
    overview = with_gaps.table("Summary", "Members")
    assert list(overview.Cluster) == [1, 2, 3]
    assert list(overview.Members) == [12, 10, 6]
    assert list(overview["Share of rows"]) == pytest.approx([12 / 28, 10 / 28, 6 / 28])


def test_the_facts_count_what_was_read_and_used(with_gaps):
    expected = {"Variables": 3, "Rows": 30, "Rows skipped": 2, "Observations used": 28, "Clusters": 3}
    expected |= {"Input": "DataFrame, A1:C31", "Structure": "Strong"}
    assert {name: with_gaps.facts[name] for name in expected} == expected
    assert {name: summary_facts(with_gaps.book)[name] for name in expected} == expected


def test_the_settings_shown_are_those_in_force():
    shown = summary_facts(table_report(ARRESTS, k=range(3, 6), scale="center", starts=7, seed=12).book)
    expected = {"Number of clusters": "3 to 5", "Scale": "center", "Starts": 7, "Seed": 12, "Merge below": "off"}
    assert {name: shown[name] for name in expected} == expected


def test_the_notes_name_skipped_rows_and_constant_columns(with_gaps):
    assert with_gaps.notes == [
        "2 rows had an empty or unreadable cell, and could not be clustered. The Note column names each cell.",
        'The same in every row, and so of no effect: "flat".',
    ]
    assert set(with_gaps.notes) <= set(with_gaps.lines())


def test_a_plain_table_needs_no_notes():
    assert arrests().notes == []
    assert "Notes" not in arrests().lines()


def test_the_representative_is_the_row_nearest_its_centre():
    labels = arrests().labels
    squares = ((SCALED_CRIMES - SCALED_CRIMES.groupby(labels).transform("mean")) ** 2).sum(axis=1)
    expected = ARRESTS.name[squares.groupby(labels).idxmin()]
    assert list(arrests().table("Summary", "Members").Representative) == list(expected)


def test_a_representative_without_a_name_goes_by_its_row_on_the_sheet():
    report = table_report(pd.DataFrame({"x": [51.5, 3.5, 50.5, 1.5, 2.5, 49.5, 0.5, 4.5]}), k=2)
    assert list(report.tables["Overview"].Representative) == ["Row 6", "Row 4"]


def test_high_is_above_the_mean_and_low_below_it():
    report = table_report(stacked(ring(0, 20, 16), ring(20, 0, 14), ring(10, 10, 8)), k=3)
    expected = ["Low x, high y", "High x, low y", "Near the average"]
    assert names(report) == expected
    assert list(report.tables["Clusters"].Name) == list(report.tables["Scaled centers"].Name) == expected


@pytest.mark.parametrize(
    ("away", "name"),
    [(0.52, "High anchor, high b"), (0.48, "High anchor"), (-0.48, "High anchor"), (-0.52, "High anchor, low b")],
)
def test_a_variable_enters_a_name_from_half_a_standard_deviation(away, name):
    assert named_by(b=away) == name


def test_a_name_has_the_two_farthest_variables_in_the_order_of_the_columns():
    assert named_by(b=0.7, c=-1.22, d=0.9) == "High anchor, low c"


def test_clusters_that_would_share_a_name_are_told_apart():
    frame = stacked(ring(0, 0, 30), ring(100, 0, 12), ring(120, 0, 8))[["x"]]
    assert names(table_report(frame, k=3)) == ["Low x", "X about 100", "X about 120"]


def test_a_sentence_names_the_variables():
    assert "The rows were compared on Murder, Assault, UrbanPop and Rape." in arrests().lines()


def test_a_sentence_gives_the_share_of_variation_explained():
    explained = 1 - ARRESTS_IN_R["partitions"][3]["wcss"] / ARRESTS_IN_R["total_ss"]
    assert f"They explain {explained:.0%} of the variation in what was clustered." in arrests().text()


@pytest.mark.parametrize(("silhouette", "word"), [(0.705, "Strong"), (0.695, "Reasonable")])
def test_clusters_that_stand_apart_are_strong_above_a_silhouette_of_0_7(silhouette, word):
    columns = 12
    labels = np.repeat([0, 1], [80, 40])
    noise = np.random.default_rng(0).normal(size=(120, columns)).clip(-2, 2)

    def rows(apart):
        return noise + apart * np.outer(labels, np.eye(columns)[0])

    apart = brentq(lambda apart: silhouette_score(rows(apart), labels) - silhouette, 0.1, 100)
    report = table_report(pd.DataFrame(rows(apart)).add_prefix("x"), k=2, scale="none")
    assert list(report.labels) == list(labels + 1)
    assert report.facts["Structure"] == word


@pytest.mark.parametrize(("apart", "word"), [(4.4, "Reasonable"), (3.4, "Weak")])
@pytest.mark.parametrize("columns", [1, 12])
def test_structure_goes_by_the_gap_however_many_columns_dilute_the_silhouette(apart, columns, word):
    rows = np.random.default_rng(0).normal(size=(1200, columns))
    rows[:600, 0] += apart
    assert table_report(pd.DataFrame(rows).add_prefix("x"), k=2, scale="none").facts["Structure"] == word


def test_clusters_four_and_a_half_deviations_apart_overlap_a_little():
    rows = np.random.default_rng(0).normal(size=(400, 2)) + np.repeat([[0, 0], [4.5, 0]], 200, axis=0)
    assert "The clusters overlap a little" in table_report(pd.DataFrame(rows).add_prefix("x"), k=2, scale="none").text()


@pytest.mark.parametrize(("apart", "word"), [(0, "None"), (1, "Reasonable")])
def test_a_very_wide_table_is_simulated_on_fewer_rows_and_still_judged_rightly(apart, word):
    rows = np.random.default_rng(0).normal(size=(700, 400)) + np.repeat([0, apart], 350)[:, None]
    result = xlclust.cluster_table(pd.DataFrame(rows).add_prefix("x"), k=2, starts=2)
    assert result.facts["Structure"] == word
    assert "With so many variables, the gap statistic, stability and structure use only 500 rows." in result.notes


def test_one_column_that_falls_in_two_is_structure_among_columns_of_noise():
    rows = np.random.default_rng(0).normal(size=(110, 6))
    split = rows + np.repeat([0, 3.8], 55)[:, None] * np.eye(6)[0]
    noise, found = (xlclust.cluster_table(pd.DataFrame(each).add_prefix("x"), k=2).facts for each in (rows, split))
    assert noise["Structure"] == "None" != found["Structure"]


def test_two_halves_apart_along_a_diagonal_are_structure():
    rows = np.random.default_rng(26).normal(size=(110, 2))
    split = rows + np.repeat([0, 2.6], 55)[:, None]
    noise, found = (xlclust.cluster_table(pd.DataFrame(each).add_prefix("x"), k=2).facts for each in (rows, split))
    assert noise["Structure"] == "None" != found["Structure"]


@pytest.mark.parametrize("seed", [83, 199])
def test_the_mixtures_count_a_long_cluster_once(seed):
    rows, k, kind = clustered(seed)
    panel = xlclust.cluster_table(pd.DataFrame(rows).add_prefix("x")).tables["Panel"].set_index("Method").Choice
    assert (kind, panel["Mixture, best BIC"], panel["Mixture, first peak"]) == ("elongated", k, k)


def test_the_verdict_goes_cluster_by_cluster():
    """In standard deviations, the first two lie 3 apart and the third 12 from them."""
    rows = (
        np.random.default_rng(0).normal(size=(330, 4)) + np.repeat([0, 3, 15], [160, 120, 50])[:, None] * np.eye(4)[0]
    )
    report = table_report(pd.DataFrame(rows).add_prefix("x"), k=3, scale="none")
    assert "Cluster 3 is well separated. Clusters 1 and 2 shade into their neighbours" in report.text()
    assert report.facts["Structure"] == "Reasonable"


def test_an_even_spread_has_no_structure_despite_its_silhouette():
    report = table_report(pd.DataFrame({"x": np.linspace(0, 1, 100)}), k=2)
    assert silhouette_score(report.data, report.labels) > 0.6
    assert report.facts["Structure"] == "None"
    assert "The rows form one cloud with no natural divisions" in report.text()
    assert "They explain 75% of the variation" in report.text()
