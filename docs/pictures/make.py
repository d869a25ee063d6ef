"""Makes the manual's pictures again, by taking the steps of the walk-throughs and rendering the reports.

It needs LibreOffice (soffice), Poppler (pdftoppm), openpyxl and Pillow. Name some pictures to make only those.
The areas are cell addresses, so look at each picture after a sheet's layout has changed.
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import openpyxl
from PIL import Image, ImageOps

from xlclust.cli import main

DOCS = Path(__file__).resolve().parent.parent
DOTS_PER_INCH = 120
MARGIN = 12  # dots
COLOURS = 96
ONE_A3_PAGE = '<pageSetup paperSize="8" orientation="landscape"/>'


class Picture(NamedTuple):
    workbook: str
    sheet: str
    areas: list[str]  # shown one above another
    item: str | None = None  # to choose on the Item sheet


PICTURES = {
    "report": Picture("sample-clusters", "Summary", ["A1:J41"]),
    "pictures/sales": Picture("sample", "Sales", ["A1:K7"]),
    "pictures/summary": Picture("november", "Summary", ["A1:J15"]),
    "pictures/attention": Picture("november", "Attention", ["A4:J15"]),
    "pictures/item": Picture("november", "Item", ["A4:K32"], item="SKU-1283"),
    "pictures/plan": Picture("november", "Plan", ["A4:L11", "M4:T11"]),
    "pictures/profiles": Picture("november", "Profiles", ["A3:G10", "A23:G28"]),
    "pictures/cluster-charts": Picture("november", "Clusters", ["A14:P49"]),
    "pictures/stock": Picture("november", "ABC by cluster", ["A15:H22"]),
    "pictures/policies": Picture("november-2", "Policies", ["A4:F8"]),
    "pictures/overrides": Picture("november-2", "Overrides", ["A4:E7"]),
    "pictures/changes": Picture("december", "Changes", ["A4:H28"]),
    "pictures/table-summary": Picture("stores", "Summary", ["A1:J32"]),
    "pictures/table-profiles": Picture("stores", "Profiles", ["A3:F21"]),
    "pictures/dendrogram": Picture("stores", "Optimal clusters", ["A76:L107"]),
    "pictures/new-rows": Picture("scored", "Rows and Clusters", ["A4:J7"]),
}
NEW_STORES = """Store,Floor area,Weekly visits,Average basket
S091,300,2100,15
S092,1500,,40
S093,3600,2500,90
"""


def take_the_steps(folder: Path) -> None:
    def run(*words: str | Path) -> None:
        assert main([str(word) for word in words]) == 0

    sample = folder / "sample.xlsx"
    november = folder / "november.xlsx"
    typed = folder / "typed.xlsx"
    second = folder / "november-2.xlsx"
    run("sample", sample)
    run("demand", sample)
    run("demand", sample, "--as-of", "2025-11-30", "-o", november)
    book = openpyxl.load_workbook(november)
    for cell, value in {"A7": "Seasonal, December peak", "C7": 98, "D7": "2 months"}.items():
        book["Policies"][cell] = value
    for cell, value in {"A5": "SKU-1283", "C5": "Supplier is out of stock", "A6": "SKU-1004", "E6": "2026-02"}.items():
        book["Overrides"][cell] = value
    book.save(typed)  # not over the report, since openpyxl loses charts
    run("demand", sample, "--as-of", "2025-11-30", "--previous", typed, "-o", second)
    run("demand", sample, "--previous", second, "-o", folder / "december.xlsx")

    stores = folder / "stores.xlsx"
    new_stores = folder / "new-stores.csv"
    run("table", DOCS.parent / "workbook_templates" / "any_table.xlsx", "-o", stores)
    new_stores.write_text(NEW_STORES, encoding="utf-8")
    run("table", new_stores, "--previous", stores, "-o", folder / "scored.xlsx")


def write_printing_only(picture: Picture, area: str, source: Path, target: Path) -> None:
    """A copy of the workbook that prints just that area, on one page."""
    with zipfile.ZipFile(source) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}

    book = parts["xl/workbook.xml"]
    place = re.findall(r'<sheet name="([^"]*)"', book).index(picture.sheet)
    cells = re.sub(r"([A-Z]+)(\d+)", r"$\1$\2", area)
    printed = f'<definedName name="_xlnm.Print_Area" localSheetId="{place}">\'{picture.sheet}\'!{cells}</definedName>'
    book = re.sub(r'<definedName name="_xlnm.Print_.*?</definedName>', "", book)
    book = book.replace("<definedNames>", f"<definedNames>{printed}")
    book = re.sub(rf'<sheet (?!name="{picture.sheet}")', '<sheet state="hidden" ', book)
    parts["xl/workbook.xml"] = re.sub(r"<workbookView [^>]*>", f'<workbookView activeTab="{place}"/>', book)

    name = f"xl/worksheets/sheet{place + 1}.xml"
    sheet = re.sub(r"<(headerFooter|rowBreaks)\b.*?</\1>|<pageSetup [^>]*>", "", parts[name])
    sheet = re.sub(r"(<pageMargins [^>]*>)", rf"\1{ONE_A3_PAGE}", sheet)
    if picture.item:
        chosen = f'<c r="B4" \\1 t="inlineStr"><is><t>{picture.item}</t></is></c>'
        sheet = re.sub(r'<c r="B4" (s="\d+").*?</c>', chosen, sheet)
        sheet = re.sub(r"</f><v>[^<]*</v>", "</f>", sheet)  # so that the formulas are calculated again
        for chart in (part for part in parts if part.startswith("xl/charts/chart")):
            # LibreOffice shows a title as it was stored, and does not follow its link to the cell.
            parts[chart] = re.sub(r"(?<=\$B\$4</c:f>)(.*?<c:v>)[^<]*", rf"\g<1>{picture.item}", parts[chart])
    parts[name] = sheet

    with zipfile.ZipFile(target, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def rendered(picture: Picture, area: str, folder: Path) -> Image.Image:
    write_printing_only(picture, area, folder / f"{picture.workbook}.xlsx", folder / "page.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    for command in (
        ["soffice", profile, "--headless", "--convert-to", "pdf", "page.xlsx"],
        ["pdftoppm", "-r", str(DOTS_PER_INCH), "-png", "-singlefile", "page.pdf", "page"],
    ):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    page = Image.open(folder / "page.png").convert("RGB")
    return page.crop(ImageOps.invert(page).getbbox())


def stacked(images: list[Image.Image]) -> Image.Image:
    width = max(image.width for image in images) + 2 * MARGIN
    height = sum(image.height + 2 * MARGIN for image in images)
    whole = Image.new("RGB", (width, height), "white")
    top = MARGIN
    for image in images:
        whole.paste(image, (MARGIN, top))
        top += image.height + 2 * MARGIN
    return whole


def make(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        take_the_steps(folder)
        for name in names:
            picture = PICTURES[name]
            image = stacked([rendered(picture, area, folder) for area in picture.areas])
            image.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(DOCS / f"{name}.png", optimize=True)


if __name__ == "__main__":
    make(sys.argv[1:] or list(PICTURES))
