"""The Where setting: only the lines with certain labels."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from xlclust.arrays import Bools, Cells
from xlclust.cells import distinct, each_cell, key_text
from xlclust.errors import NoDataError
from xlclust.settings import setting
from xlclust.wording import quoted


def matching(conditions: tuple[str, ...], column: Callable[[str], Cells]) -> Bools:
    """Any of the labels given for a column will do, and every column must have one."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for condition in conditions:
        heading, _, label = map(str.strip, condition.partition("="))
        wanted[heading].add(key_text(label).casefold())
    matches = [
        each_cell(column(heading), lambda cell, of=labels: key_text(cell).casefold() in of)
        for heading, labels in wanted.items()
    ]
    if not (found := np.all(matches, axis=0)).any():
        lacking = [heading for heading, each in zip(wanted, matches, strict=True) if not each.any()]
        held = "".join(f' "{each}" holds {quoted(map(key_text, distinct(column(each))[1][:-1]))}.' for each in lacking)
        raise NoDataError(f"Nothing has {quoted(conditions)}, as {setting('where')} asks.{held}")
    return np.asarray(found)
