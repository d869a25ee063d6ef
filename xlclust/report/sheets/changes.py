"""Changes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from xlclust.analysis import Analysis, DemandAnalysis, TableAnalysis
from xlclust.analysis.demand import OTHER_GROUPS
from xlclust.demand.items import xyz_border
from xlclust.language import phrases
from xlclust.model.changes import Changes
from xlclust.report.cell_looks import fitted_widths
from xlclust.report.columns import Column, family
from xlclust.report.contents import Contents
from xlclust.report.page import FILTER_BUTTON_WIDTH, Page
from xlclust.report.sheet import Sheet

NAME = "Changes"
ACCURACY = "Accuracy"
FROM_TO = "From and to"
MOST_ROWS_ABOVE_THE_TABLE = 5_000


def _changes(analysis: Analysis) -> Changes:
    assert analysis.changes, "the sheet is only for an update or a rebuild"
    return analysis.changes


def _listed(analysis: Analysis) -> pd.DataFrame:
    """Within each kind of change, the largest items first."""
    changes = _changes(analysis)
    places = {key: row for row, key in enumerate(changes.now)}
    rows = [(key, "Moved", analysis.cause_of_move(places[key], changes.before[key])) for key in changes.moved]
    rows += [(key, "Arrived", "New in the data.") for key in changes.arrived]
    rows += [(key, "Left", "No longer in the data.") for key in changes.left]
    if isinstance(analysis, DemandAnalysis) and analysis.earlier:
        for kind, now in analysis.series.item_classes.items():
            before = analysis.earlier.item_classes.get(kind, {})
            changed = [key for key, new in now.items() if new and before.get(key) not in (None, new)]
            if kind == "XYZ":  # an item on a border crosses it to and fro, which is no news
                noise = analysis.series.noise
                changed = [key for key in changed if xyz_border(noise[places[key]]) != {before[key], now[key]}]
            rows += [(key, kind, f"From {before[key]} to {now[key]}.") for key in changed]
    listed = pd.DataFrame(rows, columns=["key", "kind", "cause"], dtype=object)
    volumes = analysis.series.volumes if isinstance(analysis, DemandAnalysis) else np.zeros(len(places))
    listed["volume"] = np.array([volumes[places[key]] if key in places else np.nan for key in listed.key])
    return listed.iloc[np.lexsort((-listed.volume, pd.factorize(listed.kind)[0]))].reset_index(drop=True)


def _columns(analysis: Analysis) -> Iterator[Column]:
    changes = _changes(analysis)
    listed = _listed(analysis)
    demand = analysis.kind == "demand"
    old_names = dict(enumerate(analysis.earlier.names, 1)) if analysis.earlier else {}
    names = dict(enumerate(analysis.model.names, 1))
    others = OTHER_GROUPS if demand else {}
    before = pd.Series([changes.before.get(key) for key in listed.key], dtype=object)
    now = pd.Series([changes.now.get(key) for key in listed.key], dtype=object)
    yield Column("Time Series" if demand else "Row name", "What changed", listed.key)
    kinds = "`Moved`, `Arrived` or `Left`"
    if demand:
        kinds += "; or its `ABC`, `XYZ` or `Lifecycle`"
    yield Column("Change", kinds, listed.kind)
    yield Column("Previous cluster", "At the last run", before, "cluster")
    yield Column("Cluster", "Now", now, "cluster")
    yield Column("Previous name", "Of its cluster at the last run", before.replace(old_names).replace(others))
    yield Column("Name", "Of its cluster now", now.replace(names).replace(others))
    if demand:
        yield Column("Volume", "Its demand in the last year", listed.volume, "quantity")
    yield Column("Cause", "Why it moved, or what changed", listed.cause)


def _from_to(analysis: Analysis) -> Iterator[Column]:
    changes = _changes(analysis)
    pairs = pd.DataFrame(
        [(changes.before[key], now) for key, now in changes.now.items() if key in changes.before],
        columns=["from", "to"],
        dtype=object,
    )
    groups = sorted({*pairs["from"], *pairs["to"]}, key=lambda group: str(group).zfill(3))
    counts = pairs.value_counts(sort=False).to_dict()
    yield Column("From", "The cluster at the last run", pd.Series(groups, dtype=object), "cluster")
    by_group = {f"To {now}": [counts.get((before, now), 0) for before in groups] for now in groups}
    yield from family("To each cluster", "How many are there now", by_group)


def _accuracy(analysis: DemandAnalysis) -> Iterator[Column]:
    accuracy = analysis.accuracy
    groups = [*analysis.groups, "All"] if accuracy else []
    scores = [*map(accuracy.score, analysis.groups.values()), accuracy.score()] if accuracy else []
    yield Column(
        "Cluster", "Each cluster and group as it is now, and then `All`", pd.Series(groups, dtype=object), "cluster"
    )
    yield Column("Name", "What its members have in common", [analysis.group_names.get(group) for group in groups])
    yield Column(
        "Forecast", "In the last report's Plan, for the periods since", [each.forecast for each in scores], "quantity"
    )
    yield Column("Actual", "The demand for the same items and periods", [each.actual for each in scores], "quantity")
    yield Column("Bias", "Forecast over Actual, less 1", [each.bias for each in scores], "change")
    yield Column(
        "Error", "The misses by item and period, added up, over Actual", [each.error for each in scores], "percent"
    )
    naive_errors = [each.naive_error for each in scores]
    yield Column("Naive error", "The same, had each item's last period been repeated", naive_errors, "percent")


def _applies(analysis: Analysis) -> bool:
    return bool(analysis.changes and (analysis.is_update or analysis.settings.rebuild))


def _notes(analysis: Analysis) -> Iterator[str]:
    if _applies(analysis) and not (_changes(analysis).before and _changes(analysis).now):
        yield "No column names each row, so Changes cannot say which rows moved."


def _layout(page: Page, contents: Contents) -> None:
    table = contents.tables.declared(NAME)
    from_to = contents.tables.declared(FROM_TO)
    every = [contents.tables.declared(name) for name in (NAME, FROM_TO, ACCURACY) if name in contents.tables]
    page.begin([width + FILTER_BUTTON_WIDTH for width in fitted_widths(*every)])

    def add_the_tables() -> None:
        if len(contents.tables.get(ACCURACY, ())):
            page.heading("How the last plan did", f"For {phrases.listed(contents.analysis.accuracy.periods, most=4)}.")
            page.table(contents.tables.declared(ACCURACY))
        page.heading(FROM_TO, "The marked cells count those that stayed.")
        page.table(from_to, marked={(row, row + 1) for row in range(len(from_to.frame))})

    if len(table.frame) > MOST_ROWS_ABOVE_THE_TABLE:  # so long a list must come last
        add_the_tables()
        page.filter(page.last_table(table), freeze=False)
    else:
        page.filter(page.table(table))
        if len(from_to.frame):
            add_the_tables()
    page.finish()


_HINT = (
    "What changed since the last run: who moved to another cluster and why, who arrived in the data and who left it. "
    "A table of the moves from and to each cluster goes with the list."
)
_MORE_TABLES: dict[Any, Any] = {
    DemandAnalysis: {FROM_TO: _from_to, ACCURACY: _accuracy},
    TableAnalysis: {FROM_TO: _from_to},
}
SHEETS = [
    Sheet(
        name=NAME,
        tab=10,
        analysis=analysis,
        hint=_HINT,
        columns=_columns,
        applies=_applies,
        layout=_layout,
        more_tables=more_tables,
        even_if_empty=True,
        notes=_notes,
        purpose="Who moved, arrived or left since the last run",
    )
    for analysis, more_tables in _MORE_TABLES.items()
]
