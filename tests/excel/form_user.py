"""Stands in for the form's add-in and a person at it, where the interpreter cannot load a form."""

import json
import re
from itertools import cycle

from xlclust.excel.form_layout import Part


def parts_in(path):
    _, width, *fields = path.read_text(encoding="ascii").replace("\n", "").split("|")
    cells = [_text(field[1:]) if field.startswith("'") else float(field) for field in fields]
    return [Part(*cells[first : first + int(width)]) for first in range(0, len(cells), int(width))]


def _text(field):
    units = re.sub(r"\\(\d{5})", lambda found: chr(int(found[1])), field)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le")


class Shown:
    """What a person sees. A field goes by its caption, up to any comma or bracket."""

    def __init__(self, parts):
        self.parts = parts
        self.text = " ".join(part.wording for part in parts if part.kind in ("heading", "label"))
        self.entries = {}
        self.offered = {}
        self.fields = []  # the one that each part belongs to
        field = None
        for part in parts:
            if part.kind == "caption":
                field = re.split(r",| \(| to ", part.wording)[0]
                self.offered[field] = []
            elif part.kind in ("choice", "text"):
                self.entries[field] = part.wording
            elif part.kind == "ticks":
                self.entries[field] = []
            elif part.kind in ("item", "ticked", "unticked"):
                self.offered[field].append(part.wording)
            if part.kind == "ticked":
                self.entries[field].append(part.wording)
            self.fields.append(field)


class FormUser:
    def __init__(self, *turns, again=False):
        """Each turn has the entries to change, and under `press` how a button's caption begins, if it is not Run."""
        self.turns = cycle(turns) if again else iter(turns)
        self.seen = []

    def show(self, path):
        shown = Shown(parts_in(path))
        self.seen.append(shown)
        changes = dict(next(self.turns))
        press = changes.pop("press", "Run")
        assert set(changes) <= set(shown.entries)
        entries = shown.entries | changes
        (button,) = (part.name for part in shown.parts if part.kind == "button" and part.wording.startswith(press))
        found = []
        for part, field in zip(shown.parts, shown.fields, strict=True):
            if part.kind == "form":
                found.append(button)
            elif part.kind in ("choice", "text"):
                assert part.kind == "text" or entries[field] in shown.offered[field]
                found.append(entries[field])
            elif part.kind in ("ticked", "unticked"):
                found.append(part.wording in entries[field])
            else:
                found.append(None)
        return json.dumps([[each] for each in found])
