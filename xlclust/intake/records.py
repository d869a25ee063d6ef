"""From lines to quantities by series and period, without totals and with every fault traced to its cell."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlclust.arrays import Bools, Floats, Ints
from xlclust.cells import cell_text
from xlclust.errors import InputError, NoDataError
from xlclust.intake import exclusions, quantities, vocabulary
from xlclust.intake.blocks import Block
from xlclust.intake.keys import choose_keys
from xlclust.intake.layouts import read_lines
from xlclust.intake.lines import Lines, combined
from xlclust.intake.outlines import with_sections_as_labels
from xlclust.intake.reading import Reading
from xlclust.intake.series import Series, describe_series
from xlclust.limits import MOST_SERIES, check_count
from xlclust.option_values import squashed
from xlclust.periods.calendars import Calendar
from xlclust.settings import Settings, setting
from xlclust.wording import counted, quoted

MOST_UNREADABLE_PERIODS = 0.05
_ROUNDED_CODE = re.compile(r"\d([.,]\d+)?E\+[1-9]\d|[1-9]\d{4,}0{7}")  # as Excel shows it, and as it then saves it


@dataclass(frozen=True)
class Records:
    series: Series
    calendar: Calendar
    owners: Ints  # the series of each record
    periods: Ints
    quantities: Floats  # NaN where the cell is empty or unreadable
    rows: int
    order_lines: bool
    source: Block
    headings: list[str]  # of the labels
    reading: Reading
    facts: dict[str, str]
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.series.names

    @cached_property
    def total(self) -> float:
        return float(np.sort(self.quantities[np.isfinite(self.quantities)]).sum())

    @cached_property
    def stands_alone(self) -> bool:
        """One period is no history."""
        return bool(np.ptp(self.periods))

    def is_like(self, other: "Records") -> bool:
        both = self, other
        named = {each.reading.quantity in vocabulary.QUANTITY or squashed(each.reading.quantity) for each in both}
        keys = {squashed(key) for each in both for key in each.reading.keys or ()}
        of_items = all(any(key in vocabulary.ITEM for key in each.reading.keys or ()) for each in both)
        keyed = of_items and 2 * len(set(self.names) & set(other.names)) > len(other.names)  # however they are headed
        keyed = keyed or all(keys <= set(map(squashed, each.headings)) for each in both)
        in_step = self.calendar == other.calendar or not (self.stands_alone and other.stands_alone)
        return self.reading.layout == other.reading.layout and len(named) == 1 and keyed and in_step


def read_records(block: Block, settings: Settings, single: bool) -> Records:
    lines = with_sections_as_labels(read_lines(block, settings, single))
    lines = exclusions.excluded(lines, exclusions.BY_LABELS, settings)
    lines, is_ledger = quantities.with_numbers(lines, settings)
    if not np.isfinite(lines.numbers).any():
        raise NoDataError(f"There are no quantities in {block.address} of {block.grid.name}.")
    lines = exclusions.excluded(lines, exclusions.BY_NUMBERS, settings)
    keys, order_lines = choose_keys(lines, settings)
    lines = exclusions.excluded(replace(lines, keys=keys), exclusions.BY_SERIES, settings)
    if settings.where:
        wanted = exclusions.matching(settings.where, lambda name: lines.labels[:, lines.find([name], "where")[0]])
        lines = lines.without(~wanted, f"not matching {setting('where')}")
    if lines.guessed_quantity and not keys and len(lines.rows) > lines.periods.count:
        raise NoDataError(
            f"Nothing on {lines.grid.name} names a series or a quantity. If it is demand, set {setting('quantity')}; "
            "if it is a table of measurements, use the Table analysis."
        )
    check_series_count(lines.owners.max() + 1, lines.grid.name)
    _check_periods(lines)

    series, notes = describe_series(lines, settings)
    owners, periods, dated = np.broadcast_arrays(lines.owners[:, None], lines.periods.numbers, lines.periods.readable)
    owners, periods, amounts, remarks = owners[dated], periods[dated], lines.numbers[dated], list[str]()
    if is_ledger:
        amounts, remarks = quantities.without_receipts(owners, amounts)
    elif not order_lines:
        amounts, remarks = quantities.per_period(owners, periods, amounts, lines.reading.quantity or "", settings)
    if repeats := _repeats(lines) * (not order_lines):
        which = counted(repeats, "column" if lines.grid.turned else "row")
        notes.append(f"{which} repeated an earlier key and period, and the quantities were added up.")
    named = tuple(lines.headings[key] for key in keys)
    reading = replace(lines.reading, keys=named if named and not lines.grid.turned else None)
    facts = lines.facts | ({"Quantity from": f'"{reading.quantity}"'} if reading.quantity else {})
    facts["Keys from"] = quoted(named) or "None: named by position"
    return Records(
        series,
        lines.periods.calendar,
        owners,
        periods,
        amounts,
        len(lines.rows),
        order_lines,
        block,
        lines.headings,
        reading,
        facts | ({"Layout": "Order lines"} if order_lines else {}),
        [*lines.notes, *notes, *remarks],
    )


def check_series_count(count: int, place: str) -> None:
    check_count(count, f"series on {place}", MOST_SERIES, f"Split the data, or set {setting('keys')} to fewer columns.")


def _repeats(lines: Lines) -> int:
    """How many lines repeat a key and period. Codes that only rounding made alike are refused."""
    first_periods = np.broadcast_to(lines.periods.numbers[:, 0], len(lines.owners))
    counts = np.bincount(cells := combined([lines.owners, first_periods], len(lines.owners)))
    repeated = np.flatnonzero(counts[cells] > 1)
    for line in repeated[np.unique(lines.owners[repeated], return_index=True)[1]]:
        for key in lines.keys:
            if _ROUNDED_CODE.fullmatch(code := cell_text(lines.labels[line, key])):
                raise InputError(
                    f'The key "{code}" in {lines.grid.where(lines.rows[line], lines.label_places[key])} is a long '
                    "code that Excel has rounded, so different items look alike. Export the codes again as text."
                )
    return len(cells) - len(counts)


def _check_periods(lines: Lines) -> None:
    """Refuse a column of mixed formats, and a period so far from the rest that it must be a slip."""
    periods, grid = lines.periods, lines.grid

    def quote(mask: Bools) -> str:
        line, at = np.argwhere(mask)[0]
        if lines.period_place is not None:
            return grid.quote(lines.rows[line], lines.period_place)
        return f"The period of {grid.turn().rows_named([lines.quantity_places[at]])} of {grid.name}"

    unreadable = ~periods.readable
    if unreadable.all() or unreadable.any(axis=1).sum() > max(2, MOST_UNREADABLE_PERIODS * len(unreadable)):
        raise InputError(
            f"{quote(unreadable)} is not a period like the others, which are {periods.format.description}; nor are "
            f"{unreadable.sum() - 1:,} more. Write all the periods one way."
        )
    occurring = np.unique(periods.numbers[periods.readable])
    gaps = np.diff(occurring)
    if len(gaps) > 2:
        year = {"day": 365, "period": 52}.get(periods.calendar.unit, periods.calendar.cycle)
        low, high = np.quantile(periods.numbers[periods.readable], [0.1, 0.9])
        for split in np.flatnonzero(gaps > max(3 * year, 5, high - low)):
            stray = (periods.numbers <= occurring[split]) == (occurring[split] < low)
            raise InputError(
                f"{quote(stray & periods.readable)} lies years away from the other periods. Correct or remove it."
            )
