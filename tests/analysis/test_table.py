import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import xlclust
from tests.benchmarks.choosing_k import clouds, clustered_sets
from tests.references import REFERENCE, from_r
from tests.workbooks import sheet_table, summary_facts

IRIS, ARRESTS, RUSPINI = (
    pd.read_csv(REFERENCE / "kmeans" / f"{name}.csv") for name in ("iris", "usarrests", "ruspini")
)
MEASURES = {
    "Size": "size",
    "Average distance to center": "avg_dist_own",
    "Average distance to other centers": "avg_dist_other",
    "Maximum distance to center": "max_dist_own",
    "Silhouette": "silhouette",
}


def blobs(*specs):
    """Each is (x, y, spread, size)."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        np.concatenate([random.normal((x, y), spread, (size, 2)) for x, y, spread, size in specs]), columns=["x", "y"]
    )


def labels(result):
    return result.tables["Rows and Clusters"].Cluster


@pytest.fixture(scope="module")
def arrests():
    return xlclust.cluster_table(ARRESTS, k=4)


def test_the_cluster_measures_are_rs(arrests):
    expected = from_r("usarrests_best")["partitions"][3]
    assert adjusted_rand_score(expected["labels"], labels(arrests)) == 1
    found = arrests.tables["Clusters"].sort_values("Silhouette")
    wanted = pd.DataFrame({name: expected["clusters"][name] for name in MEASURES.values()}).sort_values("silhouette")
    np.testing.assert_allclose(found[list(MEASURES)], wanted, rtol=1e-8)


def test_the_other_tables_agree_with_a_calculation_by_hand(arrests):
    numbers, tables = ARRESTS.drop(columns="name"), arrests.tables
    scaled, groups = (numbers - numbers.mean()) / numbers.std(), labels(arrests)
    np.testing.assert_allclose(tables["Clusters"][numbers.columns], numbers.groupby(groups).mean())
    np.testing.assert_allclose(tables["Scaled centers"][numbers.columns], scaled.groupby(groups).mean())
    np.testing.assert_allclose(tables["Rows and Clusters"].Silhouette, silhouette_samples(scaled, groups))
    squares = (scaled - scaled.groupby(groups).transform("mean")) ** 2
    np.testing.assert_allclose(
        tables["Cluster details"].query("k == 4")["Sum of squares"], squares.groupby(groups).sum().to_numpy().ravel()
    )
    np.testing.assert_allclose(tables["Rows at every k"]["Distance at k = 4"], np.sqrt(squares.sum(axis=1)))
    assert list(tables["Representatives"].name) == list(ARRESTS.name[squares.sum(axis=1).groupby(groups).idxmin()])
    explained = tables["Feature Importance"].set_index("Feature")["Share of its variance explained"]
    np.testing.assert_allclose(explained[numbers.columns], 1 - squares.sum() / 49)


def test_the_report_counts_rows_and_keeps_the_skipped_ones(tmp_path):
    frame = IRIS.astype({"Sepal.Width": object})
    frame.iloc[[3, 9], 1] = None, "?"
    book = openpyxl.load_workbook(xlclust.cluster_table(frame, missing="skip").save(tmp_path / "report.xlsx"))
    assert [summary_facts(book)[name] for name in ("Variables", "Rows", "Rows skipped", "Observations used")] == [
        4,
        150,
        2,
        148,
    ]
    rows = sheet_table(book["Rows and Clusters"], "Row")
    assert list(rows.columns) == [
        "Row",
        "Cluster",
        "Distance to center",
        "Silhouette",
        *IRIS.columns,
        "Note",
        "Cluster Name",
        "Nearest cluster",
    ]
    assert (rows.Cluster[9], rows.Note[9]) == ("Unclustered", 'Skipped: cell B11 holds "?", which is not a number.')
    assert len(book["Clusters"]._charts) == 3


def test_shuffling_the_rows_changes_nothing():
    frame = blobs((0, 0, 1, 200))
    shuffled = frame.sample(frac=1, random_state=0)
    assert list(labels(xlclust.cluster_table(shuffled, k=7))) == list(
        labels(xlclust.cluster_table(frame, k=7))[shuffled.index]
    )


@pytest.mark.parametrize("algorithm", ["hartigan-wong", "lloyd", "macqueen"])
def test_a_fit_from_given_centres_is_rs(algorithm):
    for case in from_r("ruspini_given_starts")["cases"][1::2]:
        expected = case[algorithm.replace("-", "_")]
        result = xlclust.cluster_table(
            RUSPINI, initial_centers=case["initial_centers"], scale="none", algorithm=algorithm
        )
        assert adjusted_rand_score(expected["labels"], labels(result)) == 1
        row = result.tables["K-means summary"].iloc[case["k"] - 1]
        assert (row.WCSS, row.Iterations) == (pytest.approx(expected["wcss"]), expected["iterations"])


def test_manhattan_distance_gives_medians():
    frame = blobs((0, 0, 1, 31), (9, 9, 1, 20))
    result = xlclust.cluster_table(frame, k=2, scale="none", distance="manhattan")
    np.testing.assert_allclose(result.tables["Scaled centers"][["x", "y"]], [frame[:31].median(), frame[31:].median()])


@pytest.mark.parametrize(
    ("specs", "options", "sizes", "note"),
    [
        ([(0, 0, 1, 40), (9, 9, 1, 30), (500, 0, 1, 1)], {"k": 2, "outliers": 6}, [40, 30], "1 row screened out"),
        (
            [(0, 0, 1, 40), (20, 20, 1, 30), (40, 20, 1, 2)],
            {"k": 3, "dissolve": 5},
            [40, 32],
            "2 members was dissolved",
        ),
        ([(0, 0, 1, 60), (50, 50, 1, 12), (60, 50, 1, 11)], {"k": 2, "split": 2}, [60, 12, 11], "split into 12 and 11"),
        ([(0, 0, 2, 60), (50, 50, 0.5, 30)], {"k": 3, "merge": 1}, [60, 30], "were merged"),
    ],
)
def test_steps_before_and_after_are_reported_and_the_figures_are_final(specs, options, sizes, note):
    frame = blobs(*specs)
    result = xlclust.cluster_table(frame, scale="none", **options)
    clusters, used = result.tables["Clusters"], labels(result) != "Unclustered"
    assert (list(clusters.Size), result.facts["Clusters"]) == (sizes, len(sizes))
    assert note in " ".join(result.notes)
    np.testing.assert_allclose(clusters[["x", "y"]], frame[used].groupby(labels(result)[used]).mean())
    np.testing.assert_allclose(
        result.tables["Rows and Clusters"].Silhouette[used],
        silhouette_samples(frame[used], labels(result)[used].astype(int)),
    )


def old_faithful():
    """Drawn from the two components usually fitted to the geyser's eruptions and waits."""
    random = np.random.default_rng(0)
    return np.concatenate(
        [random.normal((2.04, 54.5), (0.26, 5.8), (97, 2)), random.normal((4.29, 80), (0.41, 6), (175, 2))]
    )


