"""The words of a heading, and the lists of words in lexicon.toml to look them up in."""

import re
import tomllib
import unicodedata
from functools import cache, cached_property, lru_cache
from pathlib import Path

from xlclust.basics.cells import Cell

_LEXICON: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
_NAMES_OF_MONTHS: dict[str, str] = tomllib.loads(Path(__file__).with_name("months.toml").read_text("utf-8"))
MONTHS = {name: int(number) for number, names in _NAMES_OF_MONTHS.items() for name in names.split()}
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u0652]")
_LETTERS_WITH_STROKES = str.maketrans("ıłđ", "ild")
_SCRIPT_WITHOUT_SPACES = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")  # kana, Chinese characters and Hangul
_WORD = re.compile(r"[^\W\d_]+|\d+|#")
_CAMEL_HUMP = re.compile("(?<=[a-zа-я])(?=[A-ZА-Я])")
_RUN_TOGETHER = re.compile(
    r"([a-z]{3}(?=(?:code|number)(?![a-z]))|order(?=line)"
    r"|(?:order|customer|cust|client|kunden|user|product|store|item|account|acct|emp|vendor)(?=(?:id|no|nr|num)\b))"
)


def folded(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LETTERS_WITH_STROKES)


def _listed_words(meaning: str) -> list[str]:
    return folded(" ".join(_LEXICON[meaning].values())).split()


@cache
def _word_without_spaces() -> re.Pattern[str]:
    """Finds the listed words of Chinese, Japanese and Korean, the longest first."""
    words = {word for meaning in _LEXICON for word in _listed_words(meaning) if _SCRIPT_WITHOUT_SPACES.match(word)}
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


def split_words(text: str) -> list[str]:
    """The runs of letters and of digits in folded text."""
    if not text.isascii() and _SCRIPT_WITHOUT_SPACES.search(text):
        text = _word_without_spaces().sub(r" \g<0> ", text)
    return _WORD.findall(text)


@lru_cache(maxsize=2**16)
def words_of(cell: Cell) -> tuple[str, ...]:
    """`InvoiceCode`, `INVOICECODE` and `invoice_code.` are all (invoice, code)."""
    if not isinstance(cell, str):
        return ()
    spaced = folded(_CAMEL_HUMP.sub(" ", cell))
    return tuple(split_words(_RUN_TOGETHER.sub(r"\1 ", spaced)))


class Vocabulary:
    """The words that the lexicon lists for some meanings. `cell in vocabulary` if one of the cell's words is listed."""

    def __init__(self, *meanings: str) -> None:
        self._listed = [word for meaning in meanings for word in _listed_words(meaning)]
        self._whole_words = frozenset(self._listed)
        self._beginnings = tuple(word.removesuffix("*") for word in self._listed if word.endswith("*"))
        self._endings = tuple(word.removeprefix("*") for word in self._listed if word.startswith("*"))

    def has_word(self, word: str) -> bool:
        """`word` is one word, already folded."""
        return word in self._whole_words or word.startswith(self._beginnings) or word.endswith(self._endings)

    def __contains__(self, cell: Cell) -> bool:
        words = words_of(cell)
        return any(map(self.has_word, words)) or self.has_word("".join(words))

    def is_all_of(self, cell: Cell) -> bool:
        words = words_of(cell)
        return bool(words) and all(map(self.has_word, words))

    @cached_property
    def _ascii_stem(self) -> re.Pattern[str]:
        return re.compile("|".join(word.strip("*") for word in self._listed if word.isascii()))

    def may_be_in(self, text: str) -> bool:
        """A quick first test, for columns of many thousands of codes."""
        return not text.isascii() or bool(self._ascii_stem.search(text.lower()))
