"""Optimal clusters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xlclust.analysis import Analysis, DemandAnalysis, TableAnalysis
from xlclust.kmeans.indices import INDICES
from xlclust.kmeans.study import Study
from xlclust.kmeans.weighted_vote import POINTS
from xlclust.report import cluster_charts, dendrogram
from xlclust.report.columns import Column, family
from xlclust.report.contents import Contents
from xlclust.report.narrative import on_the_number
from xlclust.report.page import Page
from xlclust.report.sheet import Sheet

TREE_HEIGHT = 520
AGREEMENTS = {0.8: "closely", 0.5: "in the main", -np.inf: "only loosely"}  # by the adjusted Rand index


def _choices(analysis: Analysis) -> Iterator[Column]:
    vote = analysis.clustering.study.vote
    choices = analysis.clustering.study.vote.choices
    yield Column("Method", "A validity index", list(choices))
    yield Column("Optimal clusters", "The k that it votes for", pd.array(list(choices.values()), dtype="Int64"))
    values = [vote.values[name].get(k, np.nan) if k else np.nan for name, k in choices.items()]
    yield Column("Value", "Its value there", values, "index")


def _tally(analysis: Analysis) -> Iterator[Column]:
    tally = analysis.clustering.study.vote.tally
    yield Column("Number of clusters", "Each k that got a vote, the consensus first", [k for k, _ in tally])
    yield Column("Votes", "How many it got", [votes for _, votes in tally])


def _values(analysis: Analysis) -> Iterator[Column]:
    study = analysis.clustering.study
    by_k = {f"k = {k}": [study.vote.values[name].get(k, np.nan) for name in INDICES] for k in study.fits}
    yield Column("Index", "A validity index", list(INDICES))
    yield from family("Each k", "Its value; empty if undefined or infinite", by_k)
    yield Column("Rule", "How it chooses among them", [index.rule.description for index in INDICES.values()])


def _panel(analysis: Analysis) -> Iterator[Column]:
    choices = analysis.clustering.study.panel.choices if analysis.kind == "table" else {}
    yield Column("Method", "For a table: each member of the panel that chooses k", list(choices))
    yield Column("Choice", "The k that it chooses", pd.array(list(choices.values()), dtype="Int64"))
    yield Column("Points", "What its choice counts for", [POINTS[name] for name in choices])


def _mixtures(analysis: Analysis) -> Iterator[Column]:
    scores = analysis.clustering.study.panel.mixtures if analysis.kind == "table" else {}
    yield Column("Number of clusters", "For a table: each k", list(scores))
    yield Column(
        "BIC",
        "Of the best Gaussian mixture; higher is better",
        [s if np.isfinite(s) else np.nan for s in scores.values()],
    )


def _layout(page: Page, contents: Contents) -> None:
    clustering = contents.analysis.clustering
    tables = contents.tables
    page.begin([22, *[12] * len(clustering.study.fits), 44])
    page.paragraphs(on_the_number(clustering), *_caution(clustering.study))
    page.table(tables.declared(page.name))
    page.heading("The tally")
    page.table(tables.declared("Votes"))
    page.heading("Every method at every k", "Each method's choice is marked. An empty cell is undefined or infinite.")
    choices = set(enumerate(clustering.study.vote.choices.values()))  # the values at k are in column k
    page.table(tables.declared("Index values"), by_row=True, marked=choices)
    if contents.analysis.kind == "table":
        page.heading("The panel", _ON_THE_PANEL)
        page.table(tables.declared("Panel"))
        page.heading("The mixtures", "How well so many bell-shaped clouds describe the rows. Higher is better.")
        page.table(tables.declared("Mixtures"))
        page.new_printed_page()
        _add_the_dendrogram(page, contents.analysis)
    page.finish(portrait=True)


def _add_the_dendrogram(page: Page, analysis: Analysis) -> None:
    clustering = analysis.clustering
    tree = clustering.ward_tree
    page.heading("A second opinion: Ward's dendrogram", _ON_THE_TREE)
    rows = "rows" if tree.top.size == len(clustering.rows) else f"sample of {tree.top.size:,} rows"
    verdict = next(words for least, words in AGREEMENTS.items() if tree.adjusted_rand_index >= least)
    page.paragraphs(
        f"Cut into {np.count_nonzero(clustering.fit.sizes)} groups, the tree agrees with the clusters {verdict}: "
        f"{tree.share_alike:.0%} of the {rows} are in their group's commonest cluster, and the adjusted Rand index is "
        f"{tree.adjusted_rand_index:.2f}, where 1 is the same grouping and 0 is chance."
    )
    row = page.reserve(TREE_HEIGHT)
    page.begin_chart_data()
    chart = dendrogram.chart_of(page, tree, cluster_charts.legend_of(page, analysis))
    page.place([(chart, "Ward's dendrogram, coloured by cluster")], row, TREE_HEIGHT, across=1)


def _caution(study: Study) -> Iterator[str]:
    voted_for = [k for k, _ in study.vote.tally]
    if len(voted_for) > 1 and voted_for[0] in (study.ks[0], study.ks[-1]):
        yield "The consensus lies at an end of the range tried, where several methods drift when the clusters are weak."


_HINT = (
    f"The {len(INDICES)} methods each vote for a number of clusters. They often disagree, and none can vote for no "
    "clusters at all."
)
_ON_THE_PANEL = (
    "The number with the most points wins, if an index voted for it. An unstable one gives way to a close rival, "
    "unless it also won the vote above."
)
_ON_THE_TREE = (
    "Another method, which joins the most similar rows step by step. It changes no cluster. Tall branches are distinct "
    "groups. Each leaf has the colour of its commonest cluster, and its number of rows under it."
)
_MORE = {"Votes": _tally, "Index values": _values, "Panel": _panel, "Mixtures": _mixtures}
SHEETS = [
    Sheet(
        name="Optimal clusters",
        tab=110,
        analysis=analysis,
        hint=_HINT,
        columns=_choices,
        layout=_layout,
        more_tables=_MORE,
        charts=analysis is TableAnalysis,
        purpose="Why this number of clusters",
    )
    for analysis in (DemandAnalysis, TableAnalysis)
]
