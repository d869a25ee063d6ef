"""A plain name for each cluster that is true of its members, and what to do with them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlclust.arrays import Bools, Cells, Floats, Ints

MOST = 2 / 3  # a name holds for at least this share of the members
SEASONAL_P = 0.03
FAINTEST_SEASON = 0.05  # from trough to peak, as a share of the mean
MILD_SEASON = 0.3
NOTABLE_CHANGE = 0.15
STEADY_NOISE = 0.25

ADVICE = {
    "seasonal": "Forecast with seasonal indices, and build stock ahead of the peak.",
    "mildly seasonal": "Seasonal indices will help a little.",
    "stepped up": "Forecast from the periods since the step, and find out what caused it.",
    "stepped down": "Forecast from the periods since the step, and cut stock to the new level.",
    "past its peak": "Trust recent periods only, and plan for the decline to go on.",
    "recovering": "Trust recent periods only, and check that supply can follow the recovery.",
    "growing": "Forecast with a damped trend, and review capacity and safety stock upwards.",
    "declining": "Forecast with a damped trend, run stock down, and review for phase-out.",
    "spiky": "Find the cause of the spikes and plan them as events, apart from the baseline.",
    "steady": "Automate: an average or simple smoothing will do.",
    "noisy": "Smooth over a long history, and cover the swings with safety stock.",
    "drifting": "Follow the recent level with simple smoothing, and review regularly.",
    "no clear trend": "Forecast a long average, and set safety stock by each item's XYZ class.",
    "mixed": "Use simple smoothing, and review the largest items one by one.",
}
MISTAKABLE_FOR_A_SEASON = ("stepped up", "stepped down", "past its peak", "recovering", "growing", "declining")
SHORT_HISTORY_ADVICE = (
    "Follow the recent level for now. With under two cycles of history this may be a season: check that before "
    "changing stock or capacity."
)
INTERMITTENT_ADVICE = (
    "Set stock by reorder point or make to order. If a forecast is needed, use Croston's method (SBA)."
)
SEASONAL_INTERMITTENT_ADVICE = (
    "Seasonal: it sells in the same months each year, so stock for those and not by reorder point."
)

# What a lower and a higher centre mean, to tell apart clusters that would share a name.
CONTRASTS = {
    "Seasonality": ("weaker season", "stronger season"),
    "Trend": ("lower trend", "higher trend"),
    "Mean": ("lower volume", "higher volume"),
    "Variance": ("smaller swings", "larger swings"),
    "Auto Correlation": ("choppier", "smoother"),
    "Lumpiness": ("more even spread", "less even spread"),
    "Level Shift": ("smaller steps", "larger steps"),
    "Variance Change": ("more constant spread", "more changing spread"),
    "Crossing Points": ("slower swings", "quicker swings"),
    "Linearity": ("lower trend", "higher trend"),
    "Curvature": ("bending further down", "bending further up"),
    "Peak": ("lower peak", "higher peak"),
    "Trough": ("deeper trough", "shallower trough"),
    "Entropy": ("more regular", "less regular"),
    "Spikiness": ("steadier", "noisier"),
    "Flat Spots": ("shorter flat runs", "longer flat runs"),
}
TREND_CONTRASTS = {"growing": ("more slowly", "faster"), "declining": ("faster", "more slowly")}
EASILY_SEEN = ("Trend", "Linearity", "Seasonality", "Mean")
MOST_CONTRASTS = 2


@dataclass(frozen=True)
class Description:
    name: str
    advice: str


def is_seasonal(traits: Mapping[str, Floats]) -> Bools:
    return (traits["season p"] < SEASONAL_P) & (traits["season size"] >= FAINTEST_SEASON)


def _behaviours(traits: Mapping[str, Floats]) -> list[dict[str, Bools]]:
    """For each series, what can be said of it. A name takes the first that holds from each group."""
    stepped = (traits["step"] > 0.35) & (np.abs(traits["step size"]) > NOTABLE_CHANGE)
    bent = np.abs(traits["bend"]) > np.maximum(0.35, np.abs(traits["slope"]))
    return [
        {"seasonal": is_seasonal(traits)},
        {
            "stepped up": stepped & (traits["step size"] > 0),
            "stepped down": stepped & (traits["step size"] < 0),
            "past its peak": bent & (traits["bend"] < 0),
            "recovering": bent & (traits["bend"] > 0),
            "growing": (traits["change"] > NOTABLE_CHANGE) & (traits["slope"] > 0.2),
            "declining": (traits["change"] < -NOTABLE_CHANGE) & (traits["slope"] < -0.2),
        },
        {"spiky": (traits["spikes"] > 0.15) & ~is_seasonal(traits)},
    ]


def _plain_behaviour(traits: Mapping[str, Floats]) -> str:
    """For a cluster with no shared season, trend or spikes."""
    level = np.hypot(traits["slope"], traits["bend"]) < 0.45
    calm = traits["noise"] < STEADY_NOISE
    small_moves = level | (np.abs(traits["change"]) < NOTABLE_CHANGE)
    options = {"steady": small_moves & calm, "noisy": ~calm, "drifting": ~level, "no clear trend": small_moves}
    return next((word for word, holds in options.items() if holds.mean() >= MOST), "mixed")


def _shared_peak(peaks: Cells, seasons: list[str]) -> str:
    """`peaks` holds each member's peak, or None where it has no season."""
    counts = Counter(peak for peak in peaks if peak is not None)
    if counts and counts.most_common(1)[0][1] >= MOST * len(peaks):
        return f"{counts.most_common(1)[0][0]} peak"
    reach = len(seasons) // 12
    near = [
        sum(counts[seasons[(at + step) % len(seasons)]] for step in range(-reach, reach + 1))
        for at in range(len(seasons))
    ]
    best = max(range(len(seasons)), key=lambda at: (near[at], counts[seasons[at]]))
    return f"peak around {seasons[best]}" if near[best] >= MOST * len(peaks) else "various peaks"


