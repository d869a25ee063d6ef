"""The report's one look. Colours are RGB, because a theme's colours change when a sheet is copied."""

import datetime as dt
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format

from xlclust.model.model import INTERMITTENT

Formats = Callable[..., Format]  # one for each combination of a style and its variations
VALUES_FOR_A_FORMAT = 20_000
FONT = "Calibri"
INK = "#1F2933"
MUTED = "#5F6B76"
RULE = "#D9DEE3"
PALE = "#F2F4F6"
ACCENT = "#1F4E79"

# Okabe and Ito's palette, then Paul Tol's: both stay distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
OKABE_ITO = (BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
CLUSTER_COLOURS = (*OKABE_ITO, "#332288", "#DDCC77", "#882255", "#117733")
OUTSIDE_CLUSTERS = "#E4E7EB"
FORECAST = "#D55E00"
QUIET_TAB = "#BFC5CB"
INTERMITTENT_LINE = "#7B8794"
LUMA_WEIGHTS = (0.299, 0.587, 0.114)  # of red, green and blue, from ITU-R BT.601
DARKEST_UNDER_INK = 140  # of 255. On a darker colour, text is white
MARKERS = ("circle", "diamond", "triangle")

STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 16, "bold": True, "font_color": ACCENT},
    "heading": {"font_size": 12, "bold": True, "font_color": ACCENT},
    "text": {"text_wrap": True, "valign": "top"},
    "hint": {"text_wrap": True, "valign": "top", "font_color": MUTED},
    "header": {
        "bold": True,
        "font_color": "#FFFFFF",
        "bg_color": ACCENT,
        "text_wrap": True,
        "left": 1,
        "left_color": "#FFFFFF",
    },
    "lead": {"font_size": 13, "text_wrap": True, "valign": "top"},
    "link": {"font_color": ACCENT, "underline": 1, "valign": "top"},
    "input": {"bottom": 1, "bottom_color": RULE, "num_format": "@", "bg_color": "#E9EDF2", "align": "left"},
    "cell": {"bottom": 1, "bottom_color": RULE},
    "plain": {},
    "label": {"font_color": MUTED, "valign": "top"},
    "small": {"font_size": 9, "font_color": MUTED},
}


def cluster_colour(cluster: Any) -> str:
    if isinstance(cluster, str | dt.datetime):
        return OUTSIDE_CLUSTERS
    return CLUSTER_COLOURS[(int(cluster) - 1) % len(CLUSTER_COLOURS)]


def line_colour(group: Any) -> str:
    """Darker than its swatch, for a group outside the clusters."""
    if not isinstance(group, str):
        return cluster_colour(group)
    return INTERMITTENT_LINE if group == INTERMITTENT else QUIET_TAB


def marker_shape(cluster: int) -> str:
    """Tells clusters apart in grey, and once the colours begin to repeat."""
    return MARKERS[(cluster - 1) % len(MARKERS)]


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white."""
    mixed = [round(255 - (255 - part) * strength) for part in _red_green_blue(colour)]
    return "#" + bytes(mixed).hex().upper()


def _red_green_blue(colour: str) -> list[int]:
    return list(bytes.fromhex(colour.removeprefix("#")))


def swatch(cluster: Any) -> dict[str, Any]:
    """How a cell shows a cluster."""
    if pd.isna(cluster):
        return {}
    colour = cluster_colour(cluster)
    brightness = np.dot(_red_green_blue(colour), LUMA_WEIGHTS)
    ink = INK if brightness > DARKEST_UNDER_INK else "#FFFFFF"
    return {"bg_color": colour, "font_color": ink, "bold": not isinstance(cluster, str), "align": "center"}


PATTERNS = {"percent": "0.0%", "change": "+0.0%;-0.0%;0.0%", "index": "0.00"}
MARKED = {"bold": True, "bg_color": tint(ACCENT, 0.15)}


def number_format(values: Any) -> str:
    """About three significant digits for the typical value of a column."""
    if isinstance(values, pd.Series):
        values = values.to_numpy() if values.dtype == float else values.to_numpy(float, na_value=0)
    sizes = np.abs(np.ravel(values))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if not len(sizes):
        return "#,##0"
    largest = sizes.max()
    if largest >= 1e15 or largest < 1e-14:  # more digits than a column could show
        return "0.00E+00"
    if (sizes == np.floor(sizes)).all():
        return "#,##0"
    sizes = np.sort(sizes[:: len(sizes) // VALUES_FOR_A_FORMAT + 1])
    upper_quartile = sizes[len(sizes) * 3 // 4]
    if upper_quartile < 0.01:
        decimals = 2 - int(np.floor(np.log10(upper_quartile)))
        return "0." + "0" * min(decimals, 15)
    median = sizes[len(sizes) // 2]
    if median >= 1000:
        return "#,##0"
    if median >= 20:
        return "#,##0.0"
    if median >= 1:
        return "#,##0.00"
    return "#,##0.000"


def axis_format(values: Any) -> str:
    """General would write small numbers as 2E-07."""
    largest = np.nanmax(np.abs(values))
    if largest < 0.01 or largest >= 1e4:
        return number_format(values)
    return "General"


def formats_of(workbook: Workbook) -> Formats:
    base = {"font_name": FONT, "font_size": 11, "font_color": INK, "valign": "vcenter"}

    @cache
    def formats(style: str, **variations: Any) -> Format:
        return workbook.add_format(base | STYLES[style] | variations)

    return formats
