"""The automatic scale and the Profiles, on tables like a business's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

import xlclust
from tests.benchmarks.simulated import segments
from tests.meaning.reports import table_report


@pytest.fixture(scope="module")
def customers():
    """200 small and 100 large ones. The large mostly stay, and are mostly in the North."""
    random, large = np.random.default_rng(0), np.repeat([0, 1], [200, 100])
    return pd.DataFrame(
        {
            "Customer": [f"C{number}" for number in range(300)],
            "Region": np.where(random.random(300) < 0.2 + 0.6 * large, "North", "South"),
            "Left": (random.random(300) < 0.5 - 0.45 * large).astype(int),
            "Spend": np.exp(random.normal(5 + 3 * large, 0.5)),
            "Units": np.exp(random.normal(2 + 3 * large, 0.5)),
            "Age": random.normal(40 + 15 * large, 4),
        }
    )


@pytest.fixture(scope="module")
def report(customers):
    return table_report(customers)


def labels(result):
    return result.tables["Rows and Clusters"].Cluster


def test_skewed_amounts_are_compared_by_logarithms_and_a_flag_not_at_all(report):
    assert list(report.labels) == [1] * 200 + [2] * 100
    assert "The rows were compared on Spend, Units and Age." in report.lines()
    assert "Logarithms were taken of the heavily skewed Spend and Units." in report.lines()
    assert report.tables["Overview"].Representative.str.startswith("C").all()


def test_a_flag_that_is_named_is_clustered(customers):
    result = xlclust.cluster_table(customers, columns=["Left", "Age", "Spend"], k=2)
    assert list(result.tables["Scaled centers"].columns[2:]) == ["Left", "Age", "Spend"]


def test_centres_are_in_the_users_units(report, customers):
    np.testing.assert_allclose(report.tables["Clusters"].Spend, customers.Spend.groupby(report.labels).mean())


def test_the_profiles_are_those_of_pandas(report, customers):
    found, groups = report.table("Profiles", "All").set_index("Column"), customers.groupby(report.labels)
    expected = {
        "Spend: mean": [customers.Spend.mean(), *groups.Spend.mean()],
        "Units: median": [customers.Units.median(), *groups.Units.median()],
        "Spend: share of the total": [1, *groups.Spend.sum() / customers.Spend.sum()],
        "Left: share 1": [customers.Left.mean(), *groups.Left.mean()],
        "Region: share North": [
            each.eq("North").mean() for each in (customers.Region, *dict(list(groups.Region)).values())
        ],
    }
    for label, values in expected.items():
        assert list(found.loc[label]) == pytest.approx(values), label


def test_the_categories_after_the_commonest_twelve_share_one_row(customers):
    """Twelve towns have 23 customers each. Three villages have 8 each: 6 of the small ones, and 18 of the large."""
    towns = [f"Town {number % 12}" for number in range(276)]
    villages = [f"Village {number % 3}" for number in range(24)]
    data = customers.assign(Place=villages[:6] + towns + villages[6:])
    found = table_report(data, k=2).table("Profiles", "All").set_index("Column").filter(like="Place: share", axis=0)
    assert len(found) == 13
    assert list(found.loc["Place: share of the 3 others"]) == pytest.approx([24 / 300, 6 / 200, 18 / 100])
    assert list(found.sum()) == pytest.approx([1, 1, 1])


def shade_of(cell):
    """The colour at the end of the cell's colour scale towards which its value lies."""
    (scale,) = [each.rules[0].colorScale for each in cell.parent.conditional_formatting if cell.coordinate in each]
    _, middle, _ = scale.cfvo
    low, _, high = scale.color
    end = high if cell.value > float(middle.val) else low
    red, green, blue = bytes.fromhex(end.rgb[2:])
    if red > green > blue:
        return "orange"
    return "blue" if blue > green > red else end.rgb


