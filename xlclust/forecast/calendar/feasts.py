"""The feasts that move from year to year. Every one is tried on every range, and kept only if its demand shows it."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import holidays
import numpy as np
from dateutil.easter import EASTER_ORTHODOX, easter
from dateutil.relativedelta import SU, relativedelta

from xlclust.basics.arrays import Ints
from xlclust.periods.calendars import date_of, day_number

FIRST_YEAR = 1950  # the tables of the lunar calendars cover little more than this
LAST_YEAR = 2075


@dataclass(frozen=True)
class Feast:
    name: str
    dates_in: Callable[[int], list[dt.date]]  # of a year
    days: range  # around its date, that it may affect
    weeks: range = range(0)  # around the week of its date
    named_days: Mapping[int, str] = field(default_factory=dict)
    days_together: int = 1  # so many in a row have one effect
    moves_between_months: bool = False
    caution: float = 4  # so many feasts are tried that one would seem to matter by chance

    def days_between(self, first: int, last: int) -> Ints:
        """Its dates in the years of these two days and next to them."""
        years = range(max(date_of(first).year - 1, FIRST_YEAR), min(date_of(last).year + 1, LAST_YEAR) + 1)
        return np.array([day_number(date) for year in years for date in self.dates_in(year)], dtype=int)


@cache
def _public_holidays(country: str, year: int) -> holidays.HolidayBase:
    return holidays.country_holidays(country, years=year, observed=False, language="en_US")


def _as_kept_in(country: str, name: str) -> Callable[[int], list[dt.date]]:
    """The first day of each run of days with that name."""

    def dates_in(year: int) -> list[dt.date]:
        dates = _public_holidays(country, year).get_named(name)
        return sorted(date for date in dates if date - dt.timedelta(1) not in dates)

    return dates_in


def _easter(year: int) -> list[dt.date]:
    return [easter(year)]


# Singapore keeps the feasts of several calendars. Where one year of history cannot tell two apart, the first wins.
_EID = _as_kept_in("SG", "Eid al-Fitr")
FEASTS = (
    Feast(
        "Easter",
        _easter,
        days=range(-13, 3),
        weeks=range(-3, 2),
        named_days={-2: "Good Friday", 0: "Easter Sunday", 1: "Easter Monday"},
        caution=1,
        moves_between_months=True,
    ),
    Feast(
        "Thanksgiving", _as_kept_in("US", "Thanksgiving"), range(-6, 5), range(-1, 2), {1: "Black Friday"}, caution=1
    ),
    Feast(
        "the lunar new year",
        _as_kept_in("SG", "Chinese New Year"),
        days=range(-14, 12),
        weeks=range(-3, 3),
        moves_between_months=True,
    ),
    Feast("Eid al-Fitr", _EID, days=range(-3, 4)),
    Feast("Ramadan", _EID, days=range(-30, 0), weeks=range(-5, 2), days_together=10, moves_between_months=True),
    Feast("Eid al-Adha", _as_kept_in("SG", "Eid al-Adha"), range(-3, 4), range(-1, 1)),
    Feast("Diwali", _as_kept_in("SG", "Diwali"), range(-7, 3), range(-2, 1)),
    Feast("Orthodox Easter", lambda year: [easter(year, EASTER_ORTHODOX)], range(-6, 3), range(-1, 1)),
    Feast("Carnival", lambda year: [easter(year) - dt.timedelta(47)], range(-5, 2)),
    Feast("Ascension Day", lambda year: [easter(year) + dt.timedelta(39)], range(-1, 3)),
    Feast("Whitsun", lambda year: [easter(year) + dt.timedelta(49)], range(-2, 3), named_days={1: "Whit Monday"}),
    Feast("Corpus Christi", lambda year: [easter(year) + dt.timedelta(60)], range(-1, 2)),
    Feast("Mother's Day", lambda year: [dt.date(year, 5, 1) + relativedelta(weekday=SU(2))], range(-2, 1)),
    Feast("the last Monday in May", _as_kept_in("US", "Memorial Day"), range(-2, 2)),
    Feast("the first Monday in September", _as_kept_in("US", "Labor Day"), range(-2, 2)),
)
