"""Update: the Changes sheet, its counts, and the three reasons to rebuild."""

import numpy as np
import pandas as pd
import pytest

from tests.meaning.reports import demand, ring, stacked, table_report, uneven_demand
from tests.workbooks import summary_facts

FITS = "The model still fits."
REBUILD = "The model no longer fits, and should be rebuilt: "
FARTHER = REBUILD + "members lie much farther from their centres than when it was built."
TIGHTER = REBUILD + "a fresh fit gives much tighter clusters."


def shops(sizes=(60, 40), mean_square=1.0, shift=0.0):
    """Two rings of named rows, the larger at x = 0 and the smaller at x = 50."""
    radius = np.sqrt(mean_square)
    frame = stacked(ring(shift, 0, sizes[0], radius), ring(50 + shift, 0, sizes[1], radius))
    return frame.assign(shop=[f"{side}{at}" for side, size in zip("ab", sizes, strict=True) for at in range(size)])


def moving(frame, *names):
    """The named rows go over to the other ring."""
    return frame.assign(x=frame.x + frame.shop.isin(names) * np.where(frame.x < 25, 50, -50))


def sentence(report):
    return next(line for line in report.lines() if line.startswith("This is an update on the saved model."))


def assert_verdict(report, verdict):
    assert sentence(report).endswith(f". {verdict}")
    assert report.facts["Model still fits"] == ("Yes" if verdict == FITS else "No")


def changes(report, key):
    table = report.table("Changes", key).query("Change in ('Moved', 'Arrived', 'Left')").iloc[:, :6].astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


@pytest.fixture(scope="module")
def model():
    return table_report(shops(), k=2, scale="none", starts=3, missing="skip")


@pytest.fixture(scope="module")
def changed(model):
    frame = moving(shops(), "a1", "a2", "b3").query("shop != 'b7'")
    frame.loc[frame.shop == "a9", "y"] = np.nan
    return model.updated(stacked(frame, pd.DataFrame({"x": [50.5, 0.5], "y": 0.5, "shop": ["east", "west"]})))


def test_changes_lists_who_moved_arrived_and_left_with_the_cluster_before_and_after(changed):
    assert changes(changed, "Row name") == [
        ["a1", "Moved", 1, 2, "Low x", "High x"],
        ["a2", "Moved", 1, 2, "Low x", "High x"],
        ["a9", "Moved", 1, "Unclustered", "Low x", "Unclustered"],
        ["b3", "Moved", 2, 1, "High x", "Low x"],
        ["east", "Arrived", None, 2, None, "High x"],
        ["west", "Arrived", None, 1, None, "Low x"],
        ["b7", "Left", 2, None, "High x", None],
    ]


def test_the_sentence_counts_the_changes(changed):
    assert sentence(changed) == (
        f"This is an update on the saved model. Since the last run 4 rows moved, 2 arrived and 1 left. {FITS}"
    )


def test_changes_are_counted_since_the_last_run_and_not_the_first(changed):
    assert changes(changed.updated(moving(changed.data, "a1")), "Row name") == [
        ["a1", "Moved", 2, 1, "High x", "Low x"]
    ]


def test_the_cause_of_a_move_is_the_variable_that_drew_that_row_over():
    """The centres are (0, 0) and (50, 30). At (20, 45), x is still nearer the first, and y alone decides."""
    frame = shops()
    frame.loc[frame.x > 25, "y"] += 30
    first = table_report(frame, k=2, scale="none", starts=3)
    later = frame.set_index("shop")
    later.loc[["a1", "a2", "b1", "b2"]] = [[20, 45], [48, 5], [30, -15], [2, 25]]
    causes = first.updated(later.reset_index()).tables["Changes"].set_index("Row name").Cause
    assert dict(causes) == {
        "a1": "Chiefly its higher y.",
        "a2": "Chiefly its higher x.",
        "b1": "Chiefly its lower y.",
        "b2": "Chiefly its lower x.",
    }


def test_a_series_that_turns_intermittent_has_moved():
    frame = uneven_demand().drop(["growing-0", "seasonal-0"])
    frame.loc["steady-1"] = [9, 0, 0] * 12
    report = demand().updated(frame)
    growing, steady, seasonal = demand().tables["Clusters"].Name
    assert changes(report, "Time Series") == [
        ["steady-1", "Moved", 2, "Intermittent", steady, "Sells now and then"],
        ["growing-0", "Left", 1, None, growing, None],
        ["seasonal-0", "Left", 3, None, seasonal, None],
    ]
    assert "Since the last run 1 series moved, 0 arrived and 2 left." in sentence(report)


def test_rows_without_names_get_no_counts_and_a_note(model, changed):
    report = model.updated(shops().drop(columns="shop"))
    assert sentence(report) == f"This is an update on the saved model. {FITS}"
    assert report.tables["Changes"].empty
    note = "No column names each row, so Changes cannot say which rows moved."
    assert (note in report.notes, note in changed.notes) == (True, False)


def test_a_first_run_passes_no_verdict(model):
    assert "Model still fits" not in model.facts
    assert "update" not in model.text()


@pytest.mark.parametrize(("times", "verdict"), [(0.2, FITS), (1.48, FITS), (1.52, FARTHER)])
def test_a_mean_square_over_1_5_times_the_first_calls_for_a_rebuild(model, times, verdict):
    assert_verdict(model.updated(shops(sizes=(45, 30), mean_square=times)), verdict)


