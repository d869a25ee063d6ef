"""Column scaling that can be stored, applied to new rows and undone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.runtime.sampling import sample_rows

# By how much likelier, in nats a row, a column must be as log-normal than as normal.
CLEAR_GAIN = 0.25
SLIGHT_GAIN = 0.06  # is enough in a table of amounts
# A table is of amounts if either of these shares of its columns has such a gain.
SHARE_WITH_SLIGHT_GAIN = 0.6
SHARE_WITH_CLEAR_GAIN = 1 / 3

MOST_SHARE_NEGATIVE = 0.3
STRAY_NEGATIVES = 0.03  # a share that is overlooked
SMALL_NEGATIVES = 1 / 3  # their mean size over that of the positive values
LONG_TAIL = 4  # the 95th percentile over the median. A normal cloud's positive part has at most 2.9
FEWEST_AMOUNTS = 8  # different ones
ROWS_PER_SLIP = 200
ROWS_TO_JUDGE = 20_000
ROWS_AT_A_GLANCE = 200  # which mostly show that no column is constant


def logarithms(x: Floats, shifts: Floats) -> Floats:
    """Of the columns whose shift is above 0: log(1 + |x| / shift), with the sign of x. So zeros and returns stay."""
    if not shifts.any():
        return x
    x = x.astype(float)
    logged = shifts > 0
    x[:, logged] = np.sign(x[:, logged]) * np.log1p(np.abs(x[:, logged]) / shifts[logged])
    return x


def spread_within_two(ordered: Floats) -> Floats:
    """The standard deviation that is left after the best cut in two, along the last axis, which must be sorted.

    A cut after i of n values explains the variance S² / (i (n - i)), where S sums their departures from the mean.
    """
    count = ordered.shape[-1]
    below = np.arange(1, count)
    sums = np.cumsum(ordered - ordered.mean(axis=-1, keepdims=True), axis=-1)[..., :-1]
    explained = sums**2 / below / (count - below)
    return np.sqrt(np.maximum(ordered.var(axis=-1) - explained.max(axis=-1), 1e-300))


def _gains_and_shift(column: Floats) -> tuple[float, float, float]:
    """The gain as one group and as two: a large high group hides skew, and a small one of equal spread feigns it.

    The gain is the log-likelihood ratio a row of log-normal to normal: log(sd of amounts / sd of logs) - mean of logs.
    """
    column = column[np.isfinite(column)]
    amounts = np.sort(np.abs(column[column != 0]))
    amounts = amounts[: len(amounts) - 1 - len(amounts) // ROWS_PER_SLIP]  # a slip or two must not decide
    if len(np.unique(amounts)) < FEWEST_AMOUNTS or _lies_around_zero(column):
        return -np.inf, -np.inf, 0
    first_decile = amounts[len(amounts) // 10]
    first_percentile = amounts[len(amounts) // 100]
    shift = first_decile if (column <= 0).any() else first_percentile / 10
    logs = np.log(amounts + shift)
    as_one = np.log(np.std(amounts) / np.std(logs)) - logs.mean()
    as_two = np.log(spread_within_two(amounts) / spread_within_two(logs)) - logs.mean()
    if as_two > 0:
        return as_one, as_two, float(shift)
    return as_two, as_two, float(shift)  # any gain as one group was feigned


def _lies_around_zero(column: Floats) -> bool:
    """Whether its negative values are the tail of a cloud, which logarithms would tear open at zero.

    Returns are as large as sales, and the sales beside them are skewed.
    """
    negatives = -column[column < 0]
    positives = column[column > 0]
    if len(negatives) <= STRAY_NEGATIVES * len(column):
        return False
    if len(negatives) > MOST_SHARE_NEGATIVE * len(column) or len(positives) == 0:
        return True
    are_small = negatives.max() < column.mean() or negatives.mean() < SMALL_NEGATIVES * positives.mean()
    median, high = np.quantile(positives, [0.5, 0.95])
    return bool(are_small or high < LONG_TAIL * median)


def shifts_for_logarithms(x: Floats) -> Floats:
    """Above 0 for each column of heavily skewed amounts."""
    sample = x[sample_rows(len(x), ROWS_TO_JUDGE, 0)]
    as_one, as_two, shifts = np.array([_gains_and_shift(column) for column in sample.T]).T
    slightly = np.maximum(as_one, as_two) > SLIGHT_GAIN
    clearly = as_one > CLEAR_GAIN
    is_of_amounts = slightly.mean() >= SHARE_WITH_SLIGHT_GAIN or clearly.mean() >= SHARE_WITH_CLEAR_GAIN
    skewed = slightly if is_of_amounts else clearly
    return np.where(skewed, shifts, 0)


@dataclass(frozen=True)
class Scaling:
    offset: Floats
    divisor: Floats
    shifts: Floats = field(default_factory=lambda: np.zeros(0))  # see `logarithms`
    whitening: Floats | None = None  # for Mahalanobis distance: see whitening.py

    @classmethod
    def of(cls, x: Floats, kind: str, shifts: Floats | None = None, categories: Sequence[Ints] = ()) -> "Scaling":
        """`kind` is none, center, or else to standardise with the n - 1 deviation. A constant column becomes 0.

        The 0/1 columns in each of `categories` share a divisor, so that together they vary as much as one column.
        """
        shifts = np.zeros(0) if shifts is None else shifts
        x = logarithms(x, shifts)
        constant = constant_columns(x)
        offset = np.zeros(x.shape[1]) if kind == "none" else np.where(constant, x[0], x.mean(axis=0))
        if kind in ("none", "center") or len(x) < 2:
            return cls(offset=offset, divisor=np.ones(x.shape[1]), shifts=shifts)
        deviations = np.where(constant, 0.0, x.std(axis=0, ddof=1))
        for columns in categories:
            deviations[columns] = np.linalg.norm(deviations[columns])
        return cls(offset=offset, divisor=np.where(deviations > 0, deviations, 1.0), shifts=shifts)

    def by_column(self, x: Floats) -> Floats:
        """Without any whitening, which mixes the columns."""
        return np.ascontiguousarray((logarithms(x, self.shifts) - self.offset) / self.divisor, dtype=float)

    def apply(self, x: Floats) -> Floats:
        return self.whitened(self.by_column(x))

    def whitened(self, scaled: Floats) -> Floats:
        return scaled if self.whitening is None else scaled @ self.whitening

    def unwhitened(self, scaled: Floats) -> Floats:
        return scaled if self.whitening is None else scaled @ np.linalg.inv(self.whitening)

    def undo(self, scaled: Floats) -> Floats:
        x = self.unwhitened(scaled) * self.divisor + self.offset
        for column in np.flatnonzero(self.shifts):
            x[:, column] = np.sign(x[:, column]) * np.expm1(np.abs(x[:, column])) * self.shifts[column]
        return x


def constant_columns(x: Floats) -> Bools:
    """Columns that differ by no more than rounding, which standardising would blow up into a variable."""
    if len(x) > ROWS_AT_A_GLANCE and not constant_columns(x[:: len(x) // ROWS_AT_A_GLANCE + 1]).any():
        return np.zeros(x.shape[1], dtype=bool)
    low = np.fmin.reduce(x, axis=0)
    high = np.fmax.reduce(x, axis=0)
    return ~(high - low > 1e-14 * np.maximum(-low, high))  # so that a column of NaN is constant
