"""What changed since the last run, and whether the saved model still fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from xlclust.model.clustering import Clustering
from xlclust.model.model import Model

MOST_GROWTH_IN_SPREAD = 1.5
MOST_SHARE_MOVED = 0.25
MOST_LOSS_TO_FRESH_FIT = 1.3
MOST_SHARE_SET_ASIDE = 0.1
FEWEST_ROWS_PER_CLUSTER_TO_JUDGE = 20  # with fewer, a fresh fit is tighter by chance alone


@dataclass(frozen=True)
class Changes:
    before: Mapping[str, Any]  # each key's cluster
    now: Mapping[str, Any]
    is_a_batch: bool = False  # of rows to score, so that those which it lacks have not left

    @property
    def moved(self) -> list[str]:
        return [key for key, cluster in self.now.items() if self.before.get(key, cluster) != cluster]

    @property
    def arrived(self) -> list[str]:
        return [key for key in self.now if key not in self.before]

    @property
    def left(self) -> list[str]:
        """Nobody can be said to have left if the rows no longer have names."""
        if self.is_a_batch or not self.now:
            return []
        return [key for key in self.before if key not in self.now]

    def reason_to_rebuild(self, model: Model, clustering: Clustering) -> str:
        fit, count, settings = clustering.fit, len(clustering.x), model.settings
        if len(clustering.isolated) > MOST_SHARE_SET_ASIDE * (count + len(clustering.isolated)):
            return "many rows lie far from every centre"
        if fit.wcss / count > MOST_GROWTH_IN_SPREAD * model.spread + 1e-12:
            return "members lie much farther from their centres than when it was built"
        if (share_moved := len(self.moved) / max(len(self.now) - len(self.arrived), 1)) > MOST_SHARE_MOVED:
            return f"{share_moved:.0%} changed cluster at once"
        plainly_fitted = settings.dissolve is settings.split is settings.merge is settings.initial_centers is None
        fresh = clustering.study.fits.get(fit.k)
        comparable = plainly_fitted and count >= FEWEST_ROWS_PER_CLUSTER_TO_JUDGE * fit.k
        if fresh and comparable and fit.wcss > MOST_LOSS_TO_FRESH_FIT * fresh.wcss + 1e-9:
            return "a fresh fit gives much tighter clusters"
        return ""
