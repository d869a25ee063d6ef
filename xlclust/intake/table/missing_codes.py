"""Numbers that stand for a missing value, such as -999 among weights or 99 on a scale from 1 to 5."""

import numpy as np

from xlclust.basics.arrays import Bools, Floats

# As statistics programs have it: nines, the numbers just under them for other kinds of non-answer, sevens and eights.
_NINES = [10**digits - 1 for digits in range(2, 10)]
_SIZES = [9, *(nines - less for nines in _NINES for less in range(4))]
_SIZES += [digit * nines // 9 for nines in _NINES[:4] for digit in (7, 8)]
_SIZES += [round(nines + decimals, 2) for nines in _NINES[:4] for decimals in (0.9, 0.99)]
CODES = np.array([-1, -7, -8, *_SIZES, *(-size for size in _SIZES)], dtype=float)
FEWEST_OTHER_VALUES = 3
FEWEST_OTHER_ROWS = 10
LONGEST_SCALE_UNDER_NINE = 5
LONGEST_RATING = 10


def are_codes(values: Floats, least: float, most: float) -> Bools:
    """Whether each is one of the codes, and lies far outside a column that otherwise runs from `least` to `most`.

    Far is by the width of that range, and in a column without negative values a long negative code needs no distance.
    A single digit is as likely to be a real value, so it counts only beside a scale that plainly excludes it.
    """
    width = most - least
    is_far = (values >= most + width) | (values <= least - width) | ((least >= 0) & (values < 0))
    is_far &= (values > most) | (values < least)
    is_a_rating = 0 <= least <= most <= LONGEST_RATING
    is_far &= (values != 9) | (is_a_rating and most <= LONGEST_SCALE_UNDER_NINE)
    is_far &= (values != -1) | (least > 0)
    is_far &= (values < -9) | (values > -7) | (least > 0 or is_a_rating)
    is_far[is_far] = np.isin(values[is_far], CODES)
    return is_far


def codes_in(column: Floats) -> Bools:
    """Judged against the column's own other values."""
    none = np.zeros(len(column), dtype=bool)
    ends = [np.fmin.reduce(column, initial=np.inf), np.fmax.reduce(column, initial=-np.inf)]
    if not np.isin(ends, CODES).any():  # which rules out most columns cheaply
        return none
    values = np.unique(column[np.isfinite(column)])
    others = values[~np.isin(values, CODES)]
    is_a_scale = len(others) == 2 and others[1] - others[0] == 1
    if len(others) < FEWEST_OTHER_VALUES and not is_a_scale:
        return none
    if np.mean(np.floor(others) % 10 == 9) >= 0.5:  # prices, among which 99 is one more
        return none
    found = are_codes(column, others[0], others[-1])
    rest = np.isfinite(column).sum() - found.sum()
    is_rather_a_group = (column[found] == 9).sum() > rest / 2
    return none if rest < FEWEST_OTHER_ROWS or is_rather_a_group else found
