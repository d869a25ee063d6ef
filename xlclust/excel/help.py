"""The workbook that the Help button opens."""

from typing import BinaryIO

import pandas as pd
from xlsxwriter import Workbook

from xlclust import __version__
from xlclust.demand.features import FEATURES
from xlclust.excel.formulas import FORMULAS, usage
from xlclust.excel.wrappers import WHY, WHY_HELP
from xlclust.report.columns import SheetTable
from xlclust.report.page import Page
from xlclust.report.theme import formats_of

BUTTONS = {
    "Cluster Demand": (
        "Click a cell in your sales data first. It may have a column for each period, or a row for each item "
        "and period, or order lines. Then read the Summary, work through Attention, and take forecasts from the "
        "Plan. Item shows any one item."
    ),
    "Cluster Table": "Click a cell in any table of numbers first, or select the columns to use.",
    "Update": (
        "Next month, click in the new data and then here. The clusters stay the same, and Changes lists who moved."
    ),
    "Options": (
        "Click a cell in your data first. It shows how the data is read, and lets you choose the columns, the "
        "features and the number of clusters. Run saves your answers on the Settings sheet, and clusters."
    ),
    "Check Data": "Click a cell in your data first. It shows what would be read and left out, without clustering.",
    "Settings": "Fix the number of clusters, choose the features, or say how the data is to be read.",
    "Open Sample": "Simulated sales to try the buttons on.",
}
PROMISES = [
    "Your own sheets are never changed. Running again replaces the earlier report on the same data, and your formulas "
    "that point at it keep working. A report sheet that you edited is kept as a copy.",
    "Check the number of series and the total quantity on the Summary: they show whether the data was read as you "
    "meant.",
    "If a button does nothing, run xlclust doctor in a terminal.",
]


def write_help(file: BinaryIO) -> None:
    formulas = {usage(name): function.__doc__ for name, function in FORMULAS.items()} | {f"{WHY}(cell)": WHY_HELP}
    meanings = {name: feature.meaning for name, feature in FEATURES.items()}
    headings = ("Button", "Use"), ("Formula (experimental on macOS)", "Use"), ("Feature", "Meaning")
    with Workbook(file, {"in_memory": True}) as workbook:
        page = Page(workbook, formats_of(workbook), "Help")
        page.begin([52, 85], f"xlclust {__version__}")
        page.paragraphs(*PROMISES)
        for columns, rows in zip(headings, (BUTTONS.items(), formulas.items(), meanings.items()), strict=True):
            page.table(SheetTable(pd.DataFrame(rows, columns=columns)), wrap=True)
        page.finish(portrait=True)
