"""Which periods the data really covers: not closed days, the future, or a month that has only begun."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from xlclust.arrays import Bools, Floats, Ints
from xlclust.errors import InputError
from xlclust.intake.records import Records
from xlclust.periods.calendars import WEEKDAY_NAMES, Calendar, day_number, weekdays
from xlclust.settings import Settings, setting
from xlclust.wording import counted, listed

FAR_BELOW = 0.7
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


@dataclass
class Coverage:
    """Narrows a run of periods to those worth using, and says why."""

    calendar: Calendar
    periods: Ints
    values: Floats
    used: Bools
    notes: list[str]
    why_the_last_went: str = ""

    def _drop(self, dropped: Bools, why: str, option: str, keeps: str) -> None:
        dropped = dropped & self.used
        if dropped.any() and (self.used & ~dropped).any():
            if dropped[np.flatnonzero(self.used)[-1]]:
                self.why_the_last_went = why
            self.used &= ~dropped
            first, last = (self.calendar.label(period) for period in self.periods[dropped][[0, -1]])
            which = first if first == last else f"{first} to {last} ({counted(dropped.sum(), self.calendar.unit)})"
            self.notes.append(f"{which} was left out: {why}. To use it, set {setting(option)} to {keeps}.")

    def _drop_incomplete(self, dropped: Bools, why: str) -> None:
        self._drop(dropped, why, "incomplete_periods", "keep")

    def drop_weekdays(self, closed: list[int]) -> None:
        if closed and self.calendar.unit == "day" and not np.isin(weekdays(self.periods), closed).all():
            self.used &= ~np.isin(weekdays(self.periods), closed)
            self.notes.append(f"{listed(f'{WEEKDAY_NAMES[day]}s' for day in closed)} were left out as closed days.")

    def drop_empty_ends(self) -> None:
        any_demand = (np.nan_to_num(self.values) != 0).any(axis=0)
        for empty in (~np.maximum.accumulate(any_demand), ~np.maximum.accumulate(any_demand[::-1])[::-1]):
            self._drop(empty, "no series has any demand then", "empty_periods", "zero")

    def _drop_later(self, later: Bools, verb: str, as_of: dt.date, given: bool) -> None:
        if given and later[self.used].all():
            raise InputError(f"{setting('as_of')} is {as_of}, by when no {self.calendar.unit} of the data had {verb}.")
        self._drop(later, f"it had not {verb} by {as_of}", "as_of", "a later day")

    def drop_not_begun(self, as_of: dt.date, given: bool) -> None:
        if (starts := self.calendar.first_days(self.periods)) is not None:
            self._drop_later(starts > day_number(as_of), "begun", as_of, given)

    def drop_after(self, as_of: dt.date, given: bool, closed: list[int]) -> None:
        ends = self.calendar.days_after(self.periods)
        if ends is None:
            return
        last_open_days = ends - 1
        for _ in closed:
            last_open_days -= np.isin(weekdays(last_open_days), closed)
        # Today is not over, whereas a day that the user names is.
        unfinished = last_open_days > day_number(as_of) - (not given)
        self._drop_later(unfinished, "ended", as_of, given)

    def drop_partly_recorded(self, records: Records, closed: list[int]) -> None:
        """The first and last bucket, where the shorter periods of the data reach only part of the way."""
        if records.calendar.cycle in (1, self.calendar.cycle):  # the periods were not added up
            return
        recorded = np.unique(records.periods[np.isfinite(records.quantities)])
        if not len(recorded):
            return
        starts, bucket_starts = records.calendar.first_days(recorded), self.calendar.first_days(self.periods)
        ends, bucket_ends = records.calendar.days_after(recorded), self.calendar.days_after(self.periods)
        if starts is None or ends is None or bucket_starts is None or bucket_ends is None:
            each = records.calendar.cycle // self.calendar.cycle
            missing = recorded[0] % each > 0, recorded[-1] % each < each - 1
            first, last = (self.periods == period // each for period in recorded[[0, -1]])
        else:
            first, last = ((bucket_starts <= day) & (day < bucket_ends) for day in (starts[0], ends[-1] - 1))
            open_days = np.cumsum(~np.isin(weekdays(np.arange(bucket_starts[0] - 1, bucket_ends[-1] + 366)), closed))

            def open_between(since: Ints, until: Ints) -> Ints:
                return open_days[until - bucket_starts[0]] - open_days[since - bucket_starts[0]]

            pauses = open_between(ends[:-1], starts[1:]) if len(recorded) > 1 else np.zeros(1)
            tenth = 0.1 * open_between(bucket_starts[:1], bucket_ends[:1])[0]
            ordinary = max(np.quantile(pauses, 0.9), min(pauses.max(), tenth))
            before, after = open_between(bucket_starts[first], starts[:1]), open_between(ends[-1:], bucket_ends[last])
            missing = before[0] > ordinary, after[0] > ordinary
        self._drop_incomplete(
            first & missing[0], f"the data begins within it, on {records.calendar.label(recorded[0])}"
        )
        self._drop_incomplete(last & missing[1], f"the data ends within it, on {records.calendar.label(recorded[-1])}")

    def drop_incomplete(self, records: Records, as_of: dt.date, given: bool, closed: list[int], cycle: int) -> None:
        self.why_the_last_went = ""
        self.drop_after(as_of, given, closed)
        self.drop_partly_recorded(records, closed)
        if not self.why_the_last_went:
            self.drop_last_if_far_below(cycle)

    def keep_only_the_last(self, count: int) -> None:
        later = np.cumsum(self.used[::-1])[::-1]
        self._drop(
            later > count, f"only the last {counted(count, self.calendar.unit)} were asked for", "history", "all"
        )

    def drop_last_if_far_below(self, cycle: int) -> None:
        places = np.flatnonzero(self.used)
        share = _share_of_expected(np.maximum(np.nan_to_num(self.values[:, places[-4 * max(cycle, 6) :]]), 0), cycle)
        if share is not None:
            why = f"demand in it is only about {share:.0%} of what the series led one to expect"
            self._drop_incomplete(np.arange(len(self.used)) == places[-1], why)


def _share_of_expected(values: Floats, cycle: int) -> float | None:
    """The last period's typical share of its expected level, if it is lower than the past can explain."""
    if values.shape[1] < 7 or len(values) < 3:
        return None
    regular = (values[:, -7:-1] > 0).all(axis=1)
    values = values[regular] if regular.sum() >= max(3, 0.1 * len(values)) else values.sum(axis=0, keepdims=True)
    levels = np.median(np.lib.stride_tricks.sliding_window_view(values[:, :-1], 3, axis=1), axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(levels > 0, values[:, 3:] / levels, 1.0)
    if 1 < cycle < ratios.shape[1]:
        # A fall that came at the same time last year is seasonal. Weeks drift, so look to either side too.
        lags = [lag for lag in ((cycle - 1, cycle, cycle + 1) if cycle > 13 else (cycle,)) if lag < ratios.shape[1]]
        usual = np.min([ratios[:, -1 - lag] for lag in lags], axis=0)
        last, limit = ratios[:, -1] / np.clip(usual, 0.01, 1), FAR_BELOW
    else:
        last, limit = ratios[:, -1], 0.5
    past = np.median(ratios[:, :-1], axis=0)
    # Where totals swing widely anyway, as with promotions, only a deeper fall is telling.
    ordinary_low = np.quantile(past, 0.1)
    share = float(np.median(last))
    return share if share < min(limit, 0.85 * ordinary_low) and (last < 0.9).mean() >= 0.75 else None
