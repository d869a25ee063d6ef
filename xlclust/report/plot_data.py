"""What the cluster plot shows, kept light at any size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlclust.analysis import Analysis, DemandAnalysis
from xlclust.basics.arrays import Floats, Ints
from xlclust.demand.habits import HABITS
from xlclust.runtime.sampling import sample_rows

MOST_POINTS = 1_500
FEWEST_POINTS_PER_CLUSTER = 10
# An axis is logarithmic if its largest value is this many times its least, and its median. Set by judgement.
WIDE_RANGE = 1000
LONG_TAIL = 20


@dataclass(frozen=True)
class PlotAxis:
    title: str
    values: Floats  # one for each clustered item
    is_share: bool = False
    doubling_from: float | None = None  # where the axis begins, if each step along it is a doubling


def plotted_rows(analysis: Analysis, most: int = MOST_POINTS) -> Ints:
    """A seeded sample in order of cluster, in which no cluster goes missing."""
    labels = analysis.clustering.fit.labels
    seed = analysis.settings.seed
    share = min(1, most / len(labels))
    plotted = []
    for cluster in np.unique(labels):
        members = np.flatnonzero(labels == cluster)
        size = max(round(share * len(members)), FEWEST_POINTS_PER_CLUSTER)
        plotted.append(members[sample_rows(len(members), size, seed)])
    return np.concatenate(plotted)


def plot_axes(analysis: Analysis) -> list[PlotAxis]:
    """The horizontal and the vertical, in the space that was clustered."""
    count = len(analysis.model.variables)
    if count > 2:
        return _principal_components(analysis)
    if isinstance(analysis, DemandAnalysis):
        noise_first = sorted(range(count), key=lambda column: analysis.model.variables[column] != "Variance")
        axes = [_feature_axis(analysis, column) for column in noise_first]
        if count == 1:
            means = analysis.series.histories.means[analysis.clustering.rows]
            axes.append(PlotAxis("Average demand", means))
        return axes
    axes = [PlotAxis(name, values) for name, values in zip(analysis.labels, analysis.values.T, strict=True)]
    if count == 1:
        axes.append(PlotAxis("Cluster number", analysis.clustering.fit.labels + 1.0))
    return axes


def _feature_axis(analysis: DemandAnalysis, column: int) -> PlotAxis:
    feature = analysis.model.variables[column]
    label = analysis.labels[column]
    if not (analysis.is_a_continuum and feature in HABITS):
        x = analysis.clustering.by_column[:, column]
        return PlotAxis(f"{label}, in standard deviations from the average", (x - x.mean()) / (x.std() or 1))

    habit = HABITS[feature]
    values = habit.unscale(analysis.model.scaling.undo(analysis.clustering.x)[:, column])
    if habit.least is None:
        return PlotAxis(label, values, is_share=True)
    if values.min() <= habit.least * (1 + 1e-6):
        label += f" (under {habit.least:.0%} is drawn as {habit.least:.0%})"
    # One step below the least value, so that no point lies on the frame.
    doublings = np.ceil(np.log2(values.min() / habit.least) - 1e-6) - 1
    return PlotAxis(label, values, is_share=True, doubling_from=float(habit.least * 2**doublings))


def _principal_components(analysis: Analysis) -> list[PlotAxis]:
    """The scores: the centred (n, p) rows times the (p, 2) loadings."""
    x = analysis.clustering.x
    loadings, (first, second) = analysis.clustering.principal_components
    scores = (x - x.mean(axis=0)) @ loadings
    if isinstance(analysis, DemandAnalysis):
        titles = [_in_words(each, analysis.labels) for each in loadings.T]
    else:
        titles = [f"Principal component 1 ({first:.0%} of the variance)", f"Principal component 2 ({second:.0%})"]
    return [PlotAxis(title, values) for title, values in zip(titles, scores.T, strict=True)]


def _in_words(loadings: Floats, labels: Sequence[str]) -> str:
    """What chiefly rises along a component, such as "Higher Trend, lower Seasonality"."""
    heaviest = np.argsort(-np.abs(loadings), kind="stable")[:2]
    named = [at for at in heaviest if abs(loadings[at]) >= np.abs(loadings).max() / 2]
    title = ", ".join(f"{'higher' if loadings[at] > 0 else 'lower'} {labels[at]}" for at in named)
    return f"Chiefly {title}"


def spans_magnitudes(values: Floats) -> bool:
    least = np.nanmin(values)
    most = np.nanmax(values)
    return bool(least > 0 and most > WIDE_RANGE * least and most > LONG_TAIL * np.nanmedian(values))
