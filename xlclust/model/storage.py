"""The Model sheet's format. Released formats must stay readable.

From the top, the sheet holds a title, a list of facts, and four blocks. Each block is a table under a row of headings:

    Setting   Value, and further cells if it is too long for one
    Variable  Low, High, Offset, Divisor; and where the model has them, the shift of the logarithm, the least and most
              at the fit, its value in each typical row, and its row of the whitening
    Cluster   Name, Treatment, a Center for each variable, Name as built
    Key       Last cluster, and for demand the ABC, XYZ and Lifecycle classes and a code for its recent history

The user may edit names and treatments. Three of the facts are checks, which notice an edit to what decides
the clusters. Format 1 has only the first check, and no reading, names as built or classes. Format 2 has no
model on the scales of habits; and for a table no words, extent, typical rows or whitening.
"""

import zlib
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xlclust.basics.arrays import Cells, Floats
from xlclust.basics.cells import Cell, cell_text
from xlclust.basics.errors import InputError
from xlclust.demand.features import FEATURES
from xlclust.intake.grids.grid import Grid
from xlclust.intake.layouts.reading import DECISIONS, Reading
from xlclust.intake.meaning.numbers import readings
from xlclust.kmeans.scaling import Scaling
from xlclust.kmeans.winsorizing import Bounds
from xlclust.model import table_facts
from xlclust.model.extent import Extent
from xlclust.model.fingerprints import Fingerprints
from xlclust.model.geometry import Scales
from xlclust.model.model import INTERMITTENT, ITEM_CLASSES, NOT_CARRIED, UNCLUSTERED, Basis, ItemClasses, Model
from xlclust.options.settings import OPTIONS, Settings

TITLE = "xlclust model"
FORMAT_VERSION = 3
READ_WITH = "Read with "  # begins the fact for each decision of the reader
BIASES = "Bias of earlier plans"
HISTORY_CODE = "History code"
CODED_UP_TO = "Histories coded up to"
POLICY_FOR = "Policy for "  # begins the fact for each cluster that the Policies sheet names
NO_CLUSTER = "no cluster"
VARIANCE_SCALE = "Variance scale"
# Headings in the block of variables.
SHIFT = "Shift of the logarithm"
LEAST = "Least"
MOST = "Most"
TYPICAL_ROW = "Typical row"
WHITENING = "Whitening"
LONGEST_VALUE = 16_000  # letters in a cell. A longer setting runs on to the right
FIRST_CENTER = 3  # its column in the block of clusters
HISTORY_CODE_COLUMN = 2 + len(ITEM_CLASSES)  # in the block of keys
ROWS_SEARCHED_FOR_VERSION = 20
LETTERS_CHECKED = 200  # of each word
CHECK_TOLERANCE = 1e-10  # a spreadsheet keeps 15 digits


# Writing


class StoredBlocks(NamedTuple):
    """In the sheet's order."""

    settings: pd.DataFrame
    variables: pd.DataFrame
    clusters: pd.DataFrame
    keys: pd.DataFrame


def stored_facts(model: Model) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "Format version": FORMAT_VERSION,
        "Analysis": model.analysis,
        "Mean squared distance": model.spread,
        "Check value": _check_value(model),
        "Check code": _check_code(model),
        "Keys listed": len(model.assignments),
    }
    if model.analysis == "demand":
        facts["Period length"] = model.basis.unit
        facts["Periods per cycle"] = model.basis.cycle
        facts["Typical length"] = model.basis.typical_length
    if model.scales is not Scales.PLAIN:
        facts[VARIANCE_SCALE] = model.scales.value
    if model.fingerprints.codes:
        facts[CODED_UP_TO] = model.fingerprints.up_to
    if model.biases:
        facts[BIASES] = "; ".join(f"{100 * bias:+.2f}%" for bias in model.biases)
    for typed, number in model.policy_clusters.items():
        facts[POLICY_FOR + typed] = number or NO_CLUSTER
    facts |= table_facts.stored(model.table_reading, model.extent)
    if model.reading:
        for name, value in model.reading.shown.items():
            facts[READ_WITH + name] = value
    return facts


def stored_blocks(model: Model) -> StoredBlocks:
    return StoredBlocks(
        settings=_settings_block(model),
        variables=pd.DataFrame({"Variable": model.variables, **_scale_columns(model)}),
        clusters=_clusters_block(model),
        keys=_keys_block(model),
    )


def _only_what_is_carried(settings: Settings) -> Settings:
    return replace(settings, **{name: OPTIONS[name].default for name in NOT_CARRIED})


