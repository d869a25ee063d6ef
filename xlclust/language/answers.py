"""The scales on which answers in words have an order, such as from "Strongly disagree" to "Strongly agree"."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

from xlclust.language.lexicon import folded

Scale: TypeAlias = Mapping[str, float]  # by each answer's `plain` wording. Only the order of the numbers counts

_AMOUNT = r"[$€£]?(\d{1,3}(?:,\d{3})+|\d+)k?"
_UNIT = r"(?: [^\W\d]+){0,3}"  # such as "times a week"
_BETWEEN = re.compile(rf"{_AMOUNT} ?(?:[-–]|to) ?{_AMOUNT}{_UNIT}")
_FROM = re.compile(rf"{_AMOUNT}(?:\+|{_UNIT} (?:or|and) (?:more|over|older|above)){_UNIT}")
_ABOVE = re.compile(rf"(?:more than|over|above|>) ?{_AMOUNT}{_UNIT}")
_BELOW = re.compile(rf"(?:less than|fewer than|under|below|<) ?{_AMOUNT}{_UNIT}")


def band_of(answer: str) -> tuple[float, float] | None:
    """The least and the most whole number that an answer such as "18-24", "65+" or "Under 18" allows."""
    text = " ".join(answer.lower().split())

    def amounts(pattern: re.Pattern[str]) -> list[float]:
        found = pattern.fullmatch(text)
        return [float(amount.replace(",", "")) for amount in found.groups()] if found else []

    if text in ("never", "none", "0"):
        return -math.inf, -math.inf
    if ends := amounts(_BETWEEN):
        return (ends[0], ends[1]) if ends[0] < ends[1] else None
    if ends := amounts(_FROM):
        return ends[0], math.inf
    if ends := amounts(_ABOVE):
        return ends[0] + 1, math.inf
    if ends := amounts(_BELOW):
        return -math.inf, ends[0] - 1
    return None


def plain(answer: str) -> str:
    """Without what does not change an answer's meaning: letter case, accents and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", folded(answer)))


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("answers.toml").read_text("utf-8"))


def _between_opposites(words_for: str, words_against: str) -> Iterator[tuple[str, float]]:
    lists = _lists()
    for words, sign in ((words_for, 1), (words_against, -1)):
        for strength, degrees in enumerate(lists["degrees"], start=1):
            for word, degree in product(words.split("|"), degrees.split("|")):
                yield f"{degree} {word}", sign * strength
                yield f"{word} {degree}", sign * strength

    word_alone = lists["degrees"].index("") + 1
    weak, bare, total = lists["denials"]
    for denials, strength in ((weak, word_alone - 0.5), (bare, word_alone), (total, len(lists["degrees"]))):
        for word, denial in product(words_for.split("|"), denials.split("|")):
            yield f"{denial} {word}", -strength
    for word in words_for.split("|"):
        yield f"not {word} at all", -len(lists["degrees"])

    for middle in lists["middle"].split("|"):
        yield middle, 0
    for one, other, joint in product(words_for.split("|"), words_against.split("|"), ("nor", "or")):
        yield f"neither {one} {joint} {other}", 0
        yield f"neither {other} {joint} {one}", 0


@cache
def scales() -> list[Scale]:
    """The first is yes and no."""
    ladders = [
        {plain(answer): float(rung) for rung, answers in enumerate(ladder) for answer in answers.split("|")}
        for ladder in _lists()["ladders"]
    ]
    between = [{plain(answer): place for answer, place in _between_opposites(*pair)} for pair in _lists()["opposites"]]
    return [*ladders, *between]


@cache
def non_answers() -> frozenset[str]:
    return frozenset(map(plain, _lists()["no_answer"].split("|")))
