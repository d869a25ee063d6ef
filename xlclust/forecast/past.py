"""All that may be known at the moment of forecasting. Nothing later is in it, so a backtest cannot look ahead."""

from dataclasses import dataclass, replace

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.demand.histories import Thresholds
from xlclust.forecast.adjusting import adjusted
from xlclust.forecast.calendar.dates import DateFactors
from xlclust.forecast.cleaning import cleaned
from xlclust.forecast.events import Events
from xlclust.forecast.kinds import Kinds
from xlclust.forecast.launches import Launches
from xlclust.forecast.patterns import Patterns
from xlclust.forecast.pool import Pool, common_season, shares_borrowed
from xlclust.forecast.seasons import Rhythm, Seasons, seasons_of
from xlclust.forecast.silences import Gaps, Lapses
from xlclust.forecast.smoothing import Smoothed, smoothed
from xlclust.forecast.steps import LOWEST_SEASON, find_steps
from xlclust.runtime.caching import cached_without_lock

POOLED = 0.5  # a series that borrows at least this share has a say in the pool


def _seasons_without_steps(
    values: Floats, kinds: Kinds, rhythm: Rhythm, seed: int, with_profiles: bool
) -> tuple[Floats, Seasons]:
    """A step would distort the seasons, and a season may look like a step. So the seasons are found twice."""
    rough = seasons_of(values, kinds.starts, kinds.regular, rhythm, seed, with_profiles=False)
    by_period = rough.indices[:, np.arange(values.shape[1]) % rhythm.cycle]
    values = find_steps(values, by_period, kinds.starts, kinds.regular, rhythm.year).rescaled
    has_a_season = kinds.regular | (kinds.patterns.lengths == rhythm.cycle)
    return values, seasons_of(values, kinds.starts, has_a_season, rhythm, seed, with_profiles)


def _shares_borrowed(values: Floats, seasons: Seasons, kinds: Kinds, rhythm: Rhythm) -> Floats:
    by_period = seasons.indices[:, np.arange(values.shape[1]) % rhythm.cycle]
    shares = shares_borrowed(values / np.maximum(by_period, LOWEST_SEASON), kinds.starts, kinds.sporadic, rhythm.year)
    return np.where(kinds.patterns.found, 0, shares)


@dataclass(frozen=True)
class Past:
    """A series is of one of three kinds: regular, with a pattern of zeros, or sporadic."""

    demand: Floats  # series by periods, as it was
    starts: Ints  # the period of each series' first demand, or of its new beginning
    sporadic: Bools
    patterns: Patterns
    rhythm: Rhythm
    seasons: Seasons
    date_factors: DateFactors
    pool: Pool
    borrowed: Floats  # for each series, the share of its level that comes from the pool
    launches: Launches

    @classmethod
    def of(cls, demand: Floats, rhythm: Rhythm, limits: Thresholds, seed: int, with_profiles: bool = False) -> "Past":
        """Unless they are wanted, profiles are sought only if some series must borrow one."""
        kinds = Kinds.of(demand, rhythm, limits)
        values, factors = adjusted(kinds.gaps.filled(demand, rhythm.year), kinds, rhythm, seed)
        values, seasons = _seasons_without_steps(values, kinds, rhythm, seed, with_profiles)

        borrowed = _shares_borrowed(values, seasons, kinds, rhythm)
        pooled = borrowed >= POOLED
        ever_sold = kinds.starts < demand.shape[1]
        sharing = kinds.sporadic & ever_sold
        if rhythm.cycle == rhythm.year:  # all share a week, but an item that sells often has its own year
            sharing &= borrowed > 0
        seasons = seasons.sharing(common_season(values[sharing | pooled], rhythm.cycle, rhythm.year), sharing)
        return cls(
            demand=demand,
            starts=kinds.starts,
            sporadic=kinds.sporadic,
            patterns=kinds.patterns,
            rhythm=rhythm,
            seasons=seasons.closing(kinds.closed).showing_the_year(factors.by_month, ever_sold),
            date_factors=factors,
            pool=Pool.of(values[pooled], rhythm.year),
            borrowed=borrowed,
            launches=kinds.launches,
        )

    def rolled(self, demand: Floats, rows: Ints) -> "Past":
        """Some of the series with another length of history, `demand`, but with all that was learnt as it was."""
        periods = demand.shape[1]
        first_demands = np.where(demand.any(axis=1), (demand > 0).argmax(axis=1), periods)
        had_begun = self.starts[rows] < min(self.periods, periods)
        return replace(
            self,
            demand=demand,
            starts=np.where(had_begun, self.starts[rows], first_demands),
            sporadic=self.sporadic[rows],
            patterns=self.patterns.of_rows(rows),
            seasons=self.seasons.of(rows),
            borrowed=self.borrowed[rows],
            date_factors=self.date_factors.of_rows(rows),
        )

    @property
    def periods(self) -> int:
        return self.demand.shape[1]

    @property
    def ages(self) -> Ints:
        return self.periods - self.starts

    @property
    def regular(self) -> Bools:
        return ~self.sporadic & ~self.patterns.found

    @cached_without_lock
    def lapses(self) -> Lapses:
        factors = self.patterns.factors(np.arange(self.periods))
        return Lapses.of(self.demand, factors, self.starts, self.patterns.found, self.rhythm.year)

    def _without_silences(self) -> Floats:
        year = self.rhythm.year
        demand = Gaps.of(self.demand, self.starts, year).filled(self.demand, year)
        if not self.lapses.stopped.any():
            return demand
        return self.lapses.filled(demand, self.calendar(0, self.periods))

    @cached_without_lock
    def events(self) -> Events:
        demand = self._without_silences()
        calendar = self.calendar(0, self.periods)
        without_freaks = cleaned(demand, self.starts, self.regular, self.rhythm.cycle, calendar)
        return Events.of(demand, without_freaks, calendar, self.starts, self.regular, self.rhythm.year)

    @property
    def values(self) -> Floats:
        """What the methods learn from: without freaks and stock-outs, and all at the level since the last step."""
        return self.events.values

    def season_or_pattern(self, periods: Ints) -> Floats:
        factors = self.seasons.indices[:, periods % self.rhythm.cycle]
        factors[self.patterns.found] = self.patterns.factors(periods)
        return factors

    def calendar(self, first: int, count: int) -> Floats:
        """Series by periods: the season or pattern and the effects of dates together, as a factor."""
        return self.season_or_pattern(np.arange(first, first + count)) * self.date_factors.over(first, count)

    def smoothed(self, season: bool) -> Smoothed:
        return self._with_season if season else self._without_season

    @cached_without_lock
    def _with_season(self) -> Smoothed:
        calendar = self.calendar(0, self.periods)
        return smoothed(self.values, self.starts, calendar, (~self.regular).astype(int), self.rhythm.year)

    @cached_without_lock
    def _without_season(self) -> Smoothed:
        no_season = np.ones((len(self.starts), 1))
        return smoothed(self.values, self.starts, no_season, (~self.regular).astype(int), self.rhythm.year)
