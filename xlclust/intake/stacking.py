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
from xlclust.intake.records import Records, check_series_count, read_records
from xlclust.intake.series import KEY_SEPARATOR, Series
from xlclust.intake.workbooks import Workbook, is_named_as_a_copy, sheet_of
from xlclust.option_values import squashed
from xlclust.periods.calendars import DATED, Calendar, NamedMonths, NumberedWeeks
from xlclust.settings import Settings

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
LEAST_OVERLAP = 0.1  # the share of their periods from which two sheets run side by side, not one after the other


def read_workbook(grids: Iterable[Grid], settings: Settings) -> Records:
    book = Workbook(grids, settings, partial(read_records, settings=settings), _alike)
    if len(book.sheets) > 1:
        keys = {squashed(key): key for each in book.sheets for key in each.reading.keys or ()}
        for at, each in enumerate(book.sheets):
            if list(map(squashed, each.reading.keys or ())) != list(keys):
                each = read_records(each.source, replace(settings, keys=tuple(keys.values())))
            book.sheets[at] = _in_the_year_of_its_name(each)
        book.leave_out(
            [each for each in book.sheets if each.calendar != book.sheets[0].calendar], "another kind of table"
        )
        _drop_what_is_counted_twice(book)
    whole = _stacked(book.sheets) if len(book.sheets) > 1 else book.sheets[0]
    return replace(whole, notes=book.notes(lambda each: each.notes))


def _alike(one: Records, other: Records) -> bool:
    def has_the_keys(of: Records, records: Records) -> bool:
        return set(map(squashed, of.reading.keys or ())) <= set(map(squashed, records.headings))

    def kind(each: Records) -> tuple[object, ...]:
        quantity = each.reading.quantity
        return each.reading.layout, each.calendar, quantity in vocabulary.QUANTITY or squashed(quantity)

    return kind(one) == kind(other) and has_the_keys(one, other) and has_the_keys(other, one)


def _in_the_year_of_its_name(records: Records) -> Records:
    """Jan to Dec, or weeks 1 to 52, on a sheet called 2023."""
    year, calendar = _YEAR.search(sheet_of(records)), records.calendar
    if year and isinstance(calendar, NamedMonths):
        return replace(records, calendar=DATED["month"], periods=records.periods + 12 * int(year[0]))
    if year and type(calendar) is Calendar and calendar.unit in ("week", "month", "quarter"):
        dated, slots = (
            (NumberedWeeks("week"), NumberedWeeks.SLOTS)
            if calendar.unit == "week"
            else (DATED[calendar.unit], calendar.cycle)
        )
        if records.periods.max() <= slots:
            return replace(
                records, calendar=dated, periods=records.periods - (calendar.unit != "week") + slots * int(year[0])
            )
    return records


def _collide(one: Records, other: Records) -> bool:
    starts, ends = zip(*((each.periods.min(), each.periods.max() + 1) for each in (one, other)), strict=True)
    side_by_side = min(ends) - max(starts) > LEAST_OVERLAP * min(np.subtract(ends, starts))
    return bool(side_by_side and set(one.names) & set(other.names))


def _drop_what_is_counted_twice(book: Workbook[Records]) -> None:
    seen: dict[str, pd.Series] = {}  # by sheet: what each series sold in each period
    grand_total = sum(each.total for each in book.sheets)
    any_called_sales = any(
        vocabulary.may_name_demand(name) and not vocabulary.beside_the_measure(name)
        for name in map(sheet_of, book.sheets)
    )

    def is_suspect(each: Records) -> bool:
        """By its name. Beside a sheet called Sales, so is any that is not called the like."""
        name = sheet_of(each)
        other = is_named_as_a_copy(name) or name in vocabulary.NOT_SALES or name in vocabulary.MEASURE
        return other or (any_called_sales and not vocabulary.may_name_demand(name))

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
        rivals = [other for other in others if sheet_of(other) in seen and _collide(each, other)]
        if not (new & sold).any() and not new.all():
            book.leave_out([each], "a copy")
        elif rivals and new.all() and is_suspect(each):
            book.leave_out([each], "a copy or another measure")
        elif (
            len(others) > 1
            and np.isclose(2 * each.total, grand_total, rtol=1e-6)
            and all(_collide(each, s) for s in others)
        ):
            book.leave_out([each], "the sum of the others")
        else:
            seen[sheet_of(each)] = own
            notes = each.notes + ["Periods that repeat those of another sheet were counted once."] * (not new.all())
            kept = replace(
                each, owners=each.owners[new], periods=each.periods[new], quantities=each.quantities[new], notes=notes
            )
            book.sheets = [kept if sheet is each else sheet for sheet in book.sheets]


def _labels(sheets: list[Records]) -> list[str]:
    """The sheets' names, without their years, if keys and periods would collide without them."""
    names = list(map(sheet_of, sheets))
    short = [" ".join(_YEAR.sub("", name).split()).strip(" -_") or name for name in names]
    collisions = [(a, b) for a, b in combinations(range(len(sheets)), 2) if _collide(sheets[a], sheets[b])]
    return [] if not collisions else names if any(short[a] == short[b] for a, b in collisions) else short


def _stacked(sheets: list[Records]) -> Records:
    labels, places, numbers = _labels(sheets), list[np.ndarray](), dict[str, int]()
    for at, each in enumerate(sheets):
        names = [f"{labels[at]}{KEY_SEPARATOR}{name}" for name in each.series.names] if labels else each.series.names
        places.append(np.array([numbers.setdefault(name, len(numbers)) for name in names]))
    check_series_count(len(numbers), sheets[0].source.grid.source)
    measures = {option: np.full(len(numbers), np.nan) for option in sheets[0].series.measures}
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(numbers), None))
    series = Series(
        list(numbers), {}, {}, defaultdict(list), measures, ["Sheet"] * bool(labels) + sheets[0].series.keys
    )
    for at, (each, rows) in enumerate(zip(sheets, places, strict=True)):
        if labels:
            columns["Sheet"][rows] = labels[at]
        for heading, cells in each.series.columns.items():
            columns[heading][rows[pd.notna(cells)]] = cells[pd.notna(cells)]
        for option, values in each.series.measures.items():
            measures[option][rows[np.isfinite(values)]] = values[np.isfinite(values)]
        series.faults.update(
            {int(rows[row]): f'Sheet "{sheet_of(each)}": {why}' for row, why in each.series.faults.items()}
        )
        series.notes.update({int(rows[row]): notes for row, notes in each.series.notes.items()})
    keys = sheets[0].facts["Keys from"] + (", after the sheet's name" if labels else "")
    return replace(
        sheets[0],
        series=replace(series, columns=dict(columns)),
        owners=np.concatenate([rows[each.owners] for each, rows in zip(sheets, places, strict=True)]),
        periods=np.concatenate([each.periods for each in sheets]),
        quantities=np.concatenate([each.quantities for each in sheets]),
        rows=sum(each.rows for each in sheets),
        facts=sheets[0].facts | {"Keys from": keys},
    )
