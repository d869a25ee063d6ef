"""Compiles the kernels, or loads them if that was done before. The installer runs this, so that no user waits."""

from collections.abc import Iterable

import numpy as np
from numba.core import event

from xlclust.forecast.smoothing import smoothed
from xlclust.kmeans import kernels
from xlclust.kmeans.fitting import Search, fit_from_draws
from xlclust.kmeans.pairs import Pairs, PairSums
from xlclust.progress import announce


class _Announcer(event.Listener):
    def on_start(self, event: event.Event) -> None:
        announce("Compiling for this computer. This happens only once")

    def on_end(self, event: event.Event) -> None:
        pass


def warm_up(algorithms: Iterable[str]) -> None:
    x = np.random.default_rng(0).random((6, 2))
    with event.install_listener("numba:compile", _Announcer()):
        for algorithm in ("hartigan-wong", *algorithms):
            fit = fit_from_draws(x, np.array([0.2, 0.7]), Search(algorithm))
        PairSums(Pairs(x), fit.labels)
        kernels.nearest_centers(x, fit.centers)
        kernels.squares_to_centers(x, fit.labels, fit.centers)
        smoothed(x, starts := np.zeros(len(x), dtype=int), x, starts, 1)


if __name__ == "__main__":
    warm_up(kernels.ALGORITHMS)
