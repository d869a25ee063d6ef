"""Which periods the data really covers: not closed days, the future, or a month that has only begun."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.basics.errors import InputError
from xlclust.intake.histories.buckets import in_bucket
from xlclust.intake.series.records import EarlyEnd, Records
from xlclust.language.phrases import counted, listed
from xlclust.options.questions import Question
from xlclust.options.settings import Settings, setting
from xlclust.periods.calendars import DATED, WEEKDAY_NAMES, Calendar, day_number, weekdays

# When the last period looks partial, as a share of its expected level. All set by judgement.
FAR_BELOW = 0.7
FAR_BELOW_WITHOUT_LAST_YEAR = 0.5  # since the fall may then be seasonal
BELOW_AN_ORDINARY_LOW = 0.85
LOW = 0.9
LEAST_SHARE_LOW = 0.75  # of the series

FEWEST_WEEKS_TO_JUDGE = 4


def closed_weekdays(records: Records, settings: Settings) -> list[int]:
    """The weekdays (Monday is 0) that do not count, in data by day."""
    if records.calendar.unit != "day" or records.calendar.first_days(records.periods[:1]) is None:
        return []
    if settings.closed_days != "drop":
        return [5, 6] if settings.closed_days == "weekends" else []
    days = np.unique(records.periods[records.quantities > 0])
    if len(days) < 5 * FEWEST_WEEKS_TO_JUDGE:
        return []
    return sorted(set(range(7)) - set(weekdays(days).tolist()))


@dataclass(frozen=True)
class Coverage:
    """A run of periods, and why others were left out."""

    calendar: Calendar
    periods: Ints
    values: Floats
    notes: tuple[str, ...] = ()
    why_the_last_went: str = ""

    def only(self, kept: Bools, note: str) -> "Coverage":
        return Coverage(self.calendar, self.periods[kept], self.values.compress(kept, axis=1), (*self.notes, note))

    def without(self, dropped: Bools, why: str, option: str = "incomplete_periods", keeps: str = "keep") -> "Coverage":
        if dropped.all() or not dropped.any():
            return self
        first, last = map(self.calendar.label, self.periods[dropped][[0, -1]])
        which = first if first == last else f"{first} to {last} ({counted(dropped.sum(), self.calendar.unit)})"
        rest = self.only(~dropped, f"{which} was left out: {why}. To use it, set {setting(option)} to {keeps}.")
        return replace(rest, why_the_last_went=why if dropped[-1] else self.why_the_last_went)

    def up_to(self, as_of: dt.date, days: Ints, verb: str, must_leave_some: bool) -> "Coverage":
        later = days > day_number(as_of)
        if later.all() and must_leave_some:
            raise InputError(f"{setting('as_of')} is {as_of}, by when no {self.calendar.unit} of the data had {verb}.")
        return self.without(later, f"it had not {verb} by {as_of}", "as_of", "a later day")


def covered(run: Coverage, records: Records, closed: list[int], cycle: int, settings: Settings) -> tuple[Coverage, str]:
    """The periods worth using, and a sentence on the last if it looks partial."""
    calendar = run.calendar
    keeps_incomplete = settings.incomplete_periods == "keep"
    if closed and calendar.unit == "day":
        run = _without_closed_days(run, closed)
    if keeps_incomplete:
        starts = calendar.first_days(run.periods)
        if starts is not None:
            run = run.up_to(settings.last_day, starts, "begun", must_leave_some=bool(settings.as_of))
    if settings.empty_periods == "drop":
        run = _without_empty_ends(run)

    # This is worked out even where incomplete periods are kept, so that the user can be warned.
    complete = _complete(replace(run, why_the_last_went=""), records, closed, cycle, settings)
    on_the_last = ""
    last = _last_asked_for(run, settings)
    if complete.why_the_last_went and last not in complete.periods:
        fate = "but was kept" if keeps_incomplete else "and was left out"
        on_the_last = f"The last period, {calendar.label(last)}, looks partial {fate}: {complete.why_the_last_went}."
    if not keeps_incomplete:
        run = complete

    count = settings.history or len(run.periods)
    first_wanted = run.periods[-count:][0]
    asked = f"only the last {counted(count, calendar.unit)} were asked for"
    return run.without(run.periods < first_wanted, asked, option="history", keeps="all"), on_the_last


def _last_asked_for(run: Coverage, settings: Settings) -> int:
    """Periods that begin after the user's own As of are not partial, but merely unwanted."""
    starts = run.calendar.first_days(run.periods)
    if settings.as_of is None or starts is None:
        return int(run.periods[-1])
    return int(run.periods[starts <= day_number(settings.as_of)].max(initial=run.periods[0]))


def _without_closed_days(run: Coverage, closed: list[int]) -> Coverage:
    is_open = ~np.isin(weekdays(run.periods), closed)
    if not is_open.any():
        return run
    names = listed(f"{WEEKDAY_NAMES[day]}s" for day in closed)
    return run.only(is_open, f"{names} were left out as closed days.")


def _without_empty_ends(run: Coverage) -> Coverage:
    selling = run.periods[np.nan_to_num(run.values).any(axis=0)]
    if not len(selling):
        return run
    why = "no series has any demand then"
    run = run.without(run.periods < selling[0], why, option="empty_periods", keeps="zero")
    return run.without(run.periods > selling[-1], why, option="empty_periods", keeps="zero")


