"""What a saved model knows of the table that it was built on, so that later rows are read alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from xlclust.intake.table.words import Coding


@dataclass(frozen=True)
class TableReading:
    codings: Mapping[str, Coding] = field(default_factory=dict)  # of the clustered columns of words, by heading
    named_by: str | None = None  # the heading over the rows' names; "" if there was none, and None if it is not known
    decimal: str | None = None  # the mark, if it was a text file's

    def headings_of(self, variables: Iterable[str]) -> tuple[str, ...]:
        """The columns that the variables come from. A column of categories gives several."""
        sources = {name: heading for heading, coding in self.codings.items() for name in coding.names(heading)}
        return tuple(dict.fromkeys(sources.get(name, name) for name in variables))


@dataclass(frozen=True)
class Known:
    """How much of the reading is settled beforehand."""

    by_heading: bool = False  # the Columns setting holds headings, of which one called B is not column B
    codings: Mapping[str, Coding] | None = None
    named_by: str | None = None
    decimal: str | None = None  # for numbers that could be read with either mark
    ranges: Mapping[str, tuple[float, float]] | None = None  # of the variables, when rows are put in saved clusters

    @property
    def is_scoring(self) -> bool:
        return self.ranges is not None


NOTHING_KNOWN = Known()
