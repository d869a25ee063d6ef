"""What headings and labels tend to mean. The words themselves are in language/lexicon.toml."""

import re

from xlclust.basics.cells import Cell
from xlclust.language.lexicon import Vocabulary, words_of
from xlclust.periods.formats import UNITS, spell

TOTAL = Vocabulary("total")
ONLY_TOTAL = Vocabulary("total", "beside_total")
SUMMARY = Vocabulary("total", "summary")  # what may head a column among the periods
STATISTIC = Vocabulary("statistic")
ANY_TOTAL = Vocabulary("total", "statistic", "all")

ITEM = Vocabulary("item")
PLACE = Vocabulary("place")
PARTNER = Vocabulary("partner")
CODE = Vocabulary("code")
MARKET = Vocabulary("market")
WHEREABOUTS = Vocabulary("place", "market", "compass")
DESCRIPTION = Vocabulary("description")
GROUP = Vocabulary("group")
DOCUMENT = Vocabulary("document")
ROW_NUMBER = Vocabulary("row_number")
CODE_ENDING = Vocabulary("code_ending")
_KEY = Vocabulary("item", "place", "code", "group", "document", "row_number")
_IDENTIFIER = Vocabulary("identifier")
_LEADING_IDENTIFIER = Vocabulary("leading_identifier")
_CATEGORY_OF_A_ROW = Vocabulary("category_of_a_row")

QUANTITY = Vocabulary("quantity")
MAYBE_QUANTITY = Vocabulary("maybe_quantity")  # such as Sales, which may be money
PRICE = Vocabulary("price")
STOCK = Vocabulary("stock")
MONEY = Vocabulary("money")
MEASURE = Vocabulary("price", "stock", "money", "other_measure")  # any but demand
SHARE = Vocabulary("share")
NOT_AN_AMOUNT = Vocabulary("not_an_amount")  # so that its total means nothing
FORECAST = Vocabulary("forecast")
RETURNS = Vocabulary("returns")
RUNNING_TOTAL = Vocabulary("running_total")
BESIDE_DEMAND = Vocabulary("beside_demand")
MEASURES_HEADING = Vocabulary("measures_heading")
_OF_A_MEASURE = Vocabulary(
    "quantity", "maybe_quantity", "price", "stock", "money", "other_measure", "forecast", "share", "qualifier"
)
_OF_A_FIELD = Vocabulary("item", "place", "code", "quantity", "price", "stock", "money", "other_measure")

NOT_SALES = Vocabulary("not_sales")
COPY = Vocabulary("copy")
OVERVIEW = Vocabulary("overview")
SHEET = Vocabulary("sheet")  # as in Sheet2
MOVEMENT = Vocabulary("movement")
RECEIPTS = Vocabulary("receipts")
ISSUES = Vocabulary("issues")

DATE = Vocabulary("date")
NOT_A_PERIOD = Vocabulary("not_a_period")
TIME_OF_DAY = Vocabulary("time_of_day")
_CALENDAR = Vocabulary(*UNITS, "date", "time_of_day", "part_of_a_week")
_BESIDE_A_PERIOD = Vocabulary("beside_a_period")

_MISSING = Vocabulary("missing")
_MISSING_IN_INITIALS = (("k", "a"), ("n", "d"), ("n", "v"), ("s", "d"), ("н", "д"))
_PREPOSITIONS = {"per", "by", "in", "at", "por", "по", "на"}


def means_missing(cell: Cell) -> bool:
    """An error value, or a word or mark that stands in for a number."""
    if not isinstance(cell, str):
        return False
    words = words_of(cell)
    return not words or words in _MISSING_IN_INITIALS or bool(re.match(r"#\w", cell)) or _MISSING.is_all_of(cell)


def says_something(cell: Cell) -> bool:
    return cell is not None and not means_missing(cell)


def names_a_key(heading: Cell) -> bool:
    return heading in _KEY


def is_plainly_a_key(heading: Cell) -> bool:
    """One word says what a column is: Sales office and Código de venta are keys, but Units per store is not."""
    words = words_of(heading)
    if not words or _PREPOSITIONS.intersection(words):
        return False
    if _LEADING_IDENTIFIER.has_word(words[0]):
        return heading not in QUANTITY
    return PLACE.has_word(words[-1]) or _IDENTIFIER.has_word(words[-1])


def _names_a_rate(heading: Cell) -> bool:
    """Such as Units per case, but not Units per week or per store."""
    words = words_of(heading)
    if "per" not in words[1:-1]:
        return False
    return not any(kind.has_word(words[-1]) for kind in (*UNITS.values(), PLACE, ITEM))


def names_another_measure(heading: Cell) -> bool:
    """Such as Revenue, Forecast qty or Units per case."""
    return (
        heading in MEASURE or heading in FORECAST or heading in SHARE or "%" in str(heading) or _names_a_rate(heading)
    )


def beside_the_measure(name: Cell) -> set[str]:
    """The words that say whose measure it is: none for "Net sales", and "chicken" for "Chicken stock"."""
    return {word for word in words_of(name) if not _OF_A_MEASURE.has_word(word)}


def may_name_demand(heading: Cell) -> bool:
    return heading in QUANTITY or heading in MAYBE_QUANTITY


def names_a_measure(heading: Cell) -> bool:
    measured = may_name_demand(heading) or names_another_measure(heading) or heading in SUMMARY or heading in RETURNS
    return measured and not is_plainly_a_key(heading)


def names_only_a_measure(name: Cell) -> bool:
    """Such as Net sales or Stock on hand, but not Chicken stock."""
    return names_a_measure(name) and not beside_the_measure(name)


def is_calendar_heading(heading: Cell) -> bool:
    """Such as Year or Week no, but not a series called M or W12."""
    words = [word for word in words_of(heading) if not _BESIDE_A_PERIOD.has_word(word)]
    letters = "".join(words)
    is_a_word = len(letters) > 2 or not letters.isascii() or heading in ("KW", "CW", "Ay", "AY", "ay")
    return is_a_word and all(map(_CALENDAR.has_word, words))


def is_field_name(heading: Cell) -> bool:
    """Such as Store or Unit price, but not Store 12."""
    words = words_of(heading)
    return bool(words) and all(word == "unit" or _OF_A_FIELD.has_word(word) for word in words)


def names_an_identifier(heading: Cell) -> bool:
    """Such as Customer ID or Order no, but not Number of orders or NO."""
    words = words_of(heading)
    if heading == "NO" or not words or "of" in words:
        return False
    if words[-1] in ("number", "num") and any(heading in kind for kind in (ITEM, PLACE, PARTNER, DOCUMENT)):
        return True
    if len(words) == 1 and _CATEGORY_OF_A_ROW.has_word(words[0]):
        return True
    return _IDENTIFIER.has_word(words[-1]) or words[0] == "unnamed"


def names_a_time(sheet: str) -> bool:
    """Such as 2024, Sales Jan-24 or KW 3, but not Sheet2 or Stock 2024."""
    dated = re.search(r"@|(?<!\d)20\d\d(?!\d)|\b[wpq] \d", spell(sheet).tokens)
    return bool(dated) and not (names_another_measure(sheet) or sheet in NOT_SALES)


def may_tag_a_period(tag: str) -> bool:
    """Such as the Sales of "Sales Jan-24", but not the Total of "Total 2024" or the Store of "Store 12"."""
    return not (tag in SUMMARY or names_a_key(tag))
