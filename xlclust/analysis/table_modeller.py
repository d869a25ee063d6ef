"""How the rows of a table are fitted, or put in saved clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlclust.analysis.modelling import Modeller, spans_two_clusters
from xlclust.analysis.table_names import cluster_names
from xlclust.analysis.table_variables import variables_of
from xlclust.basics.arrays import Floats, Ints
from xlclust.basics.errors import InputError
from xlclust.intake.table import Table
from xlclust.kmeans.distances import cluster_means
from xlclust.kmeans.scaling import constant_columns
from xlclust.model.building import Chooser, continued_from
from xlclust.model.clustering import Clustering
from xlclust.model.geometry import Fitted, Geometry
from xlclust.model.model import Model
from xlclust.model.screening import FEWEST_ROWS
from xlclust.options.settings import Settings

CLEARLY_BETTER_SILHOUETTE = 0.05  # a gain in the mean silhouette, set by judgement


@dataclass(frozen=True, eq=False)
class TableModeller(Modeller):
    table: Table
    settings: Settings

    @cached_property
    def usable_rows(self) -> Ints:
        """Sorted by value, so that the input's order cannot change a result."""
        table = self.table
        rows = np.flatnonzero(table.usable)
        place = table.source.grid.name
        if len(rows) < FEWEST_ROWS:
            message = f"Clustering needs at least {FEWEST_ROWS} usable rows, but {place} has {len(rows)}."
            if table.skipped:
                first_reason = next(iter(table.skipped.values()))
                message += f" {first_reason}"
            raise InputError(message)
        if constant_columns(table.values[rows]).all():
            raise InputError(f"All the rows of {place} are the same, so there is nothing to cluster.")
        # From given centres, Hartigan-Wong and MacQueen go by the input's order, as in R.
        if self.settings.initial_centers:
            return rows
        return rows[in_order_of_value(table.values[rows])]

    def predict(self, saved: Model) -> Clustering:
        rows = np.flatnonzero(self.table.usable)
        return saved.predict(self.table.values, rows[in_order_of_value(self.table.values[rows])])

    def fit(self) -> Fitted:
        return self._fit(choose=None)

    def names(self, fitted: Fitted) -> list[str]:
        clustering = fitted.clustering
        values = fitted.geometry.complete(self.table.values[clustering.rows])
        x = fitted.geometry.scaling.by_column(values)
        labels = clustering.fit.labels
        deviations = np.where(constant_columns(x), np.inf, x.std(axis=0))  # a constant column has no offset
        offsets = (cluster_means(x, labels) - x.mean(axis=0)) / deviations
        shares = clustering.fit.sizes / len(labels)
        return cluster_names(variables_of(self.table), offsets, cluster_means(values, labels), shares)

    def positions_in(self, earlier: Model) -> Ints:
        """Rows need not have names, so it is where the earlier model would put them."""
        before = np.full(len(self.table.values), -1)
        if earlier.variables == tuple(self.table.variables):
            placed = self.predict(earlier)
            before[placed.rows] = placed.fit.labels
        return before

    def can_continue(self, earlier: Model, before: Ints) -> bool:
        return spans_two_clusters(before)

    def fit_on_from(self, earlier: Model, before: Ints) -> Fitted:
        return self._fit(continued_from(before))

    def is_clearly_better(self, fresh: Fitted, continued: Fitted) -> bool:
        gain = fresh.clustering.silhouettes.mean() - continued.clustering.silhouettes.mean()
        return bool(gain > CLEARLY_BETTER_SILHOUETTE)

    def _fit(self, choose: Chooser | None) -> Fitted:
        variables = tuple(self.table.variables)
        table = self.table
        return Geometry.fit(
            "table", variables, table.values, self.usable_rows, self.settings, choose, categories=table.category_columns
        )


def in_order_of_value(values: Floats) -> Ints:
    """The order of the rows by their first column, then their second, and so on.

    It is that of np.lexsort, but quicker for a wide table, since it stops once no tie is left.
    """
    count = len(values)
    ranks: Ints = np.zeros(count, dtype=np.int64)
    for column in values.T:
        ranks = _dense_ranks(ranks * count + _dense_ranks(column))
        if ranks.max(initial=-1) == count - 1:
            break
    return np.argsort(ranks, kind="stable")


def _dense_ranks(values: Floats | Ints) -> Ints:
    """From 0, with equal values sharing a rank and none skipped."""
    _, ranks = np.unique(values, return_inverse=True)
    return ranks
