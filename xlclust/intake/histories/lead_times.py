"""Each item's lead time in the periods of the data, whatever unit it was given in."""

from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Bools, Floats
from xlclust.basics.cells import Cell
from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_PERIODS_AHEAD
from xlclust.intake.meaning.durations import Unit, amount_and_unit
from xlclust.intake.series.description import Series
from xlclust.language.phrases import counted, listed, quoted
from xlclust.options import values
from xlclust.options.questions import Question
from xlclust.options.settings import Settings, setting
from xlclust.periods.calendars import Calendar

DAYS_A_YEAR = 365.25
WORKING_DAYS_A_WEEK = 5
UNITS_A_YEAR = {
    Unit.HOUR: 24 * DAYS_A_YEAR,
    Unit.DAY: DAYS_A_YEAR,
    Unit.WORKING_DAY: WORKING_DAYS_A_WEEK * DAYS_A_YEAR / 7,
    Unit.WEEK: DAYS_A_YEAR / 7,
    Unit.MONTH: 12,
    Unit.QUARTER: 4,
    Unit.YEAR: 1,
}
# By the data's unit. A longer lead time without a unit was probably meant in days. Set by judgement, like the next.
LONGEST_PLAUSIBLE = {"day": 365, "week": 26, "month": 12, "period": 13, "quarter": 6, "year": 3}
MOST_SHARE_IMPLAUSIBLE = 0.25  # of a column, for those to be odd items and not a sign of another unit
DECIMALS = 9  # so that 21 days are exactly 3 weeks


@dataclass(frozen=True)
class PeriodLength:
    """How long the data's periods are."""

    calendar: Calendar
    periods_per_year: float  # of daily data, only the open days
    has_closed_days: bool

    @property
    def is_known(self) -> bool:
        return self.calendar != Calendar("period")

    @property
    def name(self) -> str:
        return "open day" if self.has_closed_days else self.calendar.unit

    @property
    def longest_plausible(self) -> float:
        return LONGEST_PLAUSIBLE[self.calendar.unit] if self.is_known else MOST_PERIODS_AHEAD

    def periods_in(self, unit: Unit | None) -> float:
        """periods a year / units a year. Where daily data has closed weekdays, its working days are the others."""
        if unit is None or unit is Unit.PERIOD or (unit is Unit.WORKING_DAY and self.has_closed_days):
            return 1
        if not self.is_known:
            raise InputError(
                f"{setting('lead_time')} is in {unit.value}s, but the periods are plain numbers, of unknown length. "
                f"Set {setting('bucket')} to say what they count, or give the lead time in periods."
            )
        return self.periods_per_year / UNITS_A_YEAR[unit]

    def conversion(self, amount: float, unit: Unit) -> str:
        """Such as "21 days = 0.69 months"."""
        return f"{_written(amount, unit.value)} = {_written(amount * self.periods_in(unit), self.name)}"


def _written(amount: float, noun: str) -> str:
    number = f"{round(amount, 2):,g}"
    return f"{number} {noun}" if number == "1" else f"{number} {noun}s"


def lead_times_in_periods(series: Series, length: PeriodLength, settings: Settings) -> tuple[Floats, list[str]]:
    """For each series, NaN if it has no usable one; and notes on how they were read."""
    if series.lead_times:
        return _from_a_column(series, length, str(settings.lead_time))
    lead_time, notes = _for_all(settings.lead_time, length)
    return np.full(len(series.names), lead_time, dtype=float), notes


def _for_all(typed: float | str, length: PeriodLength) -> tuple[float, list[str]]:
    number, unit = amount_and_unit(typed)
    try:
        amount = values.number(0, 10**6)(number)
    except ValueError as wanted:
        raise InputError(f'{setting("lead_time")} is "{typed}", but its number must be {wanted}.') from None

    if unit is None:
        if amount > length.longest_plausible:
            said = f"{setting('lead_time')} is {amount:g}, which would be {_written(amount, length.name)}."
            raise _which_unit(said, f"{amount:g}", length)
        return amount, []
    periods = round(amount * length.periods_in(unit), DECIMALS)
    if periods > MOST_PERIODS_AHEAD:
        raise InputError(
            f'{setting("lead_time")} is "{typed}", which is past the limit of '
            f"{_written(MOST_PERIODS_AHEAD, length.name)}. Set it to less."
        )
    was_converted = periods != amount
    return periods, [f"The lead time was read as {length.conversion(amount, unit)}."] if was_converted else []


