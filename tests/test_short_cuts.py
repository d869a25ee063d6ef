"""Each short cut that was taken for speed, against the plain way."""

import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from numba.core import event
from scipy.optimize import nnls
from threadpoolctl import threadpool_info, threadpool_limits

from xlclust.analysis.warm_up import compiling_on_two_cores
from xlclust.forecast.pool import non_negative_fit
from xlclust.intake.meaning.numbers import read_numbers
from xlclust.kmeans import kernels
from xlclust.kmeans.pairs import _ascending_order
from xlclust.kmeans.scaling import constant_columns
from xlclust.runtime.threads import in_parallel


@pytest.mark.parametrize("seed", range(8))
def test_the_fit_without_negative_weights_is_scipys(seed):
    random = np.random.default_rng(seed)
    terms = random.random((40, 4))
    outcomes = terms @ random.normal(size=4) + random.normal(0, 0.2, 40)
    np.testing.assert_allclose(non_negative_fit(terms, outcomes), nnls(terms, outcomes)[0], atol=1e-10)


def test_distances_that_differ_in_their_last_bits_are_put_in_order():
    distances = np.random.default_rng(0).permutation(np.append(1 + np.arange(500) * 2.0**-52, [0, 0, 3.5, 1e-300]))
    assert list(distances[_ascending_order(distances)]) == sorted(distances)


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        ("1e3", 1000),
        ("-0.25", -0.25),
        (".5", 0.5),
        ("007", 7),
        ("1,250.5", 1250.5),
        ("1_0", np.nan),
        ("true", np.nan),
        (None, np.nan),
        (2.5, 2.5),
    ],
)
@pytest.mark.parametrize("place", [0, 5_500])
def test_one_odd_cell_among_plain_numbers_is_read_by_the_usual_rules(odd, expected, place):
    numbers = np.random.default_rng(0).normal(size=6_000).round(5)
    cells = np.array(list(map(str, numbers)), dtype=object)
    cells[place] = odd
    numbers[place] = expected
    np.testing.assert_array_equal(read_numbers(cells, None, ",", str), numbers)


def test_a_column_that_varies_in_one_row_of_many_is_not_constant():
    x = np.column_stack([np.arange(1_000.0), np.ones(1_000), np.ones(1_000)])
    x[501, 2] = 2
    assert list(constant_columns(x)) == [False, True, False]


def test_the_hosts_matrix_threads_are_held_back_only_while_ours_work(monkeypatch):
    def threads(_=None):
        return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with threadpool_limits(2, "blas"):
        assert in_parallel(threads, range(2)) == [{1}, {1}]
        assert threads() == {2}


@pytest.mark.parametrize(("kernel", "times"), [(kernels.draw_centers, 1), (kernels.macqueen, 0)])
def test_a_second_process_helps_only_when_the_usual_kernels_must_be_compiled(monkeypatch, kernel, times):
    monkeypatch.setattr(subprocess, "Popen", start := Mock())
    with compiling_on_two_cores("table", said := Mock()), event.trigger_event("numba:compile", {"dispatcher": kernel}):
        pass
    assert (start.call_count, said.call_count, start.return_value.kill.call_count) == (times, times, times)
    monkeypatch.undo()
    for call in start.call_args_list:
        assert call.args[0][0] == sys.executable
        subprocess.run(call.args[0], check=True)
