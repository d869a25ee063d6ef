"""Compares the latest periods, the span, with what was expected of them before they began.

A series is notable if its gap is more than its noise, lasted through the span, and is large. The method is our own.
The constants were set by judgement; the Attention section of docs/benchmarks.md measures what they find.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlclust.basics.arrays import Bools, Floats
from xlclust.forecast.backtest import FEWEST_TRAINING_PERIODS
from xlclust.forecast.cleaning import LEAST_SEASON, quantiles
from xlclust.forecast.companions import accompanied
from xlclust.forecast.methods import blend
from xlclust.forecast.past import Past
from xlclust.forecast.stock import Risks

TINY = 1e-300  # keeps a divisor, or the argument of a logarithm, from zero

# A move of the whole range.
FEWEST_SERIES = 8
COMMON_MOVE = 0.1  # the least that is reported, as a share of the forecast
COMMON_SHARE = 0.75  # of the series must have gone that way
LEAST_SHARE_OF_LEVEL = 0.2  # a series that is forecast lower is out of season, and says little about the range

# More than noise.
DEVIATIONS = 3.5
LEAST_NOISE = 0.01  # as a share of the forecast, so that a constant series may move a little
NORMAL_MEDIAN_DEVIATION = 0.675  # the median of |z| for a standard normal z
RARE = 0.001  # the tail probability for a slow mover
FEWEST_UNITS = 5  # by which a slow mover must miss

# A series' own record.
BEYOND_THE_RECORD = 1.3  # the margin, as a factor, around its usual levels; squared, around its extremes
OFTEN = 0.03  # the tail at each end of its usual levels
CUSTOMARY_SWING = 1.7  # a change between periods by this factor looks like a promotion

# Lasting and large.
LASTING_SHARE = 0.75  # of the span's periods must show the gap
SHARE_OF_THE_MEAN_GAP = 0.3  # a period shows the gap if it has so much of it
FACTOR_IN_ONE_PERIOD = 1.5
FACTOR_IF_LASTING = 1.3
FACTOR_OF_A_TURN = 1.15
CLEAR_DRIFT = 0.8  # the clarity of a trend that a series can be said to turn against
LEAST_SHARE_OF_FORECAST = 0.05
TRIFLING_SHARE = 0.02  # of what the median series sells in a period
LEAST_GAP_IN_UNITS = 3
MOST_TIMES_THE_RECORD = 1.5
YEARS_THAT_AN_END_IS_NEWS = 1.5  # since the last sale of a series with a pattern


@dataclass(frozen=True)
class Surprises:
    """Over the last so many `periods`. Each array has a value for each series."""

    periods: int
    expected: Floats  # in total, allowing for any common move
    actual: Floats  # in total
    notable: Bools
    turned: Bools  # against its earlier trend, and by degrees
    common_move: float  # of the whole range, as a share of the forecast; 0 unless it is plain


@dataclass(frozen=True)
class RangeMove:
    factor: float  # the median over the series of actual / forecast
    is_plain: bool  # large, widespread and lasting enough to tell the user

    @property
    def reported_factor(self) -> float:
        return self.factor if self.is_plain else 1


@dataclass(frozen=True)
class Precedents:
    """How the span compares with each series' last two years."""

    swinging: Bools  # a tenth of its changes between periods look like promotions
    customary: Bools  # a quarter do, and it has often been about where it is now
    unheard_of: Bools  # it has never been near where it is now


