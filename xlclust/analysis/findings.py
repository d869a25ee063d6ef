"""What has lately happened to each item. It is decided here, once, for the Outlook, the Action and Attention alike.

It rests on the events that the forecast itself allows for, and on the surprises against earlier forecasts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlclust.analysis.leanings import has_settled, leanings_of_stock
from xlclust.analysis.plan import Plan
from xlclust.basics.arrays import Bools, Cells, Floats, Ints
from xlclust.basics.cells import only
from xlclust.demand import items
from xlclust.forecast.backtest import FEWEST_TRAINING_PERIODS
from xlclust.forecast.methods import blend
from xlclust.forecast.surprises import Surprises, surprises, with_missed_sales
from xlclust.runtime.progress import announce
from xlclust.runtime.threads import in_parallel, threads_for_copies_of

ENDED = "ended"
OUT_OF_SEASON = "out of season"
STOPPED = "stopped"  # for too short a time to tell a stock-out from an end
LAUNCHED = "launched"
FREAK = "freak"  # the last period or two
STEPPED = "stepped"  # lately
SHIFTED = "shifted"  # off its forecast for some periods, but not by a clean step
STEADY = "steady"

# In periods, and set by judgement. What began earlier is no longer news.
SPANS = (1, 2, 3, 6)
SPANS_OF_DAYS = (1, 3, 7, 28)
LONGEST_BLIP = 2  # a longer span is a change of level
OFF_SEASON = 0.15  # a calendar factor under which selling nothing is no news


@dataclass(frozen=True)
class LookBack:
    """What was expected before a span began, and how it turned out."""

    span: Surprises
    had_a_pattern: Bools
    leanings: Floats  # of the stock, as they were then


@dataclass(frozen=True, eq=False)
class Findings:
    """Every array has a value for each series."""

    plan: Plan

    def _span_lengths(self) -> list[int]:
        """At most half a year, and leaving enough history to forecast from."""
        past = self.plan.past
        if self.plan.series.panel.unit == "day":
            lengths = list(SPANS_OF_DAYS)
        else:
            lengths = [length for length in SPANS if length <= max(past.rhythm.year // 2, 1)]
        return [length for length in lengths if past.periods - length >= FEWEST_TRAINING_PERIODS]

    @cached_property
    def looks_back(self) -> list[LookBack]:
        """The latest first. Seasons that have seen a surprise would partly expect it, so the backtest's are used."""
        announce("Looking for surprises")
        past = self.plan.past
        earlier = self.plan.earlier
        known = earlier if earlier and earlier.periods >= 2 * past.rhythm.cycle else past

        def look_back(length: int) -> LookBack:
            before = known.rolled(past.demand[:, :-length], np.arange(len(past.demand)))
            leanings = leanings_of_stock(before, blend(before, past.rhythm.year).sum(axis=1))
            span = with_missed_sales(surprises(before, past.demand), past)
            return LookBack(span=span, had_a_pattern=before.patterns.found, leanings=leanings)

        return in_parallel(look_back, self._span_lengths(), threads_for_copies_of(past.demand.size))

    @property
    def spans(self) -> list[Surprises]:
        """The last period, and ever longer runs up to it."""
        return [each.span for each in self.looks_back]

    @cached_property
    def _gaps(self) -> Floats:
        """Spans by series: actual less expected; 0 where that is not notable, or the rest of the story denies it."""
        past = self.plan.past
        gaps = np.zeros((max(len(self.spans), 1), len(past.demand)))
        for row, look_back in zip(gaps, self.looks_back, strict=False):
            span = look_back.span
            is_newly_patterned = past.patterns.found & ~look_back.had_a_pattern
            gap = np.where(span.notable, span.actual - span.expected, 0)
            calendar = past.calendar(past.periods - span.periods, span.periods)
            is_off_season = (calendar.mean(axis=1) < OFF_SEASON) & (span.actual == 0)
            kept_to_it = ((calendar >= OFF_SEASON) == (past.demand[:, -span.periods :] > 0)).all(axis=1)
            row[:] = np.where(is_off_season | (is_newly_patterned & kept_to_it), 0, gap)
        gaps[:, self.plan.series.ended_as_told] = 0  # the planner knows
        return gaps

    @cached_property
    def chief_spans(self) -> Ints:
        """The position of the span in which each series is farthest off."""
        return np.abs(self._gaps).argmax(axis=0)

    @cached_property
    def gaps(self) -> Floats:
        """In that span; 0 for a series that is no surprise."""
        return np.take_along_axis(self._gaps, self.chief_spans[None], axis=0)[0]

    @cached_property
    def _surprising_periods(self) -> Ints:
        lengths = np.array([span.periods for span in self.spans] or [0])
        return np.where(self.gaps != 0, lengths[self.chief_spans], 0)

    @property
    def _idle(self) -> Ints:
        return self.plan.series.histories.idle

    @cached_property
    def _out_of_season(self) -> Bools:
        """It has been silent only in periods in which it hardly ever sells."""
        past = self.plan.past
        recent = min(past.rhythm.year, past.periods)
        is_idle = np.arange(recent, 0, -1) <= self._idle[:, None]
        is_off = past.calendar(past.periods - recent, recent) < OFF_SEASON
        return (self._idle > 0) & (self._idle < recent) & is_off.all(axis=1, where=is_idle)

    @cached_property
    def kinds(self) -> Cells:
        """The first that holds. None for an item that cannot be read or never sold."""
        series = self.plan.series
        past = self.plan.past
        events = past.events
        is_odd = events.odd_periods > 0
        silence_surprises = (self.gaps < 0) & (2 * self._idle >= self._surprising_periods)
        began_again = (past.starts > series.histories.starts) & (past.ages <= series.year)
        conditions = {
            ENDED: (series.lifecycles == items.ENDED) | past.lapses.ended,
            OUT_OF_SEASON: self._out_of_season,
            STOPPED: (self._idle > 0) & (is_odd | silence_surprises | past.lapses.stopped),
            LAUNCHED: past.regular & ((series.lifecycles == items.NEW) | began_again),
            FREAK: is_odd | ((self.gaps != 0) & (self._surprising_periods <= LONGEST_BLIP)),
            STEPPED: (events.step_ages > 0) & ~has_settled(past),
            SHIFTED: self.gaps != 0,
            STEADY: past.demand.any(axis=1),
        }
        return only(items.first_that_holds(conditions), past.demand.any(axis=1))

    @cached_property
    def directions(self) -> Floats:
        """1 where the latest news is of more demand, -1 where it is of less, and else 0."""
        events = self.plan.past.events
        of_events = np.where(self.kinds == STEPPED, events.step_ratios, events.odd_ratios) - 1
        return np.sign(np.where(self.gaps != 0, self.gaps, of_events))
