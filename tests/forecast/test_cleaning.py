import numpy as np
import pandas as pd
import pytest

from xlclust.forecast import cleaning


@pytest.mark.parametrize("level", [0, 0.3, 0.5, 1])
@pytest.mark.parametrize("length", [4, 9, 30])
def test_quantiles_are_numpys(level, length):
    values = np.random.default_rng(0).normal(size=(4, length))
    values[np.tril_indices(4, -1)] = np.nan
    np.testing.assert_allclose(cleaning.quantiles(values, level), np.nanquantile(values, level, 1, method="midpoint"))


def test_levels_are_centred_medians_held_at_the_ends():
    values = np.random.default_rng(0).normal(size=30)
    expected = pd.Series(values).rolling(13, center=True).median().ffill().bfill()
    np.testing.assert_allclose(cleaning._levels(values[None], 13)[0], expected)


def test_a_period_is_compared_with_two_cycles_on_either_side_and_not_itself():
    assert list(cleaning._in_other_cycles(np.arange(10.0)[None], 2)[0]) == [3, 4, 4, 5, 4, 5, 4, 5, 5, 6]


def test_a_run_ends_with_its_row():
    flags = np.array([[1, 1, 1, 0, 1, 1], [1, 0, 1, 1, 1, 0]], dtype=bool)
    assert list(np.flatnonzero(cleaning._in_short_runs(flags, 2))) == [4, 5, 6]


@pytest.mark.parametrize(
    ("run", "noise", "odd"),
    [
        *[([1.8], 0, True), ([1.7], 0, False), ([0.55], 0, True), ([0.6], 0, False)],
        *[([3] * 2, 0, True), ([3] * 3, 0, False), ([0.1] * 4, 0, True), ([0.1] * 5, 0, False), ([0.3] * 3, 0, False)],
        *[([2.05], 0.2, True), ([1.95], 0.2, False), ([0.3], 0.2, False), ([0.1], 0.3, True), ([0.1], 0.35, False)],
    ],
)
def test_freaks_and_stock_outs_at_their_limits(run, noise, odd):
    ratios = 1 + 1.28 * noise * np.resize([1.0, -1], (1, 48))
    ratios[0, 20 : 20 + len(run)] = run
    found = np.flatnonzero(cleaning._odd_periods(ratios, np.ones((1, 48)), 13))
    assert list(found) == (list(range(20, 20 + len(run))) if odd else [])


def test_a_freak_gets_its_own_season_and_customary_spikes_stay():
    indices = np.array([[1, 1], [0.5, 1.5], [1, 1]])
    usual = 100 * np.tile(indices, 30)
    usual[2, ::5] = 300
    values = usual.copy()
    values[:2, 21] = 900
    found = cleaning.cleaned(values, np.zeros(3, dtype=int), np.array([False, True, True]), 2, np.tile(indices, 30))
    np.testing.assert_allclose(found, [values[0], usual[1], usual[2]])
