"""Builds xlclust.xlam from text, on xlwings' empty add-in. The same sources and interpreter give the same bytes."""

import io
import re
import tempfile
import zipfile
from importlib import resources
from importlib.metadata import distribution
from pathlib import Path
from xml.sax.saxutils import escape, unescape

from pyopenvba import ExcelFile
from pyopenvba.cfb import CFB

from xlclust.excel import wrappers

SOURCES = resources.files("xlclust.excel")
CONFIG_SHEET = "xlclust.conf"
SHEET_PART = "xl/worksheets/sheet1.xml"
WORKBOOK_PART = "xl/workbook.xml"
# What loads xlwings' DLL and reaches its COM server. The rest of its module lets a workbook choose what is run.
XLWINGS_PROCEDURES = ("XLPyLoadDLL", "XLPy", "ParentFolder")


def _xlwings_file(name: str) -> Path:
    return Path(str(distribution("xlwings").locate_file(f"xlwings/{name}")))


def _xlwings_module() -> str:
    source = _xlwings_file("xlwings_custom_addin.bas").read_text(encoding="cp1252")
    licence_and_declarations = source[source.index("'Version:") : source.index("Public Const XLWINGS_VERSION")]
    procedures = [
        re.findall(rf"^(?:Private )?(?:Sub|Function) {name}\(.*?^End (?:Sub|Function)$", source, re.M | re.S)[0]
        for name in XLWINGS_PROCEDURES
    ]
    return "\n\n".join(["Option Private Module", licence_and_declarations, *procedures]) + "\n"


def modules() -> dict[str, str]:
    """Every VBA module of the add-in, by name."""
    files = sorted((SOURCES / "vba").iterdir(), key=lambda file: file.name)
    written = {f"Xlclust{file.name.removesuffix('.bas')}": file.read_text(encoding="ascii") for file in files}
    generated = {"XlclustFormulas": wrappers.formulas_module(), "XlclustHelp": wrappers.help_module()}
    return {"xlwings": _xlwings_module(), **written, **generated}


def with_windows_lines(source: str) -> str:
    return source.replace("\n", "\r\n")


def _with_modules() -> bytes:
    with tempfile.TemporaryDirectory() as folder, ExcelFile(_xlwings_file("quickstart_addin_ribbon.xlam")) as book:
        project = book.vba_project()
        for name in ("RibbonMyAddin", "Dictionary"):
            project.delete_module(name)
        for name, source in modules().items():
            code = with_windows_lines(source)
            if name == "xlwings":
                book.set_module(name, code)
            else:
                project.add_module(name, code)
        book.save(Path(folder) / "built.xlam")
        return (Path(folder) / "built.xlam").read_bytes()


def _without_blank_records(vba_project: bytes) -> bytes:
    """pyopenvba adds its [Workspace] records after the blank line that ends xlwings' own."""
    storage = CFB.from_bytes(vba_project)
    properties, heading, records = storage.get_stream("PROJECT").partition(b"[Workspace]")
    storage.write_stream("PROJECT", properties + heading + records.replace(b"\r\n\r\n", b"\r\n"))
    return storage.to_bytes()


def build_addin(interpreter: str) -> bytes:
    cells = "".join(
        f'<c r="{address}" t="inlineStr"><is><t>{escape(text)}</t></is></c>'
        for address, text in (("A1", "INTERPRETER_WIN"), ("B1", interpreter))
    )
    edits = {
        SHEET_PART: {
            r"<sheetData>.*</sheetData>": f'<sheetData><row r="1">{cells}</row></sheetData>',
            "A1:B13": "A1:B1",
        },
        WORKBOOK_PART: {
            r"_myaddin\.conf": CONFIG_SHEET,
            r"<mc:AlternateContent.*</mc:AlternateContent>": "",
            r"<extLst>.*</extLst>": "",  # holds only a defaultImageDpi that the schema forbids
        },
        "customUI/customUI.xml": {r"(?s)\A.*": (SOURCES / "ribbon.xml").read_text(encoding="utf-8")},
        "_rels/.rels": {"2007/relationships/ui": "2006/relationships/ui"},  # the kind that suits ribbon.xml
        "docProps/core.xml": {r"<dc:title />": "<dc:title>xlclust</dc:title>", r"Felix( Zumstein)?": "xlclust"},
    }
    return repacked(_with_modules(), edits)


def repacked(addin: bytes, edits: dict[str, dict[str, str]]) -> bytes:
    """Without the time of the build. `edits` has, for a part of the file, patterns and the text to put in for each."""
    built = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(addin)) as source, zipfile.ZipFile(built, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith("vbaProject.bin"):
                data = _without_blank_records(data)
            for pattern, text in edits.get(name, {}).items():
                data = re.sub(pattern, text.replace("\\", "\\\\"), data.decode()).encode()
            target.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return built.getvalue()


def interpreter_of(addin: Path) -> str | None:
    """The Python that an add-in starts, or None if the file is not our add-in."""
    try:
        with zipfile.ZipFile(addin) as archive:
            ours = f'name="{CONFIG_SHEET}"'.encode() in archive.read(WORKBOOK_PART)
            texts = re.findall(r"<t>(.*?)</t>", archive.read(SHEET_PART).decode())
    except (KeyError, zipfile.BadZipFile):
        return None
    return unescape("".join(texts[1:])) if ours else None
