"""What the two analyses have in common, and so what a sheet may ask of either.

An item is a series, or a row of a table. Some items are in no numbered cluster, so there are two ways to count them:
`clusters` and every `item` argument go by all the items, while `clustering`, `values` and `representatives` go by the
clustered ones alone. `clustering.rows` and `by_item` lead from the second to the first.

A cluster's number, which the user sees, is its position plus 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from xlclust.analysis.modelling import Modelled, Modeller, NoModel, WhyAfresh, find_clusters
from xlclust.analysis.profiles import Statistic
from xlclust.analysis.rules import Rule, Term, rules_for
from xlclust.analysis.warm_up import warm_up
from xlclust.basics.arrays import Cells, Floats, Ints
from xlclust.intake.finding.blocks import Block
from xlclust.intake.layouts.reading import Reading
from xlclust.intake.table.reading import TableReading
from xlclust.kmeans.distances import cluster_means
from xlclust.model.changes import Changes
from xlclust.model.clustering import Clustering, search_of
from xlclust.model.fingerprints import Fingerprints
from xlclust.model.geometry import NOUNS, Geometry
from xlclust.model.model import Basis, ItemClasses, Model
from xlclust.model.runs import Fresh, Rebuild, RunKind, Update
from xlclust.model.typed import Typed, in_words, missing_from, typed_in_model, wording_of
from xlclust.options.settings import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis(ABC):
    """Nothing is computed until it is asked for."""

    kind: ClassVar[str]
    settings: Settings
    source: Block
    run: RunKind
    reading_notes: list[str]

    # What each analysis supplies

    @property
    @abstractmethod
    def modeller(self) -> Modeller:
        """Its own way to fit, predict and name."""

    @property
    @abstractmethod
    def clusters(self) -> Cells:
        """Each item's: a number from 1, or the name of another group."""

    @property
    @abstractmethod
    def values(self) -> Floats:
        """The clustered items by the variables, in their own units."""

    @property
    @abstractmethod
    def representatives(self) -> Ints:
        """A position among the clustered items, for each cluster that has any."""

    @property
    @abstractmethod
    def assignments(self) -> dict[str, Any]:
        """Each item's cluster by its name. Empty if the items cannot be known by their names."""

    @abstractmethod
    def names_of(self, items: Ints) -> Cells:
        """What the user calls these items."""

    @property
    @abstractmethod
    def _item_classes(self) -> ItemClasses:
        """The classes to save with the model."""

    @property
    @abstractmethod
    def profiles(self) -> list[Statistic]:
        """Plain figures for all the clustered items, and for each cluster."""

    @property
    @abstractmethod
    def _rule_terms(self) -> list[Term]:
        """What a rule may speak of."""

    @property
    def labels(self) -> Sequence[str]:
        """What each variable measures, on the scale that was clustered."""
        return self.geometry.variables

    @property
    def _basis(self) -> Basis:
        return Basis()

    @property
    def biases(self) -> Sequence[float]:
        """Of the last few plans."""
        return ()

    @property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints()

    @property
    def _policy_clusters(self) -> Mapping[str, int | None]:
        return {}

    @property
    def _reading(self) -> Reading | None:
        return None

    @property
    def _table_reading(self) -> TableReading:
        return TableReading()

    @property
    def _is_a_batch(self) -> bool:
        """Whether the items are only some to put in the saved clusters, and not the whole again."""
        return False

    @property
    def _assignments_to_save(self) -> dict[str, Any]:
        return self.assignments

    # The clusters

    @cached_property
    def outcome(self) -> Modelled | NoModel:
        warm_up(search_of(self.settings).algorithm, analysis=self.kind)
        return find_clusters(self.modeller, self.run, self.settings)

    @property
    def _modelled(self) -> Modelled:
        assert isinstance(self.outcome, Modelled), "ask has_clusters first"
        return self.outcome

    @property
    def has_clusters(self) -> bool:
        """False if there is no model, or if overrides took every item out of the numbered clusters."""
        return isinstance(self.outcome, Modelled) and len(self.clustering.rows) > 0

    @property
    def has_diagnostics(self) -> bool:
        return self.has_clusters and self.clustering.can_be_judged

    @property
    def geometry(self) -> Geometry:
        return self._modelled.geometry

    @property
    def clustering(self) -> Clustering:
        return self._modelled.clustering

    @cached_property
    def model(self) -> Model:
        """What the Model sheet shows, and the next run starts from. It is put together here and nowhere else."""
        geometry = self.geometry
        wording = self._modelled.wording
        return Model(
            analysis=geometry.analysis,
            settings=geometry.settings,
            variables=geometry.variables,
            bounds=geometry.bounds,
            scaling=geometry.scaling,
            centers=geometry.centers,
            spread=geometry.spread,
            scales=geometry.scales,
            extent=geometry.extent,
            typical_rows=geometry.typical_rows,
            names=wording.names,
            treatments=wording.treatments,
            names_as_built=wording.names_as_built,
            basis=self._basis,
            assignments=self._assignments_to_save,
            reading=self._reading,
            table_reading=self._table_reading,
            item_classes=self._item_classes,
            fingerprints=self._fingerprints,
            biases=self.biases,
            policy_clusters=self._policy_clusters,
        )

    @property
    def noun(self) -> str:
        return NOUNS[self.kind]

    @property
    def numbers(self) -> Ints:
        return np.arange(1, len(self.geometry.centers) + 1)

    @property
    def sizes(self) -> list[int]:
        return [int((self.clusters == number).sum()) for number in self.numbers]

    @property
    def representative_items(self) -> Ints:
        if not self.has_clusters:
            return np.array([], dtype=int)
        return self.clustering.rows[self.representatives]

    @cached_property
    def means(self) -> Floats:
        """Clusters by variables, in their own units."""
        return cluster_means(self.values, self.clustering.fit.labels, self.clustering.fit.k)

    @cached_property
    def rules(self) -> list[Rule]:
        fit = self.clustering.fit
        return rules_for(self._rule_terms, fit.labels, fit.k, self.settings.seed)

    def by_item(self, values: Any, otherwise: Any = np.nan) -> Cells:
        """Values of the clustered items, spread out over all."""
        spread = np.full(len(self.clusters), otherwise)
        spread[self.clustering.rows] = values
        return spread

    def compute_for_a_report(self) -> None:
        """Do the slow work before the writing starts, so that progress is announced in a sensible order."""
        self._compute_diagnostics()

    def _compute_diagnostics(self) -> None:
        if self.has_diagnostics:
            _ = self.clustering.study.vote
            _ = self.clustering.structure
            _ = self.clustering.stabilities

    # Against the earlier model

    @property
    def is_update(self) -> bool:
        return isinstance(self.run, Update)

    @property
    def is_rebuild(self) -> bool:
        return isinstance(self.run, Rebuild)

    @property
    def earlier(self) -> Model | None:
        """The model that this run updates or rebuilds."""
        return None if isinstance(self.run, Fresh) else self.run.saved

    @property
    def why_afresh(self) -> WhyAfresh | None:
        """Why a rebuild did not keep the earlier clusters."""
        return self._modelled.why_afresh

    @property
    def keeps_earlier_clusters(self) -> bool:
        """Whether each number still means what it did: in an update, or a rebuild that found nothing better."""
        if self.is_rebuild:
            return self.has_clusters and self.why_afresh is None
        return self.is_update

    @property
    def k_was_chosen(self) -> bool:
        """In this run, and not by the user or an earlier model."""
        settings = self.settings
        is_given = bool(settings.initial_centers) or (settings.k is not None and len(settings.k) == 1)
        return not is_given and not self.keeps_earlier_clusters

    @cached_property
    def changes(self) -> Changes | None:
        if self.earlier is None or not self.has_clusters:
            return None
        return Changes(before=self.earlier.assignments, now=self.assignments, is_a_batch=self._is_a_batch)

    @property
    def reason_to_rebuild(self) -> str:
        """At an update; empty if the saved model passes every test."""
        assert self.changes, "only an update is judged"
        if not self.has_diagnostics:
            return ""
        return self.changes.reason_to_rebuild(self.model, self.clustering)

    @property
    def wording(self) -> list[Typed]:
        """Every cell of its report that a user may have typed."""
        return wording_of(self.model) if self.has_clusters else []

    @property
    def not_carried_over(self) -> list[Typed]:
        """The user's names and treatments that the saved model has, and this run's has not."""
        if self.run.saved is None:
            return []
        return missing_from(self.wording, typed_in_model(self.run.saved))

    @property
    def _notes_on_wording(self) -> list[str]:
        remedy = "If it still applies, type it on the Model sheet."
        lost = in_words(self.not_carried_over)
        return [f"Not carried over from the earlier model: {each}. {remedy}" for each in lost]

    # Why an item is where it is

    def reason(self, item: int) -> str:
        """Why it is not where k-means would put it; empty if it is."""
        return "" if self._positions_among_clustered[item] >= 0 else "It could not be clustered."

    def why_there(self, item: int) -> str:
        if reason := self.reason(item):
            return reason
        own = self.clusters[item] - 1
        squared_distances = ((self._scaled(item) - self.geometry.centers) ** 2).sum(axis=1)
        nearest_first = np.argsort(squared_distances).tolist()
        other = next(position for position in nearest_first if position != own)
        if self.keeps_earlier_clusters and squared_distances[other] < squared_distances[own]:
            return f"It is on the border with cluster {other + 1} ({self.model.names[other]}), and stays where it was."
        return (
            f"It is nearest to this cluster's centre. The next nearest is cluster {other + 1} "
            f"({self.model.names[other]}), from which its {self._what_decides(item, own, other)} most sets it apart."
        )

    def cause_of_move(self, item: int, before: int | str) -> str:
        """`before` is its earlier cluster's number, or its earlier group's name."""
        if reason := self.reason(item):
            return reason
        if isinstance(before, str):
            return "It can now be clustered."
        if not self.keeps_earlier_clusters:
            return "The clusters were rebuilt."
        return f"Chiefly its {self._what_decides(item, own=self.clusters[item] - 1, other=before - 1)}."

    def _what_decides(self, item: int, own: int, other: int) -> str:
        """The variable that most draws an item to the centre at `own` and not that at `other`, as "higher Trend".

        A squared distance is a sum over the variables, so variable j's part is (x_j - other_j)^2 - (x_j - own_j)^2.
        """
        x = self._scaled(item)
        own_center = self.geometry.centers[own]
        other_center = self.geometry.centers[other]
        pulls = (x - other_center) ** 2 - (x - own_center) ** 2
        strongest = int(pulls.argmax())
        direction = "higher" if own_center[strongest] > other_center[strongest] else "lower"
        return f"{direction} {self.labels[strongest]}"

    def _scaled(self, item: int) -> Floats:
        return self.clustering.x[self._positions_among_clustered[item]]

    @cached_property
    def _positions_among_clustered(self) -> Ints:
        """For each item; -1 if it is not clustered."""
        return self.by_item(np.arange(len(self.clustering.rows)), otherwise=-1)
