"""Changes."""

from collections.abc import Iterator

import pandas as pd

from xlclust.analysis import Analysis
from xlclust.report.sheet import Column, Sheet


def _columns(analysis: Analysis) -> Iterator[Column]:
    changes, names = analysis.changes, dict(enumerate(analysis.model.names, 1))
    earlier = analysis.previous or analysis.remembered
    assert changes, "the sheet is only for an update or a rebuild"
    assert earlier
    kinds = {"Moved": changes.moved, "Arrived": changes.arrived, "Left": changes.left}
    keys = pd.Series([key for changed in kinds.values() for key in changed], dtype=object)
    before, now = (pd.Series(list(map(when.get, keys)), dtype=object) for when in (changes.before, changes.now))
    yield Column("Time Series" if analysis.kind == "demand" else "Row name", "What changed", keys)
    yield Column("Change", "`Moved`, `Arrived` or `Left`", [kind for kind, changed in kinds.items() for _ in changed])
    yield Column("Previous cluster", "At the last run", before, "cluster")
    yield Column("Cluster", "Now", now, "cluster")
    yield Column("Previous name", "Of its cluster at the last run", before.replace(dict(enumerate(earlier.names, 1))))
    yield Column("Name", "Of its cluster now", now.replace(names))


def _notes(analysis: Analysis) -> Iterator[str]:
    if analysis.changes and not (analysis.changes.before and analysis.changes.now):
        yield "No column names each row, so Changes cannot say which rows moved."


def _applies(analysis: Analysis) -> bool:
    return bool(analysis.changes and (analysis.previous or analysis.settings.rebuild))


_HINT = "What changed since the last run: who moved to another cluster, who arrived in the data and who left it."
SHEETS = [Sheet("Changes", 10, Analysis, _HINT, _columns, _applies, even_if_empty=True, notes=_notes)]
