"""The Summary's headline, sentences and facts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from xlclust import __version__
from xlclust.analysis import Analysis, TableAnalysis
from xlclust.analysis.accuracy import run_of_like_biases
from xlclust.analysis.assortment import Assortment
from xlclust.analysis.attributes import explaining
from xlclust.analysis.coarser import what_would_serve
from xlclust.analysis.demand import OTHER_GROUPS, DemandAnalysis
from xlclust.basics.arrays import Cells, Ints
from xlclust.demand.features import FEATURES
from xlclust.kmeans.distances import APART, DISTINCT
from xlclust.kmeans.stability import STABLE
from xlclust.language.phrases import counted, listed, quoted
from xlclust.model.changes import Changes
from xlclust.model.clustering import Clustering
from xlclust.model.model import Model
from xlclust.model.policies import METHOD
from xlclust.report import table_sentences

# Shares of the differences between items: Cohen's large and medium effects, rounded.
GOOD_GUIDE = 0.25
ROUGH_GUIDE = 0.1
MOST_SPECIAL_DAYS = 10
CLOSED = -0.97
LEAST_EXTRA_ERROR = 0.005  # less would be shown as 0%
FEWEST_RUNS_ERRING = 3
ONE_CLOUD = "The {noun} form one cloud with no natural divisions, so the groups are only a convenient slicing of it."
SEPARATIONS = (
    ("shades into a neighbour, with many {noun} between them", "shade into their neighbours, with many {noun} between"),
    ("overlaps a little, with some {noun} on its border", "overlap a little, with some {noun} on the borders"),
    ("is well separated", "are well separated"),
)


def headline(analysis: Analysis) -> str:
    count = len(analysis.clusters)
    if not analysis.has_clusters:
        return f"{counted(count, 'series')} classified, but not clustered"
    clusters = counted(int(np.count_nonzero(analysis.clustering.fit.sizes)), "cluster")
    if isinstance(analysis, DemandAnalysis):
        others = {group: rows.sum() for group, rows in analysis.groups.items() if group in OTHER_GROUPS}
        parts = [f"{count - sum(others.values()):,} in {clusters}", *(f"{n:,} {g}".lower() for g, n in others.items())]
        return f"{counted(count, 'series')}: {listed(parts)}"
    used = len(analysis.clustering.rows)
    return f"{counted(used, 'row')} in {clusters}" + (f", and {count - used:,} left out" if used < count else "")


def sentences(analysis: Analysis) -> list[str]:
    if isinstance(analysis, TableAnalysis):
        return _of_a_table(analysis)
    assert isinstance(analysis, DemandAnalysis)
    method = (
        [_on_the_features(analysis), on_the_number(analysis.clustering), *_on_quality(analysis)]
        if analysis.has_clusters
        else []
    )
    return [*news(analysis), *method]


def _of_a_table(analysis: TableAnalysis) -> list[str]:
    """The verdict on the structure comes first."""
    table = analysis.table
    said = [table_sentences.on_the_structure(analysis), *_on_the_update(analysis, "row")]
    if analysis.has_diagnostics:
        clustering = analysis.clustering
        others = {name: cells for name, cells in table.columns.items() if name not in table.clustered}
        said += [
            table_sentences.on_slicing(analysis),
            *_on_quality(analysis),
            table_sentences.on_the_distance(analysis),
            *_on_an_attribute(others, clustering.rows, clustering.fit.labels, "cluster", "rows"),
            table_sentences.on_the_search(analysis),
        ]
    said += [f"The rows were compared on {listed(table.clustered, most=12)}.", *analysis.preparation]
    return list(filter(None, said))


def news(analysis: DemandAnalysis) -> list[str]:
    """What a manager needs, the main finding first."""
    series = analysis.series
    attention = analysis.attention
    said = [
        _on_the_totals(analysis),
        _on_the_unreadable(series),
        series.panel.on_the_last_period,
        _on_the_last_plan(analysis),
        analysis.applied_policies.summary,
        *_on_chosen_methods(analysis),
        attention.range_wide_move,
        attention.in_common,
        _on_special_days(analysis),
    ]
    said += _on_the_update(analysis, "series")
    if not analysis.has_clusters:
        said.insert(0, f"There are no clusters, because {analysis.why_no_clusters}. Each series still has its plan.")
        said.insert(2, what_would_serve(series))
    else:
        said += [_on_what_they_foretell(analysis), _on_what_all_share(analysis)]
        said += _on_an_attribute(series.columns, analysis.clustering.rows, analysis.clustering.fit.labels, "cluster")
    profiles = analysis.plan.past.seasons.profile_of
    said += _on_an_attribute(series.columns, np.flatnonzero(profiles >= 0), profiles[profiles >= 0], "season profile")
    seasonal = int(series.seasonal_intermittent.sum())
    if seasonal:
        said.append(
            f"Of the intermittent series, {seasonal:,} {'sells' if seasonal == 1 else 'sell'} in the same months each "
            "year and should be planned by season: filter on Seasonal to find them."
        )
    return list(filter(None, said))


def _on_chosen_methods(analysis: DemandAnalysis) -> list[str]:
    """The price of each policy's method, where it did worse than the default."""
    said = []
    for policy, items in analysis.applied_policies.deciding(METHOD):
        errors = analysis.plan.against_the_default(items)
        if errors is None or errors.chosen <= errors.default * (1 + LEAST_EXTRA_ERROR):
            continue
        by_how_much = f"{errors.chosen / errors.default - 1:.0%} " if errors.default >= LEAST_EXTRA_ERROR else ""
        said.append(
            f"{policy.choices[METHOD]}, your method for {analysis.applied_policies.title(policy)}, missed by "
            f"{by_how_much}more than the default in the backtest: a scaled error of {errors.chosen:.2f} against "
            f"{errors.default:.2f}, on {counted(errors.series, 'series')}."
        )
    return said


