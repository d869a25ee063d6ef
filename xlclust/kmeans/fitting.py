"""From one run of a kernel to the best fit that many starts can find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from xlclust import defaults
from xlclust.arrays import Floats, Ints
from xlclust.kmeans import kernels
from xlclust.kmeans.distances import cluster_means
from xlclust.kmeans.sampling import sample_rows, stream
from xlclust.kmeans.threads import in_parallel

# Above this many rows the starts compete on a sample, and the winner is then fitted to every row.
SEARCH_ROWS = 50_000
TINY_SHARE = 0.01
RELOCATION_ROWS, RELOCATION_EFFORT, MOST_RELOCATIONS = 2_000, 4_000, 400


@dataclass(frozen=True)
class Search:
    """How to look for the best partition."""

    algorithm: str = defaults.ALGORITHM
    starts: int = defaults.STARTS
    seed: int = defaults.SEED
    max_iterations: int = defaults.MAX_ITERATIONS
    relocate: bool = True  # go on from the best start by moving one centre at a time


@dataclass(frozen=True)
class Fit:
    labels: Ints
    centers: Floats
    wcss: float
    cost: float  # what the algorithm minimises: the WCSS, or for medians the summed Manhattan distance
    iterations: int
    converged: bool
    initial_centers: Floats

    @property
    def k(self) -> int:
        return len(self.centers)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def has_tiny_cluster(self) -> bool:
        return bool(self.sizes.min() < max(2, TINY_SHARE * len(self.labels)))

    def largest_first(self) -> "Fit":
        """The same partition, numbered by falling size and then by centre."""
        return self.in_order(np.lexsort((*self.centers.T[::-1], -self.sizes)))

    def in_order(self, order: Ints) -> "Fit":
        labels = np.argsort(order).astype(np.int32)[self.labels]
        return replace(self, labels=labels, centers=self.centers[order], initial_centers=self.initial_centers[order])


def lowest(fits: Sequence[Fit]) -> Fit:
    return min(fits, key=attrgetter("cost"))


def fit_from(x: Floats, initial_centers: Floats, search: Search) -> Fit:
    """One run from the given centres. `x` must be a C-ordered array of floats with a row for each centre."""
    centers = np.array(initial_centers, dtype=float, order="C")
    labels, cost, iterations, converged = kernels.ALGORITHMS[search.algorithm](x, centers, search.max_iterations)
    wcss = float(((x - cluster_means(x, labels)[labels]) ** 2).sum()) if search.algorithm == "medians" else cost
    return Fit(labels, centers, wcss, cost, iterations, converged, initial_centers)


def fit_from_draws(x: Floats, draws: Floats, search: Search, kept: Floats | None = None) -> Fit:
    """One run from the `kept` centres and, for each uniform draw, one more chosen by k-means++."""
    centers = np.empty((len(draws), x.shape[1]))
    if kept is not None:
        centers = np.concatenate([kept, centers])
    kernels.draw_centers(x, centers, draws)
    return fit_from(x, centers, search)


def best_fit(x: Floats, k: int, search: Search) -> Fit:
    """The lowest WCSS found for k clusters, largest cluster first."""
    if k == 1:
        return fit_from(x, x.mean(axis=0, keepdims=True), search)
    sample = x[sample_rows(len(x), SEARCH_ROWS, search.seed)] if len(x) > SEARCH_ROWS else x
    draws = stream(search.seed, "starts", k).random((search.starts, k))
    best = lowest(in_parallel(lambda start: fit_from_draws(sample, start, search), draws))
    if search.relocate:
        best = _relocated(sample, best, search)
    return (best if sample is x else fit_from(x, best.centers, search)).largest_first()


def _relocated(x: Floats, fit: Fit, search: Search) -> Fit:
    """Move one centre somewhere else, refit, and keep the result if it is better; many times over."""
    if len(x) > RELOCATION_ROWS:
        sample = x[sample_rows(len(x), RELOCATION_ROWS, search.seed)]
        moved = _relocated(sample, fit_from(sample, fit.centers, search), search)
        return lowest([fit, fit_from(x, moved.centers, search)])
    # Small tables have the most local optima, and cost the least.
    tries = min(int(np.clip(RELOCATION_EFFORT // len(x), 2, 40)) * (fit.k - 1), MOST_RELOCATIONS)
    for attempt, draws in enumerate(stream(search.seed, "relocation", fit.k).random((tries, 1))):
        moved = fit_from_draws(x, draws, search, kept=np.delete(fit.centers, attempt % fit.k, axis=0))
        fit = moved if moved.cost < fit.cost * (1 - 1e-12) else fit
    return fit


def best_fits(x: Floats, most: int, search: Search, settled: Fit | None = None) -> dict[int, Fit]:
    """The best fit for every k from 1 to `most`. A `settled` fit stands for its own k."""

    def fit_at(k: int) -> Fit:
        return settled if settled and settled.k == k else best_fit(x, k, search)

    fits = {fit.k: fit for fit in reversed(in_parallel(fit_at, range(most, 0, -1)))}  # the slowest first
    for k in range(2, most + 1):
        if fits[k].cost > fits[k - 1].cost and fits[k] is not settled:  # one more centre can only do better
            fits[k] = fit_from_draws(x, np.array([0.5]), search, kept=fits[k - 1].centers).largest_first()
    return fits


def count_distinct_rows(x: Floats, enough: int) -> int:
    """The number of different rows, counting no further than `enough`."""
    seen: set[bytes] = set()
    for row in x:
        seen.add((row + 0.0).tobytes())  # adding zero turns -0.0 into 0.0
        if len(seen) >= enough:
            break
    return len(seen)
