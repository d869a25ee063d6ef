"""How each kind of run comes by its clusters. The steps are the same for both analyses; a `Modeller` does each."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum

from xlclust.basics.arrays import Ints
from xlclust.model.clustering import Clustering
from xlclust.model.geometry import Fitted, Geometry
from xlclust.model.memory import numbered_as_before, unchanged_clusters, worded_as_before
from xlclust.model.model import Model, Wording
from xlclust.model.runs import Rebuild, RunKind, Update
from xlclust.options.settings import Settings


class WhyAfresh(Enum):
    """Why a rebuild did not keep the earlier clusters, in the Summary's words."""

    SETTINGS_CHANGED = "The settings changed"
    NOT_APPLICABLE = "The earlier model could not be applied to this data"
    CLUSTER_EMPTIED = "An earlier cluster has few members left, or none"
    CLEARLY_BETTER = "A fresh choice was clearly better"


@dataclass(frozen=True)
class Modelled:
    geometry: Geometry
    clustering: Clustering  # before any override
    wording: Wording
    why_afresh: WhyAfresh | None = None  # only from a rebuild that did not keep the earlier clusters


@dataclass(frozen=True)
class NoModel:
    """The items can be classified and planned, but not clustered."""

    why: str


class Modeller(ABC):
    """What one analysis does in its own way.

    `before` holds each item's position among the earlier model's clusters, or -1 if it was in none.
    """

    @abstractmethod
    def predict(self, saved: Model) -> Clustering:
        """Put the items in the saved clusters."""

    @abstractmethod
    def fit(self) -> Fitted | NoModel:
        """Choose the variables and the number of clusters, and fit."""

    @abstractmethod
    def names(self, fitted: Fitted) -> list[str]:
        """A name for each cluster."""

    @abstractmethod
    def positions_in(self, earlier: Model) -> Ints:
        """Work out `before`."""

    @abstractmethod
    def can_continue(self, earlier: Model, before: Ints) -> bool:
        """Whether the earlier variables can be measured, on members of at least two earlier clusters."""

    @abstractmethod
    def fit_on_from(self, earlier: Model, before: Ints) -> Fitted:
        """Fit on the earlier variables, starting from the earlier clusters."""

    @abstractmethod
    def is_clearly_better(self, fresh: Fitted, continued: Fitted) -> bool:
        """Whether the fresh clusters are worth the upset of a change."""


def find_clusters(modeller: Modeller, run: RunKind, settings: Settings) -> Modelled | NoModel:
    if isinstance(run, Update):
        return Modelled(geometry=run.saved, clustering=modeller.predict(run.saved), wording=run.saved.wording)
    fresh = modeller.fit()
    if isinstance(fresh, NoModel):
        return fresh
    if isinstance(run, Rebuild):
        return _rebuilt(modeller, fresh, run.saved, settings)
    wording = _our_wording(modeller, fresh)
    return Modelled(geometry=fresh.geometry, clustering=fresh.clustering, wording=wording)


def _our_wording(modeller: Modeller, fitted: Fitted) -> Wording:
    names = modeller.names(fitted)
    return Wording(names=names, treatments=[""] * len(names), names_as_built=names)


def _rebuilt(modeller: Modeller, fresh: Fitted, earlier: Model, settings: Settings) -> Modelled:
    """The earlier clusters refitted, or else the fresh ones; and either way under the earlier numbers."""
    before = modeller.positions_in(earlier)
    chosen, why_afresh = _continued_or_fresh(modeller, fresh, earlier, before, settings)
    clustered_before = before[chosen.clustering.rows]
    geometry, clustering = numbered_as_before(chosen, clustered_before)

    # The user's name for a cluster must not pass to one that has other members.
    if why_afresh is None:
        same_clusters = list(range(len(earlier.centers)))
    else:
        same_clusters = unchanged_clusters(clustering.fit.labels, clustering.fit.k, clustered_before)
    wording = worded_as_before(_our_wording(modeller, Fitted(geometry, clustering)), earlier.wording, same_clusters)
    return Modelled(geometry=geometry, clustering=clustering, wording=wording, why_afresh=why_afresh)


def _continued_or_fresh(
    modeller: Modeller, fresh: Fitted, earlier: Model, before: Ints, settings: Settings
) -> tuple[Fitted, WhyAfresh | None]:
    """People plan by the clusters that they know, so those stay unless there is a reason."""
    if not earlier.was_built_like(settings):
        return fresh, WhyAfresh.SETTINGS_CHANGED
    if not modeller.can_continue(earlier, before):
        return fresh, WhyAfresh.NOT_APPLICABLE

    continued = modeller.fit_on_from(earlier, before)
    fit = continued.clustering.fit
    if fit.k != len(earlier.centers):
        return fresh, WhyAfresh.CLUSTER_EMPTIED
    if fit.has_tiny_cluster and not fresh.clustering.fit.has_tiny_cluster:
        return fresh, WhyAfresh.CLUSTER_EMPTIED
    if modeller.is_clearly_better(fresh, continued):
        return fresh, WhyAfresh.CLEARLY_BETTER
    return continued, None


def spans_two_clusters(before: Ints) -> bool:
    return len(set(before.tolist()) - {-1}) >= 2
