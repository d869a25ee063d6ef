"""Stands in for AppleScriptTask. It reads the real script, and has sh run the commands in it."""

import contextlib
import io
import re
import shlex
import stat
import subprocess
import sys
from pathlib import Path

from xlclust.excel.__main__ import main
from xlclust.excel.mac_scripts import SCRIPTS

TERM = r'"((?:[^"\\]|\\.)*)"|\(quoted form of request\)'
LONGEST_ANSWER = 16_000  # the least that any report gives


class AppleScript:
    def __init__(self, container):
        self.container = container
        self.python = sys.executable
        self.starts_a_process = False  # otherwise this Python plays the part, which saves seconds for each formula
        self.commands = []
        self.modes = set()  # of the folders, while the cells were in them

    @property
    def pythons_started(self):
        return sum("xlclust.excel" in command for command in self.commands)

    def task(self, script, handler, argument):
        command = self._command(SCRIPTS[script](self.python), handler, argument)
        self.commands.append(command)
        words = shlex.split(command)
        if words[0] == self.python:
            self.modes.add(stat.S_IMODE(Path(argument).stat().st_mode))
        if words[0] == self.python and not self.starts_a_process:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                main(*words[words.index("xlclust.excel") + 1 : words.index("||")])
            return output.getvalue().removesuffix("\n")
        run = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
        if run.returncode:
            raise OSError(run.stderr)
        return run.stdout.removesuffix("\n")[:LONGEST_ANSWER]

    @staticmethod
    def _command(source, handler, argument):
        expression = re.search(
            rf"^on {handler}\(request\)\n\treturn do shell script (.*)\nend {handler}$", source, re.M
        )[1]
        assert re.fullmatch(rf"(?:{TERM})(?: & (?:{TERM}))*", expression), "This stand-in knows no more of AppleScript."
        terms = [found[1] for found in re.finditer(TERM, expression)]
        return "".join(shlex.quote(argument) if text is None else re.sub(r"\\(.)", r"\1", text) for text in terms)
