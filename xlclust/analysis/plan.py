"""From clusters to a plan: the backtest, and each series' forecast and stock."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from xlclust.analysis.assortment import Assortment
from xlclust.analysis.policies import AppliedPolicies
from xlclust.analysis.stocking import Stock, Stocking
from xlclust.basics.arrays import Bools, Cells, Floats
from xlclust.basics.cells import only
from xlclust.basics.errors import InputError
from xlclust.basics.limits import MOST_CELLS
from xlclust.demand.items import ENDED
from xlclust.forecast.backtest import FEWEST_TRAINING_PERIODS, NAMES, Contest, Errors, held_out
from xlclust.forecast.calendar.dates import Dates
from xlclust.forecast.methods import BLEND, METHODS
from xlclust.forecast.past import Past
from xlclust.forecast.seasons import Rhythm
from xlclust.model.policies import LEAD_TIME, METHOD, SERVICE_LEVEL
from xlclust.options.settings import Settings, setting
from xlclust.runtime.progress import announce
from xlclust.runtime.threads import in_parallel, threads_for_copies_of

WEEKS_AHEAD_IN_DAYS = 13
SPARE_PERIODS = 64  # of the calendar, for the lead times that the backtest tries from its last origin
NO_DEMAND = "No demand expected"


class Planned(NamedTuple):
    forecasts: Floats  # series by periods, as far as the horizon and a year need
    methods: Cells
    default_methods: Cells  # those that would have been used without any policy


class Comparison(NamedTuple):
    """Mean scaled errors in the backtest, on the same series."""

    series: int
    chosen: float
    default: float


@dataclass(frozen=True, eq=False)
class Plan:
    """Every array is in the order of `series`."""

    series: Assortment
    groups: Mapping[int | str, Bools]
    settings: Settings
    policies: AppliedPolicies

    @cached_property
    def horizon(self) -> int:
        panel = self.series.panel
        if self.settings.horizon:
            horizon = self.settings.horizon
        elif panel.unit == "day":
            horizon = round(WEEKS_AHEAD_IN_DAYS * panel.periods_per_year * 7 / 365.25)
        else:
            horizon = self.series.year
        count = len(self.series.order)
        if count * horizon > MOST_CELLS:
            raise InputError(
                f"{count:,} series by {horizon:,} periods ahead are past the limit of {MOST_CELLS:,} values. Set "
                f"{setting('horizon')} to fewer."
            )
        return horizon

    @cached_property
    def lead_times(self) -> Floats:
        """NaN for an item that lacks one."""
        given = self.series.panel.lead_times[self.series.order]  # the panel is in the input's order
        return self.policies.chosen(LEAD_TIME, otherwise=given)

    @cached_property
    def _rhythm(self) -> Rhythm:
        panel = self.series.panel
        periods = panel.periods_and_next(max(self.horizon, self.series.year, panel.cycle) + SPARE_PERIODS)
        # A cycle that the user has set is not the calendar's, so its dates would mislead.
        has_its_own_cycle = panel.unit == "day" or panel.cycle == panel.calendar.cycle
        dates = Dates.of(panel.calendar, periods) if has_its_own_cycle else None
        return Rhythm(cycle=panel.cycle, year=self.series.year, dates=dates)

    @cached_property
    def _demand(self) -> Floats:
        return np.where(self.series.unreadable[:, None], 0, self.series.histories.values)

    @cached_property
    def _pasts(self) -> tuple[Past, Past | None]:
        """The two are learnt side by side, since each alone would leave cores idle."""
        announce("Finding seasons and forecasting")
        demand = self._demand
        learn = partial(Past.of, rhythm=self._rhythm, limits=self.series.limits, seed=self.settings.seed)
        if not self.held_out or demand.shape[1] - self.held_out < FEWEST_TRAINING_PERIODS:
            return learn(demand, with_profiles=True), None
        jobs = [partial(learn, demand, with_profiles=True), partial(learn, demand[:, : -self.held_out])]
        past, earlier = in_parallel(lambda job: job(), jobs, threads_for_copies_of(demand.size))
        return past, earlier

    @property
    def past(self) -> Past:
        return self._pasts[0]

    @property
    def held_out(self) -> int:
        return held_out(self._demand.shape[1], self._rhythm)

    @property
    def earlier(self) -> Past | None:
        """What was known when the held-out periods began."""
        return self._pasts[1]

    @cached_property
    def _errors(self) -> Errors:
        if self.earlier is None:
            unknown = np.full((len(self._demand), len(NAMES)), np.nan)
            return Errors(scaled=unknown, shares=unknown)
        announce("Backtesting forecast methods")
        return Errors.of(self.earlier, self._demand[:, -self.held_out :])

    @cached_property
    def selling(self) -> Bools:
        return self._demand.any(axis=1) & (self.series.lifecycles != ENDED) & ~self.past.lapses.ended

    @cached_property
    def contests(self) -> dict[int | str, Contest]:
        """For each group that has members to test."""
        scaled = self._errors.scaled
        testable = self.selling & np.isfinite(scaled[:, NAMES.index(BLEND)])
        tested = {group: rows & testable for group, rows in self.groups.items()}
        whole_cycle = self.held_out >= self._rhythm.cycle
        return {group: Contest.of(scaled[rows], whole_cycle) for group, rows in tested.items() if rows.any()}

    @cached_property
    def _planned(self) -> Planned:
        steps = max(self.horizon, self.series.year)
        forecasts = METHODS[BLEND](self.past, steps)
        methods = np.full(len(self._demand), BLEND, dtype=object)
        for group, contest in self.contests.items():
            if contest.method != BLEND:
                theirs = METHODS[contest.method](self.past, steps)
                rows = self.groups[group] & np.isfinite(theirs[:, 0])
                forecasts[rows] = theirs[rows]
                methods[rows] = contest.method
        default_methods = methods.copy()
        for policy, items in self.policies.deciding(METHOD):
            theirs = METHODS[policy.choices[METHOD]](self.past, steps)
            rows = items & np.isfinite(theirs[:, 0])
            forecasts[rows] = theirs[rows]
            methods[rows] = policy.choices[METHOD]
        forecasts[~self.selling] = 0
        forecasts[np.arange(steps) >= self.series.periods_left[:, None]] = 0
        methods[~self.selling] = NO_DEMAND
        forecasts[self.series.unreadable] = np.nan
        methods[self.series.unreadable] = None
        return Planned(forecasts=forecasts, methods=methods, default_methods=default_methods)

    @property
    def forecasts(self) -> Floats:
        return self._planned.forecasts[:, : self.horizon]

    @property
    def methods(self) -> Cells:
        return self._planned.methods

    @cached_property
    def errors(self) -> Floats:
        """Of each series' own method."""
        return _of_each_method(self._errors.shares, self.methods)

    def against_the_default(self, items: Bools) -> Comparison | None:
        """Of those items whose method a policy changed. None if the backtest could try none of them both ways."""
        defaults = self._planned.default_methods
        chosen = _of_each_method(self._errors.scaled, self.methods)
        default = _of_each_method(self._errors.scaled, defaults)
        tested = items & (self.methods != defaults) & np.isfinite(chosen) & np.isfinite(default)
        if not tested.any():
            return None
        return Comparison(series=int(tested.sum()), chosen=chosen[tested].mean(), default=default[tested].mean())

    @property
    def knows_the_year(self) -> bool:
        """Under a year of days or weeks says nothing of the seasons that it has not seen."""
        return self.series.panel.unit not in ("day", "week") or self._demand.shape[1] >= self.series.year

    @cached_property
    def next_year(self) -> Floats:
        return self._planned.forecasts[:, : self.series.year].sum(axis=1)

    @cached_property
    def stocking(self) -> Stocking:
        return Stocking(
            past=self.past,
            earlier=self.earlier,
            forecasts=self._planned.forecasts,
            selling=self.selling,
            lead_times=self.lead_times,
            seed=self.settings.seed,
            periods_left=self.series.periods_left,
        )

    @cached_property
    def stock(self) -> Stock:
        by_the_setting = np.full(len(self._demand), float(self.settings.service_level))
        return self.stocking.at(self.policies.chosen(SERVICE_LEVEL, otherwise=by_the_setting))

    @cached_property
    def profile_numbers(self) -> Cells:
        profile_of = self.past.seasons.profile_of
        return only((profile_of + 1).astype(object), profile_of >= 0)


def _of_each_method(errors: Floats, methods: Cells) -> Floats:
    """From series by methods, the error of the method that is named for each series."""
    return np.select([methods == name for name in NAMES], list(errors.T), np.nan)
