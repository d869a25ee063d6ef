"""What the reader asks when it cannot tell, and how all its questions come in one message."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from xlclust.basics.errors import InputError
from xlclust.options.settings import OPTIONS, Settings

Read = TypeVar("Read")


class Unsettled(InputError):
    """The data cannot be read until some questions are answered."""

    def __init__(self, message: str, questions: list["Question"]) -> None:
        super().__init__(message)
        self.questions = questions


class Question(Unsettled):
    """The data can be read in more than one way, and a setting decides."""

    def __init__(self, message: str, option: str, likeliest: Any) -> None:
        """`message` says what is in doubt and names the setting. `likeliest` is a value of `Settings.<option>`."""
        super().__init__(f"{message} The likeliest answer is: {OPTIONS[option].shown(likeliest)}.", [self])
        self.option = option
        self.likeliest = likeliest


def asking_once(read: Callable[[Settings], Read], settings: Settings) -> Read:
    """Read the data, or raise all that stands in the way.

    After each question the data is read again with the likeliest answer, only to find the next question.
    """
    try:
        return read(settings)
    except Question as first:
        obstacles = _obstacles_from(first, read, settings)
    if len(obstacles) == 1:
        raise obstacles[0]
    numbered = "\n".join(f"{number}. {obstacle}" for number, obstacle in enumerate(obstacles, start=1))
    questions = [obstacle for obstacle in obstacles if isinstance(obstacle, Question)]
    raise Unsettled(f"{len(obstacles)} things must be settled before the data can be read.\n{numbered}", questions)


def _obstacles_from(question: Question, read: Callable[[Settings], object], settings: Settings) -> list[InputError]:
    obstacles: list[InputError] = []
    answered = set()
    while question.option not in answered:
        obstacles.append(question)
        answered.add(question.option)
        settings = replace(settings, **{question.option: question.likeliest})
        try:
            read(settings)
        except Question as following:
            question = following
        except InputError as fault:
            obstacles.append(fault)
    return obstacles


@dataclass(frozen=True)
class Guessed(Generic[Read]):
    """A reading in which each question was given its likeliest answer."""

    outcome: Read | InputError
    settings: Settings  # with those answers
    questions: list[Question]


def guessing(read: Callable[[Settings], Read], settings: Settings) -> Guessed[Read]:
    questions: dict[str, Question] = {}
    outcome: Read | InputError
    while True:
        try:
            outcome = read(settings)
        except InputError as fault:
            outcome = fault
        asked = outcome.questions if isinstance(outcome, Unsettled) else []
        new = {question.option: question for question in asked if question.option not in questions}
        if not new:
            return Guessed(outcome=outcome, settings=settings, questions=list(questions.values()))
        questions |= new
        settings = replace(settings, **{name: question.likeliest for name, question in new.items()})
