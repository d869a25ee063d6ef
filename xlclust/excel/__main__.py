"""What the add-in starts.

`BUTTON JOB [WINDOW]` is one click, `serve CLSID` all the formulas on Windows, and `formula FOLDER` one on macOS.
"""

import os
import sys
import warnings
from pathlib import Path

from xlclust.excel import EXCEL_WAS_BUSY, failure_log
from xlclust.runtime.process import tune_process


def _answer_formula(folder: str) -> int:
    try:
        from xlclust.excel.mac_formulas import answer_in

        print(answer_in(Path(folder)))
    except Exception as fault:  # its text may quote the user's cells
        failure_log.record(f"Python could not load xlclust, or use a formula's files: {type(fault).__name__}")
        return 1
    return 0


def main(command: str, *arguments: str) -> int:
    if command == "formula":
        return _answer_formula(*arguments)
    try:
        from xlclust.excel import connection

        if command == "serve":
            connection.serve(*arguments)
            return 0
        from xlclust.excel.buttons import click
        from xlclust.excel.macros import BusyError

        job = connection.attach(*map(int, arguments))
    except Exception as fault:  # nothing of the user's has been read yet
        failure_log.record(f"Python could not load xlclust or reach Excel. {type(fault).__name__}: {fault}")
        return 1
    failure_log.clear()
    try:
        click(job, command)
    except BusyError as fault:  # whatever started this process tells the user
        failure_log.record(str(fault))
        return EXCEL_WAS_BUSY
    except Exception as fault:  # its text may quote the user's cells
        failure_log.record(f"Python lost touch with Excel: {type(fault).__name__}")
        return 1
    return 0


if __name__ == "__main__":
    os.chdir(sys.prefix)  # Excel's folder is often the workbook's, and numba would read a configuration file from it
    warnings.simplefilter("ignore")  # on macOS the error output is the log
    tune_process()
    sys.exit(main(*sys.argv[1:]))
