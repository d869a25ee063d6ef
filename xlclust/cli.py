"""The command line."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from xlclust import __version__
from xlclust.basics.errors import InputError, XlclustError, unexpected
from xlclust.language.phrases import counted
from xlclust.options.settings import OPTIONS, flag, options_of
from xlclust.options.values import shown, yes_or_no
from xlclust.runtime import progress
from xlclust.runtime.console import complain, say
from xlclust.runtime.process import tune_process, without_collecting_garbage

FAULT_IN_INPUT = 2
INTERRUPTED = 130
FIRST_RUN = "This first run takes some seconds longer, to compile the calculations for this computer."
ON_DATA = {
    "demand": "Classify and cluster demand histories.",
    "table": "Cluster the rows of any table of numbers.",
    "check": "Show how a file would be read, without clustering.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def _add_files(command: argparse.ArgumentParser, verb: str) -> None:
    command.add_argument("file", type=Path, metavar="FILE", help="A workbook, or a CSV or text file.")
    if verb == "check":
        return
    command.add_argument("-o", "--output", type=Path, metavar="REPORT.xlsx", help="Otherwise FILE-clusters.xlsx.")
    flat = "Plan" if verb == "demand" else "Rows and Clusters"
    command.add_argument("--csv", type=Path, metavar="FILE", help=f"Also write {flat} as one flat file.")


def _add_settings(command: argparse.ArgumentParser, verb: str) -> None:
    for name, option in (options_of(verb) or OPTIONS).items():
        help = option.help
        if option.default is not None:
            help += f" Default: {shown(option.default)}."
        help = help.replace("%", "%%")  # argparse takes it for a format
        if option.read is yes_or_no:
            command.add_argument(flag(name), help=help, action=argparse.BooleanOptionalAction)
        else:
            command.add_argument(flag(name), help=help, metavar="|".join(option.choices) or None)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="xlclust", description="Demand clustering and k-means for Excel.")
    parser.add_argument("--version", action="version", version=f"xlclust {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for verb, purpose in ON_DATA.items():
        command = commands.add_parser(verb, help=purpose, description=purpose, allow_abbrev=False)
        command.set_defaults(run=_check if verb == "check" else _analyse)
        _add_files(command, verb)
        _add_settings(command, verb)
    sample = commands.add_parser("sample", help="Write a sample demand workbook to try.")
    sample.add_argument("file", type=Path, nargs="?", metavar="FILE", help="Otherwise sample.xlsx.")
    sample.set_defaults(run=_sample)
    for name, (purpose, run) in SET_UP.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument(
            "--to", type=Path, metavar="FOLDER", help="The add-in's folder. Otherwise Excel's start-up folder."
        )
        command.set_defaults(run=run)
    commands.choices["doctor"].add_argument(
        "--excel", action="store_true", help="Also try the buttons and formulas, in a scratch workbook in a new Excel."
    )
    return parser


@without_collecting_garbage()
def _analyse(arguments: argparse.Namespace) -> str:
    from xlclust import api
    from xlclust.analysis.warm_up import compiling_on_two_cores
    from xlclust.report import flat_file, saving
    from xlclust.report.replacing import MustBeKept

    source = arguments.file
    if not source.is_file():
        raise InputError(f"There is no file {source}. Check its name and folder.")
    options = {name: getattr(arguments, name) for name in options_of(arguments.command)}
    inputs = [Path(path) for path in (source, options.get("previous"), options.get("overrides")) if path]
    kind = saving.Kind.report(arguments.command)
    usual = source.with_name(f"{source.stem}-clusters.xlsx")
    saving.check_target(arguments.output or saving.free_path(usual, kind, inputs), kind, inputs)  # before the wait
    with compiling_on_two_cores(arguments.command, when_it_begins=lambda: complain(FIRST_RUN)):
        result = getattr(api, f"cluster_{arguments.command}")(source, **options)

    left_alone = []
    for report in [arguments.output] if arguments.output else saving.free_paths(usual, kind, inputs):
        try:
            result = result.in_place_of(report)
            break
        except MustBeKept as why:
            if arguments.output:
                raise
            left_alone.append(str(why))
    if arguments.csv:
        if arguments.csv.resolve() == report.resolve():
            raise InputError(f"--csv and the report are both {report}. Give them different names.")
        flat_file.check_target(arguments.csv, result.flat_contents)
    result.save(report)
    if arguments.csv:
        result.save_csv(arguments.csv)
    notes = [f"Note: {note}" for note in (*result.notes, *left_alone)]
    return "\n".join([f"{result.headline}.", *result.in_brief, *notes, f"Report: {report}"])


def _check(arguments: argparse.Namespace) -> str:
    from xlclust.api import check_data

    given = {name: getattr(arguments, name) for name in OPTIONS if getattr(arguments, name) is not None}
    return repr(check_data(arguments.file, **given))


def _sample(arguments: argparse.Namespace) -> str:
    from xlclust.report import saving
    from xlclust.sample import SAMPLE, write_sample

    path = arguments.file or saving.free_path(Path("sample.xlsx"), SAMPLE)
    saving.save(path, write_sample, SAMPLE)
    return f'Wrote {path}. Try: xlclust demand "{path}"'


def _install(arguments: argparse.Namespace) -> str:
    from xlclust.excel.install import compile_kernels, install

    addin = install(arguments.to)
    say("Compiling the calculations for this computer, so that the first click need not wait...")
    compile_kernels()
    return f"Wrote {addin}. {'Open it in Excel' if arguments.to else 'Restart Excel'} to get the xlclust tab."


def _uninstall(arguments: argparse.Namespace) -> str:
    from xlclust.excel.install import uninstall

    return "\n".join(f"Removed {path}" for path in uninstall(arguments.to)) or "The add-in is not installed there."


def _doctor(arguments: argparse.Namespace) -> str:
    from xlclust.excel.doctor import checks

    failures = 0
    for check in checks(arguments.to, in_excel=arguments.excel):
        say(str(check))
        if not check.passed:
            failures += 1
    if failures:
        raise XlclustError(f"{counted(failures, 'check')} failed.")
    return "All is well."


SET_UP = {
    "install": ("Add the xlclust tab and formulas to Excel.", _install),
    "uninstall": ("Take them out again.", _uninstall),
    "doctor": ("Say what is wrong with the set-up.", _doctor),
}


def _show_progress(step: str) -> None:
    complain(f"\r{step + '...' if step else '':<70}\r", end="")


def main(argv: Sequence[str] | None = None) -> int:
    tune_process()
    on_a_terminal = sys.stderr is not None and sys.stderr.isatty()
    try:
        arguments = _parser().parse_args(argv)
        with progress.reported_to(_show_progress if on_a_terminal else None):
            try:
                message = arguments.run(arguments)
            finally:
                progress.announce("")
    except SystemExit:
        say("", end="")  # which flushes what --help or --version printed
        raise
    except XlclustError as fault:
        complain(str(fault))
        return FAULT_IN_INPUT
    except KeyboardInterrupt:
        complain("Stopped. Nothing was changed.")
        return INTERRUPTED
    except Exception as fault:
        complain(unexpected(fault))
        return 1
    say(message)
    return 0
