"""What a column is for. Each has one role: its values rule roles out, and its heading chooses among the rest."""

import re
from enum import Enum, auto

import numpy as np

from xlclust.basics.arrays import Cells, Floats
from xlclust.basics.cells import cell_text, distinct, is_filled
from xlclust.intake.meaning import vocabulary
from xlclust.intake.meaning.numbers import is_number, mostly_numbers, readings
from xlclust.intake.meaning.vocabulary import CODE, DESCRIPTION, GROUP, ITEM, MARKET, MEASURE, PARTNER, PLACE, QUANTITY
from xlclust.language.lexicon import words_of
from xlclust.periods.formats import UNITS, is_time_of_day

PROBED_CELLS = 500
FEW_CELLS = 8
MOST_CLASSES = 12  # a column with more values than this is no mere kind of thing
FEWEST_CODE_DIGITS = 4
FEWEST_SERIAL_NUMBERS = 10  # fewer may all differ by chance
FEWEST_RISING_KEYS = 20
FEWEST_TIES_MISSED = 2
KOLMOGOROV_LIMIT = 1.36  # at 5%
FEWEST_DIGITS_OF_A_LONG_CODE = 10
DATE_PARTS = {"year": (1800, 2200), "quarter": (1, 4), "month": (1, 12), "week": (0, 53), "day": (0, 31)}


class Role(Enum):
    ITEM = auto()
    KEY = auto()  # a store, a channel, a family, a code
    KEY_NAME = auto()  # the same in words, such as Customer name
    DESCRIPTION = auto()
    DOCUMENT = auto()  # an order or an invoice
    ROW_NUMBER = auto()
    DATE_PART = auto()  # such as a year, a week number or an hour
    MEASURE = auto()  # a quantity, a price, a weight
    WHOLE_NUMBERS = auto()  # which may be codes or quantities
    WORDS = auto()


NUMERIC = (Role.ROW_NUMBER, Role.DATE_PART, Role.MEASURE, Role.WHOLE_NUMBERS)


def role_of(heading: str, cells: Cells) -> Role:
    numbers = _probed_numbers(cells) if mostly_numbers(cells) else np.array([])
    measures = () if heading in CODE else (MEASURE, QUANTITY, vocabulary.TOTAL)
    if heading in ITEM and not any(heading in words for words in (DESCRIPTION, GROUP, *measures)):
        return Role.ITEM
    if len(numbers) and vocabulary.names_a_measure(heading):
        return Role.MEASURE
    if len(numbers) and _is_a_date_part(heading, numbers):
        return Role.DATE_PART
    if _are_times_of_day(heading, cells, numbers):
        return Role.DATE_PART
    if _number_the_rows(cells, numbers):
        return Role.ROW_NUMBER
    if heading in vocabulary.DOCUMENT and len(distinct(cells)[1]) > MOST_CLASSES + 1:
        return Role.DOCUMENT
    whose = any(heading in words for words in (PLACE, CODE, MARKET, PARTNER))
    if heading in DESCRIPTION:
        return Role.KEY_NAME if whose else Role.DESCRIPTION
    if vocabulary.names_a_key(heading) or (whose and not len(numbers)):
        return Role.KEY
    if not len(numbers):
        return Role.WORDS
    if (numbers % 1).any():
        return Role.MEASURE
    return Role.WHOLE_NUMBERS


def _probed_numbers(cells: Cells) -> Floats:
    """Each as the whole number that it is with either decimal mark, if it is one."""
    probe = cells[:PROBED_CELLS]
    if not is_filled(probe).any():
        probe = cells[is_filled(cells)][:PROBED_CELLS]
    both = np.array([readings(cell) for cell in probe if is_number(cell)]).reshape(-1, 2)
    point = both[:, 0]
    comma = both[:, 1]
    return np.where((comma % 1 == 0) | np.isnan(point), comma, point)


def _are_times_of_day(heading: str, cells: Cells, numbers: Floats) -> bool:
    if len(numbers):
        return vocabulary.TIME_OF_DAY.is_all_of(heading) and set(range(8, 13)) <= set(numbers) <= set(range(25))
    return len(cells) > 0 and all(map(is_time_of_day, cells[:FEW_CELLS]))


def _number_the_rows(cells: Cells, numbers: Floats) -> bool:
    """They are all different, and count up from 0 or 1 however the rows are sorted."""
    if len(numbers) < FEW_CELLS or len(set(numbers)) < len(numbers) or (numbers % 1).any():
        return False
    values = distinct(cells)[1][:-1]
    if len(values) < len(cells):
        return False
    if numbers[:FEW_CELLS].tolist() != sorted(numbers[:FEW_CELLS]) or numbers[0] > 1:
        numbers = np.sort([readings(cell)[0] for cell in values])
    return numbers[0] in (0, 1) and bool((np.diff(numbers[:FEW_CELLS]) == 1).all())


