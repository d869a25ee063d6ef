"""The fits at every k in a range and the evidence for choosing among them, each computed when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.kmeans.fitting import Fit, Search, best_fits, count_distinct_rows, fit_from
from xlclust.kmeans.gap import Gap, gap_statistic
from xlclust.kmeans.indices import index_values
from xlclust.kmeans.mixture import mixture_scores
from xlclust.kmeans.stability import DOUBTFUL, STABLE, stabilities
from xlclust.kmeans.structure import has_structure
from xlclust.kmeans.vote import Vote, hold_vote
from xlclust.kmeans.weighted_vote import Panel
from xlclust.runtime.progress import announce
from xlclust.runtime.sampling import sample_rows

MOST_MIXTURES = 30  # values of k at which one is fitted
FEWEST_SAMPLED_MEMBERS = 2
MOST_CELLS_SIMULATED = 200_000
FEWEST_ROWS_SIMULATED = 300


@dataclass(frozen=True)
class Sample:
    study: "Study"
    size: int

    @cached_property
    def rows(self) -> Ints:
        """They have a few of every cluster."""
        count = len(self.study.x)
        rows = sample_rows(count, self.size, self.study.search.seed)
        if len(rows) == count:
            return rows
        for fit in self.study.fits_and_next.values():
            for cluster in np.flatnonzero(np.bincount(fit.labels[rows], minlength=fit.k) < FEWEST_SAMPLED_MEMBERS):
                rows = np.union1d(rows, np.flatnonzero(fit.labels == cluster)[:FEWEST_SAMPLED_MEMBERS])
        return rows

    @cached_property
    def x(self) -> Floats:
        if self.study.redraw is None:
            return self.study.x[self.rows]
        return self.study.redraw(self.rows)

    @cached_property
    def fits(self) -> dict[int, Fit]:
        if len(self.rows) == len(self.study.x) and self.study.redraw is None:
            return self.study.fits_and_next
        return {k: fit_from(self.x, fit.centers, self.study.search) for k, fit in self.study.fits_and_next.items()}


@dataclass(frozen=True)
class Study:
    x: Floats  # with at least `wanted[0]` distinct rows
    wanted: range
    search: Search
    sample_size: int
    references: int
    settled: Fit | None = None  # the fit in use at its k, where that was made first
    redraw: Callable[[Ints], Floats] | None = None  # gives those rows of `x` with plausible draws for any estimates

    def with_settled(self, fit: Fit) -> "Study":
        """The same study if the fit is one of its own, so that nothing is computed twice."""
        already_fitted = vars(self).get("fits_and_next", {})  # asking the property would compute them
        if already_fitted.get(fit.k) is fit:
            return self
        return replace(self, settled=fit)

    def turned(self, matrix: Floats) -> "Study":
        """A study of the rows times a matrix."""
        redraw = self.redraw
        return replace(self, x=self.x @ matrix, settled=None, redraw=redraw and (lambda rows: redraw(rows) @ matrix))

    @cached_property
    def _distinct(self) -> int:
        return count_distinct_rows(self.x, self.wanted[-1] + 1)

    @property
    def ks(self) -> range:
        """Those that can receive votes. The range stops where the rows run out."""
        last = min(self.wanted[-1], self._distinct, len(self.x) - 1)
        return range(self.wanted[0], max(last, self.wanted[0], self.settled.k if self.settled else 0) + 1)

    @cached_property
    def fits_and_next(self) -> dict[int, Fit]:
        """One k more than is shown, so that the last can receive the votes that look ahead."""
        announce(f"Fitting 2 to {self.ks[-1]} clusters")
        return best_fits(self.x, min(self.ks[-1] + 1, self._distinct), self.search, self.settled)

    @property
    def fits(self) -> dict[int, Fit]:
        """From k = 1."""
        return {k: fit for k, fit in self.fits_and_next.items() if k <= self.ks[-1]}

    @cached_property
    def sample(self) -> Sample:
        """For the costly measures."""
        return Sample(self, self.sample_size)

    @cached_property
    def simulated(self) -> Sample:
        """For those that fit again hundreds of times: fewer rows, if they are very wide."""
        size = max(MOST_CELLS_SIMULATED // self.x.shape[1], FEWEST_ROWS_SIMULATED)
        return Sample(self, size) if size < len(self.sample.rows) else self.sample

    @cached_property
    def gap(self) -> Gap:
        x = self.simulated.x
        fits = self.simulated.fits
        rounding = 1e-24 * fits[1].wcss
        wcss = {k: fit.wcss if fit.wcss > rounding else 0.0 for k, fit in fits.items()}
        announce("Comparing with random data")
        return gap_statistic(x, wcss, self.references, self.search.seed)

    @cached_property
    def vote(self) -> Vote:
        gap = self.gap
        partitions = {k: fit.labels for k, fit in self.fits_and_next.items()}
        announce("Voting on the number of clusters")
        return hold_vote(index_values(self.x, partitions, self.sample.rows), gap, self.ks)

    @cached_property
    def panel(self) -> Panel:
        tried = {k: self.sample.fits[k].labels for k in self.ks[:MOST_MIXTURES]}
        return Panel(self.vote, mixture_scores(self.sample.x, tried))

    @cached_property
    def _stabilities(self) -> dict[bytes, Floats]:
        return {}

    def stabilities(self, fit: Fit) -> Floats:
        labels = fit.labels[self.simulated.rows]
        key = labels.tobytes()
        if key not in self._stabilities:
            announce("Testing the clusters' stability")
            self._stabilities[key] = stabilities(self.simulated.x, labels, fit.k, self.search)
        return self._stabilities[key]

    def is_sound(self, k: int) -> bool:
        """No cluster is unstable, and most are stable."""
        found = self.stabilities(self.fits[k])
        return bool((found >= DOUBTFUL).all() and np.mean(found >= STABLE) > 0.5)

    @cached_property
    def has_structure(self) -> bool:
        announce("Testing whether the clusters are real")
        return has_structure(self.simulated.x, self.simulated.fits, self.search.seed)
