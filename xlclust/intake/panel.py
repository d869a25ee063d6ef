"""The panel: every series' demand in every period, and an account of how it was read."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlclust.arrays import Floats, Ints
from xlclust.errors import InputError
from xlclust.intake.blocks import Block
from xlclust.intake.buckets import added_up, all_periods, bucket_for_orders, in_bucket
from xlclust.intake.coverage import Coverage, closed_weekdays, covered
from xlclust.intake.gaps import as_demand
from xlclust.intake.grid import Grid
from xlclust.intake.reading import Reading
from xlclust.intake.records import Records
from xlclust.intake.series import Series
from xlclust.intake.stacking import read_workbook
from xlclust.periods.calendars import DATED, Calendar, NumberedWeeks, day_number, weekdays
from xlclust.settings import Settings, setting
from xlclust.wording import listed

WEEKS_PER_YEAR = 365.25 / 7


@dataclass(frozen=True)
class Panel:
    series: Series
    values: Floats  # series by periods, never negative or missing
    calendar: Calendar
    periods: Ints  # their numbers in it
    closed_weekdays: list[int]
    cycle: int
    periods_per_year: float
    period_names: list[str]
    season_names: list[str]  # of the first cycle
    first_season: int  # which of those begins the year or the week
    periods_read: int
    total_read: float
    rows: int
    source: Block
    reading: Reading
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

    def weekdays(self, ahead: int) -> Floats | None:
        """How many each month has, of the history and so many more. None unless the periods are calendar months."""
        if self.calendar != DATED["month"] or self.cycle != self.calendar.cycle:
            return None
        months = np.arange(self.periods[0], self.periods[-1] + ahead + 2)
        firsts = DATED["month"].first_days(months).astype("datetime64[D]")
        return np.busday_count(firsts[:-1], firsts[1:]).astype(float)


def read_panel(
    grids: Iterable[Grid], settings: Settings, saved: Reading | None = None, known: Collection[str] = ()
) -> Panel:
    """As it was `saved` with a model, unless that cannot be done or a fresh look finds more of its `known` series."""

    def recognised(records: Records) -> int:
        return sum(name in known for name in records.series.names)

    if not saved:
        return _panel(read_workbook(grids, settings), settings)
    grids = list(grids)
    try:
        as_before = read_workbook(grids, saved.imposed_on(settings))
        if 2 * recognised(as_before) >= min(len(known), len(as_before.series.names)):
            return _panel(as_before, settings)
    except InputError:
        as_before = None
    afresh = read_workbook(grids, settings)
    if as_before and recognised(as_before) >= recognised(afresh) and afresh.reading.layout == saved.layout:
        return _panel(as_before, settings)
    note = f"The data cannot be read as the saved model's was ({saved}), so it was read afresh ({afresh.reading})."
    return _panel(replace(afresh, notes=[note, *afresh.notes]), settings)


def _panel(records: Records, settings: Settings) -> Panel:
    dated_orders = records.order_lines and records.calendar.unit == "day"
    bucket = settings.bucket or (bucket_for_orders(records, settings) if dated_orders else None)
    closed = closed_weekdays(records, settings)
    quantities = records.quantities
    if settings.closed_days == "weekends" and closed:
        quantities = np.where(np.isin(weekdays(records.periods), closed), np.nan, quantities)
    days = records.calendar.first_days(records.periods) if settings.incomplete_periods == "keep" else None
    if settings.as_of and days is not None:  # the period that is kept ends on that day
        quantities = np.where(days > day_number(settings.as_of), np.nan, quantities)
    calendar, origins, numbers, shares = in_bucket(records.calendar, records.periods, bucket)
    periods = all_periods(calendar, numbers, count := len(records.series.names))
    places = np.searchsorted(periods, numbers)
    values = added_up(records.owners[origins], places, quantities[origins] * shares, (count, len(periods)))

    own_cycle = 7 - len(closed) if calendar.unit == "day" else calendar.cycle
    cycle = settings.cycle or own_cycle
    run, on_the_last = covered(Coverage(calendar, periods, values), records, closed, cycle, settings)
    names = list(map(calendar.label, run.periods.tolist()))
    notes = [*records.notes, *run.notes]
    if dated_orders and not settings.bucket:
        notes.append(f"The order lines were added up by {bucket}. Set {setting('bucket')} to choose another period.")
    if calendar.unit == "period" and cycle == 1:
        plain = "The periods are plain numbers, so no season is known."
        notes.append(f"{plain} Set {setting('bucket')} to say what they count.")
    if isinstance(calendar, NumberedWeeks) and (extra := calendar.not_in_iso(periods)):
        notes.append(f"The ISO calendar has no {listed(extra)}. It was used as it stands, so dates may be a week out.")
    if settings.as_of and calendar.first_days(periods) is None:
        notes.append(f"{setting('as_of')} had no effect, since the periods have no dates.")
    # Order lines list every sale, so a period without one had none.
    rule = settings.gaps or ("zero" if records.order_lines else None)
    values, remarks = as_demand(run.values, records.series, names, calendar.unit, rule, cycle)

    facts = records.facts | {"Period length": calendar.unit, "First period": names[0], "Last period": names[-1]}
    first_cycle = run.periods[:cycle].tolist()
    seasons, first_season = [f"{calendar.unit} {place + 1}" for place in range(len(first_cycle))], 0
    if cycle == own_cycle:
        seasons = list(map(calendar.season, first_cycle))
        first_season = first_cycle.index(min(first_cycle, key=calendar.place))
    return Panel(
        records.series,
        values,
        calendar,
        run.periods,
        closed if calendar.unit == "day" else [],
        cycle,
        _periods_per_year(calendar, own_cycle, cycle),
        names,
        seasons,
        first_season,
        len(periods),
        records.total,
        records.rows,
        records.source,
        records.reading,
        facts,
        notes + remarks,
        on_the_last,
    )


def _periods_per_year(calendar: Calendar, own_cycle: int, cycle: int) -> float:
    """The cycle that the user sets counts only for plain numbers, of which nothing else is known."""
    if calendar.unit in ("day", "week"):
        return WEEKS_PER_YEAR * (own_cycle if calendar.unit == "day" else 1)
    return own_cycle if calendar != Calendar("period") else cycle if cycle > 1 else 12
