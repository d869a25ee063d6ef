"""The saved model: all that one run hands to the next. `Analysis.model` builds it, and storage.py reads it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from xlclust.intake.layouts.reading import Reading
from xlclust.intake.table.reading import TableReading
from xlclust.language.phrases import listed
from xlclust.model.fingerprints import Fingerprints
from xlclust.model.geometry import Geometry
from xlclust.model.published import Published
from xlclust.options.settings import BUCKETS, OPTIONS, Settings, options_of

# The groups outside the numbered clusters.
INTERMITTENT = "Intermittent"
UNCLUSTERED = "Unclustered"
ITEM_CLASSES = ("ABC", "XYZ", "Lifecycle")
# These belong to one month's file, not to the model.
NOT_CARRIED = ("sheet", "range", "as_of", "previous", "overrides", "backtest", "rebuild")
# The saved centres stand for these, so an update cannot change them.
FIXED = ("k", "features", "scale", "distance", "initial_centers", "dissolve", "split", "merge", "cycle", "columns")

ItemClasses: TypeAlias = Mapping[str, Mapping[str, str | None]]  # by one of ITEM_CLASSES, and then by key


@dataclass(frozen=True)
class Basis:
    """What a demand model's features were measured on. An update must measure alike. A table has the defaults."""

    unit: str = ""
    cycle: int = 1
    typical_length: int = 0


@dataclass(frozen=True)
class Wording:
    """Each field has a text for each cluster."""

    names: Sequence[str]
    treatments: Sequence[str]  # empty where the user gave none
    names_as_built: Sequence[str]  # which shows those that the user has reworded. Format 1 has none


@dataclass(frozen=True, kw_only=True)
class Model(Geometry):
    names: Sequence[str]
    treatments: Sequence[str]
    names_as_built: Sequence[str] = ()
    basis: Basis = Basis()
    # The rest is as at the last run, which may have been an update.
    assignments: Mapping[str, Any] = field(default_factory=dict)  # each key's cluster number, or other group
    reading: Reading | None = None  # format 1 has none
    table_reading: TableReading = field(default_factory=TableReading)
    item_classes: ItemClasses = field(default_factory=dict)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    biases: Sequence[float] = ()  # of the plans before this one, the latest last
    # The cluster that each text on the Policies sheet stands for, or None. See following.py.
    policy_clusters: Mapping[str, int | None] = field(default_factory=dict)
    published: Published | None = None  # read from the other sheets of its report, and so not stored with it

    @property
    def wording(self) -> Wording:
        return Wording(names=self.names, treatments=self.treatments, names_as_built=self.names_as_built)

    @property
    def headings(self) -> tuple[str, ...]:
        """The variables; but for a table, a column of categories counts once."""
        return self.table_reading.headings_of(self.variables)

    def ruled_out(self, settings: Settings) -> list[str]:
        """The settings given that the saved centres contradict."""
        if settings.rebuild:
            return []
        fixed_and_given = [name for name in options_of(self.analysis) if name in FIXED and name in settings.given]
        return [name for name in fixed_and_given if not self._agrees_with(name, getattr(settings, name))]

    def _agrees_with(self, name: str, value: Any) -> bool:
        """A value agrees if it is unset, is what was set for the fit, or is what the fit came to."""
        k = len(self.centers)
        came_to = {
            "k": range(k, k + 1),
            "cycle": self.basis.cycle,
            "features": self.variables,
            "columns": self.headings,
        }
        agreeing = (None, _unordered(getattr(self.settings, name)), _unordered(came_to.get(name)))
        return _unordered(value) in agreeing

    def with_settings(self, settings: Settings) -> tuple["Model", list[str]]:
        """The model with the settings that the user gave for this run, and notes on those that differ."""
        open_to_change = [name for name in options_of(self.analysis) if name not in FIXED or settings.rebuild]
        given = {name: getattr(settings, name) for name in open_to_change if name in settings.given}
        changes = []
        for name, value in given.items():
            option = OPTIONS[name]
            before = getattr(self.settings, name)
            if name not in NOT_CARRIED and value != before:
                changes.append(f"{option.label} is {option.shown(value)} (it was {option.shown(before)})")

        notes = []
        if changes:
            notes.append(f"Changed from the saved model's settings: {listed(changes, most=20)}.")
        unused = [OPTIONS[name].label for name in self.ruled_out(settings)]
        if unused:
            notes.append(f"The saved model decides {listed(unused)}, so what was set for that was not used.")
        return replace(self, settings=replace(self.settings, **given)), notes

    def was_built_like(self, settings: Settings) -> bool:
        """Whether a rebuild is asked for the same kind of clusters, and so may keep these."""
        return all(getattr(self.settings, name) == getattr(settings, name) for name in FIXED if name != "columns")

    @property
    def update_settings(self) -> Settings:
        """Its settings, with those that make new data come out like the old."""
        settings = self.settings
        if self.analysis == "table":
            if settings.rebuild and settings.columns:
                return settings
            return replace(settings, columns=self.headings)
        if not settings.bucket and self.basis.unit in BUCKETS:
            return replace(settings, bucket=self.basis.unit)
        return settings


def _unordered(value: Any) -> Any:
    return set(value) if isinstance(value, tuple) else value
