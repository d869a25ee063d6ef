"""Picks demand out from the forecasts, values and stock that are listed alongside it."""

from collections.abc import Iterable

import numpy as np

from xlclust.arrays import Bools
from xlclust.cells import distinct, each_cell
from xlclust.errors import InputError
from xlclust.intake import vocabulary
from xlclust.intake.lines import Lines, combined
from xlclust.intake.roles import Role
from xlclust.option_values import squashed
from xlclust.settings import Settings, setting
from xlclust.wording import quoted

MOST_MEASURES = 30


def ambiguous_quantity(headings: list[str], place: str) -> InputError:
    either = quoted(headings, "or")
    return InputError(f"The quantity on {place} may be {either}. Set {setting('quantity')} to one of them.")


def asked_for(names: Iterable[str], settings: Settings) -> list[str]:
    return [name for name in names if settings.quantity and squashed(name) == squashed(settings.quantity)]


def other_measures(lines: Lines, settings: Settings) -> Bools:
    """Where a label such as Key figure says what each line measures, the lines that are not demand."""
    keys, found = set(map(squashed, settings.keys or ())), np.zeros(len(lines.rows), dtype=bool)
    for column, heading in enumerate(lines.headings):
        names = [cell for cell in distinct(lines.labels[~found, column])[1] if isinstance(cell, str)]
        if not lines.grid.turned and (squashed(heading) in keys or len(names) > MOST_MEASURES):
            continue
        asked, paired = asked_for(names, settings), _paired_by_name(names) if lines.grid.turned else []
        demand = asked or paired or _demand_among(names, heading, lines.roles[column])
        if demand and len(demand) < len(names):
            others = each_cell(lines.labels[:, column], (set(names) - set(demand)).__contains__)
            if asked or paired or _run_in_parallel(lines, column, others):
                if len(demand) > 1 and not paired:
                    raise ambiguous_quantity(demand, lines.grid.name)
                found |= others
    return found


def _demand_among(names: list[str], heading: str, role: Role) -> list[str]:
    """The names of demand, or none if these are not the names of several measures. Discount may be a channel."""
    announced = heading in vocabulary.MEASURES_HEADING
    dimension = role is Role.ITEM or any(heading in kind for kind in (vocabulary.MARKET, vocabulary.PLACE))
    others = set(filter(vocabulary.names_another_measure, names))
    demand = [name for name in names if name not in others and vocabulary.may_name_demand(name)]
    if announced and not demand and len(names) == len(others) + 1:
        demand = [name for name in names if name not in others]  # such as Act, beside Fcst
    planned = any(name in vocabulary.FORECAST for name in others) and len(demand) + len(others) == len(names)
    plain = planned or not all(map(vocabulary.beside_the_measure, demand))
    if not others or len(demand) + len(others) <= len(names) / 2 or not (announced or (plain and not dimension)):
        return []
    return [name for name in demand if name in vocabulary.QUANTITY] or demand


def _paired_by_name(names: list[str]) -> list[str]:
    """Of headings such as Alder qty and Alder price, those of demand. Chicken stock has no such twin."""

    def owners(group: list[str]) -> set[frozenset[str]]:
        words = list(map(vocabulary.beside_the_measure, group))
        shared = set.intersection(*words) if len(words) > 1 else set()
        return {frozenset(each - shared) for each in words}

    others = list(filter(vocabulary.names_another_measure, names))
    rest = sorted(set(names) - set(others))
    theirs, ours = owners(others), owners(rest)
    return rest if len(theirs & ours - {frozenset()}) > 0.8 * len(theirs | ours) else []


def _run_in_parallel(lines: Lines, column: int, dropped: Bools) -> bool:
    """A series has lines for each measure, whereas it is in only one of the segments Value and Volume."""
    naming = [at for at, role in enumerate(lines.roles) if at != column and role is not Role.MEASURE]
    keys = [at for at in naming if lines.roles[at] in (Role.ITEM, Role.KEY)] or naming
    owners = combined([distinct(lines.labels[:, at])[0] for at in keys], len(dropped))
    return bool(np.isin(owners[dropped], owners[~dropped]).mean() > 0.5)
