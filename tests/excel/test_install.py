import errno
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from xlclust import InputError
from xlclust.cli import main
from xlclust.excel import EXCEL_WAS_BUSY, access, defender, install, mac_scripts
from xlclust.excel.addin import build_addin, interpreter_of
from xlclust.kmeans.kernels import ALGORITHMS


def test_install_doctor_and_uninstall(tmp_path, capsys):
    folder = tmp_path / "Zoë & co"
    to, addin = ["--to", str(folder)], folder / "xlclust.xlam"
    assert main(["install", *to]) == main(["doctor", *to]) == 0
    assert interpreter_of(addin) == install.interpreter()

    addin.write_bytes(build_addin("C:\\R&D\\<old>\\python.exe"))
    assert main(["doctor", *to]) == 2
    assert "It starts C:\\R&D\\<old>\\python.exe. Close Excel and run: xlclust install" in capsys.readouterr().out

    (folder / "xlclust-form.xlam").write_bytes(b"damaged")
    assert main(["doctor", *to]) == 2
    assert "FAIL  xlclust-form.xlam matches this version" in capsys.readouterr().out

    (folder / "theirs.xlam").touch()
    assert main(["uninstall", *to]) == 0
    assert [path.name for path in folder.iterdir()] == ["theirs.xlam"]


def test_install_compiles_every_kernel_and_says_so(tmp_path, capsys, monkeypatch):
    said_before = []
    warm_up = Mock(side_effect=lambda *_: said_before.append(capsys.readouterr().out))
    monkeypatch.setattr("xlclust.analysis.warm_up.warm_up", warm_up)
    assert main(["install", "--to", str(tmp_path)]) == 0
    warm_up.assert_called_once_with(*ALGORITHMS)
    assert said_before[0].startswith("Compiling the calculations")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(("status", "alert"), [(0, ""), (1, mac_scripts.FAILED), (EXCEL_WAS_BUSY, mac_scripts.BUSY)])
def test_the_mac_scripts_shell_command_tells_a_busy_excel_from_a_failure(status, alert):
    command = re.search(r'"\( " & thePython & "(.*) \) >', mac_scripts.buttons_script("python"))[1].replace('\\"', '"')
    script = f'python() {{ return {status}; }}; osascript() {{ echo "$2"; }}; python {command}'
    shown = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout
    assert shown == (f'display alert "{alert}"\n' if alert else "")


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_another_file_of_the_same_name_is_left_alone(tmp_path, command):
    (tmp_path / "xlclust.xlam").write_text("theirs")
    assert main([command, "--to", str(tmp_path)]) == 2
    assert (tmp_path / "xlclust.xlam").read_text() == "theirs"


def test_the_windows_uninstaller_leaves_another_pythons_add_in(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "startup_folder", lambda: tmp_path)
    addin = tmp_path / "xlclust.xlam"
    for python, stays in (("C:\\other\\pythonw.exe", True), (install.interpreter(), False)):
        addin.write_bytes(build_addin(python))
        install.uninstall_own()
        assert addin.exists() == stays


@pytest.mark.skipif(sys.platform == "win32", reason="the home folder is found another way on Windows")
def test_on_a_mac_the_script_is_installed_too_and_quotes_the_path(tmp_path, monkeypatch, log):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(sys, "executable", "/Users/a b/python")
    assert install.install().parent.name == "Excel"
    script = (tmp_path / mac_scripts.SCRIPTS_FOLDER / "xlclust.applescript").read_text("utf-16")
    assert "\"'/Users/a b/python' -E -P -m xlclust.excel " in script
    assert f" 2>>{log} " in script
    assert len(install.uninstall()) == 4
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("command", ["install", "doctor"])
def test_when_macos_keeps_us_out_of_offices_folders_the_message_says_so(tmp_path, monkeypatch, capsys, command):
    monkeypatch.setattr(access, "sys", SimpleNamespace(platform="darwin"))
    refusal = PermissionError(errno.EPERM, "Operation not permitted")
    monkeypatch.setattr(
        Path, "exists", lambda path, real=Path.exists: throw(refusal) if tmp_path in path.parents else real(path)
    )
    assert main([command, "--to", str(tmp_path)]) == 2
    assert "Privacy & Security" in "".join(capsys.readouterr())


def throw(fault):
    raise fault


def test_the_microsoft_stores_python_is_refused(monkeypatch):
    store = r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_3.12.2800.0_x64__qbz5n2kfra8p0"
    monkeypatch.setattr(install, "sys", SimpleNamespace(platform="win32", base_prefix=store))
    with pytest.raises(InputError, match="Microsoft Store"):
        install.install()


CHILD_PROCESSES, WIN32_CALLS = "d4f940ab-401b-4efc-aadc-ad5f3c50688a", "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b"


@pytest.mark.parametrize(
    ("registry", "blocking"),
    [
        ({}, []),
        ({defender.LOCAL: {CHILD_PROCESSES: "1", WIN32_CALLS: "2"}}, [CHILD_PROCESSES]),
        ({defender.INTUNE: {"asrrules": f"{CHILD_PROCESSES}=0|{WIN32_CALLS}=6"}}, [WIN32_CALLS]),
        ({defender.LOCAL: {CHILD_PROCESSES: "1"}, defender.GROUP_POLICY: {CHILD_PROCESSES: "0"}}, []),
    ],
)
def test_defenders_rules_count_where_they_block(monkeypatch, registry, blocking):
    monkeypatch.setattr(defender, "_registry_values", lambda key: registry.get(key, {}))
    assert [rule[-37:-1] for rule in defender.blocking_rules()] == blocking
