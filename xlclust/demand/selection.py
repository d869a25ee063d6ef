"""The Automatic model's choice of features and of k."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlclust.arrays import Floats
from xlclust.demand.feature_space import pulled_in
from xlclust.demand.importance import COUNTS
from xlclust.demand.natural_groups import natural_groups
from xlclust.demand.recovery import recover
from xlclust.kmeans.sampling import sample_rows
from xlclust.kmeans.scaling import Scaling, constant_columns

# Easiest to read first. An earlier feature wins a near tie.
BY_READABILITY = (
    *("Seasonality", "Trend", "Linearity", "Curvature", "Spikiness", "Level Shift", "Auto Correlation", "Peak"),
    *("Trough", "Lumpiness", "Variance Change", "Entropy", "Crossing Points", "Flat Spots", "Mean", "Variance"),
)
# For a continuum: one feature for each question that a planner asks, with stand-ins where it is missing.
PLANNING_FEATURES = (("Seasonality",), ("Trend", "Linearity"), ("Auto Correlation", "Entropy"), ("Spikiness",))
SIZES = ("Mean", "Variance")  # the groups are of shape, so these could match them only by chance
REDUNDANT = 0.85
SAMPLE = 1_000


@dataclass(frozen=True)
class Selection:
    features: tuple[str, ...]
    k: int
    natural: bool  # whether the series fall into distinct groups


def select(features: Mapping[str, Floats], traits: Mapping[str, Floats], seed: int) -> Selection:
    """`features` are tamed, and no series lacks any of them."""
    count = len(next(iter(features.values())))
    rows = sample_rows(count, SAMPLE, seed)
    names = [name for name in BY_READABILITY if name in features]
    x = pulled_in(np.column_stack([features[name] for name in names]))[rows]
    scaled = Scaling.of(x, "standardize").apply(x)
    columns = {
        name: column for name, column, flat in zip(names, scaled.T, constant_columns(x), strict=True) if not flat
    }
    groups = natural_groups({name: values[rows] for name, values in traits.items()}, seed)
    if groups is not None:
        shapes = {name: column for name, column in columns.items() if name not in (*COUNTS, *SIZES)}
        found = recover(groups, shapes or columns, seed)
        return Selection(found.features, found.k, natural=True)
    return Selection(_planning_features(columns), _slices_for(count), natural=False)


def _planning_features(columns: Mapping[str, Floats]) -> tuple[str, ...]:
    """On a continuum any search for the best features ends elsewhere next month, so the choice follows a fixed
    order.
    """
    ranks = {name: np.unique(column, return_inverse=True)[1] for name, column in columns.items()}
    chosen: list[str] = []

    def adds_something(name: str) -> bool:
        return name in columns and all(
            abs(np.corrcoef(ranks[name], ranks[other])[0, 1]) < REDUNDANT for other in chosen
        )

    for alternatives in PLANNING_FEATURES:
        chosen += list(filter(adds_something, alternatives))[:1]
    return tuple(chosen or list(columns)[:1])


def _slices_for(count: int) -> int:
    """A continuum has several near-equal ways of being cut into five or more, and the best changes with each month."""
    return 2 if count < 15 else 3 if count < 40 else 4
