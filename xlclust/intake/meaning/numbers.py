"""Numbers as people and ERP systems write them."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import numpy as np
import orjson

from xlclust.basics.arrays import Cells, Floats
from xlclust.basics.cells import Cell, distinct, is_filled
from xlclust.basics.errors import InputError
from xlclust.intake.meaning import vocabulary
from xlclust.options.questions import Question
from xlclust.options.settings import setting

LARGEST = 1e100  # beyond this squares overflow, and below its inverse they vanish
PROBED_CELLS = 5_000
PROBED_ROWS = 120
STRAY_SHARE = 0.05  # a typo must not turn a thousand cells of 1,234 into fractions
USUAL_MARKS = {",": "point", ";": "comma"}  # by the delimiter of a text file
_CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥￥₹₩₽₺₪฿₫]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|RUB|TRY|IDR"
    r"|kr\.?|zł|Kč|Ft|TL|Rp\.?|руб\.?|[元円원])"
)
_PIECES = r"(?i:pcs?|ea|stk?|units?|un|uds?\.?|шт\.?|adet|[个個件台])"
_FLAG = r"(?:(?<=\d\s)(?:[bepr]{1,2}|\([bepr]\))|(?<=\d)\*)"  # break, estimated, provisional, revised
_DRESSED = re.compile(
    rf"(?P<before>(?:[-+(\s]|{_CURRENCY})*)(?P<digits>[\d.,'’\s]*\d[.,]?(?:[eE][-+]?\d+)?)?"
    rf"(?P<after>(?:[-)%\s]|{_CURRENCY}|{_PIECES})*){_FLAG}?"
)
_UNIT = re.compile(r"(?<=\d)\s*[^\W\d_]{1,10}\.?$")
_PLAIN_DECIMAL = re.compile(r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d{3})")  # the commonest case, which needs no more thought
# Japanese accounts mark a negative number with a triangle.
_LOOKALIKES = str.maketrans("−–—‒－▲△．，", "-------.,")


def _notation(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"  # or in lakhs
    return re.compile(rf"({grouped}|\d*)(?:[{decimal}](\d*))?([eE][-+]?\d+)?")


_POINT = _notation(decimal=".", group=",")
_COMMA = _notation(decimal=",", group=".")


def _value(digits: str, notation: re.Pattern[str]) -> float:
    if not (parts := notation.fullmatch(digits)):
        return math.nan
    whole = "".join(filter(str.isdecimal, parts[1]))
    return min(float(f"{whole or 0}.{parts[2] or 0}{parts[3] or ''}"), LARGEST)


def readings(cell: Cell) -> tuple[float, float]:
    """The cell's value with a decimal point and with a decimal comma; NaN where it has none."""
    if isinstance(cell, float):
        return cell, cell
    if not isinstance(cell, str) or len(cell) > 60:
        return math.nan, math.nan
    if cell.isdecimal():
        return float(cell), float(cell)
    if _PLAIN_DECIMAL.fullmatch(cell):
        return float(cell), math.nan
    if not (parts := _DRESSED.fullmatch(cell.translate(_LOOKALIKES))):
        return math.nan, math.nan
    dress = parts["before"] + parts["after"]
    if not parts["digits"]:
        return (0.0, 0.0) if "-" in dress else (math.nan, math.nan)
    if dress.count("(") != dress.count(")") or dress.count("-") > 1:
        return math.nan, math.nan
    factor = -1.0 if "-" in dress or "(" in dress else 1.0
    if "%" in dress:
        factor /= 100
    return factor * _value(parts["digits"], _POINT), factor * _value(parts["digits"], _COMMA)


@lru_cache(maxsize=2**16)
def is_number(cell: Cell) -> bool:
    return not all(map(math.isnan, readings(cell)))


