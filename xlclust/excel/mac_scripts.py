"""Excel for Mac is sandboxed, and can start a program only through an AppleScript in one folder.

The buttons and the formulas have a script each, so that a fault in one cannot stop the other.
"""

import shlex
from pathlib import Path

from xlclust.excel import EXCEL_WAS_BUSY, MAC_SANDBOX, failure_log

SCRIPTS_FOLDER = "Library/Application Scripts/com.microsoft.Excel"
FOLDER_PREFIX = "xlclust-formula."
FAILED = "xlclust could not run Python. Run xlclust doctor in Terminal."
BUSY = (
    "Excel stayed busy, so xlclust stopped waiting. Nothing is left half done. Finish editing any cell, close any "
    "dialog, and click the button again."
)


def _word(path: str | Path) -> str:
    """One word of a shell command, as it is written inside an AppleScript string."""
    return shlex.quote(str(path)).replace("\\", "\\\\").replace('"', '\\"')


def _alert(text: str) -> str:
    """A shell command, as it is written inside an AppleScript string."""
    return f"osascript -e 'display alert \\\"{text}\\\"'"


def buttons_script(python: str) -> str:
    alerts = f"case $? in 0) ;; {EXCEL_WAS_BUSY}) {_alert(BUSY)} ;; *) {_alert(FAILED)} ;; esac"
    return f"""on launchPython(request)
	set theButton to quoted form of (word 1 of request)
	set theJob to quoted form of (word 2 of request)
	set thePython to "{_word(python)} -E -P -m xlclust.excel " & theButton & " " & theJob
	do shell script "( " & thePython & " 2>>{_word(failure_log.path())} ; {alerts} ) >/dev/null 2>&1 &"
	return ""
end launchPython

on runningPythons(request)
	return do shell script "pgrep -U $(id -u) -f 'm xlclust[.]excel' || true"
end runningPythons
"""


def formulas_script(python: str) -> str:
    """mktemp makes a folder that only the user can enter. In Excel's container, Excel need not ask to use it."""
    pattern = _word(Path.home() / MAC_SANDBOX / f"{FOLDER_PREFIX}XXXXXXXX")
    command = f"{_word(python)} -E -P -m xlclust.excel formula "
    return f"""on makeFolder(request)
	return do shell script "mktemp -d {pattern}"
end makeFolder

on calculate(request)
	return do shell script "{command}" & (quoted form of request) & " || true"
end calculate
"""


SCRIPTS = {"xlclust.applescript": buttons_script, "xlclust-formulas.applescript": formulas_script}
