"""The panel: every series' demand in every period, and an account of how it was read."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.basics.errors import InputError
from xlclust.intake.finding.blocks import Block
from xlclust.intake.grids.grid import Grid
from xlclust.intake.histories.buckets import added_up, all_periods, bucket_for_orders, in_bucket
from xlclust.intake.histories.coverage import Coverage, closed_weekdays, covered
from xlclust.intake.histories.gaps import Timeline, with_gaps_filled
from xlclust.intake.histories.lead_times import PeriodLength, lead_times_in_periods
from xlclust.intake.histories.returns import without_net_returns
from xlclust.intake.joining.workbook import read_workbook
from xlclust.intake.layouts.reading import Reading
from xlclust.intake.series.description import Series
from xlclust.intake.series.records import Records
from xlclust.language.phrases import listed
from xlclust.options.questions import Question, asking_once
from xlclust.options.settings import Settings, setting
from xlclust.periods.calendars import DATED, Calendar, NumberedWeeks, day_number, month_numbers, weekdays

WEEKS_PER_YEAR = 365.25 / 7


@dataclass(frozen=True)
class Panel:
    series: Series
    values: Floats  # series by periods, never negative or missing
    unreadable: Bools  # likewise. Such a value is only what could be read
    calendar: Calendar
    periods: Ints  # their numbers in it
    closed_weekdays: list[int]
    cycle: int
    periods_per_year: float
    lead_times: Floats  # in periods; NaN for a series that has no usable one
    period_length: PeriodLength
    period_names: list[str]
    season_names: list[str]  # of the first cycle
    first_season: int  # which of those begins the year or the week
    periods_read: int
    total_read: float
    rows: int
    source: Block
    reading: Reading
    label_headings: list[str]  # of the columns that hold neither periods nor quantities
    facts: dict[str, Any]
    notes: list[str]
    on_the_last_period: str  # if it looks partial

    @property
    def unit(self) -> str:
        return self.calendar.unit

    def _future(self, count: int) -> Ints:
        later = self.periods[-1] + np.arange(1, 7 * count + 8)
        return later[self.calendar.occur(later) & ~np.isin(weekdays(later), self.closed_weekdays)][:count]

    def future_names(self, count: int) -> list[str]:
        return list(map(self.calendar.label, self._future(count).tolist()))

    def periods_and_next(self, count: int) -> Ints:
        return np.concatenate([self.periods, self._future(count)])


def read_panel(
    grids: Iterable[Grid], settings: Settings, saved: Reading | None = None, known: Collection[str] = ()
) -> Panel:
    """As it was `saved` with a model, unless that cannot be done or a fresh look finds more of its `known` series."""
    sheets = list(grids)

    def read(answered: Settings) -> Panel:
        records = _read_as_saved(sheets, answered, saved, known) if saved else read_workbook(sheets, answered)
        return _panel(records, answered)

    return asking_once(read, settings)


def _read_as_saved(grids: list[Grid], settings: Settings, saved: Reading, known: Collection[str]) -> Records:
    def recognised(records: Records) -> int:
        return sum(name in known for name in records.names)

    try:
        as_before = read_workbook(grids, saved.imposed_on(settings))
        if 2 * recognised(as_before) >= min(len(known), len(as_before.names)):
            return as_before
    except Question:
        raise  # reading afresh would only add the questions that the model has settled
    except InputError:
        as_before = None
    afresh = read_workbook(grids, settings)
    if as_before and recognised(as_before) >= recognised(afresh) and afresh.reading.layout == saved.layout:
        return as_before
    note = f"The data cannot be read as the saved model's was ({saved}), so it was read afresh ({afresh.reading})."
    return replace(afresh, notes=[note, *afresh.notes])


def _panel(records: Records, settings: Settings) -> Panel:
    notes = []
    bucket = settings.bucket
    if bucket is None and records.order_lines and records.calendar.unit == "day":
        bucket = bucket_for_orders(records, settings)
        notes.append(f"The order lines were added up by {bucket}. Set {setting('bucket')} to choose another period.")
    closed = closed_weekdays(records, settings)
    everything, unreadable = _added_up(records, bucket, closed, settings)
    calendar = everything.calendar
    own_cycle = 7 - len(closed) if calendar.unit == "day" else calendar.cycle
    cycle = settings.cycle or own_cycle
    run, on_the_last = covered(everything, records, closed, cycle, settings)
    names = list(map(calendar.label, run.periods.tolist()))
    year = _periods_per_year(calendar, own_cycle, cycle)

    # Order lines list every sale, so a period without one had none.
    rule = settings.gaps or ("zero" if records.order_lines else None)
    timeline = Timeline(names, cycle, year, _times_of_year(calendar, run.periods, year))
    values, on_returns, notes_on_returns = without_net_returns(run.values, names, calendar.unit)
    values, on_gaps, notes_on_gaps = with_gaps_filled(values, timeline, rule, records.series.faults)
    notes += [*_notes_on_the_calendar(everything, cycle, settings), *notes_on_gaps, *notes_on_returns]

    length = PeriodLength(calendar, year, has_closed_days=calendar.unit == "day" and bool(closed))
    lead_times, notes_on_lead_times = lead_times_in_periods(records.series, length, settings)
    notes += notes_on_lead_times

    season_names, first_season = _seasons(calendar, run.periods[:cycle].tolist(), is_its_own=cycle == own_cycle)
    return Panel(
        series=records.series.with_remarks(on_gaps).with_remarks(on_returns),
        values=values,
        unreadable=unreadable[:, np.searchsorted(everything.periods, run.periods)],
        calendar=calendar,
        periods=run.periods,
        closed_weekdays=closed if calendar.unit == "day" else [],
        cycle=cycle,
        periods_per_year=year,
        lead_times=lead_times,
        period_length=length,
        period_names=names,
        season_names=season_names,
        first_season=first_season,
        periods_read=len(everything.periods),
        total_read=records.total,
        rows=records.rows,
        source=records.source,
        reading=records.reading,
        label_headings=list(records.headings),
        facts=records.facts | {"Period length": calendar.unit, "First period": names[0], "Last period": names[-1]},
        notes=[*records.notes, *run.notes, *notes],
        on_the_last_period=on_the_last,
    )


def _added_up(records: Records, bucket: str | None, closed: list[int], settings: Settings) -> tuple[Coverage, Bools]:
    """Every period from the first to the last; and, series by periods, where a cell could not be read."""
    quantities = records.quantities
    if settings.closed_days == "weekends" and closed:
        quantities = np.where(np.isin(weekdays(records.periods), closed), np.nan, quantities)
    if settings.as_of and settings.incomplete_periods == "keep":  # the period that is kept ends on that day
        days = records.calendar.first_days(records.periods)
        if days is not None:
            quantities = np.where(days > day_number(settings.as_of), np.nan, quantities)
    pieces = in_bucket(records.calendar, records.periods, bucket)
    periods = all_periods(pieces.calendar, pieces.periods, len(records.names))
    owners = records.owners[pieces.records]
    places = np.searchsorted(periods, pieces.periods)
    values = added_up(owners, places, quantities[pieces.records] * pieces.shares, (len(records.names), len(periods)))
    unreadable = np.zeros(values.shape, dtype=bool)
    faulty = records.unreadable[pieces.records]
    unreadable[owners[faulty], places[faulty]] = True
    return Coverage(pieces.calendar, periods, values), unreadable


def _notes_on_the_calendar(read: Coverage, cycle: int, settings: Settings) -> list[str]:
    calendar = read.calendar
    notes = []
    if calendar.unit == "period" and cycle == 1:
        plain = "The periods are plain numbers, so no season is known."
        notes.append(f"{plain} Set {setting('bucket')} to say what they count.")
    if isinstance(calendar, NumberedWeeks) and (extra := calendar.not_in_iso(read.periods)):
        notes.append(f"The ISO calendar has no {listed(extra)}. It was used as it stands, so dates may be a week out.")
    if settings.as_of and calendar.first_days(read.periods) is None:
        notes.append(f"{setting('as_of')} had no effect, since the periods have no dates.")
    return notes


def _seasons(calendar: Calendar, first_cycle: list[int], is_its_own: bool) -> tuple[list[str], int]:
    """The names of a cycle's periods, and which begins the year or the week. A cycle that the user set has neither."""
    if not is_its_own:
        return [f"{calendar.unit} {place + 1}" for place in range(len(first_cycle))], 0
    return list(map(calendar.season, first_cycle)), first_cycle.index(min(first_cycle, key=calendar.place))


def _times_of_year(calendar: Calendar, periods: Ints, periods_per_year: float) -> Ints:
    if calendar == DATED["day"]:
        months = month_numbers(periods)
        return months % 12 * 31 + periods - DATED["month"].first_days(months)
    if calendar.unit == "week":
        return np.array(list(map(calendar.place, periods.tolist())))
    return periods % round(periods_per_year)


def _periods_per_year(calendar: Calendar, own_cycle: int, cycle: int) -> float:
    """The cycle that the user sets counts only for plain numbers, of which nothing else is known."""
    if calendar.unit in ("day", "week"):
        return WEEKS_PER_YEAR * (own_cycle if calendar.unit == "day" else 1)
    return own_cycle if calendar != Calendar("period") else cycle if cycle > 1 else 12
