"""The Python way in."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from xlclust import pipeline
from xlclust.basics.errors import InputError, NoDataError
from xlclust.intake.finding.blocks import Block
from xlclust.intake.grids.files import find_sheets, read_file, read_named_sheets
from xlclust.intake.grids.grid import Grid
from xlclust.language.phrases import listed
from xlclust.model import overrides, policies
from xlclust.model.geometry import NOUNS
from xlclust.model.model import Model
from xlclust.model.published import ATTENTION, PLAN, Published
from xlclust.model.runs import starting_from
from xlclust.model.storage import is_model, read_model
from xlclust.model.user_sheets import Form, UserSheet
from xlclust.options.settings import OPTIONS, Settings, option_name, setting
from xlclust.report.preview import Preview
from xlclust.report.recognising import is_of_a_report
from xlclust.report.replacing import origins_of
from xlclust.report.result import Result
from xlclust.report.saving import Kind
from xlclust.report.sheets import SHEETS
from xlclust.runtime.blas import one_blas_thread
from xlclust.runtime.compiling import start_the_compiler
from xlclust.runtime.threads import meanwhile

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str]


def cluster_demand(data: Source, **options: Any) -> Result:
    """Classify, measure and cluster the demand histories in a file or DataFrame.

    The options are those of `xlclust demand`, such as keys=["Store", "SKU"], k=5 or features=["Trend"].
    A fault in the data or the options raises InputError.
    """
    return _cluster("demand", data, options)


def cluster_table(data: Source, **options: Any) -> Result:
    """Cluster the rows of a table in a file or DataFrame by k-means.

    The options are those of `xlclust table`, such as k=range(2, 11), algorithm="lloyd" or columns=["x", "y"].
    A fault in the data or the options raises InputError.
    """
    return _cluster("table", data, options)


def check_data(data: Source, **options: Any) -> Preview:
    """How a file or DataFrame would be read, without clustering: as demand if it has periods, and else as a table."""
    given = [OPTIONS[option_name(name)] for name in options]
    analyses = [analysis for analysis in NOUNS if all(analysis in option.analyses for option in given)]
    analyses = analyses or ["demand"]
    settings = _settings_for(analyses[0], options)
    return pipeline.preview(lambda analysis, answered: _read(analysis, data, answered), settings, analyses)


@one_blas_thread()
def _cluster(analysis: str, data: Source, options: dict[str, Any]) -> Result:
    with meanwhile(start_the_compiler):  # reading a workbook leaves Python idle for much of the time
        result = _read(analysis, data, _settings_for(analysis, options))
    _ = result.analysis.clusters  # so that a fault is raised here, not when a table is first read
    return result


def _settings_for(analysis: str, options: dict[str, Any]) -> Settings:
    for name in map(option_name, options):
        if analysis not in OPTIONS[name].analyses:
            raise InputError(f"{setting(name)} does not apply to the {analysis} analysis.")
    settings = Settings().changed(options)
    if settings.rebuild and not settings.previous:
        raise InputError(f"{setting('rebuild')} needs a model to start from. Name its report in {setting('previous')}.")
    return settings


def _read(analysis: str, data: Source, settings: Settings) -> Result:
    previous = _previous_model(Path(settings.previous), analysis, settings) if settings.previous else None
    # The files whose typed cells this run has taken in, and whose reports it may therefore replace.
    typed_in = list(_paths(settings.previous))

    def sheets_for(form: Form, source: Block) -> list[UserSheet]:
        by_file = _user_sheets(form, data, settings, source)
        if form is policies.FORM and previous is None:
            by_file = {path: _with_their_model(path, sheets) for path, sheets in by_file.items()}
        typed_in.extend(path for path, sheets in by_file.items() if any(sheet.headings for sheet in sheets))
        return [sheet for sheets in by_file.values() for sheet in sheets]

    result = pipeline.run(analysis, _grids(data, settings), settings, starting_from(previous, settings), sheets_for)
    inputs = _paths(data, settings.previous, settings.overrides)
    return replace(result, inputs=inputs, origins=origins_of(typed_in, Kind.report(analysis)))


def _previous_model(path: Path, analysis: str, settings: Settings) -> Model:
    models = map(read_model, find_sheets(path, "Model", is_model))
    model = next((model for model in models if model.analysis == analysis), None)
    if model is None:
        raise NoDataError(
            f"{path} has no Model sheet from a {analysis} analysis, or it is damaged. Name an earlier report."
        )
    if fixed := model.ruled_out(settings):
        raise InputError(
            f"The saved model decides {listed(map(setting, fixed))}. Leave that out, or set {setting('rebuild')}."
        )
    if analysis == "table":
        return model
    return replace(model, published=Published.of(read_named_sheets(path, [PLAN, ATTENTION])))


def _user_sheets(form: Form, data: Source, settings: Settings, source: Block) -> dict[Path, list[UserSheet]]:
    """By file: those of the one named for them, if it has any; or else the input's and the previous report's."""

    def sheets_in(path: Path, kind: Form) -> list[UserSheet]:
        passed_over = {source.grid.sheet} if path in _paths(data) else set()
        if path in _paths(settings.previous):  # loading all of a large report would take longer than the update
            passed_over |= {sheet.name for sheet in SHEETS} - {kind.name}
        return [kind.read(grid) for grid in find_sheets(path, kind.name, kind.resembles, passed_over)]

    for path in _paths(settings.overrides):
        sheets = sheets_in(path, form)
        if any(sheet.headings for sheet in sheets):
            return {path: sheets}
        other = policies.FORM if form is overrides.FORM else overrides.FORM
        if not any(sheet.headings for sheet in sheets_in(path, other)):
            raise InputError(
                f"{settings.overrides} has no Overrides sheet with the headings Time Series and Cluster, and no "
                "Policies sheet with the headings Cluster and ABC."
            )
    return {path: sheets_in(path, form) for path in _paths(data, settings.previous)}


def _with_their_model(path: Path, sheets: list[UserSheet]) -> list[UserSheet]:
    """A Model sheet in the same file says which items a policy's cluster had. A damaged one is passed over."""
    if any(sheet.entries for sheet in sheets):
        for grid in find_sheets(path, "Model", is_model):
            with suppress(InputError):
                model = read_model(grid)
                if model.analysis == "demand":
                    return [replace(sheet, model=model) for sheet in sheets]
    return sheets


def _grids(data: Source, settings: Settings) -> Iterable[Grid]:
    if isinstance(data, pd.DataFrame):
        return [Grid.of_frame(data)]
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"The data must be a pandas DataFrame or the path of a file, not {type(data).__name__}.")
    grids = read_file(Path(data), settings.sheet)
    if settings.sheet:
        return grids
    return (grid for grid in grids if not is_of_a_report(grid) and not policies.FORM.has_its_headings(grid))


def _paths(*sources: Any) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(source).resolve() for source in sources if isinstance(source, str | os.PathLike)))
