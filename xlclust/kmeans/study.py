"""The fits at every k in a range and the evidence for choosing among them, each computed when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlclust.arrays import Floats, Ints
from xlclust.kmeans.fitting import Fit, Search, best_fits, count_distinct_rows, fit_from
from xlclust.kmeans.gap import Gap, gap_statistic
from xlclust.kmeans.indices import index_values
from xlclust.kmeans.mixture import mixture_choice
from xlclust.kmeans.sampling import sample_rows
from xlclust.kmeans.structure import has_structure
from xlclust.kmeans.vote import Vote, hold_vote
from xlclust.progress import announce

# The indices that found the true k most often in simulations. The mixture outweighs two of them but not three.
PANEL = ("Calinski-Harabasz", "Hartigan", "Krzanowski-Lai", "Gap", "Silhouette")
MIXTURE, MIXTURE_WEIGHT = "Gaussian mixture", 2.5
MOST_MIXTURES = 15


@dataclass(frozen=True)
class Study:
    x: Floats  # with at least `wanted[0]` distinct rows
    wanted: range
    search: Search
    sample_size: int
    references: int
    settled: Fit | None = None  # the fit in use at its k, where that was made first

    def with_settled(self, fit: Fit) -> "Study":
        """The same study if the fit is one of its own, so that nothing is computed twice."""
        return self if vars(self).get("_fits_and_next", {}).get(fit.k) is fit else replace(self, settled=fit)

    @cached_property
    def _distinct(self) -> int:
        return count_distinct_rows(self.x, self.wanted[-1] + 1)

    @property
    def ks(self) -> range:
        """Those that can receive votes. The range stops where the rows run out."""
        last = min(self.wanted[-1], self._distinct, len(self.x) - 1)
        return range(self.wanted[0], max(last, self.wanted[0], self.settled.k if self.settled else 0) + 1)

    @cached_property
    def _fits_and_next(self) -> dict[int, Fit]:
        """One k more than is shown, so that the last can receive the votes that look ahead."""
        announce(f"Fitting 2 to {self.ks[-1]} clusters")
        return best_fits(self.x, min(self.ks[-1] + 1, self._distinct), self.search, self.settled)

    @property
    def fits(self) -> dict[int, Fit]:
        """From k = 1."""
        return {k: fit for k, fit in self._fits_and_next.items() if k <= self.ks[-1]}

    @cached_property
    def sample(self) -> Ints:
        """The rows that the costly measures see."""
        return sample_rows(len(self.x), self.sample_size, self.search.seed)

    @cached_property
    def _sample_fits(self) -> dict[int, Fit]:
        if len(self.sample) == len(self.x):
            return self._fits_and_next
        return {k: fit_from(self.x[self.sample], fit.centers, self.search) for k, fit in self._fits_and_next.items()}

    @cached_property
    def gap(self) -> Gap:
        rounding = 1e-24 * self._sample_fits[1].wcss
        wcss = {k: fit.wcss * (fit.wcss > rounding) for k, fit in self._sample_fits.items()}
        announce("Comparing with random data")
        return gap_statistic(self.x[self.sample], wcss, self.references, self.search.seed)

    @cached_property
    def vote(self) -> Vote:
        gap, partitions = self.gap, {k: fit.labels for k, fit in self._fits_and_next.items()}
        announce("Voting on the number of clusters")
        return hold_vote(index_values(self.x, partitions, self.sample), gap, self.ks)

    @cached_property
    def panel(self) -> dict[str, int]:
        """Each panel member's choice of k."""
        choices = {name: k for name in PANEL if (k := self.vote.choices[name])}
        tried = {k: self._sample_fits[k].labels for k in sorted({*self.ks[:MOST_MIXTURES], *choices.values()})}
        return choices | {MIXTURE: mixture_choice(self.x[self.sample], tried)}

    @property
    def best_k(self) -> int:
        weights = [MIXTURE_WEIGHT if name == MIXTURE else 1 for name in self.panel]
        return int(np.bincount(list(self.panel.values()), weights).argmax())

    @cached_property
    def has_structure(self) -> bool:
        wcss = {k: fit.wcss for k, fit in self._sample_fits.items()}
        announce("Testing whether the clusters are real")
        return has_structure(self.x[self.sample], wcss, self.search.seed)