def _complete(run: Coverage, records: Records, closed: list[int], cycle: int, settings: Settings) -> Coverage:
    """Without the periods that the date, the data's own dates or the level of demand show to be partial."""
    week = [day not in closed for day in range(7)]
    given = bool(settings.as_of)
    ends = run.calendar.days_after(run.periods)
    if ends is not None:
        last_days = np.busday_offset((ends - 1).astype("datetime64[D]"), 0, "backward", week).astype(int)
        if not given:
            last_days += 1  # today is not over, whereas a day that the user names is
        run = run.up_to(settings.last_day, last_days, "ended", given and settings.incomplete_periods == "drop")
    if records.early_end:
        run = _until(records.early_end, run, records.calendar, settings)
    for period, why in _partly_recorded(records, run.calendar, week):
        run = run.without(run.periods == period, why)
    if run.why_the_last_went:
        return run
    recent = np.maximum(np.nan_to_num(run.values[:, -4 * max(cycle, 6) :]), 0)
    share = _share_of_expected(recent, cycle)
    if share is None:
        return run
    why = f"demand in it is only about {share:.0%} of what the series led one to expect"
    return run.without(run.periods == run.periods[-1], why)


def _until(end: EarlyEnd, run: Coverage, calendar: Calendar, settings: Settings) -> Coverage:
    """An export that stops early does not mean that its items stopped selling. One that stopped long ago may."""
    bucket = None if run.calendar == calendar else run.calendar.unit
    missing = run.periods >= in_bucket(calendar, np.array([end.first_missing]), bucket).periods[0]
    half_a_year = 183 if run.calendar.unit == "day" else run.calendar.cycle / 2
    if missing.sum() > max(half_a_year, 1) and settings.incomplete_periods == "drop":
        raise Question(
            f"{end.why[0].upper()}{end.why[1:]}. Export it again, or set {setting('as_of')} to its last day. If it has "
            f"sold nothing since, set {setting('incomplete_periods')} to keep.",
            "incomplete_periods",
            "keep",
        )
    return run.without(missing, end.why)


def _partly_recorded(records: Records, bucket: Calendar, week: list[bool]) -> Iterator[tuple[int, str]]:
    """The first and last bucket, where the shorter periods of the data reach only part of the way."""
    calendar = records.calendar
    known = np.isfinite(records.quantities)
    if calendar.cycle in (1, bucket.cycle) or not known.any():  # nothing was added up
        return
    recorded = np.unique(records.periods[known])
    starts = calendar.first_days(recorded)
    ends = calendar.days_after(recorded)
    if starts is None or ends is None:
        per_bucket = calendar.cycle // bucket.cycle
        first, last = recorded[[0, -1]] // per_bucket
        begins_late = recorded[0] % per_bucket > 0
        ends_early = recorded[-1] % per_bucket < per_bucket - 1
    else:
        dated = DATED[bucket.unit]
        first, last = dated.containing(np.array([starts[0], ends[-1] - 1]))
        opening, second_opening, closing = dated.first_days(np.array([first, first + 1, last + 1]))
        # Orders do not come every day, so only a wait that is longer than the usual pauses is telling.
        pauses = _open_days(ends[:-1], starts[1:], week)
        ordinary = 0.0
        if len(pauses):
            a_tenth_of_a_bucket = 0.1 * _open_days(opening, second_opening, week)
            ordinary = max(np.quantile(pauses, 0.9), min(pauses.max(), a_tenth_of_a_bucket))
        begins_late = _open_days(opening, starts[0], week) > ordinary
        ends_early = _open_days(ends[-1], closing, week) > ordinary
    if begins_late:
        yield first, f"the data begins within it, on {calendar.label(recorded[0])}"
    if ends_early:
        yield last, f"the data ends within it, on {calendar.label(recorded[-1])}"


def _open_days(since: Any, until: Any, week: list[bool]) -> Any:
    """How many there are from one day number up to another; or the same for arrays of them."""
    return np.busday_count(np.asarray(since).astype("datetime64[D]"), np.asarray(until).astype("datetime64[D]"), week)


def _share_of_expected(values: Floats, cycle: int) -> float | None:
    """The last period's typical share of its expected level, if it is lower than the past can explain.

    `values` is series by periods. With ratio[t] = value[t] / median(value[t-3], value[t-2], value[t-1]), the share is
    the median over the series of the last ratio, each divided by its ratio a cycle earlier where that was below 1.
    The method is our own.
    """
    if values.shape[1] < 7 or len(values) < 3:
        return None
    regular = (values[:, -7:-1] > 0).all(axis=1)
    enough_are_regular = regular.sum() >= max(3, 0.1 * len(values))
    values = values[regular] if enough_are_regular else values.sum(axis=0, keepdims=True)
    three_back = values[:, :-3]
    two_back = values[:, 1:-2]
    one_back = values[:, 2:-1]
    levels = np.clip(three_back, np.minimum(two_back, one_back), np.maximum(two_back, one_back))  # their median
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(levels > 0, values[:, 3:] / levels, 1.0)
    if 1 < cycle < ratios.shape[1]:
        # A fall that came at the same time last year is seasonal. Weeks drift, so look to either side too.
        lags = [cycle - 1, cycle, cycle + 1] if cycle > 13 else [cycle]
        usual = np.min([ratios[:, -1 - lag] for lag in lags if lag < ratios.shape[1]], axis=0)
        last = ratios[:, -1] / np.clip(usual, 0.01, 1)
        limit = FAR_BELOW
    else:
        last = ratios[:, -1]
        limit = FAR_BELOW_WITHOUT_LAST_YEAR
    past = np.median(ratios[:, :-1], axis=0)
    # Where totals swing widely anyway, as with promotions, only a deeper fall is telling.
    ordinary_low = np.quantile(past, 0.1)
    share = float(np.median(last))
    is_deep = share < min(limit, BELOW_AN_ORDINARY_LOW * ordinary_low)
    is_widespread = (last < LOW).mean() >= LEAST_SHARE_LOW
    return share if is_deep and is_widespread else None
