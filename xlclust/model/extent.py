"""How far a table's rows reached at the fit. A later row is screened against that, and not against its batch."""

from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Bools, Floats
from xlclust.kmeans.isolation import GAP_IN_ONE_COLUMN, LEAST_DISTANCE
from xlclust.kmeans.scaling import Scaling
from xlclust.model.screening import Screening
from xlclust.options.settings import Settings

ROOM_TO_REACH = 1.5  # times the farthest member's distance. Set by judgement
REACH_IF_UNKNOWN = 6  # standard deviations beyond the usual distance


@dataclass(frozen=True)
class Extent:
    least: Floats  # of each variable, in its own units
    most: Floats
    farthest: float  # a member's distance from its centre
    reach: float  # a row that is farther from every centre is set aside

    @classmethod
    def of(cls, members: Floats, their_distances: Floats, distances_set_aside: Floats) -> "Extent":
        """The reach stops short of the rows that the fit set aside, so that they would be set aside again."""
        farthest = float(their_distances.max())
        reach = max(ROOM_TO_REACH * farthest, farthest + LEAST_DISTANCE)
        halfway = (farthest + distances_set_aside[distances_set_aside > farthest]) / 2
        return cls(*range_of(members), farthest=farthest, reach=float(halfway.min(initial=reach)))

    @classmethod
    def unknown(cls, variables: int, spread: float) -> "Extent":
        """For a model of format 1 or 2."""
        unbounded = np.full(variables, np.inf)
        return cls(-unbounded, unbounded, farthest=0.0, reach=float(np.sqrt(spread)) + REACH_IF_UNKNOWN)

    def screen(
        self, values: Floats, distances: Floats, spread: float, scaling: Scaling, settings: Settings
    ) -> Screening:
        """`distances` are from each row of `values` to its nearest centre."""
        isolated = np.zeros(len(values), dtype=bool)
        if settings.scale == "automatic":
            isolated = lie_beyond(values, self.least, self.most, scaling) | (distances > self.reach)
        limit = np.inf if settings.outliers is None else settings.outliers * np.sqrt(spread)
        # The margin is for a member's own distance, which a sheet may have rounded.
        return Screening(isolated=isolated, outlying=~isolated & (distances > max(limit, self.farthest * (1 + 1e-9))))


def range_of(values: Floats) -> tuple[Floats, Floats]:
    """The least and the most of each column's known values, or 0 if it has none."""
    return np.nan_to_num(np.fmin.reduce(values, axis=0)), np.nan_to_num(np.fmax.reduce(values, axis=0))


def lie_beyond(values: Floats, least: Floats, most: Floats, scaling: Scaling) -> Bools:
    """For each row, whether a wide gap parts it from the range of some variable."""
    beyond = scaling.by_column(values) - scaling.by_column(np.clip(values, least, most))
    return np.asarray((np.abs(beyond) > GAP_IN_ONE_COLUMN).any(axis=1))
