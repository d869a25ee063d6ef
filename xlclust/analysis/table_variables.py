"""How a table's variables are spoken of, in names and rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xlclust.intake.table import Table
from xlclust.intake.table.words import Answers


@dataclass(frozen=True)
class Variable:
    heading: str  # of its column
    words: Mapping[int, str] = field(default_factory=dict)  # for each of its values, if the column holds words
    is_a_category: bool = False

    @property
    def is_a_share(self) -> bool:
        """It is 0 or 1, so its mean is the share of the rows that have the word for 1."""
        return 0 in self.words


def variables_of(table: Table) -> list[Variable]:
    variables = []
    for heading in table.reading.headings_of(table.variables):
        coding = table.reading.codings.get(heading)
        if coding is None:
            variables.append(Variable(heading))
        elif isinstance(coding, Answers):
            variables.append(Variable(heading, coding.by_rank))
        else:
            variables += [Variable(heading, {0: f"not {kind}", 1: kind}, is_a_category=True) for kind in coding.kinds]
    return variables
