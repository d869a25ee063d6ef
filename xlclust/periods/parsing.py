"""Reads a whole row or column of periods with the one format that fits it best."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from xlclust.arrays import Bools, Cells, Ints
from xlclust.cells import Cell, cell_text, distinct
from xlclust.errors import InputError
from xlclust.periods import calendars
from xlclust.periods.calendars import DATED, Calendar, Fiscal, NamedMonths, NumberedWeeks
from xlclust.periods.formats import (
    FISCAL,
    FORMATS,
    ISO_DATE,
    UNITS,
    Format,
    Parts,
    Spelling,
    spell,
    without_time_of_day,
)
from xlclust.settings import setting

CLEARLY_BETTER = 1.5
PROBED_VALUES = 300
Tags = Callable[[str], bool] | None  # which words may stand around a period, as in "Qty Jan-24"


@dataclass(frozen=True)
class Periods:
    calendar: Calendar
    numbers: Ints  # of each cell's period; meaningless where it is not `readable`
    readable: Bools
    format: Format
    regularity: float  # the share of the span's periods that occur
    doubt: str = ""  # why another reading is as plausible

    def at(self, positions: Ints | Bools) -> "Periods":
        return replace(self, numbers=self.numbers[positions], readable=self.readable[positions])

    @property
    def count(self) -> int:
        return len(np.unique(self.numbers[self.readable]))

    @property
    def has_years(self) -> bool:
        return type(self.calendar) not in (Calendar, NamedMonths)

    def settled(self) -> "Periods":
        if self.doubt:
            raise InputError(self.doubt)
        return self


def unit_named_by(heading: Cell) -> str | None:
    named = (unit for unit, words in UNITS.items() if heading in words)
    return next(named, None) if len(cell_text(heading)) > 1 else "period" if heading in ("t", "T") else None


def joined(*parts: Cells) -> Cells:
    """Periods that are split over a year and a month, say, as single cells. A missing part leaves none."""
    combined = parts[0]
    for part in parts[1:]:
        (firsts, first_values), (seconds, second_values) = distinct(combined), distinct(part)
        size = len(second_values)
        pairs, codes = np.unique(firsts % len(first_values) * size + seconds % size, return_inverse=True)
        cells = [(first_values[pair // size], second_values[pair % size]) for pair in pairs]
        combined = np.array([None if None in pair else " ".join(map(cell_text, pair)) for pair in cells], object)[codes]
    return combined


def read_periods(
    cells: Cells, date_order: str | None, where: Callable[[int], str], heading: Cell = None, tagged: Tags = None
) -> Periods | None:
    """The best reading of the cells, or None."""
    codes, values = distinct(cells)
    merged, values = distinct(np.array(list(map(without_time_of_day, values)), dtype=object))
    codes = merged[codes]
    probe = [spell(value) for value in values[:: len(values) // PROBED_VALUES + 1]]
    formats = [each for each in FORMATS if not (date_order and each.order and each.order != date_order)]
    formats = [each for each in formats if any(_read(each, spelling, tagged) for spelling in probe)]
    if not formats:
        return None
    spellings = list(map(spell, values))
    weights = np.bincount(codes % len(values), minlength=len(values))
    fiscal = heading in FISCAL or any(spelling.fiscal for spelling in spellings)
    named_unit = unit_named_by(heading)
    readings = []
    for each in formats:
        parts = [_read(each, spelling, tagged) for spelling in spellings]
        if each is not ISO_DATE:
            parts = _with_real_dates(parts, values, each)
        if each.bare and each.description == "running numbers" and named_unit:
            each = replace(each, unit=named_unit)
        readings.append(_in_calendar(each, parts, codes, fiscal))

    def merit(reading: Periods) -> float:
        share = weights[np.unique(codes[reading.readable])].sum() / len(cells)
        favoured = reading.calendar.unit == (named_unit or "year") != "period"
        unusual = reading.format.unusual and reading.format.order != date_order
        weight = (1.1 if favoured else 1) / (CLEARLY_BETTER if unusual else 1)
        return weight * share**2 * reading.regularity * (reading.count > 1 or 0.01)

    best = max(readings, key=merit)
    if isinstance(best.calendar, NumberedWeeks):
        return replace(best, numbers=_in_their_own_years(best.numbers))
    if _count_back(best, cells):
        return replace(best, numbers=-best.numbers)
    if _are_days_without_years(best, spellings):
        return replace(
            best, doubt="The periods look like days without a year, such as 01-Jan. Write the dates with their year."
        )
    if any(reading.format.order for reading in readings) and (
        swapped := _swapped_by_excel(values, codes, cells, where)
    ):
        return replace(best, doubt=swapped)
    twin = next(
        (other for other in readings if {best.format.order, other.format.order} == {"day-first", "month-first"}), None
    )
    if twin is None:
        return best
    # One date that only one order can read is evidence enough, unless the other order is clearly more regular.
    if (twin.readable > best.readable).any() and merit(twin) * CLEARLY_BETTER > merit(best):
        best, twin = twin, best
    return replace(best, doubt=_doubt(best, twin, cells, where))


def _in_their_own_years(weeks: Ints) -> Ints:
    """Beside the calendar year, 30 December 2024 is "2024, week 1". Its neighbours show that the week is of 2025."""
    starts = np.diff(weeks, prepend=-1) != 0
    runs = weeks[starts]
    low, high = np.minimum(runs[:-2], runs[2:]), np.maximum(runs[:-2], runs[2:])
    for moved in (runs[1:-1] + NumberedWeeks.SLOTS, runs[1:-1] - NumberedWeeks.SLOTS):
        np.copyto(runs[1:-1], moved, where=(low <= moved) & (moved <= high) & (high - low <= 4))
    return runs[np.cumsum(starts) - 1]


def _count_back(periods: Periods, cells: Cells) -> bool:
    """M-3 comes before M-2. But W-1, W-2 and so on are just as often weeks 1 and 2."""
    if periods.has_years or not periods.readable.any():
        return False
    numbers, written = periods.numbers[periods.readable], distinct(cells[periods.readable & (periods.numbers > 0)])[1]
    signed = all(re.fullmatch(r"([^\W\d]* ?)- ?[1-9]\d*", cell_text(cell)) for cell in written[:-1])
    if periods.format.named_month or not signed:
        return False
    return bool(numbers[0] > numbers[-1] or cell_text(written[0]).upper().startswith(("M-", "T-")))


def _are_days_without_years(periods: Periods, spellings: list[Spelling]) -> bool:
    """Read as months, 03-Jan to 28-Mar would be scattered over the years 2003 to 2028."""
    days = periods.calendar.first_days(np.unique(periods.numbers[periods.readable]))
    if periods.format.unit != "month" or days is None or any(re.search(r"\d{4}", each.tokens) for each in spellings):
        return False
    first, last = (calendars.date_of(day).year - 2000 for day in days[[0, -1]])
    scattered = len(days) < 6 * (last - first)
    return first >= 1 and last <= 31 and last - first >= (15 if scattered else 29)


def _read(format: Format, spelling: Spelling, tagged: Tags) -> Parts | None:
    if spelling.tag and not (tagged and tagged(spelling.tag)):
        return None
    tokens = spelling.tokens
    return format.read(f"20{tokens}" if spelling.fiscal and format.unit == "year" and len(tokens) == 2 else tokens)


def _with_real_dates(parts: list[Parts | None], values: list[Cell], format: Format) -> list[Parts | None]:
    """Excel often converts some cells of a column and leaves the rest as text."""
    if format.unit not in ("day", "month") or not any(part and part[0] for part in parts):
        return parts
    return [
        part or (value.timetuple()[:3] if isinstance(value, dt.datetime) else None)
        for part, value in zip(parts, values, strict=True)
    ]


def _swapped_by_excel(values: list[Cell], codes: Ints, cells: Cells, where: Callable[[int], str]) -> str:
    """Excel with the wrong date order converts the dates up to the 12th, swapping them, and leaves the rest as text."""
    real = [code for code, value in enumerate(values) if isinstance(value, dt.datetime)]
    text = [code for code, value in enumerate(values) if isinstance(value, str) and value[0].isdecimal()]
    if len(real) < 5 or not text or any(isinstance(value, dt.datetime) and value.day > 12 for value in values):
        return ""
    if any(max(map(int, re.findall(r"\d+", str(values[code]))[:2])) <= 12 for code in text):
        return ""
    as_text, as_date = (int(np.argmax(codes == kind[0])) for kind in (text, real))
    return (
        f'Some dates are text, such as "{cells[as_text]}" in {where(as_text)}, and Excel has probably swapped day '
        f"and month in the rest, such as {where(as_date)}. Import the original file again with the right date order."
    )


def _doubt(best: Periods, twin: Periods, cells: Cells, where: Callable[[int], str]) -> str:
    def quote(mask: Bools) -> str:
        return f'"{cell_text(cells[mask.argmax()])}" in {where(int(mask.argmax()))}'

    only_best, only_twin = best.readable > twin.readable, twin.readable > best.readable
    if only_best.any() and only_twin.any():
        return (
            f"The dates mix day-first and month-first: {quote(only_best)}, but {quote(only_twin)}. Write them all "
            "one way."
        )
    same = best.calendar == twin.calendar and np.array_equal(best.numbers[best.readable], twin.numbers[best.readable])
    if same or only_best.any() or best.regularity >= CLEARLY_BETTER * twin.regularity:
        return ""
    differing = best.readable & ((best.numbers != twin.numbers) & (best.numbers != best.numbers[best.readable].min()))
    return (
        f"The date {quote(differing)} may be day-first or month-first, and the other dates do not settle it. "
        f"Set {setting('date_order')} to day-first or month-first."
    )


def _in_calendar(format: Format, parts: list[Parts | None], codes: Ints, fiscal: bool) -> Periods:
    """Number the periods. `parts` belongs to the distinct values, which are in order of first appearance."""
    known = np.array([part is not None for part in parts])
    read = [part for part in parts if part]
    numbers = np.zeros(len(parts), dtype=int)
    calendar: Calendar
    if read[0][0] is None:
        named = format.named_month
        calendar = NamedMonths("month") if named else Calendar(format.unit)
        numbers[known] = [number - named for _, number, _ in read]
    else:
        calendar, numbers[known] = _with_years(format, np.array(read), fiscal)
    occurring = np.unique(numbers[known])
    # Without the extremes, so that one mistyped year does not decide the format.
    inner = occurring[len(occurring) // 20 : len(occurring) - len(occurring) // 20]
    span = np.arange(inner[0], inner[-1] + 1)
    regularity = min(len(inner) / max((~calendar.optional(span)).sum(), 1), 1)
    doubt = ""
    if format.named_month and calendar == DATED["month"] and fiscal and (np.abs(np.diff(numbers[known])) > 1).any():
        doubt = "The months belong to fiscal years whose first month is not clear. Sort the rows by period."
    return Periods(calendar, numbers[codes], known[codes], format, regularity, doubt)


def _with_years(format: Format, parts: Ints, fiscal: bool) -> tuple[Calendar, Ints]:
    years, numbers, days = parts.T
    if format.unit == "day":
        if np.ptp(years) == 0 and 0 < np.ptp(days) < 10 <= days.min() and len(set(numbers)) == 12 < len(days):
            return DATED["month"], (2000 + days) * 12 + numbers - 1  # Excel took Jan-24 for this year's 24 January
        day_numbers = DATED["month"].first_days(years * 12 + numbers - 1) + days - 1
        occurring, places = np.unique(day_numbers, return_inverse=True)
        calendar, periods = calendars.rhythm_of(occurring)
        return calendar, periods[places]
    if format.unit == "week":
        return NumberedWeeks("week", dated=not fiscal), years * NumberedWeeks.SLOTS + numbers
    if format.named_month:
        months = years * 12 + numbers - 1
        # A year label that runs from July to June, say, shows in the order of the months.
        shifted = months - 12 * (numbers >= numbers[np.argmax(np.diff(years, prepend=years[0]) != 0)])
        if (np.diff(shifted) == 1).all() and not (np.diff(months) == 1).all():
            return NamedMonths("month"), shifted - shifted[0] // 12 * 12
        return _months_or_longer(months)
    unit = "month" if format.unit == "period" else format.unit
    per_year = 13 if format.unit == "period" and numbers.max() == 13 else calendars.CYCLES[unit]
    if fiscal or format.unit == "period":
        return Fiscal("period" if per_year == 13 else unit, per_year), years * per_year + numbers - 1
    periods = years * per_year + numbers - 1
    return _months_or_longer(periods) if unit == "month" and not format.bare else (DATED[unit], periods)


def _months_or_longer(months: Ints) -> tuple[Calendar, Ints]:
    """Mar-24, Jun-24, Sep-24 and Dec-24 are quarters, not months with nothing between them."""
    gaps = np.diff(np.unique(months))
    for unit, length in (("year", 12), ("quarter", 3)):
        if len(gaps) > 2 and (gaps == length).all():
            return DATED[unit], months // length
    return DATED["month"], months


def unrolled(periods: Periods) -> Periods:
    """Periods without years, in the order given: after December or week 52 comes the next year."""
    numbers = periods.numbers[periods.readable]
    steps = np.diff(numbers)
    cycle = max(periods.calendar.cycle, int(np.ptp(numbers)) + 1)
    direction = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    wraps = steps * direction < -max(cycle // 2 - 1, 1)
    if periods.has_years or not wraps.any() or numbers.max() > max(periods.calendar.cycle + 1, 13):
        return periods
    # A year ends at its own last number, which for weeks is 52 or 53.
    lengths = np.where(wraps, np.abs(steps) + 1 if periods.calendar.unit in ("week", "period") else cycle, 0)
    renumbered = periods.numbers.copy()
    renumbered[periods.readable] = numbers + direction * np.cumsum([0, *lengths])
    if direction < 0:
        renumbered += lengths.sum()
    return replace(periods, numbers=renumbered)
