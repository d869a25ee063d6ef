"""Any of the user's columns, clustered or not, summarised for all the rows and for each cluster."""

import datetime as dt
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xlclust.basics.arrays import Cells, Floats, Ints
from xlclust.basics.cells import cell_text, distinct
from xlclust.intake.meaning import vocabulary
from xlclust.intake.meaning.roles import identifies_rows
from xlclust.intake.table import Table
from xlclust.intake.table.words import Answers, Coding
from xlclust.kmeans.agreement import cross_table
from xlclust.model.clustering import Clustering

# These were set by judgement.
MOST_CATEGORIES = 12  # shown one by one. The rest are shown together
MOST_SHARE_DIFFERENT = 0.5  # of the rows. A column with more different values than this holds names, not categories
LEAST_SHARE_SHOWN = 1 / 3  # of the rows, that those categories must hold to be worth showing
LEAST_NET_TOTAL = 0.5  # of the sum of absolute values. A share of a total in which signs cancel would mean nothing
LEAST_VARIATION = 0.3  # of amounts: their standard deviation over their mean
WIDEST_RATING = 10
PROBED_CELLS = 50
_WRITTEN_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?\b|\d\d?[-/. ](\d\d?|[^\W\d]{3,9})[-/. ](\d{4}|\d\d)\b")


@dataclass(frozen=True)
class Statistic:
    """One row of the profiles."""

    label: str
    values: Sequence[float]  # for all the rows clustered, and then for each of the k clusters
    is_share: bool = False
    grows_with_size: bool = False  # as a count does, so that the whole is no measure for one cluster

    @property
    def whole(self) -> float:
        return float(self.values[0])

    @property
    def by_cluster(self) -> Floats:
        return np.array(self.values[1:], dtype=float)

    @property
    def reference(self) -> float:
        """What a cluster's value is high or low against."""
        if self.grows_with_size:
            return float(np.nanmean(self.by_cluster))
        return self.whole


def profiles_of(table: Table, clustering: Clustering) -> list[Statistic]:
    fit = clustering.fit
    sizes = Statistic("Rows clustered", [len(fit.labels), *fit.sizes], grows_with_size=True)
    # Ordered answers by their numbers, and no code for a missing value among the rest.
    measures = {
        heading: table.values[:, table.variables.index(saved_as)]
        for heading, saved_as in zip(table.clustered, table.reading.headings_of(table.variables), strict=True)
        if _has_a_mean(table.reading.codings.get(saved_as))
    }
    return [sizes, *of_columns(table.columns | measures, clustering, clustered=measures)]


def _has_a_mean(coding: Coding | None) -> bool:
    return coding is None or (isinstance(coding, Answers) and not coding.is_yes_or_no)


def of_columns(columns: Mapping[str, Cells], clustering: Clustering, clustered: Collection[str]) -> list[Statistic]:
    fit = clustering.fit
    members: list[Ints] = [np.flatnonzero(fit.labels == label) for label in range(fit.k)]
    statistics: list[Statistic] = []
    for heading, column in columns.items():
        cells = column[clustering.rows]
        numbers = _numbers_in(cells)
        if _is_a_measure(heading, cells, numbers, clustered=heading in clustered):
            statistics += _of_numbers(heading, numbers, members)
        elif not _are_dates(cells):
            statistics += _of_categories(heading, cells, fit.labels, fit.k)
    return statistics


def _numbers_in(cells: Cells) -> Floats:
    """NaN for a cell that holds no number."""
    if cells.dtype.kind == "f":
        return cells
    return np.array([cell if isinstance(cell, float) else np.nan for cell in cells])


def _are_dates(cells: Cells) -> bool:
    """Each day's share of the rows would say nothing."""
    probe = [cell for cell in cells[:PROBED_CELLS] if cell is not None]
    return 2 * sum(isinstance(cell, dt.datetime) or bool(_WRITTEN_DATE.match(str(cell))) for cell in probe) > len(probe)


def _adds_up(heading: str, numbers: Floats) -> bool:
    """Whether its total means something, as that of sales does and that of ages, ratings or birth years does not.

    Unless the heading tells, it goes by the numbers: amounts vary widely from row to row.
    """
    if numbers.sum() <= LEAST_NET_TOTAL * np.abs(numbers).sum():
        return False
    if heading in vocabulary.NOT_AN_AMOUNT or heading in vocabulary.SHARE or "%" in heading:
        return False
    if vocabulary.may_name_demand(heading) or heading in vocabulary.MONEY:
        return True
    is_a_rating = np.ptp(numbers) <= WIDEST_RATING and not (numbers % 1).any()
    return not is_a_rating and bool(numbers.std() >= LEAST_VARIATION * numbers.mean())


def _is_a_measure(heading: str, cells: Cells, numbers: Floats, clustered: bool) -> bool:
    """Whether a mean would mean something: the column is mostly numbers, and not a flag or a code."""
    finite = numbers[np.isfinite(numbers)]
    if len(finite) <= pd.notna(cells).sum() / 2:
        return False
    if clustered:
        return True
    return len(np.unique(finite)) > 2 and not identifies_rows(heading, cells.astype(object))


def _of_numbers(heading: str, numbers: Floats, members: list[Ints]) -> Iterator[Statistic]:
    """The mean, the median and the share of the total, each without the missing values."""
    groups = [numbers, *(numbers[rows] for rows in members)]
    groups = [group[np.isfinite(group)] for group in groups]
    yield Statistic(f"{heading}: mean", [group.mean() if len(group) else np.nan for group in groups])
    yield Statistic(f"{heading}: median", [float(np.median(group)) if len(group) else np.nan for group in groups])
    if _adds_up(heading, groups[0]):
        shares = [group.sum() / groups[0].sum() for group in groups]
        yield Statistic(f"{heading}: share of the total", shares, is_share=True, grows_with_size=True)


def _of_categories(heading: str, cells: Cells, labels: Ints, k: int) -> Iterator[Statistic]:
    """Each category's share of the rows, the commonest first. `cells` and `labels` are both (n,)."""
    codes, values = distinct(cells)
    codes = codes % len(values)  # an empty cell has the code -1, which stands for the last value
    in_the_commonest = np.sort(np.bincount(codes))[-MOST_CATEGORIES:].sum()
    holds_names = len(values) > max(MOST_CATEGORIES + 1, MOST_SHARE_DIFFERENT * len(cells))
    if holds_names or in_the_commonest < LEAST_SHARE_SHOWN * len(cells):
        pairs = np.unique(codes * k + labels)  # one for each value in each cluster that has it
        by_cluster = np.bincount(pairs % k, minlength=k)
        yield Statistic(f"{heading}: different values", [len(values) - 1, *by_cluster], grows_with_size=True)
        return

    in_clusters = cross_table(codes, labels, k)  # (categories, k)
    in_all = in_clusters.sum(axis=1)
    counts = np.column_stack([in_all, in_clusters])
    sizes = counts.sum(axis=0)
    shares = counts / np.where(sizes > 0, sizes, np.nan)
    names = [cell_text(value) or "empty" for value in values]
    commonest = sorted(np.flatnonzero(in_all), key=lambda code: (-in_all[code], names[code]))
    rows = {names[code]: shares[code] for code in commonest[:MOST_CATEGORIES]}
    rest = commonest[MOST_CATEGORIES:]
    if rest:
        rows[f"of the {len(rest)} others"] = shares[rest].sum(axis=0)
    for name, row in rows.items():
        yield Statistic(f"{heading}: share {name}", list(row), is_share=True)
