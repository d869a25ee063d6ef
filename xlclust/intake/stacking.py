"""Puts the demand of several sheets together, counting nothing twice."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from xlclust.intake import vocabulary
from xlclust.intake.grid import Grid
from xlclust.intake.layouts import no_history
from xlclust.intake.records import Records, check_series_count, read_records
from xlclust.intake.series import KEY_SEPARATOR, Series
from xlclust.intake.workbooks import UNLIKE, Workbook, is_named_as_a_copy, sheet_of
from xlclust.option_values import squashed
from xlclust.periods.calendars import DATED, Calendar, Days, Months, NamedMonths, NumberedWeeks, rhythm_of
from xlclust.settings import Settings

# 2024, FY2023-24 or FY23-24. Two digits are a year only in the last.
_YEAR = re.compile(r"(?i)(?:FY ?)?(?<!\d)((?:19|20)\d\d|(?:(?<=FY)|(?<=FY ))\d\d(?=-\d\d))(?:-(?:20)?\d\d)?(?!\d)")
LEAST_OVERLAP = 0.1  # the share of their periods from which two sheets run side by side, not one after the other


def read_workbook(grids: Iterable[Grid], settings: Settings) -> Records:
    book = Workbook(grids, settings, partial(read_records, settings=settings))
    if len(book.sheets) > 1:
        keys = {squashed(key): key for each in book.sheets for key in each.reading.keys or ()}
        for at, each in enumerate(book.sheets):
            own, headed = list(map(squashed, each.reading.keys or ())), set(map(squashed, each.headings))
            if own != (shared := [key for key in keys if key in headed]):
                each = read_records(each.source, replace(settings, keys=tuple(keys[key] for key in shared)), True)
            book.sheets[at] = _in_the_year_of_its_name(each)
        _put_in_one_calendar(book.sheets)
        book.leave_out([each for each in book.sheets if each.calendar != book.sheets[0].calendar], UNLIKE)
        _drop_what_is_counted_twice(book)
    whole = book.whole(_stacked)
    if not (whole.stands_alone or settings.period):
        raise no_history(f"The table on {whole.source.grid.name}")
    return whole


def _put_in_one_calendar(sheets: list[Records]) -> None:
    """One date does not show whether it is a day or a month. The other sheets do."""
    lone = [at for at, each in enumerate(sheets) if each.calendar == DATED["day"] and not each.stands_alone]
    others = [each.calendar for at, each in enumerate(sheets) if at not in lone]
    calendar = others[0] if others else rhythm_of(np.unique([each.periods[0] for each in sheets]))[0]
    if isinstance(calendar, Days | Months):
        for at in lone:
            sheets[at] = replace(sheets[at], calendar=calendar, periods=calendar.containing(sheets[at].periods))


def _in_the_year_of_its_name(records: Records) -> Records:
    """Jan to Dec, or weeks 1 to 52, on a sheet called 2023."""
    year, calendar, unit = _YEAR.search(sheet_of(records)), records.calendar, records.calendar.unit
    slots, named = NumberedWeeks.SLOTS if unit == "week" else calendar.cycle, isinstance(calendar, NamedMonths)
    numbered = calendar == Calendar(unit) and unit in ("week", "month", "quarter") and records.periods.max() <= slots
    if not (year and (named or numbered)):
        return records
    periods = records.periods - (numbered and unit != "week") + slots * int(f"20{year[1]}"[-4:])
    return replace(records, calendar=NumberedWeeks(unit) if unit == "week" else DATED[unit], periods=periods)


def _collide(one: Records, other: Records) -> bool:
    starts, ends = zip(*((each.periods.min(), each.periods.max() + 1) for each in (one, other)), strict=True)
    side_by_side = min(ends) - max(starts) > LEAST_OVERLAP * min(np.subtract(ends, starts))
    return bool(side_by_side and set(one.names) & set(other.names))


def _drop_what_is_counted_twice(book: Workbook[Records]) -> None:
    seen: dict[str, pd.Series] = {}  # by sheet: what each series sold in each period
    grand_total = sum(each.total for each in book.sheets)
    called_sales = list(filter(vocabulary.may_name_demand, map(sheet_of, book.sheets)))
    any_called_sales = not all(map(vocabulary.beside_the_measure, called_sales))

    def is_suspect(each: Records) -> bool:
        """By its name. Beside a sheet called Sales, so is any that is not called the like."""
        name = sheet_of(each)
        other = is_named_as_a_copy(name) or name in vocabulary.NOT_SALES or name in vocabulary.MEASURE
        return other or (any_called_sales and name not in called_sales)

    for each in sorted(book.sheets, key=lambda each: (is_suspect(each), -len(each.quantities))):
        sold = np.nan_to_num(each.quantities) != 0
        where = [np.array(each.series.names, dtype=object)[each.owners[sold]], each.periods[sold]]
        own, others = pd.Series(each.quantities[sold]).groupby(where).sum(), [s for s in book.sheets if s is not each]
        new = np.ones(len(sold), dtype=bool)
        for earlier in seen.values():
            periods = earlier.index.unique(1)
            shared = own[own.index.isin(periods, level=1)]
            if len(shared) and np.isclose(shared, earlier.reindex(shared.index)).mean() > 0.5:
                new &= ~np.isin(each.periods, periods)
        rivals = [sheet_of(other) for other in others if _collide(each, other)]
        if not (new & sold).any() and not new.all():
            book.leave_out([each], "a copy")
        elif seen.keys() & rivals and new.all() and is_suspect(each):
            book.leave_out([each], "a copy or another measure")
        elif len(rivals) == len(others) > 1 and np.isclose(2 * each.total, grand_total, rtol=1e-6):
            book.leave_out([each], "the sum of the others")
        else:
            seen[sheet_of(each)] = own
            notes = each.notes + ["Periods that repeat those of another sheet were counted once."] * (not new.all())
            kept = replace(each, owners=each.owners[new], periods=each.periods[new], quantities=each.quantities[new])
            book.sheets = [replace(kept, notes=notes) if sheet is each else sheet for sheet in book.sheets]


def _labels(sheets: list[Records]) -> list[str]:
    """The sheets' names, without their years, if keys and periods would collide without them."""
    names = list(map(sheet_of, sheets))
    short = [" ".join(_YEAR.sub("", name).split()).strip(" -_") or name for name in names]
    collisions = [(a, b) for a, b in combinations(range(len(sheets)), 2) if _collide(sheets[a], sheets[b])]
    return [] if not collisions else names if any(short[a] == short[b] for a, b in collisions) else short


