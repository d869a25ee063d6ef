"""From a table's values, or the features of demand, to the rows that k-means sees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.estimating import nearest_by_known_values, typical_rows, with_means, with_plausible_draws
from xlclust.kmeans.scaling import Scaling, logarithms
from xlclust.kmeans.winsorizing import Bounds
from xlclust.model.screening import Screening, screen, shifts_for
from xlclust.options.settings import Settings


@dataclass(frozen=True)
class Preparation:
    screening: Screening
    bounds: Bounds
    scaling: Scaling
    typical_rows: Floats | None  # in the columns' own units. None if no value was missing

    @classmethod
    def of(cls, analysis: str, values: Floats, settings: Settings, categories: Sequence[Ints] = ()) -> "Preparation":
        """`values` is rows by variables, in canonical order. Each of `categories` lists one column's 0/1 variables."""
        shifts = shifts_for(values, settings)
        has_gaps = bool(np.isnan(values).any())
        complete = values
        if has_gaps:  # a first estimate, since screening and scaling need whole rows
            rough = Scaling.of(with_means(values), settings.scale, shifts, categories)
            complete = estimated(values, _typical_rows(values, rough, settings.seed), rough)

        # A rare category is no reason to leave a row out.
        measured = np.setdiff1d(np.arange(values.shape[1]), [at for each in categories for at in each])
        logged = logarithms(complete, shifts)
        screening = screen(logged[:, measured] if categories else logged, settings)
        kept = complete[screening.kept]
        bounds = _bounds_for(analysis, kept)
        scaling = Scaling.of(bounds.apply(kept), settings.scale, shifts, categories)
        typical = _typical_rows(values[screening.kept], scaling, settings.seed) if has_gaps else None
        return cls(screening=screening, bounds=bounds, scaling=scaling, typical_rows=typical)

    def complete(self, values: Floats) -> Floats:
        return values if self.typical_rows is None else estimated(values, self.typical_rows, self.scaling)


def _typical_rows(values: Floats, scaling: Scaling, seed: int) -> Floats:
    return scaling.undo(typical_rows(scaling.apply(values), seed))


def estimated(values: Floats, typical: Floats, scaling: Scaling) -> Floats:
    """The values, with each NaN taken from the typical row that is most like the rest of its row."""
    rows = np.flatnonzero(np.isnan(values).any(axis=1))
    if len(rows) == 0:
        return values
    nearest = nearest_by_known_values(scaling.by_column(values[rows]), scaling.by_column(typical))
    complete = values.copy()
    complete[rows] = np.where(np.isnan(values[rows]), typical[nearest], values[rows])
    return complete


def redrawing(values: Floats, typical: Floats | None, scaling: Scaling, seed: int) -> Callable[[Ints], Floats] | None:
    """For a `Study` of the scaled values: see `with_plausible_draws`. None if no value is missing."""
    if typical is None or not np.isnan(values).any():
        return None

    def redraw(rows: Ints) -> Floats:
        return scaling.whitened(with_plausible_draws(scaling.by_column(values[rows]), scaling.by_column(typical), seed))

    return redraw


def _bounds_for(analysis: str, values: Floats) -> Bounds:
    """Features of demand are winsorized. A table's columns are the user's own numbers, and are not."""
    if analysis == "demand":
        return Bounds.of(values)
    unbounded = np.full(values.shape[1], np.inf)
    return Bounds(-unbounded, unbounded)
