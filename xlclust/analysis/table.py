"""The Table analysis: k-means on any rows of numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from xlclust.analysis.base import Analysis
from xlclust.analysis.profiles import Statistic, profiles_of
from xlclust.analysis.rules import Term
from xlclust.analysis.table_modeller import TableModeller
from xlclust.analysis.table_variables import variables_of
from xlclust.basics.arrays import Cells, Floats, Ints
from xlclust.basics.cells import cell_text, is_filled
from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_VARIABLES_FOR_MAHALANOBIS
from xlclust.intake.table import Table
from xlclust.intake.table.reading import TableReading
from xlclust.kmeans.distances import silhouettes
from xlclust.kmeans.estimating import nearest_by_known_values
from xlclust.kmeans.scaling import constant_columns
from xlclust.kmeans.whitening import clearly_better_k
from xlclust.language.phrases import counted, listed, quoted
from xlclust.model.model import UNCLUSTERED, ItemClasses
from xlclust.model.preparation import Preparation
from xlclust.model.runs import Update
from xlclust.runtime.threads import meanwhile

MOST_ROWS_REMEMBERED = 200_000  # on the Model sheet
# For a batch to be judged. Set by judgement.
FEWEST_NEW_ROWS = 30
FEWEST_ROWS_TO_A_CLUSTER = 5
MOST_ROWS_NAMED = 3  # in the notes
LEAST_SHARE_OF_NUMBERS = 0.5  # that a row must have, to be given a nearest cluster. Set by judgement


@dataclass(frozen=True, eq=False, kw_only=True)
class TableAnalysis(Analysis):
    kind = "table"
    table: Table

    @cached_property
    def modeller(self) -> TableModeller:
        return TableModeller(self.table, self.settings)

    @property
    def _item_classes(self) -> ItemClasses:
        """Rows have no classes. An update hands on whatever the saved sheet has in those columns."""
        return self.run.saved.item_classes if isinstance(self.run, Update) else {}

    @cached_property
    def clusters(self) -> Cells:
        count = len(self.table.values)
        rows = self.clustering.rows
        # Plain integers where that is possible, since they are much quicker than objects.
        clusters = np.zeros(count, dtype=int) if len(rows) == count else np.full(count, UNCLUSTERED, dtype=object)
        clusters[rows] = self.clustering.fit.labels.astype(int) + 1
        return clusters

    @cached_property
    def values(self) -> Floats:
        """With the estimates of those that are missing."""
        return self.geometry.complete(self.table.values[self.clustering.rows])

    @property
    def has_clusters(self) -> bool:
        """The saved clusters are there, even if no row of a batch can go in one."""
        return True

    @property
    def has_diagnostics(self) -> bool:
        """A few new rows would give rules and a structure of their own, which say nothing about the model."""
        if not (self.earlier and self._is_a_batch):
            return super().has_diagnostics
        # Rows without names may be the same ones again.
        fewest = FEWEST_NEW_ROWS if self.earlier.assignments else FEWEST_ROWS_TO_A_CLUSTER * len(self.numbers)
        return super().has_diagnostics and len(self.table.values) >= fewest

    @property
    def _table_reading(self) -> TableReading:
        """A batch may lack the column of names, or be too small to tell it."""
        return self.run.saved.table_reading if isinstance(self.run, Update) else self.table.reading

    @cached_property
    def _is_a_batch(self) -> bool:
        if not isinstance(self.run, Update):
            return False
        before = self.run.saved.assignments
        return 2 * len(before.keys() & self.assignments.keys()) <= len(before)

    @property
    def _assignments_to_save(self) -> dict[str, Any]:
        if not (self.earlier and self._is_a_batch):
            return self.assignments
        both = {**self.earlier.assignments, **self.assignments}
        return both if len(both) <= MOST_ROWS_REMEMBERED else self.assignments

    @cached_property
    def representatives(self) -> Ints:
        """Of rows with the same values, the one whose labels come first, wherever it stands in the input."""
        is_estimated = np.isin(self.clustering.rows, self.estimated_rows)
        distances = self.clustering.distances
        chosen = []
        for nearest in self.clustering.representatives(demerits=is_estimated.astype(int)):
            as_near = np.flatnonzero((distances == distances[nearest]) & (is_estimated == is_estimated[nearest]))
            equals = as_near[(self.values[as_near] == self.values[nearest]).all(axis=1)]
            chosen.append(min(equals.tolist(), key=self._labels_at))
        return np.array(chosen, dtype=int)

    @cached_property
    def estimated_rows(self) -> list[int]:
        """Those that are in a cluster though they lack a value."""
        return [row for row in self.table.estimated if row not in self.set_aside]

    def _labels_at(self, position: int) -> list[str]:
        """What a clustered row has in the columns that are not variables."""
        row = self.clustering.rows[position]
        return [cell_text(self.table.columns[heading][row]) for heading in self._label_headings]

    @cached_property
    def _label_headings(self) -> list[str]:
        return [heading for heading in self.table.columns if heading not in self.table.clustered]

    @cached_property
    def assignments(self) -> dict[str, Any]:
        names = self.table.names
        if names is None or len(names) > MOST_ROWS_REMEMBERED:
            return {}
        by_name = dict(zip(map(cell_text, names), self.clusters.tolist(), strict=True))
        each_has_its_own_name = len(by_name) == len(names) and "" not in by_name
        return by_name if each_has_its_own_name else {}

    @cached_property
    def set_aside(self) -> dict[int, str]:
        """Why each row that could be read is in no cluster."""
        reasons = {}
        for row in self.clustering.outliers.tolist():
            reasons[row] = f"Screened out: over {self.settings.outliers:g} robust standard deviations from a median."
        for row in self.clustering.isolated.tolist():
            reasons[row] = f"Set aside as far from every other row, above all in {self._strangest_value(row)}."
        return dict(sorted(reasons.items()))

    def _strangest_value(self, row: int) -> str:
        """The variable on which a row lies farthest from its nearest centre, with its value."""
        scaled = self.geometry.scaling.by_column(self.table.values[[row]])
        center = self._centers_by_column[nearest_by_known_values(scaled, self._centers_by_column)]
        column = int(np.nanargmax(np.abs(scaled - center)))
        return f"{self.table.variables[column]} ({self.table.values[row, column]:,.15g})"

    @cached_property
    def _centers_by_column(self) -> Floats:
        return self.geometry.scaling.unwhitened(self.geometry.centers)

    @cached_property
    def nearest(self) -> Cells:
        """For each row in no cluster, the number of the centre that is nearest by the values that it has.

        None for the other rows, for totals, and for rows with too few values.
        """
        rows = np.flatnonzero(self.clusters == UNCLUSTERED)
        x = self.geometry.scaling.by_column(self.table.values[rows])
        has_enough = np.isfinite(x).mean(axis=1) >= LEAST_SHARE_OF_NUMBERS
        placeable = has_enough & ~np.isin(rows, self.table.totals)
        nearest = np.full(len(self.clusters), None)
        nearest[rows[placeable]] = (nearest_by_known_values(x[placeable], self._centers_by_column) + 1).tolist()
        return nearest

    @property
    def preparation(self) -> list[str]:
        """What the automatic scale did to which column and row."""
        said = []
        logged = list(compress(self.table.variables, self.geometry.scaling.shifts))
        if logged:
            said.append(f"Logarithms were taken of the heavily skewed {listed(logged, most=30)}.")

        isolated = np.sort(self.clustering.isolated).tolist()
        if isolated:
            rows = [
                f"{self._title_and_name(row)}, for {self._strangest_value(row)}" for row in isolated[:MOST_ROWS_NAMED]
            ]
            if len(isolated) > MOST_ROWS_NAMED:
                rows.append(f"and {len(isolated) - MOST_ROWS_NAMED:,} more, which the Note column marks")
            said.append(f"Set aside as far from every other row: {'; '.join(rows)}.")
        return said

    def _title_and_name(self, row: int) -> str:
        title = self._row_title(row)
        name = self._name_of(row)
        return title if name == title else f"{title} ({name})"

    @cached_property
    def k_for_mahalanobis(self) -> int | None:
        """A number of clusters at which that distance would fit clearly better, if there is one."""
        if self.settings.distance == "mahalanobis" or self.is_update or self.table.category_columns:
            return None
        if len(self.table.variables) > MOST_VARIABLES_FOR_MAHALANOBIS:
            return None
        return clearly_better_k(self.clustering.x, self.clustering.fit.labels, self.settings.seed)

    @cached_property
    def notes(self) -> list[str]:
        notes = [*self.reading_notes, *self.preparation, *self._notes_on_wording]
        outliers = len(self.clustering.outliers)
        if outliers:
            notes.append(f"{counted(outliers, 'row')} screened out as outliers before the fit.")
        # In an update a constant column still counts, since the saved centres differ in it.
        constant = [] if self.is_update else list(compress(self.table.variables, constant_columns(self.values)))
        if constant:
            notes.append(f"The same in every row, and so of no effect: {quoted(constant)}.")
        return notes

    def names_of(self, items: Ints) -> Cells:
        return np.array([self._name_of(row) for row in items.tolist()], dtype=object)

    def _name_of(self, row: int) -> str:
        if self.table.names is None:
            return self._row_title(row)
        return cell_text(self.table.names[row]) or self._row_title(row)

    def _row_title(self, row: int) -> str:
        return f"Row {self.table.row_numbers[row]}"

    def silhouettes_under(self, labels: Cells) -> Floats:
        """Each row's silhouette under the user's own labels; NaN for a row with none."""
        settings = self.settings
        rows = self.modeller.usable_rows
        values = self.table.values[rows]
        # The scale is found as for a fit, without the isolated rows. They still get a silhouette.
        preparation = Preparation.of("table", values, replace(settings, outliers=None), self.table.category_columns)
        x = preparation.scaling.apply(preparation.complete(values))

        labelled = is_filled(labels[rows])
        names, codes = np.unique(labels[rows][labelled], return_inverse=True)
        if len(names) < 2:
            raise InputError("Silhouettes need at least two different labels.")
        scores = np.full(len(labels), np.nan)
        scores[rows[labelled]] = silhouettes(x[labelled], codes, settings.sample_size, settings.seed)
        return scores

    @property
    def _rule_terms(self) -> list[Term]:
        return [
            Term(variable.heading, np.round(values) if variable.words else values, words=variable.words)
            for variable, values in zip(variables_of(self.table), self.values.T, strict=True)
        ]

    def compute_for_a_report(self) -> None:
        _ = self.values  # made here, so that the other thread finds them ready
        if not self.has_diagnostics:
            return
        with meanwhile(self._compute_diagnostics):  # the two below would leave cores idle
            _ = self.profiles
            _ = self.rules

    @cached_property
    def profiles(self) -> list[Statistic]:
        return profiles_of(self.table, self.clustering)
