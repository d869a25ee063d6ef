import numpy as np
import pytest

import xlclust
from tests.benchmarks.automatic import noise_called_seasonal
from tests.benchmarks.real import monthly
from tests.workbooks import by_series
from xlclust.demand import short_season

T = np.linspace(0, 1, 24)
WAVE = 1 + 0.35 * np.cos(2 * np.pi * (np.arange(24) - 11.5) / 12)  # peaks where a hump would
TENT = 2 - 3 * np.abs(T - 0.5)
STEP = 1 + (T > 0.5)


def hump(width, top=0.5):
    return 0.5 + 1.5 * np.exp(-(((T - top) / width) ** 2))


def share_called_seasonal(shape):
    values = 500 * shape * np.random.default_rng(0).lognormal(0, 0.06, (100, 24))
    return (by_series(xlclust.cluster_demand(monthly(values), features="Trend", k=2)).Seasonal == "Yes").mean()


@pytest.mark.parametrize("shape", [hump(0.15), hump(0.2, top=0.42), hump(0.3), TENT, STEP, STEP[::-1] + T / 2])
def test_one_event_in_two_years_is_seldom_called_a_season(shape):
    assert share_called_seasonal(shape) <= 0.1


@pytest.mark.parametrize("shape", [WAVE, WAVE * (1 + T), WAVE + STEP, 1 + (np.arange(24) % 12 == 11)])
def test_a_season_in_two_years_is_found_beside_a_trend_or_a_step(shape):
    assert share_called_seasonal(shape) >= 0.95


def test_noise_is_seldom_called_seasonal_even_in_two_years():
    assert noise_called_seasonal(24, count=1500) < 0.05


@pytest.mark.parametrize(("n", "cycle"), [(24, 12), (31, 12), (11, 4), (16, 7)])
def test_the_gain_is_that_of_one_regression_for_each_model(n, cycle):
    t = np.arange(n)
    z = np.sin(2 * np.pi * t / cycle) + (t > 6) + np.random.default_rng(n).normal(0, 0.4, n)

    def least_variance(season):
        for event, terms in [([], 0), *(([column], 3) for column in short_season._events(n).T)]:
            design = np.column_stack([np.ones(n), t, *season])
            freedom = n - np.linalg.matrix_rank(design, tol=1e-8) - terms
            design = np.column_stack([design, *event])
            yield ((z - design @ np.linalg.lstsq(design, z, rcond=1e-10)[0]) ** 2).sum() / freedom

    waves = [wave(2 * np.pi * t * speed / cycle) for speed in (1, 2) for wave in (np.cos, np.sin)]
    seasons = (waves[:2], waves, [t % cycle == season for season in range(1, cycle)])
    expected = min(least_variance([])) - min(min(least_variance(season)) for season in seasons)
    assert short_season.season_gain(z[:, None], cycle)[0] == pytest.approx(expected, rel=1e-6)
