"""What the Options form holds for some data, and which settings its entries stand for.

Each field takes its label, tip, choices and value from the one declaration in options/settings.py.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from xlclust.basics.errors import InputError, NoDataError
from xlclust.demand.features import FEATURES
from xlclust.excel.form_layout import Entry, Field, Form
from xlclust.excel.settings_sheet import SUGGESTIONS, text_of
from xlclust.intake.finding.blocks import Block
from xlclust.options import values
from xlclust.options.questions import Question, guessing
from xlclust.options.settings import OPTIONS, Settings, flag
from xlclust.report.preview import DECIDED_BY, Preview
from xlclust.report.result import Result

Reader: TypeAlias = Callable[[str, Settings], Result]  # reads the data for an analysis

MODEL = "model"  # the one field that is no setting: it says whether the ticked features count
AUTOMATIC_MODEL = "Automatic"
OWN_MODEL = "User-defined"
FIELDS = {
    "demand": (("keys", "period", "quantity"), (MODEL, "features"), ("k", "lead_time", "service_level")),
    "table": (("columns",), ("scale", "distance", "missing", "k")),
}
WHICH_COLUMNS = ("keys", "period", "quantity", "columns")
LABELS = {
    "keys": "Keys, which name a series",
    "features": "Features, if User-defined",
    "lead_time": "Lead time (periods, or 21 days)",
    "service_level": "Service level (%)",
    "columns": "Columns to cluster on",
}
OTHER_ANALYSIS = {"demand": "table", "table": "demand"}
SWITCHES = {"demand": "Read it as a table instead", "table": "Read it as demand instead"}
MOST_NOTES = 2


@dataclass(frozen=True)
class Survey:
    """How one analysis reads the data, given the likeliest answer to each of the reader's questions."""

    analysis: str
    settings: Settings  # with those answers
    questions: Sequence[Question]
    outcome: Result | InputError

    @classmethod
    def of(cls, read: Reader, analysis: str, settings: Settings) -> "Survey":
        guessed = guessing(partial(read, analysis), settings)
        return cls(analysis=analysis, settings=guessed.settings, questions=guessed.questions, outcome=guessed.outcome)

    @classmethod
    def of_likeliest_analysis(cls, read: Reader, settings: Settings) -> "Survey":
        """Demand if there are several histories over some calendar. Columns headed v1, v2... are likelier a table."""
        demand = cls.of(read, "demand", settings)
        if isinstance(demand.outcome, InputError):
            may_be_a_table = isinstance(demand.outcome, NoDataError)
        else:
            panel = demand.outcome.analysis.series.panel
            may_be_a_table = len(panel.series.names) == 1 or panel.unit == "period"
        if may_be_a_table:
            table = cls.of(read, "table", settings)
            if not isinstance(table.outcome, InputError):
                return table
        return demand

    @property
    def asked(self) -> list[str]:
        return [question.option for question in self.questions]

    @property
    def as_read(self) -> Settings:
        """The settings, with the columns that the reader chose where they leave that to it."""
        if isinstance(self.outcome, InputError):
            return self.settings
        analysis = self.outcome.analysis
        if self.analysis == "table":
            return replace(self.settings, columns=self.settings.columns or tuple(analysis.table.clustered))
        return analysis.series.panel.reading.imposed_on(self.settings)

    def headings(self, clicked: Block) -> list[str]:
        """Those that a setting may name. In a wide layout the periods are no use for that."""
        if isinstance(self.outcome, InputError):
            return list(clicked.headings.values())
        analysis = self.outcome.analysis
        if self.as_read.layout == "wide" and self.analysis == "demand":
            return analysis.series.panel.label_headings
        return list(analysis.source.headings.values())