@pytest.mark.parametrize(
    ("label", "shades"),
    [
        ("Rows clustered", ["orange", "blue"]),
        ("Spend: mean", ["blue", "orange"]),
        ("Spend: share of the total", ["blue", "orange"]),
        ("Left: share 1", ["orange", "blue"]),
        ("Customer: different values", ["orange", "blue"]),
    ],
)
def test_the_profiles_are_orange_above_the_rest_and_blue_below(report, label, shades):
    (row,) = [row for row in report.book["Profiles"].iter_rows() if row[0].value == label]
    assert [shade_of(cell) for cell in row[2:4]] == shades
    assert "Orange is above the rest, and blue below." in report.text("Profiles")


def test_the_distance_between_centres_is_in_scaled_units(report):
    first, second = report.tables["Scaled centers"].iloc[:, 2:].to_numpy()
    assert list(report.tables["Center distances"]["To 1"]) == pytest.approx([0, np.linalg.norm(first - second)])


def test_a_row_that_is_skipped_for_a_blank_stays_out_but_has_its_nearest_cluster(customers):
    data = customers.copy()
    data.loc[[0, 299], "Units"] = np.nan
    rows = xlclust.cluster_table(data, k=2, missing="skip").tables["Rows and Clusters"]
    assert rows.loc[[0, 299], ["Cluster", "Nearest cluster"]].to_numpy().tolist() == [
        ["Unclustered", 1],
        ["Unclustered", 2],
    ]


def test_an_update_on_the_same_rows_gives_the_same_numbers(customers):
    data = customers.copy()
    data.loc[5, "Age"] = 400
    first = table_report(data, k=2)
    assert (first.facts["Rows set aside"], first.facts["Rows skipped"]) == (1, 0)
    pd.testing.assert_frame_equal(first.updated(data).tables["Rows and Clusters"], first.tables["Rows and Clusters"])


@pytest.mark.parametrize(("load", "row", "column"), [(load_iris, 10, 1), (load_iris, 120, 2), (load_wine, 70, 12)])
def test_a_value_ten_times_too_large_is_named_and_moves_no_other_row(load, row, column):
    clean = load(as_frame=True).data
    slipped = clean.copy()
    slipped.iloc[row, column] *= 10
    result = xlclust.cluster_table(slipped)
    assert list(labels(result).drop(row)) == list(labels(xlclust.cluster_table(clean)).drop(row))
    assert any(f"Row {row + 2}, for {clean.columns[column]}" in note for note in result.notes)


@pytest.mark.parametrize("age", [400, -400])
def test_a_row_set_aside_is_blamed_on_its_strangest_value_whether_high_or_low(customers, age):
    data = customers.copy()
    data.loc[5, "Age"] = age
    note = xlclust.cluster_table(data, k=2).tables["Rows and Clusters"].Note[5]
    assert note == f"Set aside as far from every other row, above all in Age ({age})."


def test_standardize_keeps_every_row_and_takes_no_logarithm(customers):
    columns = customers[["Spend", "Age"]].assign(Age=[400, *customers.Age[1:]])
    scaled = xlclust.cluster_table(columns, k=2, scale="standardize").tables["Rows at every k"]
    np.testing.assert_allclose(scaled[["Scaled Spend", "Scaled Age"]], (columns - columns.mean()) / columns.std())


def test_log_normal_segments_are_found():
    def score(rows, truth):
        return adjusted_rand_score(truth, labels(xlclust.cluster_table(pd.DataFrame(rows).add_prefix("x"))).map(str))

    assert np.mean([score(*segments(seed)) for seed in range(2000, 2004)]) > 0.9


def test_one_giant_gets_no_cluster_to_itself():
    shops = pd.DataFrame(np.random.default_rng(0).normal(50, 8, (50, 3)), columns=["Weight", "Height", "Price"])
    shops.loc[50] = 52, 49, 1e6
    found = labels(xlclust.cluster_table(shops))
    assert found[50] == "Unclustered"
    assert found[:50].value_counts().min() >= 2


def test_ten_rows_get_at_most_five_clusters():
    assert labels(xlclust.cluster_table(pd.DataFrame({"x": [1, 2, 3.1, 4, 5.2, 6, 7.3, 8, 9, 10.4]}))).max() <= 5
