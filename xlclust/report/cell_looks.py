"""How wide a table's columns are, and how their cells are formatted. Widths are in digits, as Excel counts them."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from xlclust.report import theme
from xlclust.report.columns import Look, SheetTable

NARROWEST = 9
WIDEST = 60
WIDEST_FOR_A_HEADING = 17
TEXTS_MEASURED = 2000  # of a long column, evenly spaced
CellLook = Callable[[Any], dict[str, Any]]  # from a value to how its format departs from the style


def is_numeric(values: pd.Series) -> bool:
    return pd.api.types.infer_dtype(values) in ("floating", "integer", "mixed-integer-float")


def lines_needed(text: str, width: float) -> int:
    # Prose runs a little narrower than digits.
    letters = max(int(width * 1.05) - 1, 1)
    return max(len(textwrap.wrap(text, letters)), 1)


def fitted_widths(*tables: SheetTable) -> list[float]:
    """Column widths that show the tables' values, and their headings on two or three lines."""
    widths: dict[int, float] = {}
    for table in tables:
        for position, (heading, values) in enumerate(table.frame.items()):
            if is_numeric(values):
                of_values = _width_of_numbers(table.look(heading), values)
            else:
                of_values = _width_of_texts(values)
            needed = max(of_values, _width_of_heading(str(heading)), NARROWEST)
            widths[position] = max(widths.get(position, 0), min(needed, WIDEST))
    return list(widths.values())


def _width_of_numbers(look: Look, values: pd.Series) -> float:
    pattern = _number_format(look, values)
    if "E" in pattern:
        return 10.0
    sizes = _sizes(values)
    largest = sizes.max(where=np.isfinite(sizes), initial=0)
    for_positives = pattern.partition(";")[0]
    decimals = for_positives.partition(".")[2]
    return len(f"{largest:,.0f}") + len(decimals) + 3.5


def _width_of_texts(values: pd.Series) -> float:
    step = len(values) // TEXTS_MEASURED + 1
    measured = values.dropna().iloc[::step].tolist()
    longest = max((len(str(value)) for value in measured), default=0)
    return 1.05 * longest + 3


def _width_of_heading(heading: str) -> float:
    longest_word = max(map(len, heading.split()), default=0)
    on_two_lines = min(len(heading) / 2 + 3, WIDEST_FOR_A_HEADING)
    return max(longest_word + 3, on_two_lines)


def _sizes(values: pd.Series) -> np.ndarray:
    return np.abs(values.to_numpy(dtype=float, na_value=0))


def _number_format(look: Look, values: pd.Series) -> str:
    if look in theme.PATTERNS:
        return theme.PATTERNS[look]
    if look != "quantity":
        return theme.number_format(values)
    sizes = _sizes(values)
    has_fractions = (sizes != np.floor(sizes)).any()
    if has_fractions and np.quantile(sizes, 0.75) < 10:  # slow movers are forecast in parts of a unit
        return "#,##0.0"
    return "#,##0"


def cell_look(look: Look, values: pd.Series, wrap: bool) -> CellLook:
    if look == "cluster":
        return theme.swatch
    if not is_numeric(values):
        return lambda value: {"align": "left", "indent": 1, "text_wrap": wrap}
    pattern = _number_format(look, values)
    if values.dtype == object and pattern == "#,##0":
        pattern = "0"  # whole numbers that the user brought may be codes or years, which take no separator
    return lambda value: {"num_format": pattern}


def heading_look(look: Look, values: pd.Series) -> dict[str, Any]:
    if look == "cluster":
        return {"align": "center"}
    if is_numeric(values):
        return {"align": "right"}
    return {"indent": 1}


def fact_format(label: str, value: float) -> str:
    if label == "Seed":
        return "0"
    if value == round(value):
        return "#,##0"
    return "General" if value < 1e4 else "#,##0.00"
