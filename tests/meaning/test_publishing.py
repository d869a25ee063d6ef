"""What an analyst takes away: the dendrogram, the methods paragraph and the scaler."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import xlclust
from tests.meaning.reports import ARRESTS, SCALED_CRIMES, arrests, table_report
from tests.meaning.surveys import customers, in_words, ratings, rows_of
from tests.workbooks import ordinary_demand
from xlclust.cli import main


def untidy():
    """With an identifier, a skewed amount, answers in words, an empty cell, a code for one, and a slip in row 9."""
    table, _ = customers(120)
    table = table.assign(Spend=np.exp(table.Visits / 8), Happy=in_words(ratings()[0]).iloc[:, 0], ID=np.arange(120))
    table.loc[3, "Basket"] = np.nan
    table.loc[5, "Points"] = -999
    table.loc[9, "Distance"] = 1234
    return table


def test_the_dendrogram_has_the_last_joins_of_wards_tree_and_thirty_leaves():
    (chart,) = arrests().charts("Optimal clusters")
    *branches, leaves = chart.series
    heights = np.concatenate([series.y for series in branches])
    joins = hierarchy.linkage(SCALED_CRIMES, "ward")[-29:, 2]
    np.testing.assert_allclose(np.unique(heights[heights > 0]), joins)
    assert leaves.x == list(range(1, 31))
    assert chart.legend_entries == [f"{n}. {name}" for n, name in enumerate(arrests().tables["Overview"].Name, 1)]


def test_each_clusters_colour_lies_over_its_own_rows():
    report = table_report(customers()[0].iloc[:-30], k=3)
    branches = report.charts("Optimal clusters")[0].series
    tree = report.result.analysis.clustering.ward_tree
    for series, members in zip(branches, report.tables["Overview"].Members, strict=False):
        feet = [x for x, y in zip(series.x, series.y, strict=True) if y == 0]
        assert sum(tree.leaves[int(foot) - 1].size for foot in feet) == members


def test_the_agreement_is_scikit_learns():
    groups = AgglomerativeClustering(4, linkage="ward").fit_predict(SCALED_CRIMES)
    alike = pd.crosstab(groups, arrests().labels).max(axis=1).sum() / 50
    text = arrests().text("Optimal clusters")
    assert f"{alike:.0%} of the rows" in text
    assert f"adjusted Rand index is {adjusted_rand_score(groups, arrests().labels):.2f}" in text


def test_the_methods_say_what_this_run_did_and_cite_just_that():
    report = table_report(untidy(), algorithm="lloyd", starts=7, seed=4)
    methods = report.result.methods
    assert methods in report.lines()
    for fact in (
        "Of 120 rows, we clustered 119 on 6 variables",
        '(-999 in "Points") were treated as missing',
        "Ordered answers in words (Happy)",
        "Missing values in 2 rows were imputed",
        "Skewed amounts (Spend)",
        "We set aside 1 row",
        "Lloyd's algorithm",
        "best of 7 starts",
        "k = 3, was chosen from 2 to 10",
        f"xlclust {xlclust.__version__}, with seed 4",
    ):
        assert fact in methods
    text, references = methods.split(" References: ")
    assert sorted(re.findall(r" (\d{4})\)", text)) == sorted(re.findall(r"\((\d{4})\)", references))
    assert "Hartigan, J." not in references


def test_the_methods_claim_no_step_that_was_not_taken():
    methods = xlclust.cluster_table(ARRESTS, k=4, scale="none", distance="manhattan").methods
    assert "k = 4, was set beforehand" in methods
    assert "not scaled" in methods
    assert "k-medians" in methods
    assert not re.search("imputed|logarithm|set aside|BIC|Euclidean", methods)
    assert "nearest of the 4 centres of a saved model" in arrests().updated(ARRESTS).result.methods


def test_demand_has_its_methods_too():
    result = xlclust.cluster_demand(ordinary_demand(), features=["Trend", "Mean"], k=3)
    assert "compared on Trend and Mean" in result.methods
    assert "k = 3, was set beforehand" in result.methods


def test_the_scaler_gives_the_values_and_the_clusters_of_the_report():
    table = untidy()
    result = xlclust.cluster_table(table, k=3)
    scaler = xlclust.Scaler()
    scaled = scaler.fit_transform(table)
    expected = result.tables["Rows at every k"][[f"Scaled {name}" for name in scaler.get_feature_names_out()]]
    assert list(np.flatnonzero(~scaler.kept_)) == [9]
    np.testing.assert_allclose(scaled[scaler.kept_], expected)
    np.testing.assert_allclose(scaler.transform(table), scaled)
    labels = make_pipeline(clone(scaler), xlclust.KMeans(3)).fit_predict(table)
    assert adjusted_rand_score(np.delete(labels, 9), rows_of(result).Cluster.drop(9).astype(int)) == 1


@pytest.mark.parametrize("row", [0, 3, 5, 9])
def test_the_scaler_transforms_one_row_as_it_does_among_all(row):
    scaler = xlclust.Scaler().fit(untidy())
    np.testing.assert_allclose(scaler.transform(untidy().loc[[row]])[0], scaler.transform(untidy())[row])


def test_the_scaler_takes_an_array():
    rows = ARRESTS.drop(columns="name").to_numpy()
    np.testing.assert_allclose(xlclust.Scaler(scale="standardize").fit(rows).transform(rows), SCALED_CRIMES)


def test_the_first_page_and_the_command_give_the_structure_the_names_and_the_rules(tmp_path, capsys):
    table, _ = customers()
    table.to_csv(tmp_path / "customers.csv", index=False)
    assert main(["table", str(tmp_path / "customers.csv")]) == 0
    printed = capsys.readouterr().out.splitlines()
    report = table_report(table)
    assert printed[1] == report.lines()[1]
    assert printed[1].startswith(f"Structure: {report.facts['Structure']}.")
    rules = report.tables["Rules"]
    assert printed[2:5] == [f"{n}. {name} (50 rows): {rule}" for n, name, rule in rules.iloc[:, :3].to_numpy()]
    assert list(report.table("Summary", "Members").Rule) == list(rules.Rule)


def test_rows_set_aside_get_one_line():
    table, _ = customers(300)
    table.loc[[10, 20, 30, 40], "Points"] = [5000, 12000, 21000, 43000]
    (line,) = [line for line in table_report(table, k=3).lines() if line.startswith("Set aside")]
    assert f"Row 12 ({table.Customer[10]}), for Points (5,000); " in line
    assert line.endswith("and 1 more, which the Note column marks.")


def test_a_loose_rule_on_the_first_page_says_how_loose_it_is():
    cloud = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 12))).add_prefix("x")
    tables = xlclust.cluster_table(cloud, k=3).tables
    rule = tables["Rules"].iloc[0]
    assert rule.Precision < 0.75
    assert tables["Overview"].Rule[0] == f"{rule.Rule} (but only {rule.Precision:.0%} of such rows are members)"


def test_the_methods_and_the_dendrogram_tell_plain_groups_from_a_cloud():
    groups = table_report(customers()[0], k=3)
    cloud = table_report(pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8))).add_prefix("x"), k=5)
    assert "clustered clearly better than 30 simulated single clouds" in groups.result.methods
    assert "clustered no better than 30 simulated single clouds" in cloud.result.methods
    assert "agrees with the clusters closely" in groups.text("Optimal clusters")
    assert "agrees with the clusters only loosely" in cloud.text("Optimal clusters")
