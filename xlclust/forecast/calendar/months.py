"""The calendar factors of months: unequal lengths, working days and moving feasts, where the range shows them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.forecast.calendar.dates import DateFactors, Dates, SpecialDay
from xlclust.forecast.calendar.feasts import FEASTS, Feast

YEAR = 12
# Set by judgement.
MOST_MONTHS = 96
FEWEST_SERIES = 5
LEAST_T_SQUARED = 3
LEAST_IF_NEGATIVE = 9  # more weekdays seldom mean less demand
LEAST_FOR_A_FEAST = 12
FEWEST_MONTHS_FOR_LENGTHS = 6
LEEWAY_OF_LENGTHS = 0.35  # of the slope from 1
OVERLAP = 1.5  # on the slope's variance, since neighbouring differences share a month


def factors_of_months(values: Floats, dates: Dates) -> DateFactors:
    """One row for all the series. `values` is series by months."""
    recent = values[:, -MOST_MONTHS:]
    logs = np.log(recent[recent.min(axis=1) > 0])
    history = slice(values.shape[1] - recent.shape[1], values.shape[1])
    lengths = _lengths_in_weeks(logs, dates, history)
    if lengths is not None:
        factors = lengths / lengths.mean()
        return DateFactors(factors[None], [SpecialDay("a month of five weeks, against one of four", 5 / 4 - 1)])
    if dates.first_days is None or dates.days_after is None or len(logs) < FEWEST_SERIES or logs.shape[1] < 2 * YEAR:
        return DateFactors.none()

    typical = np.median(_without_season_and_trend(logs), axis=0)
    factors = np.ones(dates.count)
    special_days = []
    for name, counts, whole, least_t_squared in _counts_of_days(dates.first_days, dates.days_after):
        unexplained = typical - _without_season_and_trend(np.log(factors[history]))
        per_day = _effect_of_a_day(unexplained, counts[history], least_t_squared)
        months = np.arange(dates.count) % YEAR
        usual = np.bincount(months, counts) / np.bincount(months)  # which the seasonal indices already hold
        factors *= np.exp(per_day * (counts - usual[months]))
        if per_day:
            special_days.append(SpecialDay(name, float(np.expm1(per_day * whole))))
    return DateFactors(factors[None], special_days)


class _Days(NamedTuple):
    name: str
    counts: Floats  # of such days in each month
    whole: int  # how many the name speaks of
    least_t_squared: tuple[float, float]  # for less demand, and for more


def _counts_of_days(first_days: Ints, days_after: Ints) -> Iterator[_Days]:
    weekdays = np.busday_count(first_days.astype("datetime64[D]"), days_after.astype("datetime64[D]"))
    yield _Days("each further weekday in a month", weekdays.astype(float), 1, (LEAST_IF_NEGATIVE, LEAST_T_SQUARED))
    for feast in FEASTS:
        if feast.moves_between_months:
            counts = _days_of(feast, first_days, days_after)
            yield _Days(f"the month of {feast.name}", counts, len(feast.days), (LEAST_FOR_A_FEAST, LEAST_FOR_A_FEAST))


def _days_of(feast: Feast, first_days: Ints, days_after: Ints) -> Floats:
    days = np.sort(np.add.outer(feast.days_between(first_days[0], days_after[-1]), feast.days).ravel())
    return (np.searchsorted(days, days_after) - np.searchsorted(days, first_days)).astype(float)


def _slope(demand: Floats, days: Floats) -> tuple[float, float]:
    """Through the origin, of one run of differences on another; and its squared standard error."""
    squares = days @ days + 1e-300
    slope = demand @ days / squares
    return float(slope), float(OVERLAP * np.mean((demand - slope * days) ** 2) / squares)


def _without_season_and_trend(series: Floats) -> Floats:
    return np.diff(series[..., YEAR:] - series[..., :-YEAR])


def _effect_of_a_day(demand: Floats, counts: Floats, least_t_squared: tuple[float, float]) -> float:
    """On the logarithm of demand: b (1 - 1 / t²) for slope b, or 0 if t² is too small. The method is our own.

    The range's median `demand` is regressed on the counts of days, both differenced by year and by month.
    """
    per_day, squared_error = _slope(demand, _without_season_and_trend(counts))
    if per_day**2 <= max(least_t_squared[per_day > 0] * squared_error, 1e-12):
        return 0.0
    return per_day - squared_error / per_day


def _lengths_in_weeks(logs: Floats, dates: Dates, history: slice) -> Floats | None:
    """Of each month, in a calendar such as 4-4-5. None for months of about one length.

    A date may begin or end its month, and fiscal periods have no dates at all. So the demand chooses among the possible
    lengths. It must follow them in proportion; but dates that are whole weeks apart are believed unless denied.
    """
    if dates.weeks_apart is not None and np.isfinite(dates.weeks_apart[:3]).all():
        possible = [_filled_in(dates.weeks_apart), _filled_in(np.append(np.nan, dates.weeks_apart[:-1]))]
    elif dates.first_days is None:
        possible = [np.where(np.arange(dates.count) % 3 == place, 5.0, 4.0) for place in range(3)]
    else:
        return None
    if len(logs) == 0 or logs.shape[1] < FEWEST_MONTHS_FOR_LENGTHS:
        return None if dates.weeks_apart is None else possible[-1]

    demand = np.median(np.diff(logs), axis=0)
    slopes = [_slope(demand, np.diff(np.log(lengths[history]))) for lengths in possible]
    best = int(np.argmax([slope for slope, _ in slopes]))
    slope, squared_error = slopes[best]
    if dates.weeks_apart is not None:
        is_believed = slope + 2 * np.sqrt(squared_error) > 0.5
    else:
        is_believed = abs(slope - 1) < LEEWAY_OF_LENGTHS and slope**2 > LEAST_FOR_A_FEAST * squared_error
    return possible[best] if is_believed else None


def _filled_in(weeks: Floats) -> Floats:
    """A month whose length is not known gets the usual one for its place in the quarter."""
    places = np.arange(len(weeks)) % 3
    known = np.isfinite(weeks)
    usual = np.array([np.median(weeks[known & (places == place)]) for place in range(3)])
    return np.where(known, weeks, usual[places] * 13 / usual.sum())
