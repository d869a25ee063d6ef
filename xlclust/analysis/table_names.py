"""Names that tell a table's clusters apart."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from xlclust.analysis.table_variables import Variable
from xlclust.basics.arrays import Floats

# In standard deviations from the overall mean.
NOTABLE = 0.5
EXTREME = 1.5
MOSTLY = 0.65  # of the members
PHRASES_AT_FIRST = 2
ROUNDS = 3

Phrases: TypeAlias = dict[int, str]  # of one name, by variable


def cluster_names(variables: Sequence[Variable], offsets: Floats, means: Floats, shares: Floats) -> list[str]:
    """Each is named for the variables on which it is farthest from the overall mean, by its `offsets`.

    Namesakes add the variable on which they differ most: in words if those differ, and else by their `means`.
    """
    # A large cluster makes the average, and so lies near it. Then it is named for how it differs from the rest.
    phrases = [
        _first_phrases(variables, own, own_means) or _first_phrases(variables, own / (1 - share), own_means)
        for own, own_means, share in zip(offsets, means, shares, strict=True)
    ]
    for turn in range(ROUNDS):
        names = np.array(list(map(_spelt, phrases)))
        for name in set(names.tolist()):
            alike = np.flatnonzero(names == name)
            if len(alike) == 1:
                continue
            at = int(np.ptp(offsets[alike], axis=0).argmax())
            words = [_in_words(variables[at], offsets[each, at], means[each, at], graded=True) for each in alike]
            if len(set(words)) == 1 or turn:
                words = _in_figures(variables[at], means[alike, at])
            for each, phrase in zip(alike, words, strict=True):
                phrases[each][at] = phrase
    final = list(map(_spelt, phrases))
    return [name if final.count(name) == 1 else f"{name} ({number})" for number, name in enumerate(final, 1)]


def _first_phrases(variables: Sequence[Variable], offsets: Floats, means: Floats) -> Phrases:
    """A column of categories is named once, for a kind that the members have and not one that they lack."""
    by_heading: dict[str, int] = {}
    for at in np.argsort(-np.abs(offsets), kind="stable").tolist():
        if offsets[at] >= NOTABLE or (offsets[at] <= -NOTABLE and not variables[at].is_a_category):
            by_heading.setdefault(variables[at].heading, at)
    named = list(by_heading.values())[:PHRASES_AT_FIRST]
    return {at: _in_words(variables[at], offsets[at], means[at], graded=False) for at in named}


def _in_words(variable: Variable, offset: float, mean: float, graded: bool) -> str:
    if variable.is_a_share:
        if max(mean, 1 - mean) >= MOSTLY and (mean > 0.5) == (offset > 0):
            return f"{variable.heading} mostly {variable.words[round(mean)]}"
        return _as_a_share(variable, mean)
    if abs(offset) < NOTABLE:
        return f"average {variable.heading}"
    degree = "very " if graded and abs(offset) >= EXTREME else ""
    return f"{degree}{'high' if offset > 0 else 'low'} {variable.heading}"


def _as_a_share(variable: Variable, mean: float) -> str:
    return f"{variable.heading} {mean:.0%} {variable.words[1]}"


def _in_figures(variable: Variable, means: Floats) -> list[str]:
    """With the fewest digits that tell some of them apart."""
    if variable.is_a_share:
        return [_as_a_share(variable, mean) for mean in means]
    digits = next((n for n in range(2, 15) if len({f"{mean:.{n}g}" for mean in means}) > 1), 2)
    return [f"{variable.heading} about {float(f'{mean:.{digits}g}'):,.15g}" for mean in means]


def _spelt(phrases: Phrases) -> str:
    name = ", ".join(phrases[at] for at in sorted(phrases)) or "near the average"
    return name[0].upper() + name[1:]
