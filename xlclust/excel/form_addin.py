"""Builds the add-in that holds the Options form.

It is a file of its own, so that the buttons still work if Excel finds fault with the form and refuses the whole file.
"""

import re
import tempfile
from pathlib import Path

from pyopenvba import ExcelFile

from xlclust.excel.addin import SOURCES, repacked, with_windows_lines
from xlclust.excel.form_layout import CANCEL, OTHER, RUN

FORM = "XlclustForm"
MODULES = {
    "XlclustShowing": "form_vba/Showing.bas",
    "XlclustGridFiles": "vba/GridFiles.bas",
    "XlclustJson": "vba/Json.bas",
}
# In place of the two random ones that pyopenvba gives a form, so that every build has the same bytes.
FORM_GUIDS = "{6B0F6C0E-5D0B-4E0C-9C55-0C6A1F3D7A41}{C2D7A1B4-83E9-4F67-B1A2-5E94D0C8F316}"


def _source(path: str) -> str:
    return with_windows_lines((SOURCES / path).read_text(encoding="ascii"))


def build_form_addin() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "built.xlam"
        with ExcelFile.create_new(path) as book:
            book.vba_project().delete_module("Module1")
            for name, source in MODULES.items():
                book.vba_project().add_module(name, _source(source))
            form = book.add_form(FORM, caption="xlclust options")
            for button in (RUN, CANCEL, OTHER):
                form.add_control("CommandButton", button)
            header = re.sub(r"(\{[-0-9A-F]{36}\}){2}", FORM_GUIDS, book.get_module(FORM))
            book.set_module(FORM, header + _source("form_vba/Form.bas"))
            book.save()
        properties = {r"<dc:creator>.*</cp:lastModifiedBy>": "<dc:title>xlclust form</dc:title>"}
        return repacked(path.read_bytes(), {"docProps/core.xml": properties})
