"""The outcome of an analysis. Each table is computed when it is first asked for."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from xlclust.report import flat_file, narrative, replacing, saving, table_sentences
from xlclust.report.contents import Contents, Tables
from xlclust.report.methods import methods_paragraph
from xlclust.report.sheet import Sheet
from xlclust.report.workbook import write_workbook
from xlclust.runtime.blas import one_blas_thread
from xlclust.runtime.progress import announce


@dataclass(frozen=True, repr=False)
class Result:
    analysis: Any  # a DemandAnalysis or a TableAnalysis
    possible_sheets: list[Sheet[Any]]
    inputs: tuple[Path, ...] = ()
    origins: replacing.Origins = field(default_factory=dict)
    notes_on_replacing: Sequence[str] = ()  # of the report whose place this one takes

    @cached_property
    def _applying(self) -> list[Sheet[Any]]:
        return [sheet for sheet in self.possible_sheets if sheet.applies(self.analysis)]

    @cached_property
    def tables(self) -> Tables:
        """Every table of the report by name. A sheet's main table has the sheet's name."""
        columns = {}
        for sheet in self._applying:
            columns.update(sheet.tables)
        return Tables(self.analysis, columns)

    @property
    def sheets(self) -> list[Sheet[Any]]:
        """Those that have something to show."""
        return [sheet for sheet in self._applying if sheet.even_if_empty or len(self.tables[sheet.name])]

    @property
    def headline(self) -> str:
        return narrative.headline(self.analysis)

    @cached_property
    def sentences(self) -> list[str]:
        """The finding in words."""
        return narrative.sentences(self.analysis)

    @property
    def in_brief(self) -> list[str]:
        """For a table: its structure, and a line for each cluster with its name and rule."""
        return table_sentences.in_brief(self.analysis) if self.analysis.kind == "table" else []

    @cached_property
    def methods(self) -> str:
        """How the clusters were made, as a paragraph for a paper."""
        return methods_paragraph(self.analysis)

    @cached_property
    def facts(self) -> dict[str, Any]:
        return narrative.facts(self.analysis)

    @cached_property
    def notes(self) -> list[str]:
        """What was assumed or left out."""
        of_sheets = [note for sheet in self.possible_sheets for note in sheet.notes(self.analysis)]
        return [*self.analysis.notes, *of_sheets, *self.notes_on_replacing]

    @property
    def _kind(self) -> saving.Kind:
        return saving.Kind.report(self.analysis.kind)

    def in_place_of(self, path: Path) -> "Result":
        """This result with notes on any report at `path`. Raise ReportError if that may not be replaced."""
        saving.check_target(path, self._kind, self.inputs)
        notes = []
        if path.exists():
            notes = replacing.notes_on_replacing(path, self.analysis, self.origins)
        if notes == list(self.notes_on_replacing):
            return self  # with the tables that it has computed
        return replace(self, notes_on_replacing=notes)

    @one_blas_thread()
    def write(self, file: BinaryIO, empty_sheets: Iterable[str] = (), tabs: Mapping[str, str] | None = None) -> None:
        """Write the report to an open file, without the checks of `save`.

        For the add-in: `empty_sheets` are added at the end, and `tabs` are the names that the sheets will have.
        """
        self.analysis.compute_for_a_report()
        announce("Writing the report")
        sheets = self.sheets
        contents = Contents(
            analysis=self.analysis,
            tables=self.tables,
            headline=self.headline,
            sentences=self.sentences,
            methods=self.methods,
            facts=self.facts,
            notes=self.notes,
            purposes={sheet.name: sheet.purpose for sheet in sheets},
        )
        write_workbook(file, contents, sheets, properties=self.origins, empty_sheets=empty_sheets, tabs=tabs)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report.

        It replaces only a report of the same analysis that nobody has edited, and whose overrides, comments, names
        and treatments would not be lost. Anything else raises ReportError.
        """
        noted = self.in_place_of(Path(path))
        saving.save(Path(path), noted.write, self._kind, self.inputs)
        return Path(path)

    @cached_property
    def flat_contents(self) -> bytes:
        name = "Plan" if self.analysis.kind == "demand" else "Rows and Clusters"
        return flat_file.contents_of(self.tables[name])

    def save_csv(self, path: str | os.PathLike[str]) -> Path:
        """Write the Plan, or a table's Rows and Clusters, as one flat file. It never replaces another."""
        flat_file.write(Path(path), self.flat_contents)
        return Path(path)

    def __repr__(self) -> str:
        return f"<xlclust.Result: {self.headline}>"
