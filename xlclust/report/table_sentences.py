"""What only a table's Summary says."""

from itertools import compress

from xlclust.analysis import TableAnalysis
from xlclust.kmeans import defaults
from xlclust.language.phrases import counted, listed
from xlclust.options.settings import setting

STRUCTURES = {
    "Strong": "the clusters are tight, with wide gaps between them",
    "Reasonable": "the rows fall into groups that can be told apart",
    "Weak": "the rows are more than one plain cloud, but these clusters run into each other",
    "None": "no natural groups were found",
}
MOST_VARIABLES_NAMED = 4


def on_the_structure(analysis: TableAnalysis) -> str:
    if not analysis.has_diagnostics:
        return "These rows are too few to judge the clusters by. The model's own report has their structure."
    structure = analysis.clustering.structure
    return f"Structure: {structure}. That is, {STRUCTURES[structure]}."


def on_slicing(analysis: TableAnalysis) -> str:
    direction = analysis.clustering.sliced_direction
    if direction is None:
        return ""

    def named(positions: list[int]) -> str:
        return listed((analysis.table.variables[at] for at in positions), most=MOST_VARIABLES_NAMED)

    if direction.is_size:
        along = f"overall size or level: {named(direction.rising)} all rise together"
    else:
        sides = [("higher", direction.rising), ("lower", direction.falling)]
        along = f"towards {', and '.join(f'{side} {named(positions)}' for side, positions in sides if positions)}"
    return f"The clusters only slice one direction, {along}. They are grades along it, and not different kinds."


def on_the_distance(analysis: TableAnalysis) -> str:
    k = analysis.k_for_mahalanobis
    if k is None:
        return ""
    return (
        f"The groups in these rows are long or tilted, and Mahalanobis distance would fit them clearly better. Set "
        f"{setting('distance')} to mahalanobis, and {setting('k')} to {k}."
    )


def on_the_search(analysis: TableAnalysis) -> str:
    """In short. The sheet Optimal clusters has the panel's points."""
    clustering = analysis.clustering
    said = f"The report uses {clustering.fit.k} clusters"
    if not analysis.k_was_chosen:
        return f"{said}. {clustering.k_reason}"
    ks = clustering.study.ks
    said += f", chosen from {ks[0]} to {ks[-1]}."
    if not analysis.settings.k and ks[-1] > defaults.KS[-1]:
        said += f" The search went past the usual {defaults.KS[-1]}, since more clusters fitted better."
    elif clustering.fit.k == ks[-1] == clustering.study.wanted[-1]:
        beyond = "" if analysis.settings.k else ", and no larger number stood out"
        said += f" That is the most that was weighed{beyond}. To weigh more, give {setting('k')} a longer range."
    return said


def in_brief(analysis: TableAnalysis) -> list[str]:
    sizes = analysis.clustering.fit.sizes
    lines = [
        f"{number}. {name} ({counted(size, 'row')})"
        for number, name, size in zip(analysis.numbers, analysis.model.names, sizes, strict=True)
    ]
    if not analysis.has_diagnostics:
        return list(compress(lines, sizes))
    lines = [
        f"{line}: {rule.with_any_warning}" if rule.text else line
        for line, rule in zip(lines, analysis.rules, strict=True)
    ]
    return list(filter(None, [on_the_structure(analysis), *lines, on_slicing(analysis), on_the_distance(analysis)]))