def _on_the_totals(analysis: DemandAnalysis) -> str:
    def against(change: float) -> str:
        if abs(change) < 0.005:  # it would be shown as 0%
            return "level with"
        direction = "up" if change > 0 else "down"
        return f"{abs(change):.0%} {direction} on"

    series = analysis.series
    count = len(analysis.attention.rows)
    last_period = series.panel.period_names[-1]
    totals = analysis.totals(np.ones(len(series.order), dtype=bool))
    if np.isnan(totals.last_year):
        said = f"Demand up to {last_period} was {series.volumes.sum():,.0f}."
    else:
        change = f", {against(totals.change)} the year before" if np.isfinite(totals.change) else ""
        said = f"Demand in the year to {last_period} was {totals.last_year:,.0f}{change}."
    if np.isfinite(totals.outlook):
        said += f" Next year's forecast is {against(totals.outlook)} that"
        said += "." if np.isfinite(totals.change) else ", but so short a history cannot tell a trend from a season."
    said += f" {counted(count, 'item') if count else 'No item'} {'need' if count > 1 else 'needs'} attention"
    new = analysis.attention.new
    return f"{said}." if new == count else f"{said}, {new or 'none'} of them for the first time."


def _on_the_last_plan(analysis: DemandAnalysis) -> str:
    accuracy = analysis.accuracy
    if accuracy is None or np.isnan(accuracy.score().bias):
        return ""
    score = accuracy.score()
    first, *later = accuracy.periods
    when = f"{first} to {later[-1]}" if later else first
    in_total = "right" if abs(score.bias) < 0.005 else _too(score.bias)
    said = (
        f"The last plan for {when} was {in_total} in total. Item by item it missed by {score.error:.0%}, where "
        f"repeating the {analysis.series.panel.unit} before would have missed by {score.naive_error:.0%}."
    )
    run = run_of_like_biases(analysis.biases)
    if len(run) >= FEWEST_RUNS_ERRING:
        said += f" It has now erred the same way {len(run)} times running, on average {_too(float(np.mean(run)))}."
    return said


def _too(bias: float) -> str:
    return f"{abs(bias):.0%} too {'high' if bias > 0 else 'low'}"


def _on_special_days(analysis: DemandAnalysis) -> str:
    strongest: dict[str, float] = {}
    for day in sorted(
        analysis.plan.past.date_factors.special_days, key=lambda day: -abs(np.log(max(1 + day.effect, 0.05)))
    ):
        strongest.setdefault(day.name, day.effect)
    days = [f"{name} ({'closed' if effect < CLOSED else f'{effect:+.0%}'})" for name, effect in strongest.items()]
    return f"The plan allows for these effects of the calendar: {listed(days, most=MOST_SPECIAL_DAYS)}." if days else ""


