"""Rows of numbers and text in a file that VBA can read quickly, on Windows and macOS alike (vba/GridFiles.bas).

The file is ASCII, since the systems differ in their encodings, and its line breaks mean nothing. Bars separate the
height, the width and the cells. Text begins with an apostrophe. In it, a backslash and five digits are a UTF-16 unit.
"""

import re
import struct
from collections.abc import Sequence

LONGEST_LINE = 30_000  # VBA reads a line at a time, and no limit is documented
_NEEDS_ESCAPING = re.compile(r"[^ -~]|[|\\]")


def encoded_grid(rows: Sequence[Sequence[float | str]]) -> bytes:
    fields = [str(len(rows)), str(len(rows[0]))]
    fields += (_field(cell) for row in rows for cell in row)
    text = "|".join(fields).encode("ascii")
    return b"\r\n".join(text[start : start + LONGEST_LINE] for start in range(0, len(text), LONGEST_LINE))


def _field(cell: float | str) -> str:
    if isinstance(cell, str):
        return "'" + _NEEDS_ESCAPING.sub(_escaped, cell)
    return repr(float(cell)).upper()


def _escaped(letter: re.Match[str]) -> str:
    units = struct.iter_unpack("<H", letter[0].encode("utf-16-le", "surrogatepass"))
    return "".join(f"\\{unit:05}" for (unit,) in units)
