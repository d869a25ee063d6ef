"""Compiles the kernels, or loads them if that was done before. The installer runs this, so that no user waits."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

import numpy as np
from numba.core import event

from xlclust.demand.entropy import spectral_entropy
from xlclust.demand.stl import running_sums
from xlclust.forecast.calendar.effects import Means
from xlclust.forecast.cleaning import quantiles, running_medians
from xlclust.forecast.smoothing import smoothed
from xlclust.forecast.steps import clearest_steps
from xlclust.kmeans import distance_kernels, kernels
from xlclust.kmeans.distances import cluster_means
from xlclust.kmeans.fitting import Search, fit_from, fit_from_draws
from xlclust.kmeans.pairs import Pairs, PairSums
from xlclust.runtime.progress import announce

COMPILING = "Compiling for this computer. This happens only once"
_X = np.random.default_rng(0).random((6, 2))
_LABELS = np.array([0, 1, 0, 1, 0, 1], dtype=np.int32)
_ZEROS = np.zeros(len(_X), dtype=int)

# A small call of each kernel but those of the usual fit, in the order that shares them best between two processes.
_MEASURES: list[Callable[[], object]] = [
    lambda: PairSums(Pairs(_X), _LABELS),
    lambda: distance_kernels.nearest_centers(_X, _X),
    lambda: distance_kernels.squares_to_centers(_X, _LABELS, _X),
]
_LLOYD = partial(fit_from, _X, _X[:2], Search("lloyd"))
_OF_A_TABLE: list[Callable[[], object]] = [*_MEASURES, lambda: distance_kernels.to_nearest(_X, _X, 1), _LLOYD]
_OF_DEMAND: list[Callable[[], object]] = [
    _LLOYD,
    *_MEASURES,
    lambda: spectral_entropy(running_sums(_X)),
    lambda: running_medians(_X, 1, 1),
    lambda: quantiles(_X, 0.5),
    lambda: clearest_steps(_X, _X > 0, 1, 1),
    lambda: Means.of(_X, _X, _ZEROS[:2], 1),
    lambda: smoothed(_X, _ZEROS, _X, _ZEROS, 1),
]
_OTHERS = {"table": _OF_A_TABLE, "demand": _OF_DEMAND, "both": [*_OF_A_TABLE, *_OF_DEMAND]}


class _OnCompiling(event.Listener):
    def __init__(self, react: Callable[[object], None]) -> None:
        self._react = react

    def on_start(self, event: event.Event) -> None:
        self._react(event.data["dispatcher"])

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def warm_up(*algorithms: str, analysis: str = "both") -> None:
    """Before any threads start, which would each wait for the compiler."""
    with event.install_listener("numba:compile", _OnCompiling(lambda kernel: announce(COMPILING))):
        for algorithm in ("hartigan-wong", *algorithms):
            fit_from_draws(_X, np.array([0.2, 0.7]), Search(algorithm))
        cluster_means(_X, _LABELS)
        for call in _OTHERS[analysis]:
            call()


@contextmanager
def compiling_on_two_cores(analysis: str, when_it_begins: Callable[[], None]) -> Iterator[None]:
    """If `warm_up` has to compile, a second process begins at the other end of the list. They meet in the cache.

    Numba compiles on one thread only. This is not for the add-in, whose kernels are compiled when it is installed.
    """
    helpers = []

    def begin(kernel: object) -> None:
        if kernel is kernels.draw_centers:  # the first
            when_it_begins()
            script = f"from {__name__} import compile_from_the_end; compile_from_the_end({analysis!r})"
            with suppress(OSError):  # then this process does it all
                # -P keeps the user's folder off the import path.
                command = [sys.executable, "-P", "-c", script]
                helpers.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    try:
        with event.install_listener("numba:compile", _OnCompiling(begin)):
            yield
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def compile_from_the_end(analysis: str) -> None:
    for call in reversed(_OTHERS[analysis]):
        call()


if __name__ == "__main__":
    warm_up(*kernels.ALGORITHMS)
