"""The facts that only a table's Model sheet has. Lists of the user's words are JSON, since they may hold any mark."""

import json
from collections.abc import Mapping
from typing import Any

from xlclust.basics.cells import Cell, cell_text
from xlclust.intake.table.reading import TableReading
from xlclust.intake.table.words import Answers, Categories, Coding
from xlclust.model.extent import Extent

NAMED_BY = "Rows named by"
DECIMAL = "Decimal mark of the file"
NO_COLUMN = "(no column)"
WORDS = "Words in column "  # begins the fact for each column of words
FARTHEST = "Farthest member"
REACH = "Set aside beyond"


def stored(reading: TableReading, extent: Extent | None) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    if extent:
        facts[FARTHEST] = extent.farthest
        facts[REACH] = extent.reach
    if reading.named_by is not None:
        facts[NAMED_BY] = reading.named_by or NO_COLUMN
    if reading.decimal:
        facts[DECIMAL] = reading.decimal
    for number, (heading, coding) in enumerate(reading.codings.items(), start=1):
        words = coding.ranks if isinstance(coding, Answers) else coding.kinds
        facts[f"{WORDS}{number}"] = json.dumps({heading: words}, ensure_ascii=False)
    return facts


def checked(reading: TableReading) -> list[str]:
    """The words that decide the clusters, and are not in the variables' names."""
    answers = [coding for coding in reading.codings.values() if isinstance(coding, Answers)]
    return [f"{answer} {rank}" for each in answers for answer, rank in each.ranks.items()]


def read_reading(facts: Mapping[Cell, Any]) -> TableReading:
    codings: dict[str, Coding] = {}
    for label, text in facts.items():
        if cell_text(label).startswith(WORDS):
            for heading, words in dict(json.loads(text)).items():
                codings[heading] = Answers(words) if isinstance(words, dict) else Categories(tuple(words))
    named_by = None
    if NAMED_BY in facts:
        named_by = "" if facts[NAMED_BY] == NO_COLUMN else cell_text(facts[NAMED_BY])
    return TableReading(codings, named_by=named_by, decimal=facts.get(DECIMAL))
