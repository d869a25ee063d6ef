"""Where each part of the Options form goes, as a list of standard controls for form_vba/Form.bas."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

# The form's own three buttons. Every other control is added when it is shown.
RUN = "RunButton"
CANCEL = "CancelButton"
OTHER = "OtherButton"

# Sizes are in points.
MARGIN = 12
WIDTH = 540
LINE = 13
BOX = 19
GAP = 7
LEAST_FIELDS_HEIGHT = 282  # room for the 16 features
BUTTON_WIDTH = 72
BUTTON_HEIGHT = 23
FONT_POINTS = 9
LETTER_WIDTHS = {"label": 4.9, "heading": 5.6}  # a little over the average, so that each line has room
MOST_LINES_OF_A_TEXT = 4
MAC_SCALE = 4 / 3  # macOS draws a point as one pixel, where Windows draws three as four

Entry: TypeAlias = str | tuple[str, ...]  # the text of a box, or the items that are ticked


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    tip: str
    kind: Literal["ticks", "choice", "text"]  # any of those offered, one of them, or whatever is typed
    offered: Sequence[str]
    entry: Entry


@dataclass(frozen=True)
class Form:
    headline: str
    facts: Sequence[str]  # short, and shown in two columns
    remarks: Sequence[str]
    columns: Sequence[Sequence[Field]]
    other: str  # the caption of the button that leads to the other analysis
    complaint: str = ""  # why Run did not work

    @property
    def entries(self) -> dict[str, Entry]:
        return {field.name: field.entry for column in self.columns for field in column}

    def holding(self, entries: dict[str, Entry]) -> "Form":
        columns = [[replace(field, entry=entries[field.name]) for field in column] for column in self.columns]
        return replace(self, columns=columns)


class Part(NamedTuple):
    """A control, or an item of the last control. The order of the parts is that of the Tab key."""

    kind: str
    name: str  # of a field's box, or of a button
    wording: str = ""
    tip: str = ""
    shortcut: str = ""
    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0
    font_points: float = FONT_POINTS


def parts_of(form: Form) -> list[Part]:
    texts = list(_texts(form))
    top = max(part.top + part.height for part in texts) + 2 * GAP
    height = max(LEAST_FIELDS_HEIGHT, *(len(column) * (LINE + BOX + GAP) for column in form.columns))
    width = (WIDTH - MARGIN) / len(form.columns) - MARGIN
    fields: list[Part] = []
    for number, column in enumerate(form.columns):
        fields += _column(column, left=MARGIN + number * (width + MARGIN), top=top, width=width, height=height)
    bottom = top + height + GAP
    whole = Part("form", "", "xlclust options", width=WIDTH, height=bottom + BUTTON_HEIGHT + MARGIN)
    parts = _with_shortcuts([whole, *texts, *fields, *_buttons(form, bottom)])
    return [_scaled(part, MAC_SCALE) for part in parts] if sys.platform == "darwin" else parts


def _texts(form: Form) -> Iterator[Part]:
    """From the top down: the headline, the facts in pairs, the remarks and any complaint."""
    full_width = WIDTH - 2 * MARGIN
    yield from _lines("heading", form.headline, left=MARGIN, top=MARGIN, width=full_width)
    top = MARGIN + LINE + GAP / 2
    for first in range(0, len(form.facts), 2):
        lines = []
        for side, fact in enumerate(form.facts[first : first + 2]):
            lines += _lines("label", fact, left=MARGIN + side * full_width / 2, top=top, width=full_width / 2)
        yield from lines
        top = max(line.top for line in lines) + LINE
    paragraphs = [("label", remark) for remark in form.remarks]
    if form.complaint:
        paragraphs.append(("heading", form.complaint))
    for kind, wording in paragraphs:
        lines = _lines(kind, wording, left=MARGIN, top=top + GAP / 2, width=full_width)
        yield from lines
        top = lines[-1].top + LINE


def _lines(kind: str, wording: str, left: float, top: float, width: float) -> list[Part]:
    """A label for each line, so that the height is known. A text that is cut short is whole in its tip."""
    letters = int(width / LETTER_WIDTHS[kind])
    lines = textwrap.wrap(wording, letters, max_lines=MOST_LINES_OF_A_TEXT, break_on_hyphens=False, placeholder="...")
    tip = "" if " ".join(lines) == wording else wording
    return [
        Part(kind, "", line, tip, left=left, top=top + number * LINE, width=width, height=LINE)
        for number, line in enumerate(lines)
    ]


def _column(fields: Sequence[Field], left: float, top: float, width: float, height: float) -> Iterator[Part]:
    """The lists share the height that the boxes leave."""
    lists = [field for field in fields if field.kind == "ticks"]
    spare = height - len(fields) * (LINE + BOX + GAP)
    for field in fields:
        box_height = BOX + spare / len(lists) if field in lists else BOX
        typed = field.entry if isinstance(field.entry, str) else ""
        yield Part("caption", "", field.label, field.tip, "", left, top, width, LINE)
        yield Part(field.kind, field.name, typed, field.tip, "", left, top + LINE, width, box_height)
        for item in field.offered:
            if field.kind == "ticks":
                yield Part("ticked" if item in field.entry else "unticked", "", item)
            else:
                yield Part("item", "", item)
        top += LINE + box_height + GAP


def _buttons(form: Form, top: float) -> Iterator[Part]:
    button = Part("button", "", top=top, width=BUTTON_WIDTH, height=BUTTON_HEIGHT)
    last = WIDTH - MARGIN - BUTTON_WIDTH
    yield button._replace(name=RUN, wording="Run", shortcut="R", left=last - GAP - BUTTON_WIDTH)
    yield button._replace(name=CANCEL, wording="Cancel", shortcut="C", left=last)
    yield button._replace(name=OTHER, wording=form.other, left=MARGIN, width=2 * BUTTON_WIDTH)


def _with_shortcuts(parts: Sequence[Part]) -> list[Part]:
    """Give each field's caption a letter of its own for Alt: if possible, the first of a word."""
    taken = {part.shortcut.lower() for part in parts}
    keyed = []
    for part in parts:
        if part.kind in ("caption", "button") and not part.shortcut:
            initials = [word[0] for word in part.wording.split()]
            free = [each for each in (*initials, *part.wording) if each.isalpha() and each.lower() not in taken]
            if free:
                taken.add(free[0].lower())
                part = part._replace(shortcut=free[0])
        keyed.append(part)
    return keyed


def _scaled(part: Part, factor: float) -> Part:
    sizes = ("left", "top", "width", "height", "font_points")
    return part._replace(**{size: getattr(part, size) * factor for size in sizes})
