"""Which rows stay out of the fit: the grossly isolated of a table, and those past the Outlier limit."""

from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Bools, Floats
from xlclust.basics.errors import InputError
from xlclust.kmeans import tidying
from xlclust.kmeans.isolation import isolated
from xlclust.kmeans.scaling import constant_columns, shifts_for_logarithms
from xlclust.options.settings import Settings, setting

FEWEST_ROWS = 3


@dataclass(frozen=True)
class Screening:
    """A flag for each row. No row has both."""

    isolated: Bools
    outlying: Bools

    @property
    def kept(self) -> Bools:
        return ~(self.isolated | self.outlying)


def shifts_for(values: Floats, settings: Settings) -> Floats:
    """For each column, the shift of its logarithm, or 0 for no logarithm. Only the automatic scale takes any."""
    if settings.scale == "automatic":
        return shifts_for_logarithms(values)
    return np.zeros(values.shape[1])


def screen(x: Floats, settings: Settings, from_centers: Floats | float = np.inf) -> Screening:
    """Screen `x`, which is rows by variables after any logarithms.

    At an update of demand, `from_centers` is each series' distance to the nearest centre in units of the model's
    spread. One near a centre stays in, however rare its like is in this month's data.
    """
    alone = np.zeros(len(x), dtype=bool)
    if settings.scale == "automatic":
        alone = isolated(x)
    if settings.outliers is None or x.size == 0:
        return Screening(isolated=alone, outlying=np.zeros(len(x), dtype=bool))

    outlying = tidying.outliers(x, settings.outliers) & (from_centers > settings.outliers)
    screening = Screening(isolated=alone, outlying=outlying & ~alone)
    left = x[screening.kept]
    if len(left) < FEWEST_ROWS or constant_columns(left).all():
        limit = f"{setting('outliers')} is {settings.outliers:g}"
        raise InputError(f"{limit}, which leaves nothing to cluster. Raise it.")
    return screening
