"""How a column of words becomes numbers: ordered answers by their rank, and categories as a 0/1 column each."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from xlclust.basics.arrays import Cells, Floats
from xlclust.basics.cells import Cell, cell_text, distinct, key_text
from xlclust.basics.limits import LONGEST_CATEGORY, MOST_CATEGORIES
from xlclust.intake.meaning.vocabulary import means_missing
from xlclust.language.answers import band_of, non_answers, plain, scales

MOST_WORDINGS = 40  # in a column of answers, with their slips and ways to say nothing
LEAST_SHARE_ON_THE_SCALE = 0.8  # of the answers given
PROBED_CELLS = 500
YES_AND_NO = 0  # its place among the scales
_NUMBER_AND_WORDS = re.compile(
    r"\(?(?P<first>\d\d?)[\s\W]+(?P<after>[^\W\d]\D*)|(?P<before>\D+?)[\s(=:-]+(?P<last>\d\d?)\)?"
)


@dataclass(frozen=True)
class Answers:
    """Ordered answers. No and yes are 0 and 1; any other scale counts from 1."""

    ranks: Mapping[str, int]  # by each wording, from the lowest

    @property
    def by_rank(self) -> dict[int, str]:
        """The first wording of each."""
        return dict(sorted({rank: answer for answer, rank in reversed(list(self.ranks.items()))}.items()))

    @property
    def is_yes_or_no(self) -> bool:
        return 0 in self.ranks.values()

    def names(self, heading: str) -> list[str]:
        return [heading]

    def numbers(self, cells: Cells) -> Floats:
        """Rows by one column. NaN for what is no answer on the scale."""
        ranks = {plain(answer): rank for answer, rank in self.ranks.items()}
        codes, values = distinct(cells)
        return np.array([[ranks.get(plain(cell_text(value)), np.nan)] for value in values], dtype=float)[codes]


@dataclass(frozen=True)
class Categories:
    """Kinds that have no order."""

    kinds: tuple[str, ...]

    def names(self, heading: str) -> list[str]:
        return [f"{heading}: {kind}" for kind in self.kinds]

    def numbers(self, cells: Cells) -> Floats:
        """Rows by kinds. NaN for a row that is empty, or of a kind that is not listed.

        A single kind is a tick box, which is empty where it was not ticked.
        """
        keys = np.array([_kind_of(kind) for kind in self.kinds], dtype=object)
        codes, values = distinct(cells)
        rows = np.array([keys == _kind_of(value) for value in values], dtype=float)
        if len(keys) > 1:
            rows[~rows.any(axis=1)] = np.nan
        return rows[codes]


Coding: TypeAlias = Answers | Categories


def _kind_of(cell: Cell) -> str:
    """Signs stay, since A+ is not A-."""
    return " ".join(key_text(cell).casefold().split())


def _is_no_kind(cell: Cell) -> bool:
    """ "None" and "N" stand in for a missing number, but among words they may well be a kind."""
    text = cell_text(cell)
    return not text or (means_missing(text) and plain(text) not in ("none", "n", "a", "x"))


def _counted(cells: Cells) -> list[tuple[Cell, int]]:
    """Each value with its count, the commonest first."""
    codes, values = distinct(cells)
    counts = np.bincount(codes[codes >= 0], minlength=len(values))
    return sorted(zip(values[:-1], counts.tolist(), strict=False), key=lambda pair: (-pair[1], cell_text(pair[0])))


def categories_of(cells: Cells) -> Categories | None:
    """None for a column of names, dates or free text."""
    values = distinct(cells)[1]
    if len(values) > 2 * MOST_CATEGORIES or any(isinstance(value, dt.datetime) for value in values):
        return None
    spellings: dict[str, str] = {}
    for value, _ in _counted(cells):
        if not _is_no_kind(value):
            spellings.setdefault(_kind_of(value), cell_text(value))
    if not 0 < len(spellings) <= MOST_CATEGORIES or max(map(len, spellings.values())) > LONGEST_CATEGORY:
        return None
    return Categories(tuple(spellings[key] for key in sorted(spellings)))


@dataclass(frozen=True)
class _OnAScale:
    scale: int  # its place among the scales
    places: dict[str, float]  # of the wordings that occur


def _on_a_scale(cells: Cells) -> _OnAScale | None:
    if len(set(cells[:PROBED_CELLS])) > MOST_WORDINGS:  # which rules out a column of names cheaply
        return None
    counted = _counted(cells)
    wordings = [(value, plain(value), count) for value, count in counted if isinstance(value, str)]
    held = [sum(count for _, answer, count in wordings if answer in scale) for scale in scales()]
    best = int(np.argmax(held))
    scale = scales()[best]
    off_the_scale = sum(
        count
        for value, count in counted
        if (answer := plain(cell_text(value))) not in scale and answer not in non_answers() and not means_missing(value)
    )
    places = {value: scale[answer] for value, answer, _ in wordings if answer in scale}
    if len(set(places.values())) < 2 or held[best] < LEAST_SHARE_ON_THE_SCALE * (held[best] + off_the_scale):
        return None
    return _OnAScale(best, places)


def _is_a_shorter_scale(own: set[float], steps: tuple[float, ...]) -> bool:
    """It lacks several steps, and the same ones on both sides, as four points do of seven."""
    has = [step in own for step in steps]
    return has.count(False) > 1 and has == has[::-1]


def _as_bands(cells: Cells) -> Answers | None:
    """Such as Under 18, 18-24 and 25+; or Never, 1-2 times and 3-5 times."""
    if len(set(cells[:PROBED_CELLS])) > MOST_WORDINGS:
        return None
    given = [cell_text(value) for value, _ in _counted(cells) if plain(cell_text(value)) not in non_answers()]
    given = [answer for answer in given if not _is_no_kind(answer)]
    bands = {answer: band for answer in given if (band := band_of(answer))}
    if len(bands) < len(given) or sum(low < high < np.inf for low, high in bands.values() if low > -np.inf) < 2:
        return None
    steps = sorted(set(bands.values()))
    if any(before[1] > after[0] for before, after in pairwise(steps)):
        return None
    return Answers({answer: 1 + steps.index(band) for answer, band in sorted(bands.items(), key=itemgetter(1))})


def answers_in(columns: Mapping[str, Cells]) -> dict[str, Answers]:
    """For the columns that hold ordered answers, by heading.

    Nobody may have given some answer to one question. So a column takes the steps of the commonest fuller one.
    """
    found = {heading: each for heading, cells in columns.items() if (each := _on_a_scale(cells))}
    sets_of_steps = Counter((each.scale, tuple(sorted(set(each.places.values())))) for each in found.values())
    answers = {heading: bands for heading, cells in columns.items() if (bands := _as_bands(cells))}
    for heading, own in found.items():
        fuller = [key for key in sets_of_steps if key[0] == own.scale and set(key[1]) >= set(own.places.values())]
        fuller = [key for key in fuller if not _is_a_shorter_scale(set(own.places.values()), key[1])]
        _, steps = max(fuller, key=lambda key: (sets_of_steps[key], len(key[1]), key[1]))
        wordings = {plain(answer): (answer, place) for answer, place in own.places.items()}
        for other in found.values():
            for answer, place in other.places.items():
                if other.scale == own.scale and place in steps:
                    wordings.setdefault(plain(answer), (answer, place))
        first = 0 if own.scale == YES_AND_NO else 1
        in_order = sorted(wordings.values(), key=lambda wording: wording[1])
        answers[heading] = Answers({answer: first + steps.index(place) for answer, place in in_order})
    return answers


def numbered_answer(cell: Cell) -> float:
    """The 5 of "5 - Very good", "Very good (5)" or "5+". NaN for anything else, such as "2 - North"."""
    band = band_of(cell) if isinstance(cell, str) else None
    if band and band[1] == np.inf:
        return band[0]
    parts = _NUMBER_AND_WORDS.fullmatch(cell) if isinstance(cell, str) and len(cell) < LONGEST_CATEGORY else None
    if not parts:
        return np.nan
    answer = plain(parts["after"] or parts["before"])
    if not any(answer in scale for scale in scales()):
        return np.nan
    return float(parts["first"] or parts["last"])
