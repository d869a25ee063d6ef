"""A rebuild fits afresh, but keeps what still serves."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import xlclust
from tests.meaning.reports import blob, stacked
from tests.workbooks import by_series, ordinary_demand


def of_sizes(steady, growing, seasonal, seed=0):
    frame, sizes = ordinary_demand(each=40, seed=seed), {"steady": steady, "growing": growing, "seasonal": seasonal}
    return frame.loc[[f"{kind}-{number}" for kind, size in sizes.items() for number in range(size)]]


def numbers(result):
    clusters = by_series(result).Cluster
    return clusters.groupby(clusters.index.str.split("-").str[0]).agg(set).to_dict()


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    result = xlclust.cluster_demand(of_sizes(30, 20, 10))
    assert numbers(result) == {"steady": {1}, "growing": {2}, "seasonal": {3}}
    return result, result.save(tmp_path_factory.mktemp("rebuild") / "earlier.xlsx")


def test_it_keeps_features_and_numbers_though_the_sizes_changed_and_says_so(earlier):
    data = of_sizes(15, 20, 35, seed=1)
    rebuilt = xlclust.cluster_demand(data, previous=earlier[1], rebuild=True)
    assert numbers(xlclust.cluster_demand(data))["seasonal"] == {1}
    assert numbers(rebuilt) == numbers(earlier[0])
    assert list(rebuilt.tables["Scaled centers"]) == list(earlier[0].tables["Scaled centers"])
    assert "It kept the earlier features" in " ".join(rebuilt.sentences)
    assert "Model still fits" not in rebuilt.facts
    centres = rebuilt.tables["Scaled centers"].iloc[:, 2:]
    np.testing.assert_allclose([15, 20, 35] @ centres, 0, atol=1e-9)  # so they are this data's, not the saved ones


def test_a_new_kind_of_demand_is_clearly_better_told_apart_and_takes_the_next_number(earlier):
    spiky = of_sizes(40, 0, 0, seed=2).rename(index=lambda name: name.replace("steady", "spiky"))
    for row in range(40):
        spiky.iloc[row, [row % 17, 19 + row % 13]] *= 4
    rebuilt = xlclust.cluster_demand(pd.concat([of_sizes(30, 20, 10), spiky]), previous=earlier[1], rebuild=True)
    assert numbers(rebuilt) == numbers(earlier[0]) | {"spiky": {4}}
    assert "A fresh choice was clearly better, so it has 4 clusters in place of the earlier 3" in " ".join(
        rebuilt.sentences
    )
    assert set(rebuilt.tables["Changes"].Change) == {"Arrived", "ABC"}


def test_what_the_user_sets_wins_over_memory(earlier):
    rebuilt = xlclust.cluster_demand(of_sizes(30, 20, 10), previous=earlier[1], rebuild=True, features="Trend", k=2)
    assert (list(rebuilt.tables["Feature Importance"].Feature), rebuilt.facts["Clusters"]) == (["Trend"], 2)
    assert numbers(rebuilt)["growing"] == {2}
    assert "The settings changed" in " ".join(rebuilt.sentences)


def test_a_model_that_does_not_apply_is_not_called_worse(earlier):
    rebuilt = xlclust.cluster_demand(of_sizes(30, 20, 10).iloc[:, -18:], previous=earlier[1], rebuild=True)
    said = " ".join(rebuilt.sentences)
    assert "The earlier model could not be applied to this data, so it has" in said
    assert "clearly better" not in said


def test_a_cluster_that_has_emptied_is_given_as_the_reason(earlier):
    said = " ".join(xlclust.cluster_demand(of_sizes(30, 20, 0), previous=earlier[1], rebuild=True).sentences)
    assert "An earlier cluster has few members left, or none, so it has 2 clusters in place of the earlier 3" in said


def test_the_summary_says_who_chose_the_features(earlier):
    data = of_sizes(30, 20, 10)
    reasons = {
        "the features that divide this range best.": earlier[0],
        "as the user chose.": xlclust.cluster_demand(data, features="Trend", k=2),
        "those of the saved model.": xlclust.cluster_demand(data, previous=earlier[1]),
    }
    for reason, result in reasons.items():
        assert [each.partition(": ")[2] for each in result.sentences if "were compared on" in each] == [reason]


def test_a_name_and_a_treatment_of_the_users_own_survive(earlier, tmp_path):
    book = openpyxl.load_workbook(earlier[1])
    (row,) = (row for row in book["Model"].iter_rows() if row[0].value == 1 and row[1].value == "Steady")
    row[1].value, row[2].value = "Core range", "Leave alone."
    book.save(tmp_path / "reworded.xlsx")
    rebuilt = xlclust.cluster_demand(of_sizes(30, 20, 10, seed=1), previous=tmp_path / "reworded.xlsx", rebuild=True)
    assert list(rebuilt.tables["Overview"].iloc[0][["Name", "Suggested treatment"]]) == ["Core range", "Leave alone."]


def test_a_model_of_other_series_is_not_kept(earlier):
    other = of_sizes(10, 20, 30).rename(index="{} B".format)
    rebuilt = xlclust.cluster_demand(other, previous=earlier[1], rebuild=True)
    assert numbers(rebuilt)["seasonal"] == {1}
    assert "The earlier model is of other series, so nothing was kept from it." in rebuilt.notes


def test_a_table_keeps_its_numbers_too(tmp_path):
    first = xlclust.cluster_table(stacked(blob(0, 0, 40), blob(20, 20, 20))).save(tmp_path / "first.xlsx")
    rebuilt = xlclust.cluster_table(stacked(blob(0, 0, 20), blob(20, 20, 50)), previous=first, rebuild=True)
    assert list(rebuilt.tables["Rows and Clusters"].Cluster) == [1] * 20 + [2] * 50


def test_it_needs_a_model():
    with pytest.raises(xlclust.InputError, match="needs a model to start from"):
        xlclust.cluster_demand(ordinary_demand(), rebuild=True)


def test_an_update_says_when_a_name_no_longer_holds(earlier):
    data = of_sizes(30, 20, 10)
    assert not [note for note in xlclust.cluster_demand(data, previous=earlier[1]).notes if "no longer" in note]
    growing = data.index.str.startswith("growing")
    data.loc[growing, data.columns[24:]] = data.loc[growing].iloc[:, 12:24].mean(axis=1).round().to_numpy()[:, None]
    notes = xlclust.cluster_demand(data, previous=earlier[1]).notes
    assert any(note.startswith("Cluster 2 is no longer growing") for note in notes), notes
