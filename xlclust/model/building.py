"""From scaled rows to final clusters: settling k, fitting, and the optional tidying."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlclust.basics.arrays import Floats, Ints
from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_VARIABLES_FOR_MAHALANOBIS, check_count
from xlclust.kmeans import defaults, tidying
from xlclust.kmeans.distances import cluster_means
from xlclust.kmeans.fitting import Fit, best_fit, count_distinct_rows, fit_from
from xlclust.kmeans.looking_ahead import range_worth_searching
from xlclust.kmeans.scaling import Scaling
from xlclust.kmeans.study import Study
from xlclust.kmeans.weighted_vote import POINTS
from xlclust.kmeans.whitening import whitening_for
from xlclust.model.clustering import Clustering, search_of, study_of
from xlclust.model.holding import held_still
from xlclust.model.preparation import Preparation, redrawing
from xlclust.options.settings import Settings, setting

# The analysis' own way to a fit, from the study and the rows that it is of; and the reason in words.
Chooser = Callable[[Study, Ints], tuple[Fit, str]]


def build_clusters(
    rows: Ints, values: Floats, preparation: Preparation, settings: Settings, noun: str, choose: Chooser | None
) -> tuple[Clustering, Scaling]:
    """The rows must not be all alike. `noun` is what the user calls them. The scaling gains any whitening."""
    scaling = preparation.scaling
    members = preparation.bounds.apply(preparation.complete(values))
    x = scaling.apply(members)
    start = settings.initial_centers
    if start:
        _check_start(start, settings, x.shape[1])
    ks = range(len(start), len(start) + 1) if start else settings.k or defaults.KS
    if (distinct := count_distinct_rows(x, ks[0])) < ks[0]:
        raise InputError(
            f"{setting('initial_centers' if start else 'k')} asks for {ks[0]} clusters, but only {distinct} different "
            f"{noun} can be clustered. Choose {distinct} or fewer."
        )
    if not (start or settings.k or choose):
        ks = range_worth_searching(x, ks, settings.seed)

    if settings.distance == "mahalanobis":
        remedy = f"Set {setting('columns')} to fewer, or {setting('distance')} to euclidean."
        check_count(x.shape[1], "variables for Mahalanobis distance", MOST_VARIABLES_FOR_MAHALANOBIS, remedy)
        scaling = replace(scaling, whitening=whitening_for(x, ks, settings.seed))
        x = scaling.apply(members)

    study = study_of(x, ks, settings, redrawing(values, preparation.typical_rows, scaling, settings.seed))
    reason = "It was set by the user."
    if start:
        fit = fit_from(x, scaling.apply(np.array(start)), study.search).largest_first()
    elif choose:
        fit, reason = choose(study, rows)
    elif len(ks) == 1:
        fit = best_fit(x, ks[0], study.search)
    else:
        fit, reason = _by_the_panel(study)
    study = study.with_settled(fit)
    tidied, steps = _tidied(x, fit, settings)
    reason += f" That was {fit.k}, before the steps that the Summary's notes list." if steps else ""
    clustering = Clustering(
        rows=rows,
        x=x,
        fit=tidied,
        study=study,
        k_reason=reason,
        k_as_fitted=fit.k,
        tidying=steps,
        whitening=scaling.whitening,
    )
    return clustering, scaling


def _check_start(start: tuple[tuple[float, ...], ...], settings: Settings, variables: int) -> None:
    name = setting("initial_centers")
    if len(start[0]) != variables:
        raise InputError(f"{name} has {len(start[0])} numbers per centre, but there are {variables} variables.")
    if settings.k and len(start) not in settings.k:
        raise InputError(f"{name} has {len(start)} centres, which {setting('k')} rules out. Leave that unset.")


def _by_the_panel(study: Study) -> tuple[Fit, str]:
    panel = study.panel
    possible = [k for k in study.ks if not _is_too_fine(study.fits[k])] or study.ks[:1]
    k = panel.choice(possible, study.is_sound)
    first, *others = panel.ranked(possible)
    points = panel.points
    favourite = points.most_common(1)[0][0]
    said = f"A panel of the most reliable methods gave it {points[k]:g} of {sum(POINTS.values()):g} points"
    if k != first:
        said += f". It preferred {first} clusters, but those do not hold up when the data is resampled"
    elif points[favourite] > points[k]:
        why = "no index voted for that" if favourite in possible else "that would leave rows in clusters of their own"
        said += f". It preferred {favourite} clusters, but {why}"
    elif others and points[others[0]]:
        said += f"; next came {others[0]}, with {points[others[0]]:g}"
    return study.fits[k], f"{said}."


def _is_too_fine(fit: Fit) -> bool:
    """One odd row may have a cluster to itself. Where several do, the indices reward k for running out of rows."""
    return bool((fit.sizes == 1).sum() > 1 or fit.sizes.mean() < 2)


def continued_from(before: Ints, holding_still: bool = False) -> Chooser:
    """K-means from where the rows were: `before` holds the earlier cluster of every row of the data, or -1.

    When `holding_still`, a row then leaves its earlier cluster only if another centre is clearly nearer.
    """

    def choose(study: Study, rows: Ints) -> tuple[Fit, str]:
        known = before[rows] >= 0
        labels = np.unique(before[rows][known], return_inverse=True)[1]
        fit = fit_from(study.x, cluster_means(study.x[known], labels), study.search)
        if holding_still:
            earlier = np.full(len(rows), -1)
            earlier[known] = labels
            held = held_still(study.x, fit.centers, fit.labels, earlier, study.search.algorithm == "medians")
            fit = replace(fit, labels=held, wcss=float(((study.x - fit.centers[held]) ** 2).sum()))
        return fit, "That is the earlier model's number, since no other was clearly better."

    return choose


def _tidied(x: Floats, fit: Fit, settings: Settings) -> tuple[Fit, list[str]]:
    steps = []
    if settings.split is not None:
        fit, taken = tidying.split_loose(x, fit, settings.split, search_of(settings))
        steps += taken
    if settings.merge is not None:
        fit, taken = tidying.merge_close(x, fit, settings.merge)
        steps += taken
    if settings.dissolve is not None:  # last, since a split may leave a small cluster
        fit, taken = tidying.dissolve_small(x, fit, settings.dissolve / 100)
        steps += taken
    return fit, steps
