"""Which of a table's columns are clustered."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlclust.basics.arrays import Cells
from xlclust.basics.cells import distinct, is_filled
from xlclust.basics.errors import InputError, NoDataError
from xlclust.basics.limits import MOST_CATEGORIES
from xlclust.intake.finding.blocks import Block
from xlclust.intake.meaning import vocabulary
from xlclust.intake.meaning.numbers import is_number, readings
from xlclust.intake.meaning.roles import MOST_CLASSES, are_long_codes, identifies_rows, is_a_rising_key
from xlclust.intake.table.reading import Known
from xlclust.intake.table.words import Answers, Categories, Coding, answers_in, categories_of, numbered_answer
from xlclust.language.phrases import quoted
from xlclust.options.settings import Settings, setting
from xlclust.options.values import AUTOMATIC, squashed

LEAST_SHARE_FILLED = 0.5
FEWEST_MEASURES = 2  # beside which a column of two values is left out
FEWEST_ROWS_FOR_A_FLAG = 20
PROBED_CELLS = 100
FEWEST_WORDS_TO_REFUSE = 3  # in a column where a saved model expects numbers. Fewer are merely unreadable cells
# What Qualtrics adds to every export. A few of them together show that they are no answers.
OF_A_SURVEY_TOOL = frozenset(
    map(
        squashed,
        [
            "Status",
            "Progress",
            "Duration (in seconds)",
            "Finished",
            "ResponseId",
            "LocationLatitude",
            "LocationLongitude",
        ],
    )
)
FEWEST_OF_A_SURVEY_TOOL = 3


@dataclass(frozen=True)
class Choice:
    columns: dict[int, str]  # with the heading that each goes by
    codings: dict[str, Coding]  # of those that hold words
    notes: list[str]

    @property
    def variables(self) -> list[str]:
        """A column of categories gives one for each."""
        names = []
        for heading in self.columns.values():
            names += self.codings[heading].names(heading) if heading in self.codings else [heading]
        return names


def choose_variables(block: Block, settings: Settings, known: Known, categories_will_do: bool) -> Choice:
    """With `categories_will_do`, a table that has neither numbers nor ordered answers is clustered on its words."""
    if not settings.columns:
        return _by_default(block, settings, categories_will_do)
    if known.by_heading:
        columns = dict(zip(_headed(block, settings.columns), settings.columns, strict=True))
    else:
        columns = {column: block.headings[column] for column in block.find(settings.columns, "columns")}
    in_words = {heading: block.column(column) for column, heading in columns.items() if not _has_numbers(block, column)}
    if known.codings is None:
        codings = codings_for(in_words)
        if refused := [heading for heading in in_words if heading not in codings]:
            raise InputError(
                f"{setting('columns')} names {quoted(refused)}, where {block.grid.name} holds neither numbers nor up "
                f"to {MOST_CATEGORIES} short categories. Leave it out."
            )
        return Choice(columns, codings, _notes_on_answers(codings))

    for heading, cells in in_words.items():
        words = list(filter(vocabulary.says_something, cells[:PROBED_CELLS]))
        if heading not in known.codings and len(words) >= FEWEST_WORDS_TO_REFUSE:
            raise InputError(f'{setting("columns")} names "{heading}", where {block.grid.name} does not hold numbers.')
    return Choice(columns, dict(known.codings), _notes_on_answers(known.codings))


def codings_for(columns: Mapping[str, Cells]) -> dict[str, Coding]:
    """Of columns of words, for those that can be clustered."""
    answers = answers_in(columns)
    codings = {heading: answers.get(heading) or categories_of(cells) for heading, cells in columns.items()}
    return {heading: coding for heading, coding in codings.items() if coding}


def _has_numbers(block: Block, column: int) -> bool:
    if column in block.numeric:
        return True
    given = list(filter(vocabulary.says_something, block.column(column)[:PROBED_CELLS]))
    return 2 * sum(is_number(cell) or np.isfinite(numbered_answer(cell)) for cell in given) > len(given)


def _by_default(block: Block, settings: Settings, categories_will_do: bool) -> Choice:
    headings = block.headings
    of_words = [column for column in headings if not _has_numbers(block, column)]
    codings = codings_for({headings[column]: block.column(column) for column in of_words})
    answered = [at for at in of_words if isinstance(codings.get(headings[at]), Answers)]
    categorical = [
        at for at in of_words if at not in answered and _sorts_rows(codings.get(headings[at]), block.column(at))
    ]
    chosen = [column for column in headings if column in answered or column not in of_words]
    identifying = [column for column in block.numeric if _identifies(block, column)]
    yes_or_no = [at for at in answered if _is_yes_or_no(codings[headings[at]])]
    is_nothing_else = set(chosen) <= {*identifying, *yes_or_no} and len(yes_or_no) < len(categorical)
    if is_nothing_else and (chosen or categories_will_do):
        chosen = sorted([*chosen, *categorical])
        categorical = []
    if not chosen:
        raise NoDataError(f"There is no column of numbers to cluster in {block.address} of {block.grid.name}.")

    left_out = {}

    def leave_out(why: str, found: list[int]) -> None:
        found = [column for column in found if column in chosen]
        if 0 < len(found) < len(chosen):
            left_out[why] = found
            chosen[:] = [column for column in chosen if column not in found]

    leave_out("codes for a few categories", [at for at in identifying if _is_a_class(block.column(at))])
    leave_out("identifying rows", identifying)
    bookkeeping = [at for at in headings if squashed(headings[at]) in OF_A_SURVEY_TOOL]
    if len(bookkeeping) >= FEWEST_OF_A_SURVEY_TOOL:
        leave_out("the survey tool's own records", bookkeeping)
    filled = block.grid.filled
    leave_out("mostly empty", [at for at in chosen if filled[block.rows, at].mean() < LEAST_SHARE_FILLED])
    if settings.scale == AUTOMATIC:
        leave_out("having at most two values", _flags_among_measures(block, chosen, codings))
    if broken := [at for at in of_words if at not in chosen and _holds_only_errors(block.column(at))]:
        left_out["holding only error values, or formulas that were never calculated"] = broken
    if categorical:
        left_out["words that have no order"] = categorical

    remedy = f"To choose the columns yourself, set {setting('columns')}."
    notes = [
        f"Not clustered, as {why}: {quoted(headings[at] for at in each)}. {remedy}" for why, each in left_out.items()
    ]
    columns = {column: headings[column] for column in chosen}
    codings = {heading: codings[heading] for heading in columns.values() if heading in codings}
    return Choice(columns, codings, [*_notes_on_answers(codings), *notes])


def _sorts_rows(coding: Coding | None, cells: Cells) -> bool:
    """Whether it puts the rows in a few groups, as a column of names does not, nor one that is all the same."""
    if not isinstance(coding, Categories):
        return False
    return len(coding.kinds) <= len(cells) / 2 and (len(coding.kinds) > 1 or not is_filled(cells).all())


def _is_yes_or_no(coding: Coding | None) -> bool:
    return isinstance(coding, Answers) and coding.is_yes_or_no


def _identifies(block: Block, column: int) -> bool:
    heading = block.headings[column]
    if identifies_rows(heading, block.column(column)) or are_long_codes(heading, block.column(column)):
        return True
    # A table may be sorted by a measure, but then that is seldom its first column.
    return column == block.columns[0] and len(block.columns) > 2 and is_a_rising_key(heading, block.column(column))


def _holds_only_errors(cells: Cells) -> bool:
    given = [cell for cell in cells[:PROBED_CELLS] if cell is not None]
    return bool(given) and all(str(cell).startswith("#") and vocabulary.means_missing(cell) for cell in given)


def _is_a_class(cells: Cells) -> bool:
    return len(distinct(cells)[1]) - 1 <= min(MOST_CLASSES, len(cells) / 2)


def _flags_among_measures(block: Block, chosen: list[int], codings: Mapping[str, Coding]) -> list[int]:
    """Once scaled, a column of two values is two tight groups, and would decide the clusters by itself.

    In a table that is mostly answers and flags they are what there is to cluster, and none is left out.
    """
    flags: list[int] = []
    measures: list[int] = []
    for column in chosen:
        coding = codings.get(block.headings[column])
        if _is_yes_or_no(coding):
            flags.append(column)
        elif coding is None:
            (flags if _is_a_flag(block.column(column)) else measures).append(column)
    return flags if len(measures) >= max(FEWEST_MEASURES, len(chosen) / 2) else []


def _notes_on_answers(codings: Mapping[str, Coding]) -> list[str]:
    by_scale: dict[str, list[str]] = {}
    for heading, coding in codings.items():
        if isinstance(coding, Answers):
            steps = ", ".join(f"{answer} = {rank}" for rank, answer in coding.by_rank.items())
            by_scale.setdefault(steps, []).append(heading)
    return [f"The answers to {quoted(headings)} were read as numbers: {steps}." for steps, headings in by_scale.items()]


def _headed(block: Block, variables: tuple[str, ...]) -> list[int]:
    columns = {heading: column for column, heading in block.headings.items()}
    respelt = {squashed(heading): column for heading, column in columns.items() if heading not in variables}
    matches = {name: columns[name] if name in columns else respelt.pop(squashed(name), None) for name in variables}
    if missing := [name for name, column in matches.items() if column is None]:
        raise NoDataError(
            f"The saved model needs {quoted(missing)}, but {block.grid.name} has no such column. Put the heading "
            "back, or build a new model."
        )
    return [column for column in matches.values() if column is not None]


def _is_a_flag(cells: Cells) -> bool:
    """It holds 0 or 1; or any two numbers, in more rows than could do so by chance."""
    for probe in (cells[:PROBED_CELLS], cells):  # the first rules out most columns cheaply
        numbers = {readings(cell)[0] for cell in distinct(probe)[1] if is_number(cell)}
        if len(numbers) > 2:
            return False
    return numbers <= {0, 1} or (len(numbers) == 2 and len(cells) >= FEWEST_ROWS_FOR_A_FLAG)