def mostly_numbers(cells: Cells) -> bool:
    probe = cells[:: len(cells) // (10 * PROBED_ROWS) + 1]
    probe = probe[is_filled(probe)]
    probe = probe if len(probe) else cells[is_filled(cells)]
    telling = [cell for cell in probe[:: len(probe) // PROBED_ROWS + 1] if not vocabulary.means_missing(cell)]
    return 2 * sum(map(is_number, telling)) > len(telling)


def _both_readings(values: list[Cell]) -> Floats:
    return np.fromiter(chain.from_iterable(map(readings, values)), float, 2 * len(values)).reshape(-1, 2).T


def decimal_mark_of(cells: Cells, delimiter: str) -> str | None:
    if _all_plain(cells) is not None:
        return "point"
    values = distinct(cells)[1]
    point, comma = _both_readings(values)
    return _decimal_mark(values, point, comma, delimiter)


def read_numbers(
    cells: Cells, decimal: str | None, delimiter: str, where: Callable[..., str], otherwise: str | None = None
) -> Floats:
    """Read all the cells with one decimal mark: `decimal`, or the one they bear out, or `otherwise`.

    NaN where a cell is empty or unreadable. `where` turns a position in `cells` into words.
    """
    numbers = None if decimal == "comma" else _all_plain(cells)
    if numbers is None:
        codes, values = distinct(cells)
        point, comma = _both_readings(values)
        decimal = decimal or _decimal_mark(values, point, comma, delimiter) or otherwise
        if decimal is None:
            code = int(np.argmax(np.abs(point - comma) > 0))
            as_thousands = "point" if abs(point[code]) > abs(comma[code]) else "comma"
            raise Question(
                f'"{values[code]}" in {where(*np.argwhere(codes == code)[0])} may be {point[code]:g} or '
                f"{comma[code]:g}. Set {setting('decimal')} to point or comma.",
                "decimal",
                USUAL_MARKS.get(delimiter, as_thousands),
            )
        numbers = (point if decimal == "point" else comma)[codes]
    sizes = np.abs(numbers)
    # A vanishingly small number counts as zero, and an absurdly large one as unreadable.
    return np.where(sizes < LARGEST, numbers * (sizes > 1 / LARGEST), np.nan)


def _all_plain(cells: Cells) -> Floats | None:
    """A short cut, if every cell is empty, a number, or a plain one in text whose point is surely a decimal one."""
    probe = cells.flat[:PROBED_CELLS].tolist()
    if str not in map(type, probe):
        is_all_numbers = set(map(type, cells.flat)) <= {float, type(None)}
        return cells.astype(float) if is_all_numbers else None
    if len(set(probe)) < len(probe) / 2:  # it is quicker still to read each value once
        return None
    filled = np.not_equal(cells, np.array(None))
    found = _plain_numbers(cells[filled].tolist())
    if found is None:
        return None
    numbers = np.full(cells.shape, np.nan)
    numbers[filled] = found
    return numbers


def _plain_numbers(texts: list[str]) -> list[float] | None:
    """orjson reads them several times as fast as Python, and as exactly."""
    try:
        joined = ",".join(texts).encode()
        numbers = None if joined.translate(None, b"0123456789.,-+eE") else orjson.loads(b"[" + joined + b"]")
    except (TypeError, ValueError):
        return None
    if numbers is None or len(numbers) != len(texts):  # a cell held a comma
        return None
    letters = np.frombuffer(joined + b",,,,", dtype=np.uint8)
    points = np.flatnonzero(letters == ord("."))
    is_digit = (letters >= ord("0")) & (letters <= ord("9"))
    twofold = np.count_nonzero(is_digit[points + 2] & is_digit[points + 3] & ~is_digit[points + 4])  # such as 1.234
    return numbers if len(points) - twofold >= STRAY_SHARE * twofold else None


def _decimal_mark(values: list[Cell], point: Floats, comma: Floats, delimiter: str) -> str | None:
    """The mark that the cells bear out, or None if both are plausible."""
    reads_with_point = ~np.isnan(point)
    reads_with_comma = ~np.isnan(comma)
    votes = {
        "point": (reads_with_point & ~reads_with_comma).sum(),
        "comma": (reads_with_comma & ~reads_with_point).sum(),
    }
    leader = max(votes, key=votes.__getitem__)
    twofold = np.abs(point - comma) > 0  # such as 1,234
    if not twofold.any() or votes[leader] > STRAY_SHARE * twofold.sum():
        return leader
    as_thousands = "point" if np.abs(point[twofold]).sum() > np.abs(comma[twofold]).sum() else "comma"
    usual = USUAL_MARKS.get(delimiter)
    plain = np.flatnonzero((point == comma) & (point != 0))
    ungrouped = any(isinstance(values[code], str) for code in plain[np.abs(point[plain]) >= 1000])
    among_whole_numbers = len(plain) > 0 and (point[plain] % 1 == 0).all() and not ungrouped
    if among_whole_numbers and (usual in (None, as_thousands) or twofold.sum() >= 10):
        return as_thousands
    return leader if votes[leader] or usual == "point" else None


def without_units(cells: Cells) -> Cells:
    """ "12 Nos" as "12". Only for a column that is known to hold quantities: elsewhere "7 Up" is a name."""
    codes, values = distinct(cells)
    bare = [_UNIT.sub("", value) if isinstance(value, str) and not is_number(value) else value for value in values]
    return np.array(bare, dtype=object)[codes]


def typed(cells: Cells, delimiter: str) -> Cells:
    """A column that is carried through: as numbers if all of it plainly is, else as it was written."""
    values = distinct(cells)[1][:-1]
    texts = [value for value in values if isinstance(value, str)]
    if not texts or not all(map(is_number, values)) or any(re.match(r"0\d|\d{16}|\d+[eE]\d", text) for text in texts):
        return cells
    try:
        numbers = read_numbers(cells, None, delimiter, lambda *_: "")
    except InputError:
        return cells
    return np.where(np.isfinite(numbers), numbers.astype(object), cells)
