"""A table's preparation behind scikit-learn's transformer interface."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from xlclust.analysis.table_modeller import TableModeller
from xlclust.basics.arrays import Bools, Floats
from xlclust.intake.finding.blocks import Block
from xlclust.intake.grids.grid import Grid
from xlclust.intake.table.reading import NOTHING_KNOWN, Known
from xlclust.intake.table.rows import Table, table_of
from xlclust.kmeans.defaults import SEED
from xlclust.kmeans.estimating import nearest_by_known_values, typical_rows
from xlclust.model.extent import lie_beyond, range_of
from xlclust.model.preparation import Preparation, estimated
from xlclust.options.settings import Settings


class Scaler(TransformerMixin, BaseEstimator):
    """Prepares a table as `cluster_table` does, so that `make_pipeline(Scaler(), KMeans(k))` gives its clusters.

    It chooses the columns, reads words, estimates what is missing, takes logarithms of skewed amounts and standardises.
    A transformer cannot drop rows. So a row that the report leaves out becomes the typical row that is most like it,
    and draws no centre away.

    Parameters
    ----------
    columns : the headings to use. Otherwise they are chosen as for a report.
    scale : "automatic", "standardize", "center" or "none".
    random_state : an integer, as the report's seed.

    Attributes
    ----------
    kept_ : for each row given to `fit`, whether the report would cluster it.
    """

    def __init__(self, columns: Any = None, *, scale: str = "automatic", random_state: int = SEED) -> None:
        self.columns = columns
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        validate_data(self, X, skip_check_array=True)
        settings = Settings().changed({"columns": self.columns, "scale": self.scale, "seed": self.random_state})
        table = _table_of(X, settings, NOTHING_KNOWN)
        rows = TableModeller(table, settings).usable_rows
        preparation = Preparation.of("table", table.values[rows], settings, table.category_columns)
        kept = rows[preparation.screening.kept]
        members = preparation.complete(table.values[kept])

        self._settings = replace(settings, columns=tuple(table.clustered))
        self._variables = table.variables
        self._codings = table.reading.codings
        self._least, self._most = range_of(table.values[kept])
        self._scaling = preparation.scaling
        self._typical = preparation.typical_rows
        if self._typical is None:
            self._typical = self._scaling.undo(typical_rows(self._scaling.apply(members), settings.seed))
        self.kept_ = np.isin(np.arange(len(table.values)), kept)
        return self._scaled(table.values, self.kept_)

    def transform(self, X: Any) -> Floats:
        """Each row by itself, on the scale of the fit."""
        check_is_fitted(self)
        ranges = dict(zip(self._variables, zip(self._least, self._most, strict=True), strict=True))
        table = _table_of(X, self._settings, Known(by_heading=True, codings=self._codings, ranges=ranges))
        is_kept = table.usable
        if self._settings.scale == "automatic":
            is_kept &= ~lie_beyond(table.values, self._least, self._most, self._scaling)
        return self._scaled(table.values, is_kept)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self._variables, dtype=object)

    def _scaled(self, values: Floats, is_kept: Bools) -> Floats:
        assert self._typical is not None
        x = self._scaling.apply(estimated(values, self._typical, self._scaling))
        typical = self._scaling.apply(self._typical)
        plausible = self._scaling.apply(np.clip(values[~is_kept], self._least, self._most))
        x[~is_kept] = typical[nearest_by_known_values(plausible, typical)]
        return x

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def _table_of(rows: Any, settings: Settings, known: Known) -> Table:
    """With a row for each that was given. An array's columns are called x0, x1 and so on, as in scikit-learn."""
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).add_prefix("x")
    grid = Grid.of_frame(frame.reset_index(drop=True))
    return table_of(Block(grid, 0, np.arange(1, len(grid.cells)), np.arange(grid.cells.shape[1])), settings, known)
