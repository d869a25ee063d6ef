"""Python's side of vba/MacCalls.bas: one formula, from a file to a file."""

import json
import shutil
import time
from contextlib import suppress
from pathlib import Path

from xlclust.excel.cells import decoded_cell
from xlclust.excel.grid_file import encoded_grid
from xlclust.excel.mac_scripts import FOLDER_PREFIX
from xlclust.excel.udf import evaluate

SECONDS_UNTIL_ABANDONED = 3600


def answer_in(folder: Path) -> str:
    """Put the answer in place of the request. Return which kind it is: a grid, or the reason why there is none."""
    request_file = folder / "request.json"
    request = json.loads(request_file.read_bytes(), parse_int=float, object_hook=_cell_or_request)
    request_file.unlink()
    answer = evaluate(request["formula"], request["origin"], *request["arguments"])
    rows = [[answer]] if isinstance(answer, str) else answer
    (folder / "answer.txt").write_bytes(encoded_grid(rows))
    _clear_abandoned(folder.parent)
    return "reason" if isinstance(answer, str) else "grid"


def _cell_or_request(found: dict[str, object]) -> object:
    return found if "formula" in found else decoded_cell(found)


def _clear_abandoned(container: Path) -> None:
    """The add-in removes each folder, unless Excel is forced to quit."""
    for folder in container.glob(f"{FOLDER_PREFIX}????????"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > SECONDS_UNTIL_ABANDONED:
                shutil.rmtree(folder)
