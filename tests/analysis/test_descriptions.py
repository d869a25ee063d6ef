"""What is picked to describe a cluster, and in which order, on numbers small enough to check by hand."""

from types import SimpleNamespace as Given

import numpy as np
import pytest

from xlclust.analysis.attributes import explaining
from xlclust.analysis.profiles import of_columns
from xlclust.analysis.rules import Term, rules_for
from xlclust.analysis.table_modeller import in_order_of_value


def cells(values):
    return np.array(list(values), dtype=object)


def with_strays(count):
    """Three brands of 20, each in a cluster of its own but for so many of the first."""
    labels = np.repeat([0, 1, 2], 20)
    labels[:count] = 1
    return labels


BRANDS = cells("a" * 20 + "b" * 20 + "c" * 20)


def test_of_several_columns_the_one_that_fits_best_explains_the_clusters():
    columns = {"Zone": cells("a" * 23 + "b" * 17 + "c" * 20), "Brand": BRANDS, "Buyer": cells("abc" * 20)}
    name, _, hits, count = explaining(columns, np.arange(60), with_strays(0))
    assert (name, hits, count) == ("Brand", 60, 60)


def test_a_finer_column_gives_the_cluster_and_a_coarser_one_is_given_by_it():
    sixths, rows = np.repeat(np.arange(6), 10), np.arange(60)
    assert explaining({"Line": cells(map(str, sixths))}, rows, sixths // 2) == ("Line", True, 60, 60)
    assert explaining({"Brand": BRANDS}, rows, sixths) == ("Brand", False, 60, 60)


@pytest.mark.parametrize(("strays", "found"), [(13, ("Brand", False, 47, 60)), (14, None)])
def test_a_column_must_save_three_fifths_of_the_wrong_guesses(strays, found):
    """A blind guess at the brand is wrong 40 times, and one hit in each cluster is luck: (47 - 3 - 20) / 40."""
    labels = with_strays(0)
    labels[:7] = 1
    labels[40 : 40 + strays - 7] = 1
    assert explaining({"Brand": BRANDS}, np.arange(60), labels) == found


def test_only_the_clustered_items_that_have_a_value_are_counted():
    column = cells(["c"] * 5 + [None, None, *BRANDS[2:]])
    assert explaining({"Brand": column}, np.arange(5, 65), with_strays(0))[2:] == (58, 58)


def test_a_column_with_a_value_for_each_item_explains_nothing():
    assert explaining({"Code": cells(map(str, range(60)))}, np.arange(60), with_strays(0)) is None


def profiles(column, labels):
    clustering = Given(rows=np.arange(len(labels)), fit=Given(labels=np.array(labels), k=2))
    return {each.label: list(each.values) for each in of_columns({"It": column}, clustering, clustered=())}


def test_a_missing_number_is_in_no_mean_median_or_total():
    assert profiles(np.array([10, 20, 90, np.nan, 30, 50]), [0, 0, 0, 1, 1, 1]) == {
        "It: mean": [40, 40, 40],
        "It: median": [30, 20, 40],
        "It: share of the total": [1, 0.6, 0.4],
    }


@pytest.mark.parametrize(("loss", "shown"), [(-3.9, True), (-4.1, False)])
def test_a_total_is_shared_out_only_if_less_than_half_of_it_cancels(loss, shown):
    """With gains of 12 and a loss of 4, the net 8 is half of 16."""
    assert ("It: share of the total" in profiles(np.array([2.5, 4, 5.5, loss]), [0, 0, 1, 1])) == shown


def test_categories_come_commonest_first_and_then_by_name_with_the_empty_among_them():
    found = profiles(cells(["z", "z", "z", "b", None, None, "a", "z"]), [0] * 4 + [1] * 4)
    assert list(found.items()) == [
        ("It: share z", [4 / 8, 3 / 4, 1 / 4]),
        ("It: share empty", [2 / 8, 0, 2 / 4]),
        ("It: share a", [1 / 8, 0, 1 / 4]),
        ("It: share b", [1 / 8, 1 / 4, 0]),
    ]


def test_names_are_counted_once_in_each_cluster_that_has_them():
    names = cells([*"abcdefghijklmnop", *"aab"])
    assert profiles(names, [0] * 12 + [1] * 7) == {"It: different values": [16, 12, 6]}


def test_a_rule_finds_the_telling_column_among_many_whatever_its_units_and_direction():
    labels = np.repeat([0, 1], [30, 20])
    noise = np.random.default_rng(0).normal(0, 1000, (25, 50))
    terms = [
        *(Term(f"Noise {number}", values) for number, values in enumerate(noise)),
        Term("Margin", labels / 10, True),
    ]
    low, high = rules_for(terms, labels, 2, seed=0)
    assert low.text.startswith("Margin under ")
    assert high.text.startswith("Margin at least ")
    assert 0 < float(high.text.split()[-1].removesuffix("%")) <= 10
    assert (low.covers, low.precision, high.covers, high.precision) == (1, 1, 1, 1)


def test_rows_are_ordered_as_python_sorts_them():
    values = np.random.default_rng(0).integers(-2, 2, (200, 4)).astype(float)
    assert list(in_order_of_value(values)) == sorted(range(200), key=lambda row: values[row].tolist())