def periods_in_a_cell(cell: Cell, length: PeriodLength) -> float:
    """One typed lead time. As the readers of options do, it raises ValueError saying what it wants."""
    number, unit = amount_and_unit(cell)
    if not length.is_known and unit not in (None, Unit.PERIOD):
        raise ValueError("a number without a unit, since the data's periods are of unknown length")
    try:
        amount = values.number(0, 10**6)(number)
    except ValueError:
        raise ValueError("a number of periods, or a length of time such as 21 days") from None
    if unit is None and amount > length.longest_plausible:
        raise ValueError(f"it with its unit, as {quoted(_with_likely_units(f'{amount:g}', length), 'or')}")
    periods = round(amount * length.periods_in(unit), DECIMALS)
    if periods > MOST_PERIODS_AHEAD:
        raise ValueError(f"at most {_written(MOST_PERIODS_AHEAD, length.name)}")
    return periods


def _from_a_column(series: Series, length: PeriodLength, named: str) -> tuple[Floats, list[str]]:
    lacking = np.isnan(series.lead_times[None])
    leads = np.where(lacking, np.nan, 0.0)
    has_a_unit = np.zeros(len(leads), dtype=bool)
    conversions = []
    for unit, amounts in series.lead_times.items():
        given = amounts > 0
        if given.any():
            leads += amounts * length.periods_in(unit)
            if unit:
                has_a_unit |= given
                conversions.append(length.conversion(amounts[given][0], unit))
    leads = leads.round(DECIMALS)
    notes = [f'The lead times of "{named}" were read with their unit: {listed(conversions)}.'] if conversions else []

    long = leads > length.longest_plausible
    doubtful = long & ~has_a_unit
    if _are_the_rule(doubtful, among=(leads > 0) & ~has_a_unit):
        first = int(doubtful.argmax())
        said = (
            f'{setting("lead_time")} names "{named}", which has no unit, so that "{series.names[first]}" would wait '
            f"{_written(leads[first], length.name)}."
        )
        raise _which_unit(said, f"{named} in", length)

    names = np.array(series.names, dtype=object)
    over = f"is over {_written(length.longest_plausible, length.name)}"
    usable = ~doubtful & (leads <= MOST_PERIODS_AHEAD)
    if doubtful.any():
        whose = counted(doubtful.sum(), "series")
        remedy = f'If it is right, set {setting("lead_time")} to "{named} in {_own_unit(length)}".'
        notes.append(f"The lead time of {whose} {over}, and was not used: {quoted(names[doubtful])}. {remedy}")
    if (long & usable).any():
        notes.append(
            f"The lead time {over} for {quoted(names[long & usable])}. It was used, so check that it is right."
        )
    return np.where(usable, leads, np.nan), notes


def _are_the_rule(doubtful: Bools, among: Bools) -> bool:
    """One odd item never stops the others."""
    if doubtful.sum() < 2:
        return bool(doubtful.any() and len(doubtful) == 1)
    return bool(doubtful.sum() > MOST_SHARE_IMPLAUSIBLE * among.sum())


def _own_unit(length: PeriodLength) -> str:
    """The words for the data's periods that the setting understands."""
    return "working days" if length.has_closed_days else f"{length.calendar.unit}s"


def _with_likely_units(beginning: str, length: PeriodLength) -> list[str]:
    return list(dict.fromkeys(f"{beginning} {unit}" for unit in ("days", _own_unit(length))))


def _which_unit(said: str, beginning: str, length: PeriodLength) -> Question:
    answers = _with_likely_units(beginning, length)
    return Question(
        f"{said} Set it to {quoted(answers, 'or')}, to say what is meant.", "lead_time", f"{beginning} days"
    )
