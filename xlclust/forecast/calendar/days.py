"""The calendar factors of days and weeks: moving feasts, fixed dates, the time of month and a yearly wave.

Each is fitted in turn to the ratio of demand to a running level times the other factors, and then all once more. The
method is our own, and its constants were tuned as those of effects.py were.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy  # which loads ndimage only when it is used

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.forecast.calendar.dates import DateFactors, Dates, SpecialDay
from xlclust.forecast.calendar.effects import Noise, effects_of, range_ratios
from xlclust.forecast.calendar.occasions import Occasions, around_feasts, times_of_month, times_of_year
from xlclust.forecast.calendar.wave import Lives, yearly_waves
from xlclust.forecast.cleaning import NORMAL_80TH_DEVIATION, quantiles
from xlclust.periods.calendars import month_numbers

WEIGHT_OF_THE_YEAR_BEFORE = 0.85
WINDOWS = {"day": 15, "week": 7}  # of the running level
PASSES = 2
MOST_RATIO = 30
LEAST_NOISE = 0.01
LEAST_OPEN = 0.3  # the factor of a weekday whose ratios count towards the noise
# Tails are heavy, so noise is read far out: as this quantile of the deviations, over that of a standard normal's.
FAR_OUT = 0.95
NORMAL_THERE = 1.96
SLIGHTEST_EFFECT = 0.005  # so that a constant series is forecast as one
NOTABLE_EFFECT = 0.15


def running_sums(values: Floats, width: int) -> Floats:
    """Centred on each period, and cut short at the ends."""
    return np.maximum(scipy.ndimage.uniform_filter1d(values, width, axis=1, mode="constant"), 0) * width


class DayCalendar:
    """Learns as it is made. Matrices have a row for each series, in single precision to save time and memory."""

    def __init__(self, demand: Floats, starts: Ints, sporadic: Bools, weekly: Floats, dates: Dates, year: int) -> None:
        """`weekly` holds the factors of each series' weekdays, by periods; all 1 for weeks."""
        count, self._periods = demand.shape
        self._dates = dates
        self._window = WINDOWS[dates.unit]
        self._volumes = demand[:, -year:].sum(axis=1)
        time = np.arange(self._periods)
        ends = self._periods - (demand[:, ::-1] > 0).argmax(axis=1)
        ends[ends > self._periods - self._window // 2] = self._periods  # a short silence may be a holiday
        recency = (WEIGHT_OF_THE_YEAR_BEFORE ** ((time[-1] - time) / year)).astype(np.float32)
        self._lives = Lives(starts=starts, ends=ends, recency=recency, year=year)
        lived = (time >= starts[:, None]) & (time < ends[:, None])
        self._demand = (lived * demand / (demand.max(axis=1, keepdims=True) + 1e-300)).astype(np.float32)
        self._weekly = (lived * weekly).astype(np.float32)
        self._noise = self._noise_of(sporadic)

        self._feasts = around_feasts(dates)
        self._times_of_year = times_of_year(dates, year)
        self._times_of_month = times_of_month(dates)
        self._by_feast = [np.ones((count, len(feast.names)), dtype=np.float32) for feast in self._feasts]
        self._by_date = np.ones((count, len(self._times_of_year.names)), dtype=np.float32)
        self._by_day_of_month = np.ones((count, len(self._times_of_month.names)), dtype=np.float32)
        self._waves = self._by_date.copy()
        for _ in range(PASSES):
            self._fit_each_once()

    def factors(self, with_the_year: bool) -> DateFactors:
        """The fixed dates and the wave are not wanted where seasonal indices already cover the year."""
        by_place = self._by_date * self._waves if with_the_year else np.ones_like(self._waves)
        yearly = by_place[:, self._times_of_year.of_periods]
        values = self._with_feasts(yearly * self._by_day_of_month[:, self._times_of_month.of_periods])
        values[np.abs(values - 1) < SLIGHTEST_EFFECT] = 1
        named = list(zip(self._feasts, self._by_feast, strict=True))
        if with_the_year:
            named.append((self._times_of_year, self._by_date))
        special_days = [day for occasions, effects in named for day in self._special_days(occasions, effects)]
        return DateFactors(values=values, special_days=special_days, by_month=self._by_month(yearly))

    def _by_month(self, yearly: Floats) -> Floats:
        first_days = self._dates.first_days
        if self._dates.unit != "day" or first_days is None or self._periods < self._lives.year:
            return np.empty((0, 12))
        in_month = np.eye(12, dtype=np.float32)[month_numbers(first_days) % 12]
        by_month = yearly @ in_month / np.maximum(in_month.sum(axis=0), 1)
        return by_month / by_month.mean(axis=1, keepdims=True)

    def _special_days(self, occasions: Occasions, effects: Floats) -> Iterator[SpecialDay]:
        on_the_range = self._volumes @ (effects - 1) / (self._volumes.sum() + 1e-300)
        for name, effect in zip(occasions.names, on_the_range.tolist(), strict=True):
            if abs(effect) >= NOTABLE_EFFECT:
                yield SpecialDay(name, effect)

    def _fit_each_once(self) -> None:
        places = self._times_of_year.of_periods[: self._periods]
        days_of_month = self._times_of_month.of_periods[: self._periods]
        fixed = (self._by_date * self._waves)[:, places] * self._by_day_of_month[:, days_of_month]
        for at, feast in enumerate(self._feasts):
            self._by_feast[at] = self._effects_of_a_feast(at, feast, fixed)

        moving = self._with_feasts(self._waves[:, places])
        levels = self._levels(self._with_feasts(fixed))
        others = moving * self._by_date[:, places]
        self._by_day_of_month = self._effects_of(self._times_of_month, levels, others)
        if self._periods < self._lives.year:
            return
        others = moving * self._by_day_of_month[:, days_of_month]
        self._by_date = self._effects_of(self._times_of_year, levels, others)
        levels = self._levels(others * self._by_date[:, places]) * self._waves[:, places]
        self._waves = yearly_waves(levels, self._lives, places, self._waves.shape[1], self._noise)

    def _with_feasts(self, factors: Floats) -> Floats:
        """The `factors`, from the first period on, are multiplied in place."""
        for feast, effects in zip(self._feasts, self._by_feast, strict=True):
            inside = np.flatnonzero(feast.of_periods[: factors.shape[1]] >= 0)
            factors[:, inside] *= effects[:, feast.of_periods[inside]]
        return factors

    def _levels(self, factors: Floats | float) -> Floats:
        return running_sums(self._demand, self._window) / (running_sums(self._weekly * factors, self._window) + 1e-6)

    def _ratios(self, periods: slice | Ints, levels: Floats, others: Floats | float) -> tuple[Floats, Floats]:
        """Of demand to what is expected in these periods, and their weights. One that is nearly shut says little."""
        factors = self._weekly[:, periods] * others
        expected = levels * factors
        ratios = np.minimum(self._demand[:, periods] / np.maximum(expected, 1e-12), MOST_RATIO)
        return ratios, np.minimum(factors, 1) * (expected > 1e-6)

    def _noise_of(self, sporadic: Bools) -> Noise:
        recent = slice(-2 * self._lives.year, None)
        ratios, weights = self._ratios(recent, self._levels(1.0)[:, recent], others=1.0)
        own = quantiles(np.where(weights > LEAST_OPEN, np.abs(ratios - 1), np.nan), FAR_OUT) / NORMAL_THERE
        of_series = Noise(own=np.nan_to_num(own, nan=1).clip(LEAST_NOISE) ** 2, common=0, sporadic=sporadic)
        common, common_weights = range_ratios(ratios, weights, of_series.says)
        # The range's own far tail is its special days, which are what is sought.
        deviation = quantiles(np.where(common_weights > 0, np.abs(common - 1), np.nan), 0.8) / NORMAL_80TH_DEVIATION
        return replace(of_series, common=float(np.nan_to_num(deviation, nan=1).clip(LEAST_NOISE) ** 2))

    def _effects_of(self, occasions: Occasions, levels: Floats, others: Floats) -> Floats:
        ratios, weights = self._ratios(slice(None), levels, others)
        which = occasions.of_periods[: self._periods]
        weights *= self._lives.recency
        return effects_of(ratios, weights, which, len(occasions.names), self._noise, occasions.caution)

    def _effects_of_a_feast(self, position: int, feast: Occasions, fixed: Floats) -> Floats:
        """Against the level on either side of it, since a long feast would carry a running level with it."""

        def others_at(periods: Ints) -> Floats:
            factors = fixed[:, periods]
            for at, (other, effects) in enumerate(zip(self._feasts, self._by_feast, strict=True)):
                overlap = other.of_periods[periods] >= 0
                if at != position and overlap.any():
                    factors[:, overlap] *= effects[:, other.of_periods[periods[overlap]]]
            return factors

        flank = self._window // 2
        inside = np.flatnonzero(feast.of_periods[: self._periods] >= 0)
        levels = np.zeros((len(fixed), len(inside)), dtype=np.float32)
        for days in feast.occurrences:
            beside = np.r_[days.start - flank : days.start, days.stop : days.stop + flank]
            beside = beside[(beside >= 0) & (beside < self._periods)]
            exposure = (self._weekly[:, beside] * others_at(beside)).sum(axis=1)
            level = np.where(exposure > flank / 2, self._demand[:, beside].sum(axis=1) / (exposure + 1e-6), 0)
            levels[:, (inside >= days.start) & (inside < days.stop)] = level[:, None]
        ratios, weights = self._ratios(inside, levels, others_at(inside))
        weights *= self._lives.recency[inside]
        return effects_of(ratios, weights, feast.of_periods[inside], len(feast.names), self._noise, feast.caution)
