"""Writes the starter workbooks beside this script. They hold simulated data and no macros."""

import datetime as dt
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from xlclust.excel import ADDIN
from xlclust.excel.addin import CONFIG_SHEET
from xlclust.excel.formulas import FORMULAS, usage
from xlclust.excel.settings_sheet import add_settings_sheet
from xlclust.report.page import Page
from xlclust.report.theme import Formats, formats_of
from xlclust.sample import add_data_sheet, sample_frame

SALES, STORES = "Sales!A:AY", "Stores!A:D"
# What the Settings sheet's drop-downs offer. There is room for the columns of other data.
HEADINGS = {
    "demand_wide": "=Sales!$A$1:$Z$1",
    "demand_long": "=Sales!$A$1:$Z$1",
    "any_table": "=Stores!$A$1:$Z$1",
    "formula_tour": "=Stores!$A$1:$D$1",
}
TOUR = {
    "XLCLUST_DEMAND": f"{SALES}",
    "XLCLUST_FORECAST": f"{SALES},6",
    "XLCLUST_FEATURES": f"{SALES}",
    "XLCLUST_CLASSIFY": f"{SALES}",
    "XLCLUST_KMEANS": f"{STORES},3",
    "XLCLUST_CENTERS": f"{STORES},3",
    "XLCLUST_SUMMARY": f"{STORES},8",
    "XLCLUST_OPTIMALK": f"{STORES},,,Settings!A:B",
    "XLCLUST_SILHOUETTE": f"{STORES},XLCLUST_KMEANS({STORES},3)",
}


def wide_sales() -> pd.DataFrame:
    return sample_frame().head(60)


def long_sales() -> pd.DataFrame:
    long = wide_sales().drop(columns="Unit price").melt(["SKU", "Category"], var_name="Month", value_name="Quantity")
    return long.astype({"Month": "datetime64[s]"}).sort_values(["SKU", "Month"])


def stores() -> pd.DataFrame:
    random = np.random.default_rng(3)
    kinds = np.array([[250, 2200, 14], [1400, 4200, 38], [3800, 2600, 95]])[random.integers(3, size=90)]
    values = (kinds * random.lognormal(0, 0.12, kinds.shape)).round()
    frame = pd.DataFrame(values, columns=["Floor area", "Weekly visits", "Average basket"])
    frame.insert(0, "Store", [f"S{number:03}" for number in range(1, 91)])
    return frame


def _starter(sheet: str, frame: pd.DataFrame, shape: str, button: str) -> Callable[[Workbook, Formats], None]:
    def write(workbook: Workbook, formats: Formats) -> None:
        add_data_sheet(workbook, formats, sheet, frame)
        page = Page(workbook, formats, "Read me")
        page.begin(title="How to use this workbook")
        page.paragraphs(
            f"1. The data on the {sheet} sheet is simulated. Delete it, and paste your own: {shape}.",
            f"2. Click any cell of it, then {button} on the xlclust tab.",
            "3. Read the Summary sheet. To change anything, use the Settings sheet and click again.",
        )
        page.finish()

    return write


def _tour(workbook: Workbook, formats: Formats) -> None:
    for name, arguments in TOUR.items():
        hint = f"{FORMULAS[name].__doc__} The formula is in cell A4, and needs the add-in."
        page = Page(workbook, formats, name.removeprefix("XLCLUST_").capitalize(), hint)
        page.begin([16] * 9, usage(name))
        page.sheet.write_dynamic_array_formula(
            "A4", f"={name}({arguments})".replace("XLCLUST_", "[1]!XLCLUST_"), None, ""
        )
    add_data_sheet(workbook, formats, "Sales", wide_sales())
    add_data_sheet(workbook, formats, "Stores", stores())


def _link_to_the_add_in(path: Path) -> None:
    """Excel stores an add-in's formula as a name in a linked workbook, [1], here one in its start-up folder."""
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    startup = "http://schemas.microsoft.com/office/2006/relationships/xlExternalLinkPath/xlStartup"
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.externalLink+xml"
    link = "externalLinks/externalLink1.xml"
    names = "".join(f'<definedName name="{name}"/>' for name in TOUR)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    insertions = {
        "[Content_Types].xml": ("</Types>", f'<Override PartName="/xl/{link}" ContentType="{kind}"/>'),
        "xl/workbook.xml": (
            "<definedNames>",
            '<externalReferences><externalReference r:id="rIdAddIn"/></externalReferences>',
        ),
        "xl/_rels/workbook.xml.rels": (
            "</Relationships>",
            f'<Relationship Id="rIdAddIn" Type="{office}/externalLink" Target="{link}"/>',
        ),
    }
    for name, (before, text) in insertions.items():
        parts[name] = parts[name].replace(before, text + before)
    parts[f"xl/{link}"] = (
        '<externalLink xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<externalBook xmlns:r="{office}" r:id="rId1"><sheetNames><sheetName val="{CONFIG_SHEET}"/></sheetNames>'
        f'<definedNames>{names}</definedNames><sheetDataSet><sheetData sheetId="0"/></sheetDataSet>'
        "</externalBook></externalLink>"
    )
    parts["xl/externalLinks/_rels/externalLink1.xml.rels"] = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{startup}" Target="{ADDIN}" TargetMode="External"/></Relationships>'
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)


def make(folder: Path) -> None:
    templates = {
        "demand_wide": _starter("Sales", wide_sales(), "a row per item and a column per period", "Cluster Demand"),
        "demand_long": _starter("Sales", long_sales(), "a row per item and period, or order lines", "Cluster Demand"),
        "any_table": _starter("Stores", stores(), "a row per thing and a column per measure", "Cluster Table"),
        "formula_tour": _tour,
    }
    for name, write in templates.items():
        with Workbook(folder / f"{name}.xlsx") as workbook:
            workbook.set_properties({"created": dt.datetime(2026, 1, 1)})  # so that the bytes repeat
            formats = formats_of(workbook)
            write(workbook, formats)
            add_settings_sheet(workbook, formats, HEADINGS[name])
    _link_to_the_add_in(folder / "formula_tour.xlsx")


if __name__ == "__main__":
    make(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