def surprises(past: Past, demand: Floats) -> Surprises:
    """Judge the periods of `demand` (series by periods) that come after `past`, by the Blend forecast made there."""
    periods = demand.shape[1] - past.periods
    latest = demand[:, -periods:]
    actual = latest.sum(axis=1)
    own_forecasts = blend(past, periods)
    risks = Risks.of(past, own_forecasts, leads=np.full(len(demand), float(periods)))

    # What the whole range did is no one item's news. It is always allowed for, but shown only where it is plain.
    regular = _regular_sellers(past, risks, periods)
    move = _range_move(latest[regular], own_forecasts[regular])
    forecasts = move.factor * own_forecasts
    shown = move.reported_factor * risks.expected

    # Is the gap more than noise? Most series are judged by their forecast errors and their own record.
    precedents = _precedents(past, latest / max(move.factor, 1e-9))
    far_off = np.abs(_standard_scores(actual, move.factor, risks, regular)) > DEVIATIONS
    unusual = (far_off & ~precedents.customary) | precedents.unheard_of

    # A series that shares its promotions is instead expected to do as its companions did.
    shared = accompanied(demand, precedents.swinging & ~risks.slow, periods)
    forecasts[shared.rows] = shared.expected
    shown[shared.rows] = shared.expected.sum(axis=1)
    unusual[shared.rows] = shared.alone

    # A slow mover is instead judged by the distribution of its counts.
    expected = np.maximum(forecasts.sum(axis=1), TINY)
    unusual[risks.slow] = _is_rare_count(risks.of_cases(risks.slow), actual[risks.slow], expected[risks.slow])

    departures = latest - forecasts
    departures[shared.rows] /= forecasts[shared.rows]  # or one promotion would outweigh the other periods
    ratios = np.minimum(actual, 1e9 * expected) / expected  # capped, so that a forecast of zero cannot overflow
    turned = _turned(past, departures, ratios)

    old_enough = past.ages >= FEWEST_TRAINING_PERIODS
    notable = old_enough & unusual & _lasted(departures) & _is_large(ratios, turned, periods)
    # Where nearly everything stopped at once, `expected` is almost nothing, and a few units would be a large ratio.
    notable &= np.abs(actual - expected) > LEAST_SHARE_OF_FORECAST * risks.expected
    # The figures that the user sees must point the way that the series was judged to have gone.
    notable &= (actual - shown) * (ratios - 1) > 0
    notable &= _matters(demand, actual, shown, periods)
    return Surprises(
        periods=periods,
        expected=shown,
        actual=actual,
        notable=notable,
        turned=turned,
        common_move=move.reported_factor - 1,
    )


def with_missed_sales(span: Surprises, now: Past) -> Surprises:
    """A series with a pattern that has stopped is notable in any span in which it was due to sell."""
    lapses = now.lapses
    due = lapses.levels * now.calendar(now.periods - span.periods, span.periods).sum(axis=1)
    is_news = lapses.stopped | (lapses.idle < YEARS_THAT_AN_END_IS_NEWS * now.rhythm.year)
    missed = is_news & (lapses.idle >= span.periods) & _matters(now.demand, span.actual, due, span.periods)
    return replace(span, expected=np.where(missed, due, span.expected), notable=span.notable | missed)


def _matters(demand: Floats, actual: Floats, expected: Floats, periods: int) -> Bools:
    """The gap is more than a trifle, and a shortfall is against something that the series has shown it can sell."""
    means = demand.mean(axis=1)
    trifle = TRIFLING_SHARE * np.median(means[means > 0]) if means.any() else 0
    in_whole_units = (demand == np.floor(demand)).all()
    least_gap = max(trifle, LEAST_GAP_IN_UNITS) if in_whole_units else trifle
    most_in_a_span = periods * demand[:, :-periods].max(axis=1)
    is_believable = (actual > expected) | (expected <= MOST_TIMES_THE_RECORD * most_in_a_span)
    return (np.abs(actual - expected) >= least_gap) & is_believable


def _regular_sellers(past: Past, risks: Risks, periods: int) -> Bools:
    """The series that can speak for the range: established, not slow, in season, and selling when the span began."""
    established = past.ages >= FEWEST_TRAINING_PERIODS
    level = past.smoothed(season=True).level[:, 0]
    in_season = risks.expected > LEAST_SHARE_OF_LEVEL * periods * level
    selling = past.demand[:, -1] != 0
    return established & ~risks.slow & in_season & selling


def _range_move(actual: Floats, expected: Floats) -> RangeMove:
    """Both arrays are regular sellers by the span's periods."""
    if len(actual) < FEWEST_SERIES:
        return RangeMove(factor=1, is_plain=False)
    ratios = actual.sum(axis=1) / expected.sum(axis=1)
    factor = float(np.median(ratios))
    size = abs(factor - 1)
    direction = np.sign(factor - 1)

    move_by_series = direction * (ratios - 1)
    move_by_period = direction * (np.median(actual / np.maximum(expected, TINY), axis=0) - 1)
    move_in_total = direction * (actual.sum() / expected.sum() - 1)
    widespread = (move_by_series > 0).mean() >= COMMON_SHARE
    lasted = (move_by_period > size / 2).mean() >= LASTING_SHARE
    shows_in_total = move_in_total > COMMON_MOVE / 2
    return RangeMove(factor=factor, is_plain=bool(size >= COMMON_MOVE and widespread and lasted and shows_in_total))