def _describe(traits: Mapping[str, Floats], peaks: Cells, seasons: list[str]) -> tuple[list[str], str]:
    found = [
        next((word for word, holds in group.items() if holds.mean() >= MOST), None) for group in _behaviours(traits)
    ]
    seasonal, *others = found
    behaviours = [word for word in others if word]
    size = np.nanmedian(traits["season size"]) if seasonal else 0
    # What a planner sees first in the chart comes first in the name.
    if size >= max(MILD_SEASON, np.median(np.abs(traits["change"])) / 2):
        behaviours = [
            "seasonal",
            *behaviours,
            *(["noisy"] if (traits["noise"] > 2 * STEADY_NOISE).mean() >= MOST else []),
        ]
        words = ["seasonal", _shared_peak(peaks, seasons), *behaviours[1:]]
    else:
        behaviours = behaviours or [_plain_behaviour(traits)]
        if seasonal:
            behaviours.append("seasonal" if size >= MILD_SEASON else "mildly seasonal")
        words = [word for word in behaviours if word != "mixed"] or behaviours
    if len(seasons) > 1 and np.isnan(traits["season p"]).mean() > 0.5 and behaviours[0] in MISTAKABLE_FOR_A_SEASON:
        return words, SHORT_HISTORY_ADVICE
    first, *further = (ADVICE[word] for word in behaviours)
    return words, " ".join([first, *(advice.replace("Forecast with", "Add") for advice in further)])


def _tell_apart(words: list[list[str]], clusters: list[int], centers: Mapping[str, Floats], depth: int = 0) -> None:
    """Add to the clusters' words the contrast across the widest gap between their centres."""
    if len(clusters) < 2:
        return
    if depth == MOST_CONTRASTS or not centers:
        for number, cluster in enumerate(clusters, 1):
            words[cluster].append(f"type {number}")
        return
    feature = max(
        centers, key=lambda name: np.diff(np.sort(centers[name][clusters])).max() * (1 + (name in EASILY_SEEN))
    )
    ordered = sorted(clusters, key=lambda cluster: centers[feature][cluster])
    cut = int(np.diff(centers[feature][ordered]).argmax()) + 1
    others = {name: values for name, values in centers.items() if CONTRASTS[name] != CONTRASTS[feature]}
    trend = next(
        (word for word in words[clusters[0]] if word in TREND_CONTRASTS and CONTRASTS[feature] == CONTRASTS["Trend"]),
        None,
    )
    for position, side in enumerate((ordered[:cut], ordered[cut:])):
        for cluster in side:
            if trend:
                words[cluster][words[cluster].index(trend)] += f" {TREND_CONTRASTS[trend][position]}"
            else:
                words[cluster].append(CONTRASTS[feature][position])
        _tell_apart(words, side, others, depth + 1)


def describe_clusters(
    labels: Ints, traits: Mapping[str, Floats], peaks: Cells, seasons: list[str], centers: Mapping[str, Floats]
) -> list[Description]:
    """`seasons` names one cycle in order; `centers` holds each feature's scaled centres."""
    members = [labels == cluster for cluster in range(labels.max() + 1)]
    described = [
        _describe({name: values[rows] for name, values in traits.items()}, peaks[rows], seasons) for rows in members
    ]
    words = [list(found) for found, _ in described]
    for shared in {tuple(found) for found in words}:
        _tell_apart(words, [cluster for cluster, (found, _) in enumerate(described) if tuple(found) == shared], centers)
    names = [", ".join(found) for found in words]
    return [Description(name[0].upper() + name[1:], advice) for name, (_, advice) in zip(names, described, strict=True)]
