"""The spellings of periods. A cell is reduced to plain tokens, which a table of patterns then reads."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from xlclust.basics.cells import Cell, cell_text
from xlclust.language.lexicon import MONTHS, Vocabulary, folded, split_words
from xlclust.periods.calendars import MONTH_NAMES, WEEKDAY_NAMES

UNITS = {unit: Vocabulary(unit) for unit in ("day", "week", "month", "quarter", "year", "period")}
FISCAL = Vocabulary("fiscal")
MOST_ROMAN_PERIODS = 300
_CHINESE_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_ENGLISH_MONTHS = {name.lower()[:size]: number for number, name in enumerate(MONTH_NAMES, 1) for size in (3, 4, 9)}
_ENGLISH_WEEKDAYS = {name.lower()[:size] for name in WEEKDAY_NAMES for size in (3, 9)}
_FILLERS = Vocabulary("filler")
_YEAR_BEFORE_REIWA = 2018  # Japan's present era began in 2019
_TIME_OF_DAY = re.compile(
    r"[\sT]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?\s?m\.?)?\s*(z|utc|gmt|[+-]\d\d(:?\d\d)?)?", re.I
)
_FLAG = re.compile(r"\s*[\[(][epr][\])]$")  # estimated, provisional, revised
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
# The first day of a range, as pandas writes weeks; the date in "W01 (03.01.2022)".
_DATE_WITHIN = re.compile(rf"({_DATE})\s*(?:[-–/]|to|bis)\s*(?:{_DATE})|\D*\d\d?\s*\(({_DATE})\)")
_SPLIT_YEAR = re.compile(r"^(fy\s*)?(\d\d)?(\d\d)[/-](?:\d\d)?(\d\d)(?=$|\s)")
_MARKERS = {"day": "d", "week": "w", "month": "m", "quarter": "q", "period": "p", "year": ""}


@dataclass(frozen=True)
class Spelling:
    tokens: str  # digits, @3 for March, and a letter for week, quarter and so on
    fiscal: bool
    tag: str  # the other words, such as "sales" in "Sales Jan-24"


@lru_cache(maxsize=2**16)
def _token(word: str) -> str | None:
    if word.isdecimal():
        return word
    if _FILLERS.has_word(word) or word in _ENGLISH_WEEKDAYS or FISCAL.has_word(word):
        return ""
    if word in _ENGLISH_MONTHS:
        return f"@{_ENGLISH_MONTHS[word]}"
    marker = next((marker for unit, marker in _MARKERS.items() if UNITS[unit].has_word(word)), None)
    if marker is None and word in MONTHS:
        return f"@{MONTHS[word]}"
    return marker


def without_time_of_day(cell: Cell) -> Cell:
    if isinstance(cell, dt.datetime):
        return cell.replace(hour=0, minute=0, second=0)
    return (_TIME_OF_DAY.sub("", cell) or cell) if isinstance(cell, str) else cell


def _written(cell: Cell) -> str:
    text = _FLAG.sub("", cell_text(without_time_of_day(cell)))
    # Excel turns 10.2020 into the number 10.202, and 2020.10 into 2020.1.
    if re.fullmatch(r"\d\d?\.(19|20)\d", text):
        return text + "0"
    if re.fullmatch(r"(19|20)\d\d\.\d", text) and isinstance(cell, float):
        return text + "0"
    if re.fullmatch(r"\d{5}\.\d+|\d+\.00?", text):  # a serial date with its time; a whole number from a data frame
        return text.partition(".")[0]
    if isinstance(cell, str) and re.fullmatch(r"1[,.\s]9\d\d|2[,.\s]0\d\d", text):  # a year formatted as a number
        return text[0] + text[2:]
    if within := _DATE_WITHIN.fullmatch(text):
        return within[1] or within[2]
    return re.sub(r"(?<=^\d{4})\W?S(?=\d\d$)", "W", text)  # semaine, semana


def _in_western_terms(text: str) -> str:
    """Chinese, Japanese and Korean dates: 3月 and 三月 are March, 令和6年 is 2024, and a weekday goes."""
    text = re.sub("[一二三四五六七八九十]{1,2}(?=月|季度)", lambda found: _as_digits(found[0]), text)
    text = re.sub(
        r"(?<!\d)(0?[1-9]|1[0-2]) ?[月월][份度分]?", lambda found: f" {MONTH_NAMES[int(found[1]) - 1]} ", text
    )
    text = re.sub(
        r"令和(\d\d?)", lambda found: str(_YEAR_BEFORE_REIWA + int(found[1])), text.replace("令和元", "令和1")
    )
    return re.sub(r"\([月火水木金土日]\)|(?:星期|周)[一二三四五六日天]|[月火水木金土日]曜日?", "", text).lower().strip()


def _as_digits(numeral: str) -> str:
    return str(_CHINESE_NUMERALS.index(numeral) + 1) if numeral in _CHINESE_NUMERALS else numeral


def spell(cell: Cell) -> Spelling:
    text = re.sub(r"\bw/[ce]\b", "", folded(_written(cell)[:80]))
    if not text.isascii():
        text = _in_western_terms(text)
    span = _SPLIT_YEAR.match(text)
    if span and int(span[4]) == int(span[3]) + 1 and (span[1] or span.end() < len(text) or int(span[4]) > 12):
        text = f"fy {span[2] or ''}{span[4]}{text[span.end() :]}"  # 2023/24
    words = [word for word in split_words(text) if word != "#"]
    tokens = list(map(_token, words))
    tag = " ".join(word for word, token in zip(words, tokens, strict=True) if token is None)
    return Spelling(" ".join(filter(None, tokens)), any(map(FISCAL.has_word, words)), tag)


def with_roman_months_named(values: list[Cell]) -> list[Cell]:
    """I to XII, as eastern Europe writes months, perhaps with a year. I to IV alone may be quarters or classes."""
    if len(values) > MOST_ROMAN_PERIODS:
        return values
    matches = [re.fullmatch(r"(\d{4}\W+)?([IVX]+)(\W+\d{4})?", cell_text(value)) for value in values]
    if len({match[2] for match in matches if match}.intersection(_ROMAN_NUMERALS)) < 5:
        return values
    months = dict(zip(_ROMAN_NUMERALS, MONTH_NAMES, strict=True))
    return [
        f"{match[1] or ''}{months.get(match[2], '?')}{match[3] or ''}" if match else value
        for value, match in zip(values, matches, strict=True)
    ]


def mentions_a_year(cell: Cell) -> bool:
    """Such as 2024, FY24 or "2024 Actual", but no shorter period."""
    if not any(map(str.isdecimal, cell_text(cell))):  # which spares loading the months of other languages
        return False
    spelling = spell(cell)
    year = r"(19|20)\d\d|\d\d" if spelling.fiscal else r"(19|20)\d\d"
    return bool(re.fullmatch(year, spelling.tokens))


def is_year(cell: Cell) -> bool:
    return mentions_a_year(cell) and not spell(cell).tag


def bare_year(cell: Cell) -> str | None:
    """The year that a cell mentions, without the words beside it."""
    if not mentions_a_year(cell):
        return None
    spelling = spell(cell)
    return f"FY {spelling.tokens}" if spelling.fiscal else spelling.tokens


def is_a_date(cell: Cell) -> bool:
    """In any order of day, month and year."""
    spelling = spell(cell)
    return not spelling.tag and any(
        each.read(spelling.tokens) for each in FORMATS if each.unit == "day" and not each.bare
    )


def is_time_of_day(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_TIME_OF_DAY.fullmatch(f" {cell}"))


_FIELDS = {
    "YYYY": r"(?P<year>1[89]\d\d|2\d\d\d)",
    "YEAR": r"(?P<year>1[89]\d\d|2\d\d\d|\d\d)",
    "YY": r"(?P<year>\d\d)",
    "NN": r"(?P<number>\d\d)",
    "N": r"(?P<number>\d{1,3})",
    "DD": r"(?P<day>\d\d)",
    "D": r"(?P<day>\d\d?)",
    "RUN": r"(?P<number>\d{1,4})",
    "SERIAL": r"(?P<serial>[2-6]\d{4})",
}
_HIGHEST = {"day": 12, "week": 53, "month": 12, "quarter": 4, "period": 13, "year": 1}

Parts = tuple[int | None, int, int]  # year, number within the year, day


@dataclass(frozen=True)
class Format:
    unit: str
    pattern: str
    description: str
    order: str = ""  # the Date order that picks it
    bare: bool = False  # plain numbers, which could as well be codes or quantities
    unusual: bool = False  # wins only where it is clearly the more regular reading

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        return re.compile(re.sub("|".join(_FIELDS), lambda field: _FIELDS[field[0]], self.pattern))

    @property
    def named_month(self) -> bool:
        return "@" in self.pattern

    def read(self, tokens: str) -> Parts | None:
        match = self._expression.fullmatch(tokens)
        if not match:
            return None
        fields = {name: int(digits) for name, digits in match.groupdict().items()}
        if "serial" in fields:
            return (dt.date(1899, 12, 30) + dt.timedelta(fields["serial"])).timetuple()[:3]
        year = fields.get("year")
        number = fields.get("number", 1)
        day = fields.get("day", 1)
        if year is None:
            return None, number, day
        if year < 100:
            year += 2000 if year < 69 else 1900
        if not (0 if self.unit == "week" else 1) <= number <= _HIGHEST[self.unit]:
            return None
        try:
            return dt.date(year, number, day).timetuple()[:3] if self.unit == "day" else (year, number, day)
        except ValueError:
            return None


ISO_DATE = Format("day", "YYYY N D", "dates")

# Where two formats read the cells equally well, the earlier wins.
FORMATS = (
    ISO_DATE,
    Format("day", "(?:w )?D N YEAR", "dates with the day first", order="day-first"),
    Format("day", "(?:w )?N D YEAR", "dates with the month first", order="month-first"),
    Format("day", "YY NN DD", "dates with the year first", order="year-first", unusual=True),
    Format("day", "w YYYY N D", "dates"),
    Format("day", "(?:w )?D @N YEAR", "dates"),
    Format("day", "(?:w )?@N D YEAR", "dates"),
    Format("day", "YYYY @N D", "dates"),
    Format("day", "YYYYNNDD", "dates as yyyymmdd", bare=True),
    Format("day", "SERIAL", "Excel's date numbers", bare=True),
    Format("month", "@N YEAR", "months"),
    Format("month", "YEAR (?:q [1-4] )?@N", "months"),
    Format("month", r"YYYY N @\d+", "months"),
    Format("month", "YYYY (?:m )?N", "months"),
    Format("month", "(?:m )?N YYYY", "months"),
    Format("month", "m N YY", "months"),
    Format("month", "YY m N", "months"),
    Format("month", "NN YY", "months", bare=True),
    Format("month", "YY NN", "months", bare=True),
    Format("month", "YYYY0?NN", "months as yyyymm", bare=True),
    Format("period", "YEAR p N", "fiscal periods"),
    Format("period", "p N YEAR", "fiscal periods"),
    Format("period", "YYYY ?0?NN", "13 periods a year", bare=True),
    Format("week", "YEAR w N", "weeks"),
    Format("week", "w N YEAR", "weeks"),
    Format("week", "YYYY N w", "weeks"),
    Format("week", "N w YYYY", "weeks"),
    Format("week", "YYYY N", "weeks"),
    Format("week", "N YYYY", "weeks"),
    Format("week", "(?:w )?YYYYNN", "weeks as yyyyww", bare=True),
    Format("quarter", "YEAR q N", "quarters"),
    Format("quarter", "q N YEAR", "quarters"),
    Format("quarter", r"(?P<number>\d) q YEAR", "quarters"),
    Format("quarter", r"YYYY (?P<number>\d) q", "quarters"),
    Format("quarter", r"YYYY ?(?P<number>\d)", "quarters", bare=True, unusual=True),
    Format("year", "YYYY", "years", bare=True),
    Format("month", "@N", "month names"),
    Format("day", "d RUN", "numbered days"),
    Format("week", "w RUN", "numbered weeks"),
    Format("week", "N w", "numbered weeks"),
    Format("month", "m RUN", "numbered months"),
    Format("quarter", "q (?P<number>[1-4])", "numbered quarters"),
    Format("period", "[pq] RUN", "numbered periods"),
    Format("period", "RUN", "running numbers", bare=True),
)
