"""The methods paragraph: what was done in this very run, as a paper would report it."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from xlclust import __version__
from xlclust.analysis import Analysis, DemandAnalysis, TableAnalysis
from xlclust.intake.table.words import Answers, Categories
from xlclust.kmeans import defaults, stability, structure
from xlclust.kmeans.fitting import search_rows
from xlclust.kmeans.indices import INDICES
from xlclust.language.phrases import counted, listed

MOST_NAMED = 12
REFERENCES = {
    "Arthur and Vassilvitskii 2007": (
        "Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful seeding. Proceedings of the "
        "18th ACM-SIAM Symposium on Discrete Algorithms, 1027–1035."
    ),
    "Hartigan and Wong 1979": (
        "Hartigan, J. A. and Wong, M. A. (1979). Algorithm AS 136: a k-means clustering algorithm. Applied "
        "Statistics 28, 100–108."
    ),
    "Hennig 2007": (
        "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics and Data "
        "Analysis 52, 258–271."
    ),
    "Lloyd 1982": (
        "Lloyd, S. P. (1982). Least squares quantization in PCM. IEEE Transactions on Information Theory 28, 129–137."
    ),
    "MacQueen 1967": (
        "MacQueen, J. (1967). Some methods for classification and analysis of multivariate observations. Proceedings "
        "of the 5th Berkeley Symposium on Mathematical Statistics and Probability 1, 281–297."
    ),
    "Mahalanobis 1936": (
        "Mahalanobis, P. C. (1936). On the generalised distance in statistics. Proceedings of the National Institute "
        "of Sciences of India 2, 49–55."
    ),
    "Rousseeuw 1987": (
        "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster "
        "analysis. Journal of Computational and Applied Mathematics 20, 53–65."
    ),
    "Schwarz 1978": "Schwarz, G. (1978). Estimating the dimension of a model. Annals of Statistics 6, 461–464.",
    "Syntetos, Boylan and Croston 2005": (
        "Syntetos, A. A., Boylan, J. E. and Croston, J. D. (2005). On the categorization of demand patterns. Journal "
        "of the Operational Research Society 56, 495–503."
    ),
}
ALGORITHMS = {
    "hartigan-wong": "k-means with the Hartigan-Wong algorithm (Hartigan and Wong 1979)",
    "lloyd": "k-means with Lloyd's algorithm (Lloyd 1982)",
    "macqueen": "k-means with MacQueen's algorithm (MacQueen 1967)",
    "medians": "k-medians with Lloyd's algorithm (Lloyd 1982)",
}
DISTANCES = {
    "euclidean": "Euclidean distance",
    "manhattan": "Manhattan distance",
    "mahalanobis": "Mahalanobis distance (Mahalanobis 1936) under the shared covariance of a Gaussian mixture",
}
SCALES = {"none": "not scaled", "center": "centred, but not scaled"}
STANDARDISED = "standardised to a mean of 0 and a standard deviation of 1"


def methods_paragraph(analysis: Analysis) -> str:
    """It ends with the works that it cites."""
    text = " ".join(_sentences(analysis))
    cited = [reference for citation, reference in REFERENCES.items() if f"({citation})" in text]
    return f"{text} References: {' '.join(cited)}" if cited else text


def _sentences(analysis: Analysis) -> Iterator[str]:
    if isinstance(analysis, DemandAnalysis):
        yield from _on_the_series(analysis)
    elif isinstance(analysis, TableAnalysis):
        yield from _on_the_rows(analysis)
    if analysis.has_clusters:
        yield from _on_the_saved_model(analysis) if analysis.is_update else _on_the_fit(analysis)
    if analysis.has_diagnostics:
        yield from _on_the_checks(analysis)
    yield f"The analysis was made with xlclust {__version__}, with seed {analysis.settings.seed}."


def _on_the_series(analysis: DemandAnalysis) -> Iterator[str]:
    settings = analysis.settings
    panel = analysis.series.panel
    yield (
        f"Demand for {counted(len(analysis.clusters), 'series')} over {counted(len(panel.period_names), panel.unit)} "
        f"was classified by the mean interval between demands (limit {settings.adi_limit:g}) and the squared "
        f"coefficient of variation of their sizes (limit {settings.cv2_limit:g}) (Syntetos, Boylan and Croston 2005)."
    )
    if analysis.has_clusters:
        yield (
            f"The {len(analysis.clustering.rows):,} series that were clustered were compared on "
            f"{listed(analysis.labels, most=len(analysis.labels))}, each on a scale that evens out its skew, "
            f"winsorised, and {SCALES.get(settings.scale, STANDARDISED)}."
        )


def _on_the_rows(analysis: TableAnalysis) -> Iterator[str]:
    table = analysis.table
    clustering = analysis.clustering
    yield (
        f"Of {counted(len(table.values), 'row')}, we clustered {len(clustering.rows):,} on "
        f"{counted(len(table.clustered), 'variable')} ({listed(table.clustered, most=MOST_NAMED)})."
    )
    codings = table.reading.codings
    if ordered := [heading for heading, coding in codings.items() if isinstance(coding, Answers)]:
        yield f"Ordered answers in words ({listed(ordered)}) were scored by their rank."
    if categorical := [heading for heading, coding in codings.items() if isinstance(coding, Categories)]:
        weighed = "" if analysis.settings.scale in SCALES else ", scaled so that each variable weighs as one"
        yield f"Categorical variables ({listed(categorical)}) were coded as indicator columns{weighed}."

    if table.missing_codes:
        yield f"Codes far outside their columns ({listed(table.missing_codes)}) were treated as missing."
    if estimated := analysis.estimated_rows:
        typical = analysis.geometry.typical_rows
        source = "cluster centre" if typical is None else f"of {len(typical)} typical rows (k-means centres)"
        yield f"Missing values in {counted(len(estimated), 'row')} were imputed from the nearest {source}."
    if skipped := len(table.skipped) - len(table.totals):
        why = "a missing value" if analysis.settings.missing == "skip" else "too few values"
        yield f"We left out {counted(skipped, 'row')} with {why}."
    if logged := list(compress(table.variables, analysis.geometry.scaling.shifts)):
        yield f"Skewed amounts ({listed(logged, most=MOST_NAMED)}) were transformed by a shifted logarithm."
    if len(clustering.isolated):
        yield f"We set aside {counted(len(clustering.isolated), 'row')} that lay far from all the others."
    if len(clustering.outliers):
        limit = f"{analysis.settings.outliers:g} robust standard deviations"
        yield f"We screened out {counted(len(clustering.outliers), 'row')} as outliers, at a limit of {limit}."
    as_saved = ", as in the saved model" if analysis.is_update else ""
    yield f"The variables were {SCALES.get(analysis.settings.scale, STANDARDISED)}{as_saved}."


def _on_the_saved_model(analysis: Analysis) -> Iterator[str]:
    held = ", unless it was on the border with its earlier cluster" if analysis.kind == "demand" else ""
    yield (
        f"Each was assigned to the nearest of the {len(analysis.numbers)} centres of a saved model, by "
        f"{DISTANCES[analysis.settings.distance]}{held}."
    )


def _on_the_fit(analysis: Analysis) -> Iterator[str]:
    settings = analysis.settings
    clustering = analysis.clustering
    search = clustering.study.search
    said = f"Clusters were found by {ALGORITHMS[search.algorithm]} on {DISTANCES[settings.distance]}"
    if settings.initial_centers:
        yield f"{said}, in one run from given centres."
    elif analysis.keeps_earlier_clusters:
        yield f"{said}, in one run from the clusters of an earlier model, whose number was kept."
    else:
        is_sampled = len(search_rows(clustering.study.x, clustering.fit.k, search.seed)) < len(clustering.study.x)
        yield (
            f"{said}, keeping the best of {counted(search.starts, 'start')} by k-means++ (Arthur and Vassilvitskii "
            f"2007){', compared on a sample,' if is_sampled else ''} and improving it by relocating single centres."
        )
        yield _on_the_number(analysis)
    yield from clustering.tidying


def _on_the_number(analysis: Analysis) -> str:
    clustering = analysis.clustering
    if not analysis.k_was_chosen:
        return f"The number of clusters, k = {clustering.k_as_fitted}, was set beforehand."
    said = f"The number of clusters, k = {clustering.k_as_fitted}, was chosen"
    if analysis.kind == "demand":
        return f"{said} automatically. {clustering.k_reason}"
    ks = clustering.study.ks
    said += f" from {ks[0]} to {ks[-1]}"
    if not analysis.settings.k and ks[-1] > defaults.KS[-1]:
        said += ", where the mean silhouette was higher than for fewer,"
    return (
        f"{said} by a weighted vote of the BIC of Gaussian mixtures (Schwarz 1978) and the "
        "Calinski-Harabasz, Dunn, Hartigan, Krzanowski-Lai and silhouette indices, among the numbers that at least "
        f"one of {len(INDICES)} validity indices supported, with regard to stability."
    )


def _on_the_checks(analysis: Analysis) -> Iterator[str]:
    clustering = analysis.clustering
    stabilities = clustering.stabilities[np.isfinite(clustering.stabilities)]
    if not len(stabilities):
        return
    lowest, highest = (f"{each:.2f}" for each in (stabilities.min(), stabilities.max()))
    span = f"{lowest} for each" if lowest == highest else f"from {lowest} to {highest}"
    yield (
        f"The mean silhouette (Rousseeuw 1987) was {clustering.silhouettes.mean():.2f}, and the clusters' mean Jaccard "
        f"stability over {stability.RESAMPLES} bootstrap samples (Hennig 2007) was {span}."
    )
    verdict = "no better than" if clustering.structure == "None" else "clearly better than"
    yield f"The data clustered {verdict} {structure.REFERENCES} simulated single clouds with the same correlations."
