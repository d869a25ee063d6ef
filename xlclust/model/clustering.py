"""Rows in their clusters, and the measures of them, each computed when first asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.kmeans import defaults
from xlclust.kmeans.distances import APART, DISTINCT, distances_to_own_center, separations, silhouettes
from xlclust.kmeans.fitting import Fit, Search, count_distinct_rows, search_rows
from xlclust.kmeans.slicing import Direction, sliced_direction
from xlclust.kmeans.study import Study
from xlclust.kmeans.ward import Tree, ward_tree
from xlclust.language.phrases import listed
from xlclust.model.screening import FEWEST_ROWS
from xlclust.options.settings import Settings, setting

STRONG = 0.7  # a mean silhouette, after Kaufman and Rousseeuw
# A few far rows against all the rest are no structure. A cluster counts with either of these:
SIZEABLE_SHARE = 0.03  # of the rows
SIZEABLE = 0.25  # of an equal share, where there are many clusters
SAMPLED = "Silhouettes, the gap statistic, stability, structure and the indices that compare pairs"
AFTER_TIDYING = (
    "The sheets that compare numbers of clusters show the plain fits; all other figures are for the final clusters."
)


def search_of(settings: Settings) -> Search:
    algorithm = "medians" if settings.distance == "manhattan" else settings.algorithm
    return Search(algorithm, settings.starts, settings.seed, settings.max_iterations)


def study_of(x: Floats, ks: range, settings: Settings, redraw: Callable[[Ints], Floats] | None = None) -> Study:
    """A single k is shown among the usual ones, for comparison."""
    shown = ks if len(ks) > 1 else range(2, max(ks[0], defaults.KS[-1]) + 1)
    return Study(x, shown, search_of(settings), settings.sample_size, settings.gap_references, redraw=redraw)


@dataclass(frozen=True)
class Clustering:
    rows: Ints  # which of the analysis' series or rows these are, in canonical order
    x: Floats  # their scaled values
    fit: Fit
    study: Study
    k_reason: str
    k_as_fitted: int  # before any tidying
    isolated: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))  # rows that were set aside
    outliers: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))
    tidying: Sequence[str] = ()  # what was split, merged or dissolved
    whitening: Floats | None = None  # that `x` has had, for Mahalanobis distance
    edited_from: "Clustering | None" = None

    @property
    def can_be_judged(self) -> bool:
        """A row or two that were put in saved clusters have no structure, stability or best number of their own."""
        return len(self.study.x) >= FEWEST_ROWS and count_distinct_rows(self.study.x, 2) == 2

    @property
    def unedited(self) -> "Clustering":
        """As k-means left it, before any override."""
        return self.edited_from or self

    def edited(self, kept: Bools, labels: Ints) -> "Clustering":
        """The same centres with only the `kept` rows, in the clusters given."""
        fit = replace(self.fit, labels=labels, wcss=float((self.distances[kept] ** 2).sum()))
        return replace(self, rows=self.rows[kept], x=self.x[kept], fit=fit, edited_from=self)

    def representatives(self, demerits: Ints) -> Ints:
        """For each cluster that has members, the one nearest its centre among those with the fewest demerits."""
        order = np.lexsort((self.distances, demerits, self.fit.labels))
        return order[np.unique(self.fit.labels[order], return_index=True)[1]]

    @cached_property
    def by_column(self) -> Floats:
        """The scaled rows without any whitening, so that each column is one variable."""
        return self.x if self.whitening is None else self.x @ np.linalg.inv(self.whitening)

    @cached_property
    def distances(self) -> Floats:
        return distances_to_own_center(self.x, self.fit.labels, self.fit.centers)

    @cached_property
    def silhouettes(self) -> Floats:
        occupied = np.cumsum(self.fit.sizes > 0) - 1
        return silhouettes(self.x, occupied[self.fit.labels], self.study.sample_size, self.study.search.seed)

    @cached_property
    def stabilities(self) -> Floats:
        return self.study.stabilities(self.unedited.fit)

    @cached_property
    def structure(self) -> str:
        """By the gaps between the clusters. A silhouette is high for slices of a line, and low in many columns."""
        if not self._is_more_than_one_cloud:
            return "None"
        sizes = self.fit.sizes[self.fit.sizes > 0]
        sizeable = sizes >= max(min(SIZEABLE / len(sizes), SIZEABLE_SHARE) * len(self.x), 3)
        if sizeable.sum() < 2:
            return "Weak"
        gaps = self.separations[sizeable]
        usual_gap = np.median(np.repeat(gaps, sizes[sizeable]))
        if usual_gap >= APART and self.silhouettes.mean() > STRONG:
            return "Strong"
        return "Reasonable" if usual_gap >= DISTINCT or gaps.max() >= APART else "Weak"

    @property
    def _is_more_than_one_cloud(self) -> bool:
        """Whitening looks for a split, and so flatters one. Unless that is plain, the rows are tested without it."""
        study = self.study
        if self.whitening is not None and self.separations.min() < DISTINCT:
            study = study.turned(np.linalg.inv(self.whitening))
        return study.has_structure

    @cached_property
    def ward_tree(self) -> Tree:
        rows = self.study.sample.rows
        return ward_tree(self.x[rows], self.fit.labels[rows])

    @cached_property
    def sliced_direction(self) -> Direction | None:
        return sliced_direction(self.by_column, self.fit.labels, self.separations)

    @cached_property
    def separations(self) -> Floats:
        """Of the clusters that have members."""
        return separations(self.x, self.fit.labels) if len(np.unique(self.fit.labels)) > 1 else np.zeros(1)

    @cached_property
    def principal_components(self) -> tuple[Floats, Floats]:
        """The first two directions, a column each, and their shares of the variance."""
        variances, directions = np.linalg.eigh(np.cov(self.unedited.x.T))
        leading = directions[:, [-1, -2]]
        leading *= np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])  # the sign is otherwise up to the library
        return leading, np.maximum(variances[[-1, -2]], 0) / variances.sum()

    @property
    def explained(self) -> float:
        return float(1 - (self.unedited.distances**2).sum() / self.study.fits[1].wcss)

    def notes(self, noun: str) -> Iterator[str]:
        study, count = self.study, len(self.study.x)
        if self.tidying:
            yield from [*self.tidying, AFTER_TIDYING]
        if study.ks[-1] < study.wanted[-1]:
            yield f"No more than {study.ks[-1]} clusters were tried: there are too few different {noun} for more."
        size, simulated = len(study.sample.rows), len(study.simulated.rows)
        if size < count:
            yield f"{SAMPLED} use a seeded sample of {size:,} of the {count:,} {noun}."
        if simulated < size:
            yield f"With so many variables, the gap statistic, stability and structure use only {simulated:,} {noun}."
        if len(search_rows(study.x, self.fit.k, study.search.seed)) < count:
            yield f"The starts competed on a seeded sample of the {noun}; the best were fitted to all."
        if study.search.algorithm == "medians":
            yield "Manhattan distance decided the clusters. WCSS, the indices and the distances shown are Euclidean."
        if self.whitening is not None:
            yield "Scaled values, distances and WCSS are those after the clusters' common shape was made round."
        if unfinished := [k for k, fit in study.fits.items() if not fit.converged]:
            yield f"With {listed(unfinished)} clusters the fit had not settled. Raise {setting('max_iterations')}."