def _settings_block(model: Model) -> pd.DataFrame:
    shown = _only_what_is_carried(model.settings).shown(model.analysis)
    texts = [str(value) for value in shown.values()]
    columns = {"Setting": list(shown)}
    for start in range(0, max(map(len, texts)), LONGEST_VALUE):
        heading = "Value" if start == 0 else f"Value from {start}"
        columns[heading] = [text[start : start + LONGEST_VALUE] for text in texts]
    return pd.DataFrame(columns)


def _scale_columns(model: Model) -> dict[str, Floats]:
    columns = {
        "Low": model.bounds.low,
        "High": model.bounds.high,
        "Offset": model.scaling.offset,
        "Divisor": model.scaling.divisor,
    }
    if model.scaling.shifts.any():
        columns[SHIFT] = model.scaling.shifts
    if model.extent and np.isfinite(model.extent.least).all():
        columns[LEAST] = model.extent.least
        columns[MOST] = model.extent.most
    for heading, rows in ((TYPICAL_ROW, model.typical_rows), (WHITENING, model.scaling.whitening)):
        for number, row in enumerate(() if rows is None else rows, start=1):
            columns[f"{heading} {number}"] = row
    return columns


def _clusters_block(model: Model) -> pd.DataFrame:
    k = len(model.names)
    columns: dict[str, Any] = {"Cluster": np.arange(1, k + 1), "Name": model.names, "Treatment": model.treatments}
    for number, coordinates in enumerate(model.centers.T, start=1):
        columns[f"Center {number}"] = coordinates
    columns["Name as built"] = model.names_as_built or [""] * k
    return pd.DataFrame(columns)


def _keys_block(model: Model) -> pd.DataFrame:
    keys = list(model.assignments)
    columns = {"Key": keys, "Last cluster": pd.Series(list(model.assignments.values()), dtype=object)}
    for kind, class_by_key in model.item_classes.items():
        columns[kind] = [class_by_key.get(key) for key in keys]
    if codes := model.fingerprints.codes:
        columns[HISTORY_CODE] = pd.Series([codes.get(key) for key in keys], dtype=object)
    return pd.DataFrame(columns)


# The checks. Stored sheets hold their results, so neither formula may change.


def _check_value(model: Model) -> float:
    """Changes when a number that decides the clusters does, but not when a spreadsheet rounds the last digit.

    It is our own: the sum of sqrt(i + 1) * arcsinh(x_i) over the numbers x_1, x_2, ..., with 0 for an infinite bound.
    The weights show up two numbers that changed places, and arcsinh keeps a huge number from drowning the rest.
    """
    periods = [model.basis.cycle, model.basis.typical_length]
    numbers = np.concatenate([*_scale_columns(model).values(), model.centers.ravel(), periods])
    finite = np.where(np.isfinite(numbers), numbers, 0)
    weights = np.sqrt(np.arange(2, len(numbers) + 2))
    return float(weights @ np.arcsinh(finite))


def _check_code(model: Model) -> int:
    """Changes when a word that decides the clusters does. It is their CRC-32."""
    texts = [model.analysis, model.basis.unit, model.settings.distance, *model.variables]
    if model.scales is not Scales.PLAIN:
        texts.append(model.scales.value)
    texts += table_facts.checked(model.table_reading)
    words = [_as_any_spreadsheet_keeps_it(text) for text in texts]
    return zlib.crc32(repr(words).encode())


def _as_any_spreadsheet_keeps_it(text: str) -> list[str]:
    """Its words, without the control characters, spacing and great length that may not survive a save."""
    printable = "".join(letter for letter in text[:LETTERS_CHECKED] if letter.isprintable())
    return printable.split()


# Reading


@dataclass(frozen=True)
class _Sheet:
    """The facts, and each block's cells without its headings. Every block is as wide as the widest."""

    facts: dict[Cell, Any]
    settings: Cells
    variables: Cells
    variable_headings: Cells
    clusters: Cells
    keys: Cells

    def by_variable(self, heading: str) -> Floats:
        """The columns of that block which are headed so, with or without a number, each as a row. There may be none."""
        wanted = [cell_text(each).rstrip("0123456789 ") == heading for each in self.variable_headings]
        return np.ascontiguousarray(self.variables[:, wanted].T, dtype=float)


def is_model(grid: Grid) -> bool:
    return grid.cells.size > 0 and grid.cells[0, 0] == TITLE


