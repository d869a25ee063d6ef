"""Every option, once. The command line, the Settings sheet, the Summary and the docs all read this."""

import builtins
import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import PurePath
from typing import Any

from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_PERIODS_AHEAD
from xlclust.kmeans import defaults
from xlclust.options import values
from xlclust.options.values import AUTOMATIC, OFF

SETTINGS_TITLE = "xlclust settings"  # by which the Settings sheet is known
SERVICE_LEVELS = (50, 99.99)  # the lowest and the highest, in percent
BUCKETS = ("day", "week", "month", "quarter", "year")


@dataclass(frozen=True)
class Option:
    analyses: tuple[str, ...]
    label: str
    help: str
    kind: values.Reader | tuple[str, ...]  # a reader, or the choices
    default: Any = None  # None means that xlclust works it out, or leaves the step out
    unset: str = AUTOMATIC  # how None is shown

    @property
    def choices(self) -> tuple[str, ...]:
        return self.kind if isinstance(self.kind, tuple) else ()

    @property
    def read(self) -> values.Reader:
        return values.one_of(self.kind) if isinstance(self.kind, tuple) else self.kind

    def shown(self, value: Any) -> Any:
        if value is not None and self.takes_names:
            return ", ".join(map(values.shown_name, [value] if isinstance(value, str) else value))
        return self.unset if value is None else values.shown(value)

    @property
    def takes_names(self) -> bool:
        return self.read in (values.name, values.names, values.conditions)

    def asks_for_default(self, typed: Any) -> bool:
        """A sheet may be called Auto, and a column Off, so in place of a name only the very word will do."""
        if not isinstance(typed, str):
            return False
        if self.takes_names:
            return typed.strip() == self.unset
        return values.squashed(typed) in ("auto", AUTOMATIC, self.unset)


def _field(*declaration: Any, **more: Any) -> Any:
    option = Option(*declaration, **more)
    return field(default=option.default, metadata={"option": option})


_both, _demand, _table = (partial(_field, analyses) for analyses in (("demand", "table"), ("demand",), ("table",)))


def _features(value: Any) -> tuple[str, ...]:
    from xlclust.demand.features import FEATURES  # here, so that --help need not wait for NumPy

    return values.some_of(tuple(FEATURES))(value)


def _whole(low: int, high: int) -> values.Reader:
    return values.number(low, high, whole=True)


