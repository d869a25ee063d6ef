"""Which label columns name a series, and which merely describe it."""

import numpy as np

from xlclust.arrays import Ints
from xlclust.cells import distinct, is_filled
from xlclust.errors import InputError
from xlclust.intake import vocabulary
from xlclust.intake.blocks import mostly_numbers
from xlclust.intake.lines import Lines, combined, extents, key_codes
from xlclust.intake.measures import ambiguous_quantity
from xlclust.intake.numbers import is_number, readings
from xlclust.intake.roles import Role
from xlclust.intake.totals import usually_filled
from xlclust.settings import Settings, setting
from xlclust.wording import quoted

FEWEST_PERIODS_PER_SERIES = 3
PATCHY = 0.7  # the share of its periods under which a series may be only a splinter of one
# Columns are dropped from the key in rising order of this, as long as the rest still tell lines apart.
STANDING = {Role.ITEM: 3, Role.KEY: 2, Role.WORDS: 2, Role.DOCUMENT: 2, Role.KEY_NAME: 1, Role.DESCRIPTION: 1}


class Labels:
    """The label columns of some lines, and what their headings and values suggest."""

    def __init__(self, lines: Lines) -> None:
        self.lines, self.headings, self.roles = lines, lines.headings, lines.roles
        # Subtotals lack a label, which would make the labels they do have look necessary.
        complete = is_filled(lines.labels[:, usually_filled(lines.labels)]).all(axis=1)
        self.rows = np.flatnonzero(complete) if complete.mean() > 0.5 else np.arange(len(lines.labels))
        self.cells = lines.labels[self.rows]
        self.codes = [key_codes(column) for column in self.cells.T]
        self.period = [] if lines.period_place is None else [lines.periods.numbers[self.rows, 0]]
        self.documents = self.with_role(Role.DOCUMENT) if self.period else []

    def groups(self, columns: list[int], with_period: bool = False) -> Ints:
        return combined([self.codes[column] for column in columns] + self.period * with_period, len(self.rows))

    def count(self, columns: list[int], with_period: bool = False) -> int:
        return int(self.groups(columns, with_period).max()) + 1

    def with_role(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def preference(self, column: int) -> tuple[int, int, int]:
        standing = 0 if self.headings[column] in vocabulary.ROW_NUMBER else STANDING.get(self.roles[column], 0)
        return standing, self.count([column]), -column


def choose_keys(lines: Lines, settings: Settings) -> tuple[tuple[int, ...], bool]:
    """The key columns, and whether the lines are orders rather than totals per period."""
    labels = Labels(lines)
    given = lines.find(settings.keys or (), "keys")
    keys = given or _without_properties_of_sales(labels, _fewest_that_tell_lines_apart(labels, _candidates(labels)))
    if (order_lines := _are_order_lines(labels, keys)) and not given:
        keys = _keys_of_orders(labels, keys)
    if lines.guessed_quantity:
        _check_no_rival_quantity(labels, keys)
    return tuple(keys), order_lines


def _candidates(labels: Labels) -> list[int]:
    lines, roles, items = labels.lines, labels.roles, labels.with_role(Role.ITEM)
    # Codes such as 10.1 look like a measure, but come first.
    measures = [at for at in labels.with_role(Role.MEASURE) if at or vocabulary.names_a_measure(lines.headings[at])]
    columns = [column for column in range(len(roles)) if column not in measures + labels.documents]
    if len(lines.quantity_places) > 1 and not lines.grid.turned:
        leading = lines.label_places < lines.quantity_places[0]
        likely = [column for column in columns if leading[column] or column in items]
        columns = likely or [column for column in columns if not mostly_numbers(labels.cells[:, column])]
    columns = [column for column in columns if roles[column] is not Role.ROW_NUMBER] or columns
    columns = [column for column in columns if not (items and roles[column] is Role.DESCRIPTION)]
    if len(lines.quantity_places) == 1:
        returns = (lines.numbers[labels.rows, 0] < 0).astype(int)
        columns = [column for column in columns if column in items or not _describes_the_line(labels, column, returns)]
    return columns


def _describes_the_line(labels: Labels, column: int, returns: Ints) -> bool:
    """Such as a kind of document that marks the returns, or a value that hardly ever recurs."""
    codes, count = labels.codes[column], labels.count([column])
    if 0 < returns.sum() < len(returns) and count < 10 and combined([codes, returns], len(codes)).max() + 1 == count:
        return True
    periods_expected = min(FEWEST_PERIODS_PER_SERIES, labels.count([], with_period=True))
    return labels.count([column], with_period=True) < periods_expected * count


def _fewest_that_tell_lines_apart(labels: Labels, candidates: list[int]) -> list[int]:
    keys = sorted(candidates, key=labels.preference)[-20:]
    different = labels.count(keys, with_period=True)
    for column in list(keys):
        rest = [key for key in keys if key != column]
        if rest and labels.count(rest, with_period=True) == different:
            keys = rest
    return sorted(keys)


def _without_properties_of_sales(labels: Labels, keys: list[int]) -> list[int]:
    """A discount band cuts a whole history into patchy ones that fill each other's gaps. Stores sell independently."""
    if len(keys) < 2 or labels.lines.quantity_places.size > 1:
        return keys
    places = np.unique(labels.period[0], return_inverse=True)[1]
    parts = labels.groups(keys)
    filled, spanned = extents(parts, places)[["filled", "span"]].to_numpy().T
    for column in keys if filled.sum() < PATCHY * spanned.sum() else ():
        rest = [key for key in keys if key != column]
        wholes = labels.groups(rest)
        together, span = extents(wholes, places)[["filled", "span"]].to_numpy().T
        whole_of = wholes[np.unique(parts, return_index=True)[1]]
        unfilled = np.ones(len(span))  # the share of a whole's periods, if its parts sold independently
        np.multiply.at(unfilled, whole_of, 1 - filled / span[whole_of])
        complete = together.sum() > max(0.9 * span.sum(), span @ (1.1 - unfilled))
        if complete and labels.roles[column] is not Role.ITEM and labels.headings[column] not in vocabulary.PLACE:
            return _without_properties_of_sales(labels, rest)
    return keys


def _are_order_lines(labels: Labels, keys: list[int]) -> bool:
    lines = labels.lines
    if not labels.period or not lines.periods.has_years:
        return False
    occupied, daily = labels.count(keys, with_period=True), lines.periods.calendar.unit == "day"
    dated = (labels.count([at], with_period=True) < 1.1 * labels.count([at]) for at in labels.documents)
    if not (daily or any(dated)):  # an order belongs to one month
        return False
    if (daily and labels.documents) or occupied < 0.98 * len(labels.rows):
        return True
    return bool(occupied < 0.5 * extents(labels.groups(keys), labels.period[0])["span"].sum())


def _keys_of_orders(labels: Labels, keys: list[int]) -> list[int]:
    """Orders are added up by item, whatever the customer or country."""
    items = labels.with_role(Role.ITEM) or [column for column in keys if labels.headings[column] in vocabulary.ITEM]
    if items:
        item = max(items, key=lambda column: (_is_our_item(labels, column, items), labels.preference(column)))
        places = [key for key in keys if labels.headings[key] in vocabulary.PLACE and not labels.documents]
        return sorted({item, *places})
    if len(keys) > 1:
        raise InputError(
            f"The order lines on {labels.lines.grid.name} may be added up by "
            f"{quoted((labels.headings[key] for key in keys), 'or')}. "
            f"Set {setting('keys')} to the columns that name a series."
        )
    return keys


def _is_our_item(labels: Labels, column: int, items: list[int]) -> bool:
    """Not the customer's code for it, nor the line's number within its order, which SAP heads Item."""
    if labels.headings[column] in vocabulary.PARTNER or labels.headings[column] in vocabulary.DOCUMENT:
        return False
    if not mostly_numbers(labels.cells[:, column]) or labels.count(items) == labels.count([column]):
        return True
    numbers = np.unique([readings(cell)[0] for cell in distinct(labels.cells[:, column])[1] if is_number(cell)])
    return not (len(numbers) > 1 and numbers[0] in (1, 10, 1000, 10000) and numbers[1] <= 2 * numbers[0])


def _check_no_rival_quantity(labels: Labels, keys: list[int]) -> None:
    series = labels.count(keys)
    chosen = labels.lines.reading.quantity or ""

    def may_head_a_quantity(heading: str) -> bool:
        if vocabulary.names_a_key(heading) or vocabulary.is_calendar_heading(heading):
            return False
        return heading not in vocabulary.MEASURE or (chosen in vocabulary.MEASURE and heading not in vocabulary.PRICE)

    def varies_like_a_quantity(column: int) -> bool:
        splinters_series = column in keys and labels.count(keys, with_period=True) < FEWEST_PERIODS_PER_SERIES * series
        varies = splinters_series or labels.count([*keys, column]) > series
        return varies and labels.count([column]) > 2

    numeric = labels.with_role(Role.MEASURE, Role.WHOLE_NUMBERS)
    numeric = [column for column in numeric if may_head_a_quantity(labels.headings[column])]
    rivals = [labels.headings[column] for column in numeric if varies_like_a_quantity(column)]
    if rivals:
        raise ambiguous_quantity([*rivals, chosen], labels.lines.grid.name)