@pytest.mark.parametrize("rows", [datasets.load_iris().data, datasets.load_wine().data, old_faithful()])
def test_well_known_clusters_are_found_real(rows):
    assert xlclust.cluster_table(pd.DataFrame(rows)).facts["Structure"] != "None"


def test_one_cloud_is_called_a_slicing_and_its_clusters_unstable():
    result = xlclust.cluster_table(blobs((0, 0, 1, 300)), k=5)
    assert result.facts["Structure"] == "None"
    assert "convenient slicing" in " ".join(result.sentences)
    assert result.tables["Clusters"].Stability.mean() < 0.8
    assert (xlclust.cluster_table(RUSPINI).tables["Clusters"].Stability > 0.95).all()


def test_a_little_of_the_benchmark():
    found = pd.DataFrame(clustered_sets(12))
    assert found.xlclust.sum() >= max(10, found.Silhouette.sum(), found["Calinski-Harabasz"].sum())
    assert found["Called None"].sum() <= 1
    assert pd.DataFrame(clouds(8))["Called None"].sum() >= 7


@pytest.mark.parametrize(
    "frame",
    [
        RUSPINI.assign(z=2 * RUSPINI.x, w=RUSPINI.x + RUSPINI.y),
        RUSPINI.assign(z=7.1),
        pd.concat([RUSPINI.iloc[[0, 30, 60]]] * 9, ignore_index=True),
        pd.concat([RUSPINI.iloc[[0, 30]]] * 4, ignore_index=True),
        RUSPINI[["x"]],
        RUSPINI.iloc[:3],
        RUSPINI * 1e-30,
        RUSPINI * 1e30,
        pd.DataFrame(np.random.default_rng(0).normal(size=(6, 40))),
        RUSPINI.set_axis(["Cluster ", "size"], axis=1) + 0.5,
    ],
    ids=[
        "collinear",
        "constant",
        "duplicates",
        "two points",
        "one variable",
        "three rows",
        "tiny",
        "huge",
        "wide",
        "our names",
    ],
)
@pytest.mark.parametrize("scale", ["none", "standardize"])
def test_degenerate_tables_give_a_report(frame, scale, tmp_path):
    result = xlclust.cluster_table(frame, scale=scale)
    assert sorted(set(labels(result))) == list(range(1, result.facts["Clusters"] + 1))
    assert (np.diff(result.tables["K-means summary"].WCSS) <= 0).all()
    result.save(tmp_path / "report.xlsx")


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (pd.concat([RUSPINI.iloc[:3]] * 4), {"k": 4}, "only 3 different rows"),
        (RUSPINI * 0, {}, "all the same|are the same"),
        (RUSPINI.iloc[:2], {}, "at least 3"),
        (ARRESTS[["name"]], {}, "no column of numbers|no table"),
        (IRIS.assign(id=[f"n{n}" for n in range(150)]), {"columns": "id"}, "neither numbers nor up to 50 short"),
        (IRIS, {"initial_centers": "1, 2; 3, 4"}, "2 numbers per centre, but there are 4"),
        (IRIS, {"features": "Trend"}, "does not apply"),
    ],
)
def test_what_cannot_be_clustered_gets_one_clear_message(frame, options, message):
    with pytest.raises(xlclust.InputError, match=message):
        xlclust.cluster_table(frame, **options)


def test_equal_rows_get_the_same_representative_in_any_order():
    frame = pd.DataFrame({"Shop": list("dcabefgh"), "x": [1.5] * 4 + [9.5] * 4, "y": [2.5] * 4 + [7.5] * 4})
    for rows in (frame, frame[::-1]):
        assert list(xlclust.cluster_table(rows, k=2).tables["Representatives"].Shop) == ["a", "e"]
