"""From grids of cells to a result. Python, the command line, the buttons and the formulas all come through here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from xlclust.analysis import Analysis, DemandAnalysis, TableAnalysis
from xlclust.analysis.assortment import Assortment
from xlclust.analysis.lives import apply_lives
from xlclust.basics.errors import InputError, NoDataError
from xlclust.intake.finding.blocks import Block
from xlclust.intake.grids.grid import Grid
from xlclust.intake.histories.panel import read_panel
from xlclust.intake.table import read_table
from xlclust.intake.table.reading import Known
from xlclust.model import overrides, policies
from xlclust.model.model import Model
from xlclust.model.overrides import Overrides
from xlclust.model.policies import Policies
from xlclust.model.runs import FRESH, Fresh, Rebuild, RunKind, Update
from xlclust.model.user_sheets import Form, UserSheet
from xlclust.options.questions import guessing
from xlclust.options.settings import Settings
from xlclust.options.values import AUTOMATIC
from xlclust.report.preview import Preview
from xlclust.report.result import Result
from xlclust.report.sheets import SHEETS
from xlclust.runtime.progress import announce

MOST_PERIODS_TO_A_ROW = 10  # in one series. With more, what was taken for periods is rather a measure

# Which of the user's sheets apply depends on where the data lies, and that is known only once it has been read.
SheetFinder: TypeAlias = Callable[[Form, Block], Sequence[UserSheet]]


@dataclass(frozen=True)
class _Start:
    """A run, once the user's settings and a saved model's have been put together."""

    kind: RunKind
    settings: Settings
    notes: Sequence[str] = ()
    read_like: Model | None = None  # the model whose data the new data should be read like
    columns_are_saved: bool = False  # then they are headings, even those that look like column letters


def run(
    analysis: str,
    grids: Iterable[Grid],
    settings: Settings,
    kind: RunKind = FRESH,
    sheets_for: SheetFinder = lambda form, source: (),
) -> Result:
    """Read the data. It is clustered when the result is first asked."""
    if analysis == "demand" and settings.scale == AUTOMATIC:  # the features have scales of their own
        settings = replace(settings, scale="standardize")
    start = _start(kind, settings)
    announce("Reading the data")
    made: Analysis = _of_table(grids, start) if analysis == "table" else _of_demand(grids, start, sheets_for)
    return Result(made, [sheet for sheet in SHEETS if isinstance(made, sheet.analysis)])


def _start(kind: RunKind, given: Settings) -> _Start:
    if isinstance(kind, Fresh):
        return _Start(kind, given)
    if isinstance(kind, Rebuild) and not kind.keeps_settings_and_reading:
        return _Start(kind, given)

    carried, notes = kind.saved.with_settings(given)
    settings = carried.update_settings
    if isinstance(kind, Update):
        return _Start(Update(carried), settings, notes, read_like=kind.saved, columns_are_saved=True)
    # A rebuild holds on to the model as it was saved, to see later whether the settings changed.
    return _Start(kind, settings, notes, read_like=kind.saved, columns_are_saved=not given.columns)


def _of_table(grids: Iterable[Grid], start: _Start) -> TableAnalysis:
    table = read_table(grids, start.settings, _known_of_a_table(start))
    return TableAnalysis(
        settings=start.settings,
        source=table.source,
        run=start.kind,
        reading_notes=[*table.notes, *start.notes],
        table=table,
    )


def _known_of_a_table(start: _Start) -> Known:
    """A rebuild learns the answers and categories afresh."""
    if not isinstance(start.kind, Update):
        return Known(by_heading=start.columns_are_saved)
    saved = start.kind.saved
    assert saved.extent, "every table's model has one"
    return Known(
        by_heading=True,
        codings=saved.table_reading.codings,
        named_by=saved.table_reading.named_by,
        decimal=saved.table_reading.decimal,
        ranges=dict(zip(saved.variables, zip(saved.extent.least, saved.extent.most, strict=True), strict=True)),
    )


def _of_demand(grids: Iterable[Grid], start: _Start, sheets_for: SheetFinder) -> DemandAnalysis:
    if start.read_like:
        panel = read_panel(grids, start.settings, start.read_like.reading, start.read_like.assignments)
    else:
        panel = read_panel(grids, start.settings)
    names = panel.series.names
    notes = [*panel.notes, *start.notes]

    kind = start.kind
    if isinstance(kind, Rebuild) and _is_of_other_series(kind.saved, names):
        notes.append("The earlier model is of other series, so nothing was kept from it.")
        kind = Fresh(kind.saved)
    told = Overrides.of(sheets_for(overrides.FORM, panel.source), names)
    panel, lives = apply_lives(panel, told, start.settings)
    return DemandAnalysis(
        settings=start.settings,
        source=panel.source,
        run=kind,
        reading_notes=notes,
        series=Assortment.of(panel, start.settings, lives),
        overrides=told,
        policies=Policies.of(sheets_for(policies.FORM, panel.source), panel.period_length),
    )


def _is_of_other_series(model: Model, names: Sequence[str]) -> bool:
    """Whether under half of the shorter list of series is in the other."""
    in_common = len(model.assignments.keys() & names)
    return in_common < min(len(names), len(model.assignments)) / 2


def preview(
    read: Callable[[str, Settings], Result], settings: Settings, analyses: Sequence[str] = ("demand", "table")
) -> Preview:
    """How the data is read: as demand, unless it may be either and makes no sense as that."""
    if len(analyses) == 1:
        return Preview.of(read(analyses[0], settings).analysis)
    guessed = guessing(partial(read, "demand"), settings)
    outcome = guessed.outcome
    if isinstance(outcome, Result):
        why_not = _why_rather_a_table(outcome.analysis)
    else:
        why_not = str(outcome) if isinstance(outcome, NoDataError) and not guessed.questions else ""
    if why_not:
        try:
            return Preview.of(read("table", settings).analysis, [f"It cannot be read as demand. {why_not}"])
        except NoDataError:
            raise NoDataError(why_not) from None
    if guessed.questions:
        outcome = read("demand", settings)  # which asks them
    if isinstance(outcome, InputError):
        raise outcome
    return Preview.of(outcome.analysis)


def _why_rather_a_table(analysis: DemandAnalysis) -> str:
    """A table may happen to have a column of dates, or to have columns called v1, v2 and so on beside a class."""
    panel = analysis.series.panel
    count = len(panel.series.names)
    if count == 1 and panel.rows > panel.periods_read:
        return "Its rows would all be added up into one series."
    is_dated = panel.calendar.first_days(panel.periods_and_next(0)[:1]) is not None
    if count == 1 and not is_dated and panel.periods_read > MOST_PERIODS_TO_A_ROW * panel.rows:
        return "It has no dates, and no column of numbers that count periods."
    if panel.unit == "period" and panel.reading.layout == "wide" and panel.rows > 2 * count:
        return f"It has no dates, and its rows would be added up into {count:,} series."
    return ""
