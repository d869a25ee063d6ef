"""Optimal clusters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xlclust.analysis import Analysis
from xlclust.kmeans.indices import INDICES
from xlclust.kmeans.study import Study
from xlclust.report.page import Page
from xlclust.report.result import Result
from xlclust.report.sheet import Column, Sheet, family
from xlclust.wording import counted


def _choices(analysis: Analysis) -> Iterator[Column]:
    vote, choices = analysis.clustering.study.vote, analysis.clustering.study.vote.choices
    yield Column("Method", "A validity index", list(choices))
    yield Column("Optimal clusters", "The k that it votes for", pd.array(list(choices.values()), dtype="Int64"))
    yield Column(
        "Value", "Its value there", [vote.values[name].get(k or 0, np.nan) for name, k in choices.items()], "index"
    )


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


def _layout(page: Page, result: Result) -> None:
    clustering, (methods, votes, grid) = result.analysis.clustering, map(result.tables.declared, [page.name, *_MORE])
    page.begin([22, *[12] * len(clustering.study.fits), 44])
    page.paragraphs(f"The report uses {clustering.fit.k} clusters. {clustering.k_reason}", _verdict(clustering.study))
    page.table(methods)
    page.heading("The tally")
    page.table(votes)
    page.heading("Every method at every k", "Each method's choice is marked. An empty cell is undefined or infinite.")
    page.table(grid, by_row=True, marked=set(enumerate(clustering.study.vote.choices.values())))
    page.finish(portrait=True)


def _verdict(study: Study) -> str:
    if not study.vote.tally:
        return "No method could vote."
    (winner, votes), *others = study.vote.tally
    verdict = f"The consensus is {winner} clusters, with {counted(votes, 'vote')}."
    if others:
        verdict += f" The runner-up is {others[0][0]}, with {others[0][1]}."
    if others and winner in (study.ks[0], study.ks[-1]):
        verdict += (
            " The consensus lies at an end of the range tried, where several methods drift when the clusters are weak."
        )
    return verdict


_HINT = (
    f"The {len(INDICES)} methods each vote for a number of clusters. They often disagree, and none can vote for no "
    "clusters at all."
)
_MORE = {"Votes": _tally, "Index values": _values}
SHEETS = [
    Sheet(
        "Optimal clusters",
        110,
        Analysis,
        _HINT,
        _choices,
        layout=_layout,
        more_tables=_MORE,
        purpose="Why this number of clusters",
    )
]