@dataclass(frozen=True)
class Settings:
    # Reading
    sheet: str | None = _both(
        "Sheet", "The one sheet to read. Otherwise all that hold the same kind of table.", values.name
    )
    range: str | None = _both("Range", "The cells to read, such as A1:Z99.", values.text)
    layout: str | None = _demand(
        "Layout",
        "wide: a column per period. long: a row per series and period. columns: a column per series.",
        ("wide", "long", "columns"),
    )
    keys: tuple[str, ...] | None = _demand("Keys", "The columns that name a series.", values.names)
    period: tuple[str, ...] | None = _demand(
        "Period", "The column of dates or periods, or the year and month columns.", values.names
    )
    quantity: str | None = _demand(
        "Quantity", "The column of quantities, or the key figure that marks their rows.", values.name
    )
    price: str | None = _demand(
        "Price", "The column of unit prices. With it, ABC goes by value and not by volume.", values.name, unset=OFF
    )
    columns: tuple[str, ...] | None = _table(
        "Columns",
        "The columns to cluster on, even of words. Otherwise all numbers and ordered answers, except identifiers.",
        values.names,
    )
    missing: str = _table(
        "Missing",
        "For a row with an empty or unreadable cell: estimate the value from similar rows, or skip the row.",
        ("estimate", "skip"),
        "estimate",
    )
    keep: tuple[str, ...] | None = _both(
        "Keep",
        "Series, rows or sheets to use though they look like totals or other measures; or a 999 that is real.",
        values.names,
        unset=OFF,
    )
    where: tuple[str, ...] | None = _both(
        "Where", "Only the series or rows with these labels, as in Region=North.", values.conditions, unset=OFF
    )
    running_totals: str | None = _demand(
        "Running totals", "Whether the quantities are cumulative, such as year to date.", ("yes", "no")
    )
    signs: str | None = _demand(
        "Signs",
        "reverse: demand is negative, as in a stock ledger. Otherwise it goes by the majority.",
        ("keep", "reverse"),
    )
    bucket: str | None = _demand("Bucket", "The length of period to add demand up in.", BUCKETS)
    date_order: str | None = _demand(
        "Date order", "How to read a date such as 01/02/2024.", ("day-first", "month-first", "year-first")
    )
    decimal: str | None = _both("Decimal mark", "How to read a number such as 1,234 or 1.234.", ("point", "comma"))
    as_of: dt.date | None = _demand(
        "As of", "The last day that the data covers. Otherwise today. Later periods are left out.", values.day
    )
    history: int | None = _demand("History", "Use only the last so many periods.", _whole(2, 10**6), unset="all")
    incomplete_periods: str = _demand(
        "Incomplete periods", "A first or last period that is only partly covered.", ("drop", "keep"), "drop"
    )
    empty_periods: str = _demand(
        "Empty periods", "Periods at either end in which no series has demand.", ("drop", "zero"), "drop"
    )
    closed_days: str = _demand(
        "Closed days",
        "Weekdays on which nothing ever sells. weekends: drop Saturday and Sunday whatever they hold.",
        ("drop", "zero", "weekends"),
        "drop",
    )
    gaps: str | None = _demand(
        "Gaps",
        "Absent periods inside a history. Otherwise zero, unless they are rare and zero is implausible.",
        ("zero", "interpolate"),
    )

    # Demand classes and features
    features: tuple[str, ...] | None = _demand(
        "Features",
        "The features to cluster on (the User-defined model). Otherwise the Automatic model picks them.",
        _features,
    )
    cycle: int | None = _demand(
        "Cycle", "Periods in a seasonal cycle; 1 for none. Otherwise it follows the bucket.", _whole(1, 366)
    )
    adi_limit: float = _demand(
        "ADI limit", "A mean gap between demands from which a series is intermittent.", values.number(1, 1000), 1.32
    )
    cv2_limit: float = _demand(
        "CV2 limit", "The CV² from which a series is Erratic or Lumpy.", values.number(0, 1000), 0.49
    )
    fewest_demands: int = _demand(
        "Fewest demands", "With demand in fewer periods a series is Extremely Slow.", _whole(2, 1000), 3
    )
    small_mean: float = _demand(
        "Small mean", "Below this mean demand a series is Extremely Small.", values.number(0, 10**9), 1.0
    )
    variable_cv: float = _demand(
        "Variable CV", "The CV from which a series is Extremely Variable.", values.number(0, 1000), 5.0
    )

    # The plan
    horizon: int | None = _demand(
        "Horizon", "How many periods to forecast. Otherwise a year, or 13 weeks of days.", _whole(1, MOST_PERIODS_AHEAD)
    )
    lead_time: float | str = _demand(
        "Lead time",
        "Such as 21 days or 3 weeks; a plain number counts periods. Or the column that holds each item's.",
        values.number_or_name(0, MOST_PERIODS_AHEAD),
        1,
    )
    service_level: float = _demand(
        "Service level", "The percentage of lead times without a stock-out.", values.percentage(*SERVICE_LEVELS), 95
    )
    backtest: bool = _demand("Backtest", "Show how each forecast method did in each cluster.", values.yes_or_no, True)

    # K-means
    k: builtins.range | None = _both(
        "Number of clusters",
        f"A number, or a range to choose from. Otherwise {values.shown(defaults.KS)}, or more if a table has more.",
        values.cluster_counts,
    )
    scale: str = _both(
        "Scale",
        "automatic standardises; for a table it first takes logarithms of skewed amounts and sets isolated rows aside.",
        (AUTOMATIC, "none", "center", "standardize"),
        AUTOMATIC,
    )
    algorithm: str = _both("Algorithm", "The k-means algorithm.", defaults.ALGORITHMS, defaults.ALGORITHM)
    distance: str = _both(
        "Distance",
        "mahalanobis suits clusters that are long or tilted. With manhattan the centres are medians.",
        ("euclidean", "manhattan", "mahalanobis"),
        "euclidean",
    )
    initial_centers: tuple[tuple[float, ...], ...] | None = _table(
        "Initial centers", "Centres to start from, in the columns' own units, such as 1.5, 20; 4, 35.", values.points
    )
    outliers: float | None = _both(
        "Outlier limit",
        "Leave out rows more than this many robust standard deviations from the median on any variable. Try 4.",
        values.number(1, 1000),
        unset=OFF,
    )
    dissolve: float | None = _both(
        "Dissolve below",
        "Share out the members of a cluster with under this percentage of the rows. Try 2.",
        values.number(0, 50),
        unset=OFF,
    )
    split: float | None = _both(
        "Split above",
        "Split a cluster whose mean squared spread is over this many times the overall one. Try 2.",
        values.number(1, 1000),
        unset=OFF,
    )
    merge: float | None = _both(
        "Merge below",
        "Merge two clusters whose centres are closer than this many times their summed radii. Try 1.",
        values.number(0, 1000),
        unset=OFF,
    )
    starts: int = _both("Starts", "How many k-means++ starts compete at each k.", _whole(1, 1000), defaults.STARTS)
    max_iterations: int = _both(
        "Max iterations", "The most iterations of one start.", _whole(1, 10_000), defaults.MAX_ITERATIONS
    )
    gap_references: int = _both(
        "Gap references", "How many random data sets the gap statistic compares with.", _whole(50, 1000), 50
    )
    sample_size: int = _both(
        "Sample size", "Above this many rows, the costly measures use a sample.", _whole(2000, 5000), 2000
    )
    seed: int = _both("Seed", "The same seed gives the same result.", _whole(0, 2**32 - 1), defaults.SEED)

    # The monthly cycle
    previous: str | None = _both(
        "Previous report", "Assign the data to this report's saved model.", values.name, unset=OFF
    )
    rebuild: bool = _both(
        "Rebuild",
        "With a saved model: fit afresh, keeping its choices, numbers and colours where they still serve.",
        values.yes_or_no,
        False,
    )
    overrides: str | None = _demand(
        "Overrides file",
        "A workbook whose Overrides and Policies to apply. Otherwise the input's or the previous report's.",
        values.name,
    )

    given: frozenset[str] = field(default=frozenset(), compare=False)  # even if at the default

    def changed(self, given: Mapping[Any, Any], where: str = "") -> "Settings":
        """These settings with what a user gave, by keyword or label. `where` names the place for messages."""
        changes = {}
        for typed, value in given.items():
            name = option_name(typed, where)
            option = OPTIONS[name]
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            try:
                changes[name] = option.default if option.asks_for_default(value) else option.read(value)
            except ValueError as wanted:
                raise InputError(f'{setting(name)}{where} is "{value}", but must be {wanted}.') from None
        return replace(self, **changes, given=self.given.union(changes))

    @property
    def last_day(self) -> dt.date:
        return self.as_of or dt.date.today()

    def shown(self, analysis: str) -> dict[str, Any]:
        """Every setting of an analysis by label, as a cell shows it."""
        # A report may be passed on, so it names other files without their folders.
        named = replace(self, previous=_file_name(self.previous), overrides=_file_name(self.overrides))
        return {option.label: option.shown(getattr(named, name)) for name, option in options_of(analysis).items()}


def _file_name(path: str | None) -> str | None:
    return path and PurePath(path).name


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings) if each.metadata}
_NAMES = {values.squashed(spelling): name for name, option in OPTIONS.items() for spelling in (name, option.label)}


def options_of(analysis: str) -> dict[str, Option]:
    return {name: option for name, option in OPTIONS.items() if analysis in option.analyses}


def option_name(typed: object, where: str = "") -> str:
    if values.squashed(typed) not in _NAMES:
        hint = values.nearest(typed, [option.label for option in OPTIONS.values()])
        raise InputError(f'There is no setting called "{typed}"{where}.{hint}')
    return _NAMES[values.squashed(typed)]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def setting(name: str) -> str:
    """How a message names an option, for users of the sheet and of the command line alike."""
    return f'"{OPTIONS[name].label}" ({flag(name)})'