def form_for(survey: Survey, clicked: Block) -> Form:
    names = [list(column) for column in FIELDS[survey.analysis]]
    usual = [name for column in names for name in column]
    names[-1] += [name for name in survey.asked if name not in usual]
    headings = survey.headings(clicked)
    columns = [[_field(name, survey.as_read, headings, clicked) for name in column] for column in names]
    doubts = [in_plain_words(question) for question in survey.questions]
    other = SWITCHES[survey.analysis]
    if isinstance(survey.outcome, InputError):
        headline = f"This cannot be read as {'demand' if survey.analysis == 'demand' else 'a table'} yet"
        remarks = [*doubts, in_plain_words(survey.outcome)]
        return Form(headline, [f"Input: {clicked.description}"], remarks, columns, other)

    preview = Preview.of(survey.outcome.analysis)
    facts = [f"{what}: {read}" for what, read, _ in preview.decisions.to_numpy() if not _has_a_field(what)]
    notes = [in_plain_words(note) for note in preview.notes[:MOST_NOTES]]
    if len(preview.notes) > MOST_NOTES:
        notes[-1] += " Check Data has more notes."
    return Form(preview.headline, facts, doubts or notes, columns, other)


def _has_a_field(decision: str) -> bool:
    return set(DECIDED_BY[decision]) <= set(WHICH_COLUMNS)


def in_plain_words(message: object) -> str:
    """Without the command line's flags."""
    text = str(message)
    for name in OPTIONS:
        text = text.replace(f" ({flag(name)})", "")
    return text


def _field(name: str, settings: Settings, headings: Sequence[str], clicked: Block) -> Field:
    if name == MODEL:
        tip = "Automatic picks the features. User-defined takes those that you tick."
        chosen = OWN_MODEL if settings.features else AUTOMATIC_MODEL
        return Field(MODEL, "Model", tip, "choice", (AUTOMATIC_MODEL, OWN_MODEL), chosen)
    option = OPTIONS[name]
    value = getattr(settings, name)
    typed = text_of(name, settings)
    box = Field(name, LABELS.get(name, option.label), option.help, "text", SUGGESTIONS.get(name, ()), typed)
    if name == "features":
        return replace(box, kind="ticks", offered=list(FEATURES), entry=value or ())
    if name == "period" and settings.layout == "wide":
        return replace(box, kind="choice", offered=["Along the headings"], entry="Along the headings")
    if option.choices:
        return replace(box, kind="choice", offered=list(dict.fromkeys([text_of(name, Settings()), *option.choices])))
    if name not in WHICH_COLUMNS:
        return box
    if name == "quantity" and settings.layout == "wide":  # where it is a key figure, and not a column
        return replace(box, offered=list(dict.fromkeys([option.unset, typed])))
    if option.read is values.name:
        return replace(box, offered=[option.unset, *map(option.shown, headings)])
    ticked = _as_headed(value or (), name, clicked)
    offered = list(dict.fromkeys([*headings, *ticked]))
    return replace(box, kind="ticks", offered=offered, entry=tuple(each for each in offered if each in ticked))


def _as_headed(names: Sequence[str], option: str, block: Block) -> Sequence[str]:
    """A setting may give a column's letter, or spell its heading loosely."""
    try:
        return [block.headings[column] for column in block.find(names, option)]
    except InputError:
        return names


def answers_in(entries: dict[str, Entry], form: Form, survey: Survey) -> dict[str, Any]:
    """The settings to change, by name: those that the user changed, and those that the reader asked about.

    Columns that the reader found by itself stay automatic, so that the Settings sheet still suits other data. Once
    one is changed they are all set, or the reader might choose the others differently from what the form showed.
    """
    at_first = form.entries
    answers: dict[str, Any] = {name: entry for name, entry in entries.items() if entry != at_first[name]}
    if MODEL in entries:
        answers = _with_the_models_features(answers, entries)
    settled = list(survey.asked)
    if answers.keys() & WHICH_COLUMNS:
        settled += [name for name in WHICH_COLUMNS if name in entries]
    if survey.as_read.layout == "wide" and "period" in settled:
        settled.remove("period")
    answers |= {name: entries[name] for name in settled}
    return {name: entry or text_of(name, Settings()) for name, entry in answers.items()}


def _with_the_models_features(changed: dict[str, Any], entries: dict[str, Entry]) -> dict[str, Any]:
    answers = {name: entry for name, entry in changed.items() if name != MODEL}
    if entries[MODEL] == OWN_MODEL:
        if not entries["features"]:
            raise InputError(f"Tick at least one feature, or choose the {AUTOMATIC_MODEL} model.")
    elif MODEL in changed:
        answers["features"] = ()
    elif "features" in changed:
        raise InputError(f"To use the features that you ticked, choose the {OWN_MODEL} model. Otherwise untick them.")
    return answers
