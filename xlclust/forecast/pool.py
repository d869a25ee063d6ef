"""What slow and noisy series learn from each other: their season, their growth, and what a recent order is worth.

The method is our own. The constants were tuned on Superstore, car parts and RAF parts: see unseen_periods.py among the
benchmarks.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.forecast.indices import Evidence

# Over each of these spans a series goes from borrowing nothing to borrowing all.
NOISE = (0.25, 0.45)  # of a month's demand, over its mean
SHARE_THAT_IS_NOISE = (0.5, 0.7)  # of its standard deviation. The rest is a level that wanders, which must be followed
SERIES_TO_TRUST = 4  # a pool of so many counts as much as each series' own history
SAY_BY_SIZE = 0.25  # the power of its mean by which a series counts in the common season
GROWTH_LIMITS = (0.5, 1.5)  # as factors on the last year
MOST_FACTOR = 1.5
MOST_ORDERS_FROM_THE_CONSTANT = 3  # in a year, of a series' own size, since the pool's may be far larger


def shares_borrowed(values: Floats, starts: Ints, sporadic: Bools, year: int) -> Floats:
    """For each series, how far it should go by the pool. `values` are series by periods, without their seasons.

    Noise is measured by the differences between periods of the last two years: sqrt(mean(difference²) / 2).
    """
    periods = values.shape[1]
    recent = values[:, -2 * year :]
    lived = np.arange(periods)[-2 * year :] >= starts[:, None]
    counts = np.maximum(lived.sum(axis=1), 2)
    means = recent.sum(axis=1, where=lived) / counts + 1e-300
    noise = np.sqrt((np.diff(recent) ** 2).sum(axis=1, where=lived[:, :-1]) / (2 * (counts - 1)))
    deviations = np.sqrt(((recent - means[:, None]) ** 2).sum(axis=1, where=lived) / (counts - 1))

    for_noise = np.interp(noise / means * np.sqrt(12 / year), NOISE, (0, 1))
    for_noise[~sporadic & (periods - starts < 2 * year)] = 0  # or a season that is not yet known would pass for noise
    for_noise[sporadic & ~recent.any(axis=1)] = 1
    share_that_is_noise = np.divide(noise, deviations, out=np.ones(len(noise)), where=deviations > 0)
    return for_noise * np.interp(share_that_is_noise, SHARE_THAT_IS_NOISE, (0, 1))


def common_season(values: Floats, cycle: int, year: int) -> Floats:
    """The seasonal indices of the series' total, as far as they hold from year to year and from series to series.

    For the second, the series are dealt into two halves by size. What the halves' waves have in common is real.
    """
    periods = values.shape[1]
    if cycle == 1 or periods < 2 * cycle or len(values) < 2:
        return np.ones(cycle)
    means = values.mean(axis=1)
    weighted = (values * (means[:, None] + 1e-300) ** (SAY_BY_SIZE - 1))[np.argsort(means, kind="stable")]
    totals = np.array([weighted.sum(axis=0), weighted[::2].sum(axis=0), weighted[1::2].sum(axis=0)])
    starts = np.minimum((totals > 0).argmax(axis=1), periods - 2 * cycle)
    evidence = Evidence.of(totals, starts, cycle, year)
    wave, of_one_half, of_the_other = evidence.indices - 1
    variance = wave.var() + 1e-300
    share_that_repeats = 1 - evidence.errors[0] / variance
    share_in_common = np.mean(of_one_half * of_the_other) / variance
    return 1 + wave * np.clip(min(share_that_repeats, share_in_common), 0, 1) * _trust(means)


def _trust(sizes: Floats) -> float:
    """In a pool of series of these sizes. A few large ones are no crowd, so they count as (sum)² / (sum of squares)."""
    shares = sizes / (sizes.sum() + 1e-300)
    in_effect = 1 / (shares @ shares + 1e-300)
    return float(in_effect / (in_effect + SERIES_TO_TRUST))


def non_negative_fit(terms: Floats, outcomes: Floats) -> Floats:
    """Least squares without negative weights, for a few terms: the best plain fit to any subset of them that has none.

    SciPy's nnls gives the same, but importing it would add a tenth to a small run.
    """
    count = terms.shape[1]
    fits = [np.zeros(count)]
    for size in range(1, count + 1):
        for subset in map(list, combinations(range(count), size)):
            weights = np.zeros(count)
            weights[subset] = np.linalg.lstsq(terms[:, subset], outcomes)[0]
            if (weights >= 0).all():
                fits.append(weights)
    errors = np.array([((terms @ weights - outcomes) ** 2).sum() for weights in fits])
    return fits[int(np.isclose(errors, errors.min(), rtol=1e-12, atol=0).argmax())]  # of equals, the fewest terms


def _means(values: Floats, year: int) -> Floats:
    """Series by three: the last half year, the last year and all time. The zeros before a first order count."""
    return np.column_stack([values[:, -span:].mean(axis=1) for span in (max(year // 2, 1), year, values.shape[1])])


@dataclass(frozen=True)
class Pool:
    """level = factor * (weights · three means of the series' own + constant)"""

    year: int
    trust: float = 0
    weights: Floats = field(default_factory=lambda: np.zeros(3))
    constant: float = 0  # in a period
    growth: float = 1  # of the pool's next year on its last
    factor: float = 1  # which makes the members' levels add up to that

    @classmethod
    def of(cls, values: Floats, year: int) -> "Pool":
        """Learnt from how the members' last year followed from the time before it; of a short history, the last third.

        The fit is non-negative least squares, with each series weighted as if its variance grew with its level.
        """
        periods = values.shape[1]
        ahead = year if periods >= 2 * year else periods // 3
        known = values[values[:, : periods - ahead].any(axis=1)]
        if ahead == 0 or not known[:, -ahead:].any():
            return cls(year)
        means = _means(known[:, :-ahead], year)
        terms = np.column_stack([means, np.ones(len(known))])
        outcomes = known[:, -ahead:].mean(axis=1)
        levels = means[:, 1:].mean(axis=1)
        row_weights = (levels + np.median(levels) / 3) ** -0.5
        scales = np.linalg.norm(terms * row_weights[:, None], axis=0) + 1e-300  # so that no unit is too large to fit
        fitted = non_negative_fit(terms * row_weights[:, None] / scales, outcomes * row_weights) / scales

        last_year = values[:, -year:].mean(axis=1).sum()
        year_before = values[:, : periods - ahead][:, -year:].mean(axis=1).sum()
        # The means carry the pool's growth forward by themselves, and the constant must too.
        constant = fitted[-1] * np.clip(last_year / (year_before + 1e-300), *GROWTH_LIMITS)
        pool = cls(year, trust=_trust(known.mean(axis=1)), weights=fitted[:-1], constant=constant)
        # Within a year, a change of the total may be a season.
        growth = 1.0
        if ahead == year:
            implied = (_means(values, year) @ pool.weights + pool.constant).sum() / last_year
            growth = _beyond_chance(implied, outcomes, terms @ fitted)
        factor = growth * last_year / (pool._unscaled(values).sum() + 1e-300)
        return replace(pool, growth=growth, factor=min(factor, MOST_FACTOR))

    def _unscaled(self, values: Floats) -> Floats:
        orders = np.count_nonzero(values, axis=1)
        order_sizes = values.sum(axis=1) / np.maximum(orders, 1)
        means = _means(values, self.year)
        # A series that has been silent for a year is not given more orders in the next than it has ever had.
        most_orders = np.minimum(np.where(means[:, 1] > 0, np.inf, orders), MOST_ORDERS_FROM_THE_CONSTANT)
        most = np.maximum(most_orders * order_sizes / self.year, means[:, 1:].mean(axis=1))
        return means @ self.weights + np.minimum(self.constant, most)

    def levels(self, values: Floats, horizon: int) -> Floats:
        """Series by periods ahead. The growth comes by degrees through the next year, and then stops."""
        years_past_the_middle = (np.minimum(np.arange(horizon), self.year) + 0.5) / self.year - 0.5
        return np.outer(self.factor * self._unscaled(values), self.growth**years_past_the_middle)


def _beyond_chance(growth: float, outcomes: Floats, fitted: Floats) -> float:
    """Its logarithm g is shrunk by g² / (g² + v), where v is the relative variance of the total that it rests on."""
    log_growth = np.log(np.clip(growth, *GROWTH_LIMITS))
    variance = ((outcomes - fitted) ** 2).sum() / outcomes.sum() ** 2
    return float(np.exp(log_growth**3 / (log_growth**2 + variance + 1e-300)))