def test_slow_growth_in_spread_is_measured_from_the_first_run(model):
    assert_verdict(model.updated(shops(mean_square=1.3)).updated(shops(mean_square=1.6)), FARTHER)


@pytest.mark.parametrize(("count", "verdict"), [(25, FITS), (26, REBUILD + "26% changed cluster at once.")])
def test_over_a_quarter_moving_at_once_calls_for_a_rebuild(model, count, verdict):
    assert_verdict(model.updated(moving(shops(), *(f"a{2 * at}" for at in range(count)))), verdict)


def test_the_share_that_moved_is_of_the_rows_in_both_runs(model):
    """20 rows leave and 40 arrive, and 24 of the 80 that stay move."""
    frame = moving(shops(sizes=(100, 20)), *(f"a{2 * at}" for at in range(24)))
    assert_verdict(model.updated(frame), REBUILD + "30% changed cluster at once.")


@pytest.mark.parametrize(("times", "verdict"), [(1.28, FITS), (1.32, TIGHTER)])
def test_a_spread_over_1_3_times_a_fresh_fits_calls_for_a_rebuild(model, times, verdict):
    """A fresh fit would follow the rings, which are tighter than at first and have shifted."""
    assert_verdict(model.updated(shops(mean_square=0.5, shift=np.sqrt(0.5 * (times - 1)))), verdict)


@pytest.mark.parametrize(("sizes", "verdict"), [((20, 19), FITS), ((20, 20), TIGHTER)])
def test_a_fresh_fit_counts_only_with_twenty_rows_to_a_cluster(model, sizes, verdict):
    assert_verdict(model.updated(shops(sizes, mean_square=0.5, shift=0.7)), verdict)


@pytest.mark.parametrize("how", [{"merge": 1}, {"split": 9}, {"dissolve": 1}, {"initial_centers": "0, 0; 50, 0"}])
def test_a_model_that_was_no_plain_fit_is_not_held_to_a_fresh_one(how):
    report = table_report(shops(), k=2, scale="none", starts=3, **how).updated(shops(mean_square=0.5, shift=0.7))
    assert report.facts["Model still fits"] == "Yes"


def test_an_update_measures_from_the_saved_centres_in_the_saved_scale():
    first, later = shops(), shops(sizes=(10, 30), shift=3)
    report = table_report(first, k=2, initial_centers="0, 0; 50, 0").updated(later)
    offsets = later[["x", "y"]] - np.repeat([[0, 0], [50, 0]], [10, 30], axis=0)
    expected = np.linalg.norm(offsets / first[["x", "y"]].std(), axis=1)
    np.testing.assert_allclose(report.tables["Rows and Clusters"]["Distance to center"], expected)
    assert report.tables["Overview"][["Name", "Members"]].to_numpy().tolist() == [["Low x", 10], ["High x", 30]]
    assert list(report.tables["Clusters"].x) == pytest.approx([3, 53])
    assert "The report uses 2 clusters. They are the saved model's." in report.text("Optimal clusters")


@pytest.mark.parametrize(("distance", "cluster"), [("euclidean", 2), ("manhattan", 1)])
def test_the_nearest_saved_centre_is_by_the_models_distance(distance, cluster):
    """From (0, 0) and (10, 20), the point (30, 2) is 30.1 and 26.9 in a straight line, but 32 and 38 by blocks."""
    first = stacked(ring(0, 0, 12, 0.1), ring(10, 20, 8, 0.1))
    report = table_report(first, k=2, scale="none", starts=3, distance=distance)
    assert report.updated(stacked(first, pd.DataFrame({"x": [30.0], "y": [2.0]}))).labels.iloc[-1] == cluster


def test_a_cluster_left_empty_is_listed_but_not_counted_in_the_headline():
    rings = ring(0, 0, 12), ring(50, 0, 10), ring(0, 50, 8)
    report = table_report(stacked(*rings), k=3).updated(stacked(rings[0], rings[2]))
    assert report.lines()[0] == "20 rows in 2 clusters"
    overview = report.tables["Overview"]
    assert list(overview.Members) == [12, 0, 8]
    assert list(overview.Representative.isna()) == [False, True, False]
    plot = report.charts("Clusters")[0]
    assert plot.legend_entries == [f"1. {overview.Name[0]}", f"3. {overview.Name[2]}"]


def test_the_spread_that_later_runs_are_held_to_is_the_mean_squared_distance():
    squares = demand().tables["Time Series and Clusters"]["Distance to center"].dropna() ** 2
    assert summary_facts(demand().book, "Model")["Mean squared distance"] == pytest.approx(squares.mean())


def test_the_variation_explained_after_an_update_is_by_the_saved_centres(model):
    """The variance is 600 between the rings and 1 within them, and each ring lies 10 from its centre."""
    assert f"They explain {1 - 101 / 601:.0%} of the variation" in model.updated(shops(shift=10)).text()


def test_both_cluster_columns_of_changes_have_the_clusters_colours(changed):
    colours = {cell.value: cell.fill.fgColor.rgb for cell in changed.cells("Clusters", "Size")["Cluster"]}
    columns = changed.cells("Changes", "Change")
    for cell in (*columns["Previous cluster"], *columns["Cluster"]):
        if cell.value in colours:
            assert cell.fill.fgColor.rgb == colours[cell.value]
        else:
            assert cell.fill.fgColor.rgb not in colours.values()
