import pytest

from tests.excel.apple_script import AppleScript
from tests.excel.interpreter import Interpreter
from tests.excel.mac import Mac
from tests.excel.user import Excel
from tests.excel.windows import Windows
from xlclust.excel import MAC_SANDBOX, failure_log


@pytest.fixture(autouse=True)
def log(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("log") / "xlclust.log"
    monkeypatch.setattr(failure_log, "path", lambda: path)
    return path


@pytest.fixture
def system_name():
    return "macOS"


@pytest.fixture
def system(system_name):
    on_mac = system_name == "macOS"
    with (Mac if on_mac else Windows)(Interpreter(on_mac)) as system:
        yield system


@pytest.fixture
def apple_script(tmp_path, monkeypatch):
    """For a user whose home folder needs quoting."""
    home = tmp_path / 'Zoë\'s "home" $HOME'
    (home / MAC_SANDBOX).mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    return AppleScript(home / MAC_SANDBOX)


@pytest.fixture
def opened(system):
    return lambda path: Excel(system, path)
