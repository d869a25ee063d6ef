"""Where the clusters lie: `fit` finds that from one month's rows, and `predict` puts another month's rows in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.basics.errors import InputError
from xlclust.kmeans.distances import distances_to_own_center, nearest_centers
from xlclust.kmeans.fitting import Fit, count_distinct_rows
from xlclust.kmeans.scaling import Scaling, logarithms
from xlclust.kmeans.winsorizing import Bounds
from xlclust.model.building import Chooser, build_clusters
from xlclust.model.clustering import Clustering, study_of
from xlclust.model.extent import Extent
from xlclust.model.holding import held_still
from xlclust.model.preparation import Preparation, estimated, redrawing
from xlclust.model.screening import Screening, screen
from xlclust.options.settings import Settings

NOUNS = {"demand": "series", "table": "rows"}
TINY = 1e-300  # keeps a spread of zero from dividing by zero


class Scales(Enum):
    """How the features of demand become the values that are clustered. Stored sheets hold these words."""

    PLAIN = ""  # a table's columns; and in format 1, Variance in the series' own units
    RELATIVE = "over the squared mean"
    HABITS = "noise, with Seasonality as swing and Trend as last year's change"


@dataclass(frozen=True)
class Geometry:
    """The centres, and the way from a row's values to the space that they lie in."""

    analysis: str
    settings: Settings
    variables: tuple[str, ...]
    bounds: Bounds  # values are clipped to these, then scaled
    scaling: Scaling
    centers: Floats  # clusters by variables, scaled
    spread: float  # the mean squared distance to the own centre, at the fit
    scales: Scales = Scales.PLAIN
    extent: Extent | None = None  # only a table has one
    typical_rows: Floats | None = None  # from which missing values are estimated. Without any, the centres serve

    @staticmethod
    def fit(
        analysis: str,
        variables: tuple[str, ...],
        values: Floats,
        rows: Ints,
        settings: Settings,
        choose: Chooser | None = None,
        scales: Scales = Scales.PLAIN,
        categories: Sequence[Ints] = (),
    ) -> "Fitted":
        """Prepare and cluster the `rows` of `values` (items by variables), which are given in canonical order."""
        preparation = Preparation.of(analysis, values[rows], settings, categories)
        screening = preparation.screening
        kept = rows[screening.kept]
        clustering, scaling = build_clusters(kept, values[kept], preparation, settings, NOUNS[analysis], choose)
        geometry = Geometry(
            analysis=analysis,
            settings=settings,
            variables=variables,
            bounds=preparation.bounds,
            scaling=scaling,
            centers=clustering.fit.centers,
            spread=clustering.fit.wcss / len(kept),
            scales=scales,
            typical_rows=preparation.typical_rows,
        )
        if analysis == "table":
            set_aside = scaling.apply(geometry.complete(values[rows[screening.isolated]]))
            extent = Extent.of(
                values[kept], geometry._to_nearest_center(clustering.x), geometry._to_nearest_center(set_aside)
            )
            geometry = replace(geometry, extent=extent)
        clustering = replace(clustering, isolated=rows[screening.isolated], outliers=rows[screening.outlying])
        return Fitted(geometry, clustering)

    def complete(self, values: Floats) -> Floats:
        """With an estimate for each missing value."""
        typical = self.scaling.undo(self.centers) if self.typical_rows is None else self.typical_rows
        return estimated(values, typical, self.scaling)

    def predict(self, values: Floats, rows: Ints, before: Ints | None = None) -> Clustering:
        """Each of the `rows` of `values` (items by variables) goes to its nearest centre, unless it is screened out.

        Given where every item was `before` (-1 for nowhere), one moves only if another centre is clearly nearer.
        """
        complete = self.complete(values[rows])
        x = self.scaling.apply(self.bounds.apply(complete))
        screening = self._screen(complete, self._to_nearest_center(x))
        x = x[screening.kept]
        if self.analysis == "demand" and count_distinct_rows(x, 2) < 2:
            raise InputError("An update needs at least two different series that the saved model can measure.")

        manhattan = self.settings.distance == "manhattan"
        labels = nearest_centers(x, self.centers, manhattan)
        if before is not None:
            labels = held_still(x, self.centers, labels, before[rows[screening.kept]], manhattan)
        wcss = float(((x - self.centers[labels]) ** 2).sum())
        fit = Fit(
            labels=labels,
            centers=self.centers,
            wcss=wcss,
            cost=wcss,
            iterations=0,
            converged=True,
            initial_centers=self.centers,
        )
        k = len(self.centers)
        redraw = redrawing(values[rows[screening.kept]], self.typical_rows, self.scaling, self.settings.seed)
        return Clustering(
            rows=rows[screening.kept],
            x=x,
            fit=fit,
            study=study_of(x, range(k, k + 1), self.settings, redraw),
            k_reason="They are the saved model's. The indices judge fresh fits, for comparison.",
            k_as_fitted=k,
            isolated=rows[screening.isolated],
            outliers=rows[screening.outlying],
            whitening=self.scaling.whitening,
        )

    def _screen(self, values: Floats, distances: Floats) -> Screening:
        """A table's rows are judged one by one. A range of demand comes whole, and is judged as at a fit."""
        if self.extent:
            return self.extent.screen(values, distances, self.spread, self.scaling, self.settings)
        return screen(logarithms(values, self.scaling.shifts), self.settings, distances / np.sqrt(self.spread + TINY))

    def _to_nearest_center(self, x: Floats) -> Floats:
        return distances_to_own_center(x, nearest_centers(x, self.centers), self.centers)


class Fitted(NamedTuple):
    geometry: Geometry
    clustering: Clustering