def read_model(grid: Grid) -> Model:
    _refuse_a_newer_format(grid)
    changed = "a value was changed or removed"
    try:
        sheet = _split_into_blocks(grid)
        model = _model_of(sheet)
        is_sound = _is_well_formed(model, sheet) and _passes_its_checks(model, sheet)
    except KeyError as label:  # of a fact or a block
        raise _damaged(grid, f"{label} is missing") from None
    except (IndexError, TypeError, ValueError):  # such as text for a number, or a lost column
        raise _damaged(grid, changed) from None
    if not is_sound:
        raise _damaged(grid, changed)
    return model


def _damaged(grid: Grid, how: str) -> InputError:
    return InputError(
        f"The Model sheet ({grid.name} of {grid.source}) is damaged: {how}. Use an unedited copy of the report, "
        "or build a new model by clustering without the earlier one."
    )


def _refuse_a_newer_format(grid: Grid) -> None:
    """This comes first, since a newer format would otherwise be called damaged."""
    top = [row for row in grid.cells[:ROWS_SEARCHED_FOR_VERSION, :2].tolist() if len(row) == 2]
    version = next((value for label, value in top if label == "Format version"), None)
    if readings(version)[0] > FORMAT_VERSION:
        raise InputError(
            f"The Model sheet ({grid.name} of {grid.source}) has format version {cell_text(version)}, from a newer "
            f"xlclust. This one reads up to version {FORMAT_VERSION}. Upgrade xlclust, or build a new model."
        )


def _split_into_blocks(grid: Grid) -> _Sheet:
    rows = grid.cells[grid.filled.any(axis=1)]  # so that an inserted empty row does no harm
    facts, rows = _split_at(rows, ("Setting", "Value"))
    settings, rows = _split_at(rows, ("Variable", "Low"))
    variables, rows = _split_at(rows, ("Cluster", "Name"))
    clusters, keys = _split_at(rows, ("Key", "Last cluster"))
    return _Sheet(
        facts=dict(facts[:, :2].tolist()),
        settings=settings[1:],
        variables=variables[1:],
        variable_headings=variables[0],
        clusters=clusters[1:],
        keys=keys[1:],
    )


def _split_at(rows: Cells, headings: tuple[str, str]) -> tuple[Cells, Cells]:
    """The rows above the first that begins with these headings, and the rest. One alone might be a variable's name."""
    for at, row in enumerate(rows):
        if tuple(row[:2]) == headings:
            return rows[:at], rows[at:]
    raise KeyError(headings[0])


def _model_of(sheet: _Sheet) -> Model:
    variables = _texts(sheet.variables[:, 0])
    after_centers = FIRST_CENTER + len(variables)
    return Model(
        analysis=sheet.facts["Analysis"],
        basis=_read_basis(sheet.facts),
        settings=_read_settings(sheet),
        variables=tuple(variables),
        bounds=_read_bounds(sheet.variables),
        scaling=_read_scaling(sheet),
        extent=_read_extent(sheet),
        typical_rows=_if_any(sheet.by_variable(TYPICAL_ROW)),
        table_reading=table_facts.read_reading(sheet.facts),
        centers=np.ascontiguousarray(sheet.clusters[:, FIRST_CENTER:after_centers], dtype=float),
        spread=float(sheet.facts["Mean squared distance"]),
        scales=Scales(cell_text(sheet.facts.get(VARIANCE_SCALE))),
        names=_texts(sheet.clusters[:, 1]),
        treatments=_texts(sheet.clusters[:, 2]),
        names_as_built=[name for name in _texts(_column_if_any(sheet.clusters, after_centers)) if name],
        assignments=_read_assignments(sheet.keys),
        reading=_read_reading(sheet.facts),
        fingerprints=_read_fingerprints(sheet),
        policy_clusters=_read_policy_clusters(sheet.facts),
        biases=_read_biases(sheet.facts),
        item_classes=_read_item_classes(sheet.keys),
    )


def _texts(cells: Cells) -> list[str]:
    return [cell_text(cell) for cell in cells]


def _column_if_any(block: Cells, column: int) -> Cells:
    """No cells at all, if the sheet ends before that column."""
    return block[:, column : column + 1].ravel()


def _read_basis(facts: dict[Cell, Any]) -> Basis:
    if facts["Analysis"] != "demand":
        return Basis()
    return Basis(
        unit=cell_text(facts["Period length"]),
        cycle=int(facts["Periods per cycle"]),
        typical_length=int(facts["Typical length"]),
    )


def _read_biases(facts: dict[Cell, Any]) -> tuple[float, ...]:
    texts = cell_text(facts.get(BIASES)).split(";")
    return tuple(float(text.replace("%", "")) / 100 for text in texts if text)


