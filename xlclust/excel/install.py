"""Puts the add-in where Excel finds it, and takes it away again."""

import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path

from xlclust.basics.errors import InputError
from xlclust.excel import ADDIN, FORM_ADDIN, failure_log
from xlclust.excel.access import explained
from xlclust.excel.addin import build_addin, interpreter_of
from xlclust.excel.form_addin import build_form_addin
from xlclust.excel.mac_scripts import SCRIPTS, SCRIPTS_FOLDER

MAC_STARTUP = "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel"
CLOSE_EXCEL = "Close Excel and try again."


def startup_folder() -> Path:
    if sys.platform == "win32":
        if "windowsapps" in sys.base_prefix.casefold():
            raise InputError(
                "This Python is from the Microsoft Store, which would write the add-in to a private folder that Excel "
                "cannot see. Use xlclust's setup program, or a Python from uv or python.org."
            )
        return Path(os.environ["APPDATA"]) / "Microsoft" / "Excel" / "XLSTART"
    if sys.platform == "darwin":
        return Path.home() / MAC_STARTUP
    raise InputError("Excel runs on Windows and macOS, so there is no start-up folder here. Name a folder with --to.")


def in_code_page(path: str) -> bool:
    """xlwings' DLL takes only the letters of Windows' code page."""
    return sys.platform != "win32" or path.encode("mbcs", "replace").decode("mbcs") == path


def interpreter() -> str:
    """This Python, in the form that the add-in starts it in."""
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    path = str(windowless if windowless.exists() else python)
    if sys.platform == "win32" and not in_code_page(path):  # which a short path keeps to
        short = ctypes.create_unicode_buffer(1024)
        return short.value if ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short)) else path
    return path


def _mac_scripts() -> dict[Path, Callable[[str], str]]:
    if sys.platform != "darwin":
        return {}
    return {Path.home() / SCRIPTS_FOLDER / name: script for name, script in SCRIPTS.items()}


def installed_files(folder: Path | None) -> dict[Path, bytes]:
    """What an installation consists of."""
    folder = folder or startup_folder()
    with explained("The add-in could not be built in the temporary folder"):
        files = {folder / ADDIN: build_addin(interpreter()), folder / FORM_ADDIN: build_form_addin()}
    for path, script in _mac_scripts().items():
        files[path] = script(interpreter()).encode("utf-16")  # which AppleScript knows by its mark
    return files


def installed_interpreter(addin: Path) -> str | None:
    with explained(f"{addin} could not be read", CLOSE_EXCEL):
        return interpreter_of(addin) if addin.exists() else None


def _check_is_ours(addin: Path) -> None:
    if installed_interpreter(addin) is None and addin.exists():
        raise InputError(f"{addin} is not xlclust's add-in, so it was left alone. Move it away first.")


def install(folder: Path | None = None) -> Path:
    addin = (folder or startup_folder()) / ADDIN
    _check_is_ours(addin)
    for path, contents in installed_files(folder).items():
        draft = path.with_suffix(".tmp")
        with explained(f"{path} could not be written", CLOSE_EXCEL):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(contents)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    failure_log.clear()
    return addin


def compile_kernels() -> None:
    """So that the first click does not have to."""
    from xlclust.analysis.warm_up import warm_up  # loads numba, which uninstalling can do without
    from xlclust.kmeans.kernels import ALGORITHMS

    warm_up(*ALGORITHMS)


def uninstall(folder: Path | None = None) -> list[Path]:
    """Remove what `install` wrote, and return it."""
    addin = (folder or startup_folder()) / ADDIN
    _check_is_ours(addin)
    paths = [addin, addin.with_name(FORM_ADDIN), *_mac_scripts()]
    present = [path for path in paths if path.exists()]
    for path in present:
        with explained(f"{path} could not be removed", CLOSE_EXCEL):
            path.unlink()
    failure_log.clear()
    return present


def uninstall_own() -> None:
    """For the Windows uninstaller, which must leave an add-in that another Python has installed since."""
    if installed_interpreter(startup_folder() / ADDIN) == interpreter():
        uninstall()
