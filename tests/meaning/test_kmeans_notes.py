"""The steps before and after a fit and the use of samples: when each applies, and what its note says."""

import numpy as np
import pandas as pd
import pytest

from tests.meaning.reports import RUSPINI, blob, many_rows, ring, stacked, table_report

PLAIN_FITS = (
    "The sheets that compare numbers of clusters show the plain fits; all other figures are for the final clusters."
)


def sizes(report):
    return list(report.tables["Clusters"].Size)


def unscaled(*rings, **options):
    """By Lloyd's algorithm, which settles even among the exact ties that a ring has."""
    return table_report(stacked(*rings), scale="none", algorithm="lloyd", starts=5, **options)


def test_the_outlier_limit_is_in_robust_standard_deviations_on_either_side_of_any_column():
    """The median of y is 0, and its median absolute deviation 1."""
    y = np.append([-1, 0, 1] * 6, 1.4826 * np.array([3.95, -3.95, 4.05, -4.05]))
    report = table_report(pd.DataFrame({"x": np.linspace(0, 1, 22), "y": y}), k=2, outliers=4)
    rows = report.tables["Rows and Clusters"]
    assert list(rows.index[rows.Cluster == "Unclustered"]) == [20, 21]
    assert set(rows.Note[20:]) == {"Screened out: over 4 robust standard deviations from a median."}
    assert report.notes == ["2 rows screened out as outliers before the fit."]
    assert report.lines()[0] == "20 rows in 2 clusters, and 2 left out"


def test_a_cluster_is_split_above_so_many_times_the_overall_mean_squared_distance():
    """The first cluster is a ring of radius 1, and the loose one is two such rings, 10 apart."""
    rings = ring(0, 0, 39), ring(100, 0, 6), ring(110, 0, 5)
    loose = 1 + 100 * 6 * 5 / 11**2
    times = loose / ((39 + 11 * loose) / 50)
    assert unscaled(*rings, k=2, split=1.02 * times).notes == []
    report = unscaled(*rings, k=2, split=0.98 * times)
    assert sizes(report) == [39, 6, 5]
    assert report.notes == ["A loose cluster of 11 was split into 6 and 5.", PLAIN_FITS]


def test_the_closest_clusters_are_merged_below_so_many_times_their_summed_radii():
    """Radii of 1 and 3, at a distance of 12."""
    rings = ring(0, 0, 9), ring(12, 0, 7, radius=3), ring(100, 0, 12)
    assert unscaled(*rings, k=3, merge=2.95).notes == []
    report = unscaled(*rings, k=3, merge=3.05)
    assert list(report.labels) == [1] * 16 + [2] * 12
    assert report.notes == ["Two close clusters, of 9 and 7, were merged.", PLAIN_FITS]


def test_a_cluster_under_the_percentage_is_dissolved_into_the_nearest():
    rings = ring(0, 0, 26), ring(100, 0, 20), ring(130, 0, 4)
    assert unscaled(*rings, k=3, dissolve=8).notes == []
    report = unscaled(*rings, k=3, dissolve=8.2)
    assert list(report.labels) == [1] * 26 + [2] * 24
    assert report.notes == ["A cluster of 4 members was dissolved into its neighbours.", PLAIN_FITS]
    wcss = 50 + 30**2 * 20 * 4 / 24
    assert report.tables["All clusters"].WCSS[0] == pytest.approx(wcss)
    assert report.tables["K-means summary"].WCSS[2] == pytest.approx(50)


@pytest.mark.parametrize("step", [{"merge": 1000}, {"dissolve": 50}])
def test_two_clusters_always_remain(step):
    assert len(sizes(unscaled(ring(0, 0, 12), ring(20, 0, 8), ring(50, 0, 6), k=3, **step))) == 2


def test_a_note_says_when_the_costly_measures_use_a_sample():
    assert many_rows().notes == [
        "Silhouettes, the gap statistic, stability, structure and the indices that compare pairs use a seeded sample "
        "of 2,000 of the 2,001 rows."
    ]
    assert table_report(many_rows().data[1:], k=range(2, 4), starts=1).notes == []


def test_notes_say_when_the_starts_use_a_sample_and_a_sheet_is_left_out():
    report = table_report(stacked(blob(0, 0, 30_000), blob(20, 20, 20_001)), k=range(2, 4), starts=1)
    assert sum(sizes(report)) == 50_001
    assert "The starts competed on a seeded sample of the rows; the best were fitted to all." in report.notes
    assert "The table is too large for a sheet of its rows at every k, so there is none." in report.notes
    assert "Rows at every k" not in report.tables
    assert "Rows at every k" in many_rows().tables


def test_a_note_says_when_there_are_too_few_different_rows_for_the_range():
    frame = stacked(*[ring(0, 0, 5)] * 3)
    assert table_report(frame, k=range(2, 6)).notes == []
    assert table_report(frame, k=range(2, 7)).notes == [
        "No more than 5 clusters were tried: there are too few different rows for more."
    ]


def test_with_manhattan_distance_the_figures_stay_euclidean_as_the_note_says():
    report = table_report(RUSPINI, k=4, scale="none", distance="manhattan")
    assert report.notes == [
        "Manhattan distance decided the clusters. WCSS, the indices and the distances shown are Euclidean."
    ]
    members = RUSPINI.groupby(report.labels)
    away = np.linalg.norm(RUSPINI - members.transform("median"), axis=1)
    np.testing.assert_allclose(report.tables["Rows and Clusters"]["Distance to center"], away)
    np.testing.assert_allclose(report.tables["Clusters"][["x", "y"]], members.mean())
    squares = ((RUSPINI - members.transform("mean")) ** 2).to_numpy().sum()
    assert report.tables["K-means summary"].WCSS[3] == pytest.approx(squares)


def test_a_note_says_when_a_fit_ran_out_of_iterations():
    report = table_report(RUSPINI, k=range(2, 4), algorithm="lloyd", max_iterations=1)
    (note,) = report.notes
    assert note.endswith('2 and 3 clusters the fit had not settled. Raise "Max iterations" (--max-iterations).')


def test_a_column_of_mostly_equal_values_is_screened_by_its_ordinary_standard_deviation():
    """That of y is 1.97, so the limit lies at 5.9."""
    frame = pd.DataFrame({"x": np.linspace(0, 1, 30), "y": [0] * 27 + [1.5, 4.5, 10]})
    assert list(table_report(frame, k=2, outliers=3, scale="standardize").labels == "Unclustered") == [False] * 29 + [
        True
    ]
