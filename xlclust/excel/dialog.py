"""Shows the Options form until a run works or the user cancels."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeAlias

from xlclust.basics.errors import InputError
from xlclust.excel.form_contents import OTHER_ANALYSIS, Reader, Survey, answers_in, form_for, in_plain_words
from xlclust.excel.form_layout import CANCEL, OTHER
from xlclust.excel.form_showing import show_form
from xlclust.excel.job import Job
from xlclust.intake.finding.blocks import Block
from xlclust.options.questions import Unsettled
from xlclust.options.settings import Settings

# Takes an analysis, its settings and the names of those that were answered. Returns a message for the user.
Runner: TypeAlias = Callable[[str, Settings, Collection[str]], str]


def ask_and_run(job: Job, survey: Survey, clicked: Block, saved: Settings, read: Reader, run: Runner) -> str:
    """`saved` is what the Settings sheet has. A run that the answers do not allow brings the form back."""
    earlier_answers: dict[str, object] = {}  # from before the reader's latest questions
    first = form_for(survey, clicked)
    shown = first
    while (reply := show_form(job, shown)).button != CANCEL:
        if reply.button == OTHER:
            earlier_answers = {}
            survey = Survey.of(read, OTHER_ANALYSIS[survey.analysis], saved)
        else:
            try:
                answers = earlier_answers | answers_in(reply.entries, first, survey)
                settings = saved.changed(answers)
                return run(survey.analysis, settings, answers)
            except Unsettled:
                earlier_answers = answers
                survey = Survey.of(read, survey.analysis, settings)
            except InputError as fault:
                shown = replace(first.holding(reply.entries), complaint=in_plain_words(fault))
                continue
        first = form_for(survey, clicked)
        shown = first
    return ""