def _stacked(sheets: list[Records]) -> Records:
    first, labels = sheets[0], _labels(sheets)
    prefixes = [label + KEY_SEPARATOR for label in labels] or [""] * len(sheets)
    named = [prefix + name for prefix, each in zip(prefixes, sheets, strict=True) for name in each.names]
    codes, names = pd.factorize(np.array(named, dtype=object))
    check_series_count(len(names), first.source.grid.source)
    measures = {option: np.full(len(names), np.nan) for option in first.series.measures}
    series = Series(list(names), {}, {}, defaultdict(list), measures, ["Sheet"] * bool(labels) + first.series.keys)
    owners = []
    for at, each in enumerate(sheets):
        own, (rows, codes) = each.series, np.split(codes, [len(each.names)])
        as_first = dict(zip(own.keys, first.series.keys, strict=False))  # their headings may differ
        columns = {"Sheet": np.full(len(rows), labels[at], dtype=object)} if labels else {}
        columns |= {as_first.get(name, name): cells for name, cells in own.columns.items()}
        for whole, part in ((series.columns, columns), (series.measures, own.measures)):
            for name, cells in part.items():
                whole.setdefault(name, np.full(len(names), None))[rows[pd.notna(cells)]] = cells[pd.notna(cells)]
        series.faults.update({int(rows[row]): f'Sheet "{sheet_of(each)}": {why}' for row, why in own.faults.items()})
        series.notes.update({int(rows[row]): notes for row, notes in own.notes.items()})
        owners.append(rows[each.owners])
    facts = first.facts | {"Keys from": first.facts["Keys from"] + (", after the sheet's name" if labels else "")}
    periods, quantities = np.hstack([each.periods for each in sheets]), np.hstack([each.quantities for each in sheets])
    together = replace(first, series=series, rows=sum(each.rows for each in sheets), facts=facts)
    return replace(together, owners=np.hstack(owners), periods=periods, quantities=quantities)
