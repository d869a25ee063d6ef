"""The Optimal clusters sheet: the vote, and the reason for the k in use."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests.meaning.reports import (
    ARRESTS_IN_R,
    RUSPINI,
    arrests,
    demand,
    is_marked,
    ring,
    stacked,
    table_report,
)
from tests.workbooks import MONTHS

SHEET = "Optimal clusters"
AT_AN_END = "The consensus lies at an end of the range tried"
RULES = {
    "Highest value": [
        "Calinski-Harabasz",
        "Silhouette",
        "Dunn",
        "Krzanowski-Lai",
        "PBM",
        "Ratkowsky-Lance",
        "Gamma",
        "Tau",
        "Point-biserial",
    ],
    "Lowest value": ["Davies-Bouldin", "C-index", "G+", "McClain-Rao"],
    "Sharpest bend": ["Ball-Hall", "Trace W"],
    "Steepest fall from the k before": ["Hartigan"],
    "First k within one standard error of the next": ["Gap"],
}
METHODS = [method for methods in RULES.values() for method in methods]


def in_r(method):
    return method.lower().replace("+", "_plus").replace("-", "_").replace(" ", "_")


def reason(report):
    return next(line for line in report.lines(SHEET) if line.startswith("The report uses"))


def panel(report):
    return dict(report.table(SHEET, "Points").iloc[:, :2].to_numpy().tolist())


def continuum(count):
    """Items whose growth and season shade evenly from none to much."""
    random, t = np.random.default_rng(0), np.arange(36)
    growth, season = random.normal(0, 0.25, (count, 1)), random.uniform(0, 0.25, (count, 1))
    shapes = np.exp(growth * t / 36 + season * np.cos(2 * np.pi * t / 12) + random.normal(0, 0.1, (count, 36)))
    return pd.DataFrame(np.round(500 * shapes), pd.Index([f"item-{at}" for at in range(count)], name="SKU"), MONTHS)


@pytest.fixture(scope="module")
def voted():
    return arrests(range(2, 9))


def test_each_method_votes_as_in_r_and_shows_its_value_there(voted):
    found = voted.table(SHEET, "Method").set_index("Method")
    assert dict(found["Optimal clusters"]) == {method: ARRESTS_IN_R["best_k"][in_r(method)] for method in METHODS}
    for method, k in found["Optimal clusters"].drop("Gap").items():
        assert found.Value[method] == pytest.approx(ARRESTS_IN_R["partitions"][k - 1]["indices"][in_r(method)])
    assert found.Value["Gap"] == pytest.approx(ARRESTS_IN_R["gap"]["gap"][1], abs=0.05)


def test_every_method_at_every_k_is_rs(voted):
    found = voted.table(SHEET, "Index").set_index("Index")
    for partition in ARRESTS_IN_R["partitions"][1:8]:
        expected = {method: partition["indices"][in_r(method)] for method in METHODS if method != "Gap"}
        assert dict(found[f"k = {partition['k']}"].drop("Gap")) == pytest.approx(expected)
    assert list(found.loc["Gap"].iloc[:8]) == pytest.approx(ARRESTS_IN_R["gap"]["gap"][:8], abs=0.05)


def test_each_rule_is_described_as_it_works(voted):
    expected = {method: rule for rule, methods in RULES.items() for method in methods}
    assert dict(voted.table(SHEET, "Index").set_index("Index").Rule) == expected


def test_only_each_methods_choice_is_marked(voted):
    columns = voted.cells(SHEET, "Index")
    marked = {
        (method.value, heading)
        for heading, cells in columns.items()
        for method, cell in zip(columns["Index"], cells, strict=True)
        if is_marked(cell)
    }
    assert marked == {(method, f"k = {ARRESTS_IN_R['best_k'][in_r(method)]}") for method in METHODS}


def test_the_tally_has_most_votes_first_and_the_smaller_k_on_a_tie(voted):
    assert Counter(ARRESTS_IN_R["best_k"].values()) == {2: 10, 8: 4, 4: 1, 5: 1, 7: 1}
    assert voted.table(SHEET, "Votes").to_numpy().tolist() == [[2, 10], [8, 4], [4, 1], [5, 1], [7, 1]]


def test_a_sentence_names_the_consensus_and_the_runner_up(voted):
    assert "The consensus of the indices is 2 clusters, with 10 votes, and their runner-up is 8, with 4." in reason(
        voted
    )
    assert "The report uses 2 clusters, chosen from 2 to 8." in voted.lines()
    assert "points" not in voted.text()


@pytest.mark.parametrize(("ks", "at_an_end"), [(range(2, 9), False), (range(4, 9), True), (range(2, 5), True)])
def test_a_consensus_at_either_end_of_the_range_is_doubted(ks, at_an_end):
    text = table_report(RUSPINI, k=ks, scale="none").text(SHEET)
    assert "The consensus of the indices is 4 clusters" in text
    assert (AT_AN_END in text) == at_an_end


def test_a_fixed_k_is_put_down_to_the_user_whatever_the_vote():
    assert reason(arrests()).startswith("The report uses 4 clusters. It was set by the user.")
    assert "The consensus of the indices is 2 clusters" in arrests().text(SHEET)


def test_the_panel_shows_every_vote_that_counts(voted):
    found, table = panel(voted), voted.table(SHEET, "Points")
    bic = voted.table(SHEET, "BIC").set_index("Number of clusters").BIC
    assert found.pop("Mixture, best BIC") == (bic >= bic.max() - 6).idxmax()
    assert found.pop("Mixture, first peak") == (bic.diff(-1) >= 0).idxmax()
    members = ("Dunn", "Calinski-Harabasz", "Hartigan", "Krzanowski-Lai", "Silhouette")
    assert found == {method: ARRESTS_IN_R["best_k"][in_r(method)] for method in members}
    points = table.groupby("Choice").Points.sum()
    assert reason(voted).startswith(f"The report uses {points.idxmax()} clusters.")
    assert f"gave it {points.max():g} of {points.sum():g} points" in reason(voted)


def test_the_mixture_finds_the_number_of_bell_shaped_groups():
    rows = stacked(*[ring(0, 0, 5, radius=10)] * 40) + np.random.default_rng(0).normal(size=(200, 2))
    assert panel(table_report(rows))["Mixture, best BIC"] == 5


def test_the_reason_says_what_k_was_before_tidying():
    report = table_report(stacked(ring(0, 0, 12), ring(3, 0, 10), ring(50, 0, 8)), k=3, scale="none", merge=2)
    assert reason(report).startswith(
        "The report uses 2 clusters. It was set by the user. That was 3, "
        "before the steps that the Summary's notes list."
    )


def test_the_automatic_model_gives_its_own_reason():
    assert reason(demand()).startswith("The report uses 3 clusters. The Automatic model weighed")
