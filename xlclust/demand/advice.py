"""What a cluster's behaviour asks of the planner, whatever the forecast method."""

from collections.abc import Mapping

MAY_BE_A_SEASON = "With so little history this may be a season: check that before changing stock."
ADVICE = {
    "mostly ended": "Confirm which items have ended, and clear what is left of them.",
    "season": "Buy ahead of each item's own peak.",
    "stepped up": "Find out what caused the step.",
    "stepped down": "Find out what caused the step.",
    "rising lately": MAY_BE_A_SEASON,
    "falling lately": MAY_BE_A_SEASON,
    "spiky": "Find the cause of the spikes, and plan them as events.",
    "sudden dips": "Check whether the dips were stock-outs.",
    "erratic": "Rely on safety stock more than on the forecast.",
    "noisy": "Rely on safety stock more than on the forecast.",
    "steady": "Automate, and review by exception.",
    "wandering": "Review often, since the level drifts.",
}
BY_ITEM = "For stock, follow each item's Outlook."


def advice_for(words: Mapping[str, str]) -> str:
    said = [ADVICE[key] for aspect, phrase in words.items() for key in (aspect, phrase) if key in ADVICE]
    return (
        " ".join([*said[:1], BY_ITEM] if {"now", "past"} & set(words) and "steady" not in words.values() else said[:2])
        or BY_ITEM
    )


INTERMITTENT_ADVICE = (
    "Set stock by reorder point or make to order. If a forecast is needed, use Croston's method (SBA)."
)
SEASONAL_INTERMITTENT_ADVICE = (
    "Seasonal: it sells in the same months each year, so stock for those and not by reorder point."
)
