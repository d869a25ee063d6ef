"""A screen for LibreOffice, and a user's fingers on its keyboard."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager

from tests.references import require

PATIENCE = 120  # seconds


class Screen:
    def __init__(self, number):
        self.environment = os.environ | {"DISPLAY": f":{number}", "SAL_USE_VCLPLUGIN": "gen"}

    def xdotool(self, *arguments):
        command = ["xdotool", *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=PATIENCE).stdout

    def press(self, title, keys):
        """Wait for the window, and press the keys in it."""
        window = self.xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0]
        self.xdotool("windowfocus", "--sync", window)
        self.xdotool("key", *keys.split())

    @contextmanager
    def typing(self, title, keys, way_out):
        """While the body waits for the window to close. If it stays open, `way_out` lets the test fail and not hang."""
        over = threading.Event()

        def type_keys():
            self.press(title, keys)
            while not over.wait(PATIENCE):
                self.press(title, way_out)

        threading.Thread(target=type_keys, daemon=True).start()
        try:
            yield
        finally:
            over.set()


@contextmanager
def virtual_screen():
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24", "-dpi", "96"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield Screen(int(server.stdout.readline()))
        finally:
            server.terminate()
