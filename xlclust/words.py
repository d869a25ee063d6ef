"""The words of a heading, and lists of words to look them up in."""

import re
import unicodedata
from functools import lru_cache

from xlclust.cells import Cell

_RUN_TOGETHER = re.compile(
    r"([a-z]{3}(?=(?:code|number)(?![a-z]))|order(?=line)"
    r"|(?:order|customer|cust|client|kunden|user|product|store|item|account|acct|emp|vendor)(?=(?:id|no|nr|num)\b))"
)


def folded(text: str) -> str:
    """Lower case without accents."""
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))


@lru_cache(maxsize=2**16)
def words_of(cell: Cell) -> tuple[str, ...]:
    """`InvoiceCode`, `INVOICECODE` and `invoice_code.` are all (invoice, code)."""
    if not isinstance(cell, str):
        return ()
    spaced = _RUN_TOGETHER.sub(r"\1 ", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)))
    return tuple(re.findall(r"[^\W\d_]+|\d+|#", spaced))


class Vocabulary:
    """`cell in vocabulary` if one of its words is listed. A * in the list stands for any letters."""

    def __init__(self, words: str) -> None:
        self._word = re.compile("|".join(word.replace("*", r"\w*") for word in words.split()))
        self._stem = re.compile("|".join(words.replace("*", "").split()))

    def may_be_in(self, text: str) -> bool:
        """A quick first test, for columns of many thousands of codes."""
        return not text.isascii() or bool(self._stem.search(text.lower()))

    def __contains__(self, cell: Cell) -> bool:
        words = words_of(cell)
        return any(map(self._word.fullmatch, (*words, "".join(words))))

    def is_all_of(self, cell: Cell) -> bool:
        return bool(words_of(cell)) and all(map(self._word.fullmatch, words_of(cell)))