def _read_policy_clusters(facts: dict[Cell, Any]) -> dict[str, int | None]:
    clusters = {}
    for label, number in facts.items():
        if cell_text(label).startswith(POLICY_FOR):
            clusters[cell_text(label).removeprefix(POLICY_FOR)] = None if number == NO_CLUSTER else int(number)
    return clusters


def _read_settings(sheet: _Sheet) -> Settings:
    """A table's model from before there was a choice skipped incomplete rows, and goes on doing so."""
    stored = {label: "".join(_texts(parts)) for label, *parts in sheet.settings.tolist()}
    unless_stored = Settings(missing="skip") if sheet.facts["Analysis"] == "table" else Settings()
    return _only_what_is_carried(unless_stored.changed(stored))


def _read_bounds(block: Cells) -> Bounds:
    """An empty cell stands for no bound."""
    low = block[:, 1].astype(float)
    high = block[:, 2].astype(float)
    return Bounds(low=np.where(np.isnan(low), -np.inf, low), high=np.where(np.isnan(high), np.inf, high))


def _read_scaling(sheet: _Sheet) -> Scaling:
    return Scaling(
        offset=sheet.variables[:, 3].astype(float),
        divisor=sheet.variables[:, 4].astype(float),
        shifts=np.nan_to_num(sheet.by_variable(SHIFT).ravel()),
        whitening=_if_any(sheet.by_variable(WHITENING)),
    )


def _if_any(rows: Floats) -> Floats | None:
    return rows if len(rows) else None


def _read_extent(sheet: _Sheet) -> Extent | None:
    if sheet.facts["Analysis"] != "table":
        return None
    if len(sheet.by_variable(LEAST)) == 0:
        return Extent.unknown(len(sheet.variables), float(sheet.facts["Mean squared distance"]))
    return Extent(
        least=sheet.by_variable(LEAST)[0],
        most=sheet.by_variable(MOST)[0],
        farthest=float(sheet.facts[table_facts.FARTHEST]),
        reach=float(sheet.facts[table_facts.REACH]),
    )


def _read_assignments(block: Cells) -> dict[str, Any]:
    assignments = {}
    for key, group in block[:, :2].tolist():
        assignments[cell_text(key)] = int(group) if isinstance(group, float) else group
    return assignments


def _read_reading(facts: dict[Cell, Any]) -> Reading | None:
    """Each decision is stored as its setting would be written, and so is parsed as one."""
    parsed = Settings().changed({name: cell_text(facts.get(READ_WITH + name)) for name in DECISIONS})
    if not parsed.layout:
        return None
    return Reading(**{name: getattr(parsed, name) for name in DECISIONS})


def _read_item_classes(block: Cells) -> ItemClasses:
    keys = _texts(block[:, 0])
    columns = zip(ITEM_CLASSES, block[:, 2:].T, strict=False)
    return {kind: dict(zip(keys, classes, strict=True)) for kind, classes in columns}


def _read_fingerprints(sheet: _Sheet) -> Fingerprints:
    cells = zip(_texts(sheet.keys[:, 0]), _column_if_any(sheet.keys, HISTORY_CODE_COLUMN), strict=False)
    codes = {key: int(code) for key, code in cells if isinstance(code, float)}
    return Fingerprints(up_to=cell_text(sheet.facts.get(CODED_UP_TO)), codes=codes)


def _is_well_formed(model: Model, sheet: _Sheet) -> bool:
    """Whether a run could have written it."""
    if model.analysis not in ("demand", "table"):
        return False
    if model.analysis == "demand" and not set(model.variables) <= set(FEATURES):
        return False
    if not len(set(model.variables)) == len(model.variables) == model.centers.shape[1]:
        return False
    if not np.isfinite([model.scaling.offset, model.scaling.divisor, *model.centers]).all():
        return False
    numbers = list(range(1, len(model.names) + 1))
    if list(sheet.clusters[:, 0]) != numbers:
        return False
    if "" in model.assignments:
        return False
    return set(model.assignments.values()) <= {*numbers, INTERMITTENT, UNCLUSTERED}


def _passes_its_checks(model: Model, sheet: _Sheet) -> bool:
    facts = sheet.facts
    version = facts["Format version"]
    if version not in range(1, FORMAT_VERSION + 1):
        return False
    if not np.isclose(_check_value(model), float(facts["Check value"]), rtol=CHECK_TOLERANCE, atol=CHECK_TOLERANCE):
        return False
    if version == 1:
        return True
    return bool(facts["Check code"] == _check_code(model) and facts["Keys listed"] == len(sheet.keys))