def _on_the_unreadable(series: Assortment) -> str:
    count = int(series.unreadable.sum())
    if not count:
        return ""
    has, its = ("has", "its") if count == 1 else ("have", "their")
    said = f"{quoted(series.names[series.unreadable], most=3)} {has} a cell that cannot be read, and so no forecast."
    lacking = series.names[np.isnan(series.last_year)]
    if len(lacking) and len(series.panel.period_names) >= series.year:
        return f"{said} The year's total lacks {quoted(lacking, most=3)}."
    return f"{said} The total includes {its} demand."


def _on_an_attribute(
    columns: Mapping[str, Cells], rows: Ints, labels: Ints, group: str, noun: str = "series"
) -> list[str]:
    found = explaining(columns, rows, labels)
    if not found:
        return []
    name, gives_the_group, hits, count = found
    usual = f"are in the usual {group} for their {name}" if gives_the_group else f"have their {group}'s usual {name}"
    return [f'Your column "{name}" explains the {group}s: {hits:,} of {count:,} {noun} {usual}.']


def _on_what_they_foretell(analysis: DemandAnalysis) -> str:
    continuum = analysis.modeller.choice.continuum
    foretold = continuum.foretold_by(analysis.geometry)
    if foretold is None or continuum.hindsight is None:
        return "There is too little history, or too few series, to test what the clusters foretell."
    best_first = sorted(foretold.shares.items(), key=lambda pair: -pair[1])
    guides = [f"{_guide(share)} to its {outcome} ({share:.0%})" for outcome, share in best_first]
    ahead = counted(continuum.hindsight.periods_ahead, analysis.series.panel.unit)
    said = (
        f"Tried on earlier periods, an item's cluster was {listed(guides)} over the next {ahead}. "
        "100% would account for every difference between items."
    )
    if continuum.hindsight.season_was_seen:
        said += " Season and noise had to be measured on the whole history, which flatters this."
    return said


def _guide(share: float) -> str:
    if share >= GOOD_GUIDE:
        return "a good guide"
    return "a rough guide" if share >= ROUGH_GUIDE else "no guide"


def _on_what_all_share(analysis: DemandAnalysis) -> str:
    shared = analysis.words.true_of_all
    return f"True of every cluster, and so in no name: {'; '.join(shared)}." if shared else ""


def _on_the_features(analysis: DemandAnalysis) -> str:
    if analysis.keeps_earlier_clusters:
        why = "those of the saved model"
    elif analysis.settings.features:
        why = "as the user chose"
    elif analysis.is_a_continuum:
        why = "the range has no natural groups, so it was cut along the features that best foretold later periods"
    else:
        why = "the features that divide this range best"
    features = [
        name if label == name or not analysis.is_a_continuum else f"{name} (as {label.lower()})"
        for name, label in zip(analysis.model.variables, analysis.labels, strict=True)
    ]
    return f"The series were compared on {listed(features, most=len(FEATURES))}: {why}."


def _is_mostly_new(analysis: Analysis, changes: Changes) -> bool:
    return analysis.kind == "demand" and bool(changes.before) and 2 * len(changes.arrived) > len(changes.now)


def _on_the_update(analysis: Analysis, noun: str) -> list[str]:
    changes = analysis.changes
    if not changes:
        return []
    moved = counted(len(changes.moved), noun)
    arrived = len(changes.arrived)
    left = len(changes.left)
    counts = f" Since the last run {moved} moved, {arrived:,} arrived and {left:,} left."
    mostly_new = _is_mostly_new(analysis, changes)
    if mostly_new:
        counts += " Most series are new to the model, and so have no overrides: check that the keys are as before."
    if changes.is_a_batch:
        counts = f" {counted(arrived, 'new row')} came to be put in its clusters."
        if seen := len(changes.now) - arrived:
            counts += f" Of the {seen:,} that it had seen before, {len(changes.moved):,} moved."
    if not (changes.before and changes.now):  # rows without names cannot be followed
        counts = ""
    if analysis.is_rebuild and analysis.earlier:
        return [f"The model was rebuilt. {_on_the_rebuild(analysis, analysis.earlier)}{counts}"]
    reason = analysis.reason_to_rebuild
    all_well = "" if mostly_new or not analysis.has_diagnostics else " The model still fits."
    verdict = f" The model no longer fits, and should be rebuilt: {reason}." if reason else all_well
    return [f"This is an update on the saved model.{counts}{verdict}"]


