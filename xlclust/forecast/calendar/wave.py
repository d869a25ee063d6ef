"""The yearly wave: how a series' running level stands to its year's, at each time of year.

The method is our own, and its constants were tuned as those of effects.py were.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads ndimage only when it is used

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.forecast.calendar.effects import Means, Noise, range_ratios

# The correlation from one year to the next, while there is no second year to show it.
ASSUMED_REPETITION = 0.7  # of the range's wave, if all its series agree
ASSUMED_OWN_REPETITION = 0.6  # of a series' departure from that
# Years of overlap which count as much as what is assumed, and as what the other series show.
YEARS_TO_KNOW = 0.15
YEARS_TO_KNOW_ITS_OWN = 0.3
MOST_GROWTH = 0.4  # in a year, as a logarithm
DAMPING = 0.25  # years, added to the span over which a growth is measured
LEAST_WAVE = 0.05


@dataclass(frozen=True)
class Lives:
    """When each series sold, and what is known of each period of the history."""

    starts: Ints
    ends: Ints
    recency: Floats  # each period's weight
    year: int


def yearly_waves(levels: Floats, lives: Lives, places: Ints, place_count: int, noise: Noise) -> Floats:
    """Series by the places of a year, each row averaging 1. `levels` are running ones, series by periods.

    A series that is under a year old, or sporadic, gets the range's wave.
    """
    waves = np.ones((len(levels), place_count), dtype=levels.dtype)
    old = lives.ends - lives.starts >= lives.year
    if not old.any():
        return waves
    starts = lives.starts[old, None]
    ends = lives.ends[old, None]
    time = np.arange(levels.shape[1])
    known = (time >= starts) & (time < ends)
    ratios = (levels[old] / _yearly_levels(levels[old], starts, ends, lives.year)).astype(levels.dtype)
    weights = known * lives.recency

    common, common_weights = range_ratios(ratios, weights, noise.says[old])
    common_known = common_weights[None] > 0
    departures = np.where(common_known, common - 1, 0)
    assumed = ASSUMED_REPETITION * _agreement(ratios - common, known, noise.says[old], departures.var())
    means, occurrences = _by_place(departures, common_weights[None], places, place_count)
    waves += means * _share_kept(departures, common_known, occurrences, lives.year, assumed)

    departures = np.where(known, ratios - waves[0, places], 0)
    means, occurrences = _by_place(departures, weights, places, place_count)
    kept = _share_kept(departures, known, occurrences, lives.year, ASSUMED_OWN_REPETITION)
    waves[old] += np.where(noise.sporadic[old, None], 0, means * kept)
    waves = np.maximum(waves, LEAST_WAVE)
    return waves / waves.mean(axis=1, keepdims=True)


def _agreement(residuals: Floats, known: Bools, says: Floats, variance: float) -> float:
    """The share of the `variance` of the range's mean that is not the sampling error of its series."""
    if len(says) < 2:
        return 0.0
    error = (says / says.sum()) ** 2 @ (residuals**2).mean(axis=1, where=known)
    return float(max(1 - error / (variance + 1e-30), 0))


def _yearly_levels(levels: Floats, starts: Ints, ends: Ints, year: int) -> Floats:
    """The mean over a centred year. Within half a year of either end, the nearest is carried on at its own growth."""
    running = np.cumsum(np.pad(levels, ((0, 0), (1, 0))), axis=1, dtype=float)
    of_each_year = (running[:, year:] - running[:, :-year]) / year + 1e-30
    last = ends - year
    span = np.minimum(last - starts, year)

    def year_from(beginnings: Ints) -> Floats:
        return np.take_along_axis(of_each_year, beginnings, axis=1)

    def growth_from(beginnings: Ints) -> Floats:
        growth = np.log(year_from(beginnings + span) / year_from(beginnings))
        return np.clip(growth, -MOST_GROWTH, MOST_GROWTH) / (span + DAMPING * year)

    wanted = np.arange(levels.shape[1]) - year // 2
    nearest = np.clip(wanted, starts, last)
    growths = np.where(wanted < starts, growth_from(starts), growth_from(last - span))
    return year_from(nearest) * np.exp(growths * (wanted - nearest))


def _share_kept(departures: Floats, known: Bools, occurrences: Floats, year: int, assumed: float) -> Floats:
    """Rows by places. With a correlation r from one year to the next, a mean of n years keeps n r / (1 + (n - 1) r)."""
    later = departures[:, year:]
    earlier = departures[:, :-year]
    pairs = known[:, year:] & known[:, :-year]
    seen = (later * earlier).sum(axis=1, where=pairs) / ((later**2 + earlier**2).sum(axis=1, where=pairs) / 2 + 1e-30)
    years = pairs.sum(axis=1) / year
    of_all = ((years * seen).mean() + YEARS_TO_KNOW * assumed) / (years.mean() + YEARS_TO_KNOW)
    own_say = years / (years + YEARS_TO_KNOW_ITS_OWN)
    repetition = np.clip(own_say * seen + (1 - own_say) * of_all, 0, 1)[:, None]
    return occurrences * repetition / (1 + np.maximum(occurrences - 1, 0) * repetition)


def _by_place(values: Floats, weights: Floats, places: Ints, place_count: int) -> tuple[Floats, Floats]:
    """Rows by places: the weighted mean, and the occurrences in effect.

    Days are pooled with their neighbours, since a date may never have been seen if it fell on a closed weekday.
    """
    found = Means.of(values, weights, places, place_count)
    width = 2 * (place_count // 100) + 1

    def with_neighbours(by_place: Floats) -> Floats:
        return scipy.ndimage.uniform_filter1d(by_place, width, axis=1, mode="wrap")

    means = with_neighbours(found.weights * found.means) / np.maximum(with_neighbours(found.weights), 1e-9)
    return means, np.maximum(with_neighbours(found.occurrences), 0)