def _is_a_date_part(heading: str, numbers: Floats) -> bool:
    """Years of 2007 are, but not Years of 3, nor a product called Time. Mes and Mois are no plurals."""
    if not vocabulary.is_calendar_heading(heading) or (numbers % 1).any() or re.search("(?i)[ykhr]s$", heading):
        return False
    if heading in vocabulary.DATE:
        return bool(numbers.min() > 20_000)
    unit = next((unit for unit in DATE_PARTS if heading in UNITS[unit]), None)
    low, high = DATE_PARTS[unit] if unit else (0, 0)
    are_in_range = low <= numbers.min() and numbers.max() <= high
    include_the_year = unit != "year" and numbers.min() > 190_000 and numbers.max() < 22_000_000  # such as 202403
    count_up = len(numbers) > 2 and np.isin(np.diff(numbers), (0, 1)).mean() > 0.8
    return bool(are_in_range or include_the_year or count_up)


def identifies_rows(heading: str, cells: Cells) -> bool:
    """Whether the numbers of a table's column only name its rows, their class or their date."""
    if (_probed_numbers(cells[:5]) % 1).any():  # which rules out most columns cheaply
        return False
    written = [cell_text(cell) for cell in cells[:PROBED_CELLS] if is_number(cell)]
    numbers = _probed_numbers(cells)
    if not len(numbers) or (numbers % 1 != 0).any():
        return False
    if vocabulary.FORECAST.is_all_of(heading) and len(set(written)) > MOST_CLASSES:  # a sales target, not a class
        return False
    if vocabulary.names_an_identifier(heading):
        return True
    if any(re.fullmatch(r"0\d+", text) for text in written):  # only a code keeps a leading zero
        return True
    if _are_codes(heading, written) or _is_a_date_part(heading, numbers):
        return True
    return _are_serial_numbers(heading, cells, written)


def _are_codes(heading: str, written: list[str]) -> bool:
    """Whether they are long numbers of nearly one width, under a heading that begins or ends as a code's does."""
    words = words_of(heading)
    if len(words) < 2 or "of" in words:
        return False
    widths = np.array([len(text) for text in written])
    if widths.min() < FEWEST_CODE_DIGITS or np.ptp(widths) > 1:
        return False
    is_a_postcode = "".join(words) == "cp"  # written C.P.
    return is_a_postcode or words[-1] in vocabulary.CODE_ENDING or words[0] in ("cod", "cd")


def _are_serial_numbers(heading: str, cells: Cells, written: list[str]) -> bool:
    """Whether each row has a number of its own. They may skip some only under a heading that names a key."""
    if len(written) < FEWEST_SERIAL_NUMBERS or len(set(written)) < len(written):
        return False
    # `written` is only a sample, so the whole column has the last word.
    numbers = np.array([readings(cell)[0] for cell in cells if cell is not None])
    steps = np.diff(np.sort(numbers[np.isfinite(numbers)]))
    if (steps == 1).all():
        return True
    if not (vocabulary.is_field_name(heading) and vocabulary.names_a_key(heading)):
        return False
    is_plural = heading[-1] in "sS"  # Store names a row, but Stores is a count
    return not is_plural and bool((steps > 0).all())


def is_a_rising_key(heading: str, cells: Cells) -> bool:
    """Whole numbers that rise from row to row, if with gaps, and do not look like a measure that was sorted.

    A measure so closely packed would have ties. And one with wider gaps would not lie evenly in so narrow a range.
    """
    numbers = _probed_numbers(cells)
    if len(numbers) < FEWEST_RISING_KEYS or (numbers % 1).any() or vocabulary.names_a_measure(heading):
        return False
    if numbers[0] < 0 or (np.diff(numbers) <= 0).any():
        return False
    lower, upper = np.quantile(numbers, [0.25, 0.75])
    ties_expected = (len(numbers) / 2) ** 2 / 2 / (upper - lower)  # among the middle half
    unevenness = np.abs(numbers - np.linspace(numbers[0], numbers[-1], len(numbers))).max() / np.ptp(numbers)
    lie_evenly = unevenness < KOLMOGOROV_LIMIT / np.sqrt(len(numbers))
    return bool(ties_expected >= FEWEST_TIES_MISSED or (lie_evenly and numbers[-1] < 1.5 * numbers[0]))


def are_long_codes(heading: str, cells: Cells) -> bool:
    """Such as telephone or card numbers: whole, very long, and all of one length."""
    numbers = _probed_numbers(cells[: 2 * FEWEST_RISING_KEYS])
    if len(numbers) < FEWEST_SERIAL_NUMBERS or (numbers % 1).any() or vocabulary.names_a_measure(heading):
        return False
    lengths = {len(f"{number:.0f}") for number in numbers}
    is_rounded = (numbers % 100 == 0).all()
    return len(lengths) == 1 and min(lengths) >= FEWEST_DIGITS_OF_A_LONG_CODE and not is_rounded