def _precedents(past: Past, latest: Floats) -> Precedents:
    """Compare the median of `latest` (series by periods) with those of earlier windows as long, without the season."""
    periods = latest.shape[1]
    first = max(past.periods - 2 * past.rhythm.year, 0)
    if past.periods - first < 2 * periods + FEWEST_TRAINING_PERIODS:
        too_short = np.zeros(len(latest), dtype=bool)
        return Precedents(swinging=too_short, customary=too_short, unheard_of=too_short)

    launched = np.arange(first, past.periods) >= past.starts[:, None]
    history = np.where(launched, past.demand[:, first:], np.nan)
    seasons = np.maximum(past.calendar(first, history.shape[1] + periods), LEAST_SEASON)
    before = history / seasons[:, :-periods]
    now = quantiles(latest / seasons[:, -periods:], 0.5)

    stride = periods // 4 + 1  # long windows overlap so much that a few will do
    seen = quantiles(sliding_window_view(before, periods, axis=1)[:, ::stride], 0.5)
    not_below_usual = quantiles(seen, OFTEN) <= BEYOND_THE_RECORD * now
    not_above_usual = now < BEYOND_THE_RECORD * quantiles(seen, 1 - OFTEN)
    far_below_all = now * BEYOND_THE_RECORD**2 < quantiles(seen, 0)
    far_above_all = now > BEYOND_THE_RECORD**2 * quantiles(seen, 1)

    log_changes = np.abs(np.diff(np.log(before + TINY)))
    often_promoted = quantiles(log_changes, 0.75) > np.log(CUSTOMARY_SWING)
    return Precedents(
        swinging=quantiles(log_changes, 0.9) > np.log(CUSTOMARY_SWING),
        customary=often_promoted & not_below_usual & not_above_usual,
        unheard_of=far_below_all | far_above_all,
    )


def _standard_scores(actual: Floats, factor: float, risks: Risks, regular: Bools) -> Floats:
    """Each series' gap in standard deviations: 2 sqrt(e) (sqrt(actual) - sqrt(factor e)) / deviation, for forecast e.

    Square roots are compared, since demand strays further up than down; 2 sqrt(e) brings their difference back to
    units. Where the regular sellers' scores spread more widely than a standard normal, all are scaled down to match.
    """
    gaps = 2 * (np.sqrt(actual) - np.sqrt(factor * risks.expected)) * np.sqrt(risks.expected)
    scores = gaps / (risks.deviation + LEAST_NOISE * risks.expected + TINY)
    if regular.sum() < FEWEST_SERIES:
        return scores
    spread = np.median(np.abs(scores[regular])) / NORMAL_MEDIAN_DEVIATION
    return scores / max(spread, 1)


def _is_rare_count(slow: Risks, actual: Floats, expected: Floats) -> Bools:
    """Whether each slow mover's total is far in either tail of its distribution, and off by more than a few units."""
    too_many = slow.chances_of_less(actual) > 1 - RARE
    too_few = slow.chances_of_less(actual + slow.unit) < RARE
    matters = np.abs(actual - expected) >= FEWEST_UNITS * slow.unit
    return (too_many | too_few) & matters


def _lasted(departures: Floats) -> Bools:
    """Whether most periods (the columns) had a fair part of the series' mean departure, and in its direction."""
    total = departures.sum(axis=1, keepdims=True)
    # departure / mean departure > share, multiplied out because the mean may be zero or negative.
    shows_the_gap = departures * total > SHARE_OF_THE_MEAN_GAP * total**2 / departures.shape[1]
    return shows_the_gap.mean(axis=1) >= LASTING_SHARE


def _turned(past: Past, departures: Floats, ratios: Floats) -> Bools:
    """Whether a series with a clear trend went the other way, by a gap that more than doubled through the span."""
    if departures.shape[1] <= 2:
        return np.zeros(len(departures), dtype=bool)
    fit = past.smoothed(season=True)
    by_degrees = np.abs(departures[:, 0]) < np.abs(departures[:, -1]) / 2
    had_a_trend = fit.clarity[:, 0] > CLEAR_DRIFT
    against_it = fit.drift[:, 0] * (ratios - 1) < 0
    return by_degrees & had_a_trend & against_it


def _is_large(ratios: Floats, turned: Bools, periods: int) -> Bools:
    """Whether actual / expected is far enough from 1. Half counts as much as double."""
    usual_factor = FACTOR_IF_LASTING if periods > 1 else FACTOR_IN_ONE_PERIOD
    least_factors = np.where(turned, FACTOR_OF_A_TURN, usual_factor)
    return np.abs(np.log(np.maximum(ratios, 1e-9))) >= np.log(least_factors)