def _on_the_rebuild(analysis: Analysis, earlier: Model) -> str:
    what = "features" if analysis.kind == "demand" else "columns"
    if analysis.why_afresh is None:
        return f"It kept the earlier {what}, number of clusters, numbers and colours, since nothing was clearly better."
    same = set(earlier.variables) == set(analysis.model.variables)
    return (
        f"{analysis.why_afresh.value}, so it has {len(analysis.numbers)} clusters in place of the earlier "
        f"{len(earlier.centers)}, on {'the same' if same else 'other'} {what}. "
        "Each has the number and colour of the one that it overlaps most."
    )


def on_the_number(clustering: Clustering) -> str:
    said = f"The report uses {clustering.fit.k} clusters. {clustering.k_reason}"
    tally = clustering.study.vote.tally
    if not tally:
        return f"{said} No index could vote."
    (winner, votes), *others = tally
    runner_up = ""
    if others:
        second, its_votes = others[0]
        runner_up = f", and their runner-up is {second}, with {its_votes}"
    return f"{said} The consensus of the indices is {winner} clusters, with {counted(votes, 'vote')}{runner_up}."


def _on_separation(analysis: Analysis) -> str:
    """Cluster by cluster, from the gap to its closest neighbour."""
    clustering = analysis.clustering
    if clustering.structure == "None":
        return ONE_CLOUD.format(noun=analysis.noun)
    numbers = analysis.numbers[clustering.fit.sizes > 0]
    kinds = np.searchsorted((DISTINCT, APART), clustering.separations, "right")
    said = []
    for kind, (one, several) in reversed(list(enumerate(SEPARATIONS))):
        which = numbers[kinds == kind]
        if not len(which):
            continue
        noun = "Clusters" if len(which) > 1 else "Cluster"
        subject = "The clusters" if len(which) == len(numbers) else f"{noun} {listed(which, most=12)}"
        predicate = several if len(which) > 1 else one
        said.append(f"{subject} {predicate.format(noun=analysis.noun)}.")
    return " ".join(said)


def _on_quality(analysis: Analysis) -> list[str]:
    clustering = analysis.clustering
    explained = f"They explain {max(clustering.explained, 0):.0%} of the variation in what was clustered."
    said = [f"{_on_separation(analysis)} {explained}"]
    shaky = analysis.numbers[clustering.stabilities < STABLE]
    if len(shaky):
        which = f"Clusters {listed(shaky)} change" if len(shaky) > 1 else f"Cluster {shaky[0]} changes"
        said.append(f"{which} noticeably when the data is resampled, so do not lean on the exact members.")
    return said


def facts(analysis: Analysis) -> dict[str, Any]:
    count = len(analysis.clusters)
    clustering = analysis.clustering if analysis.has_clusters else None
    used = len(clustering.rows) if clustering else 0
    of_a_table = {}
    if isinstance(analysis, TableAnalysis):
        of_a_table = {"Rows set aside": len(analysis.set_aside), "Rows estimated": len(analysis.estimated_rows)}
    stated = {
        "Input": analysis.source.description,
        **(_demand_facts(analysis) if isinstance(analysis, DemandAnalysis) else {}),
        "Variables": len(analysis.model.headings) if clustering else 0,
        "Rows": count,
        "Rows skipped": count - used - of_a_table.get("Rows set aside", 0),
        **of_a_table,
        "Observations used": used,
        "Clusters": clustering.fit.k if clustering else 0,
        "Structure": analysis.clustering.structure if analysis.has_diagnostics else None,
        "Version": __version__,
    }
    if clustering and analysis.is_update and analysis.changes:
        is_untested = _is_mostly_new(analysis, analysis.changes) or not analysis.has_diagnostics
        passed = "Not tested" if is_untested else "Yes"
        stated["Model still fits"] = "No" if analysis.reason_to_rebuild else passed
    return stated


def _demand_facts(analysis: DemandAnalysis) -> dict[str, Any]:
    panel = analysis.series.panel
    return {
        "Series": len(analysis.clusters),
        "Periods read": panel.periods_read,
        "Periods used": len(panel.period_names),
        "Total quantity read": panel.total_read,
        "Lines read": panel.rows,
        **panel.facts,
        "ABC by": "volume" if panel.series.prices is None else "value",
        "Model": "User-defined" if analysis.settings.features else "Automatic",
    }


def shown_settings(analysis: Analysis) -> dict[str, Any]:
    as_of = {"As of": analysis.settings.last_day.isoformat()} if isinstance(analysis, DemandAnalysis) else {}
    return analysis.settings.shown(analysis.kind) | as_of
