"""Safety stock, set so that it would have covered the backtest's lead times as often as the service level asks.

A case is one series at one forecast origin. The calibration is our own. The constants were set by judgement;
docs/benchmarks.md measures how often the reorder points cover demand.

A reorder point never falls as the service level rises, because no row of a `Calibration` does. Nor does it as the lead
time rises: `Calibration.reorder_points` says why.
"""

import math
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, nbdtrik, ndtr, ndtri

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.forecast.methods import blend
from xlclust.forecast.past import Past

MOST_ORIGINS = 12
FEWEST_ORIGINS = 3
# The backtest is read at these fixed points, so that what one item asks for cannot change what another gets.
TESTED_LEADS = (1, 2, 3, 4, 6, 8, 13, 20, 26, 39)  # periods
TESTED_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.925, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995, 0.999, 0.9999)
NOISE_CLASSES = (0.1, 0.3)  # the limits between like items, in deviation over level
MISSES_TO_TRUST = 5  # a pool that should hold so many stock-outs counts as much as what is assumed without it
MISSES_TO_ADJUST_COUNTS = 20  # the stock-outs that a backtest of slow movers should hold, to be used at all
ASSUMED_FATNESS = 1.15  # on the normal quantile, for want of a backtest
LARGEST_ERROR = 8  # deviations. A larger one is a step or a freak, which would set the stock of every like item
ASSUMED_NOISE = 0.3  # a new item's deviation over its level
PERIODS_TO_KNOW_THE_NOISE = 8
LEAST_SEASONAL_VARIANCE = 0.2  # of an average season's, since even a very low season is not certain
FEWEST_COMING_PERIODS = 12  # over which the calendar is read, so that a pattern longer than a short cycle shows
DOUBT_OF_A_SPECIAL_DAY = 3
FEW_A_PERIOD = 3  # whole units, under which a series is a slow mover
LEAST_DEVIATION_OF_COUNTS = 0.01  # a series with less is a standing order
YEARS_OF_ORDER_SIZES = 3
UNITS_IN_AN_ORDER = 4  # where demand is not in whole numbers
RISK_FACTORS = (2, 1.6, 1.3, 1, 0.8, 0.6, 0.4, 0.25)  # on the risk asked of a count distribution, the boldest first


def _total_of_first(values: Floats, periods: Floats) -> Floats:
    """Each row's total over its first `periods`, which the row must hold. A part of a period counts in proportion."""
    whole = np.floor(periods).astype(int)
    needed = values[:, : whole.max(initial=0)]
    total = needed.sum(axis=1, where=np.arange(needed.shape[1]) < whole[:, None])
    following = values[np.arange(len(values)), np.minimum(whole, values.shape[1] - 1)]
    return total + (periods - whole) * following


def over_lead_times(values: Floats, leads: Floats, repeated: int) -> Floats:
    """Each row's total over its lead time. Past the end of the row, its last `repeated` periods come again and again.

    The repeats are counted and not laid out, so a long lead time takes no more memory than a short one.
    """
    within = np.minimum(leads, values.shape[1])
    totals = _total_of_first(values, within)
    longer = leads > within
    pattern = values[longer, -repeated:]
    repeats, rest = np.divmod((leads - within)[longer], pattern.shape[1])
    totals[longer] += repeats * pattern.sum(axis=1) + _total_of_first(pattern, rest)
    return totals


def _variance_growth(weight: Floats, leads: Floats) -> Floats:
    """The variance of L periods' total over that of L independent errors: 1 + a (L - 1) + a² (L - 1) (2 L - 1) / 6.

    Each error moves the level by the smoothing weight a, and so the later periods too. See Snyder, Koehler and Ord
    (1999), Journal of the Operational Research Society 50, 1079-1082.
    """
    later = np.maximum(leads - 1, 0)
    return 1 + weight * later + weight**2 * later * (2 * leads - 1) / 6


def _with_the_dates(variances: Floats, past: Past, periods: int) -> Floats:
    """The `variances` of whole cycles, carried on for at least so many periods, and times f² (1 + c |log f|).

    Errors grow with a date's factor f, and a special day is less sure than its size alone would make it.
    """
    repeats = math.ceil(periods / variances.shape[1])
    factors = past.date_factors.over(past.periods, repeats * variances.shape[1])
    doubt = 1 + DOUBT_OF_A_SPECIAL_DAY * np.abs(np.log(np.maximum(factors, 0.1)))
    return np.tile(variances, repeats) * factors**2 * doubt


def _coming_variances(past: Past) -> Floats:
    """Series by the periods of whole cycles to come: the variance of each, over their mean. Without a season, all 1.

    variance = calendar factor + (that factor - the one before)². A high season is less sure than a low one, and so is
    a turn, which may come early or late.
    """
    cycle = past.rhythm.cycle
    cycles = math.ceil(FEWEST_COMING_PERIODS / cycle)
    calendar = past.season_or_pattern(past.periods - 1 + np.arange(1 + cycles * cycle))
    before = calendar[:, :-1]
    factors = calendar[:, 1:]
    # Regular zeros are certain, and so is their end. Such an item's errors all belong to the periods in which it sells.
    turns = np.where(before > 0, factors - before, 0)
    variances = np.where(factors > 0, np.maximum(factors, LEAST_SEASONAL_VARIANCE) + turns**2, 0)
    return variances / (variances.mean(axis=1, keepdims=True) + 1e-300)


@dataclass(frozen=True)
class Risks:
    """What is known beforehand of the demand in a lead time. Each array has a value for each case."""

    expected: Floats
    deviation: Floats  # the standard deviation, for a regular seller
    noise_class: Ints
    slow: Bools  # whether its demand is a count, with a negative binomial distribution
    unit: Floats  # in which a slow mover's demand is counted
    count_variance: Floats  # for a slow mover

    @classmethod
    def of(cls, past: Past, forecasts: Floats, leads: Floats) -> "Risks":
        """From forecasts (series by periods) that reach as far as each lead time, or else for a year or more."""
        return Prospects.of(past, forecasts).over(leads)

    @classmethod
    def joined(cls, parts: list["Risks"]) -> "Risks":
        names = [field.name for field in fields(cls)]
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})

    def of_cases(self, cases: Bools) -> "Risks":
        return Risks(**{name: values[cases] for name, values in vars(self).items()})

    def _negative_binomial(self) -> tuple[Floats, Floats]:
        """Its size and probability, in units, by moments: p = mean / variance, and size = mean p / (1 - p)."""
        mean = np.maximum(self.expected / self.unit, 1e-9)
        chance = np.clip(mean * self.unit**2 / np.maximum(self.count_variance, 1e-300), 1e-9, 0.999)
        return mean * chance / (1 - chance), chance

    def count_quantiles(self, level: Floats | float) -> Floats:
        """The least stock, in whole units, that covers demand with probability `level`."""
        size, chance = self._negative_binomial()
        chance_of_none = chance**size
        counts = np.ceil(np.nan_to_num(nbdtrik(level, size, chance)) - 1e-9)
        return np.where(chance_of_none >= level, 0, counts) * self.unit

    def chances_of_less(self, actual: Floats) -> Floats:
        """P(demand < actual), which for a negative binomial is an incomplete beta function."""
        size, chance = self._negative_binomial()
        counts = np.ceil(actual / self.unit - 1e-9)
        return np.where(counts > 0, betainc(size, np.maximum(counts, 1), chance), 0)


@dataclass(frozen=True)
class Prospects:
    """What is known of each series' coming demand, whatever its lead time."""

    forecasts: Floats  # series by periods
    repeated: int  # how many of their last periods are repeated beyond them
    variances: Floats  # series by the periods of whole cycles to come; 1 in an ordinary one
    one_step: Floats  # the standard deviation of a period's error
    weight: Floats  # of the smoothing
    noise_class: Ints
    slow: Bools
    unit: Floats
    variance_to_mean: Floats
    demands: Ints  # how many recent periods had any

    @classmethod
    def of(cls, past: Past, forecasts: Floats) -> "Prospects":
        fit = past.smoothed(season=True)
        level = np.maximum(fit.level[:, 0], 0)
        trust = np.minimum(past.ages / PERIODS_TO_KNOW_THE_NOISE, 1)
        one_step = np.sqrt(trust * fit.deviation[:, 0] ** 2 + (1 - trust) * (ASSUMED_NOISE * level) ** 2)

        # An item with regular zeros is as large and as noisy as it is in the periods in which it sells.
        variances = _coming_variances(past)
        share_in_season = np.maximum(np.count_nonzero(variances, axis=1), 1) / variances.shape[1]
        level_in_season = level / share_in_season
        one_step_in_season = one_step / np.sqrt(share_in_season)

        recent = past.demand[:, -YEARS_OF_ORDER_SIZES * past.rhythm.year :]
        demands = np.count_nonzero(recent, axis=1)
        total = recent.sum(axis=1) + 1e-300
        mean_in_season = total / np.clip(past.ages, 1, recent.shape[1]) / share_in_season
        in_whole_units = (recent == np.floor(recent)).all(axis=1)
        sells_few = in_whole_units & (level_in_season < FEW_A_PERIOD) & (one_step > LEAST_DEVIATION_OF_COUNTS)

        cycle = past.rhythm.cycle
        year_in_whole_cycles = max(past.rhythm.year // cycle, 1) * cycle  # so that a Monday is repeated on a Monday
        return cls(
            forecasts=forecasts,
            repeated=year_in_whole_cycles,
            variances=_with_the_dates(variances, past, forecasts.shape[1]),
            one_step=one_step,
            weight=fit.weight[:, 0],
            noise_class=np.searchsorted(NOISE_CLASSES, one_step_in_season / (level_in_season + 1e-300)),
            slow=past.sporadic | sells_few,
            unit=np.where(in_whole_units, 1, total / np.maximum(demands, 1) / UNITS_IN_AN_ORDER),
            variance_to_mean=(recent**2).sum(axis=1) / total - mean_in_season,
            demands=demands,
        )

    def over(self, leads: Floats) -> Risks:
        """Nothing in the result falls as a lead time grows.

        deviation = one-step deviation * sqrt(periods at risk * variance growth)
        count variance = expected * variance-to-mean ratio + expected² / (demands + 1), the last for an unsure rate
        """
        expected = over_lead_times(self.forecasts, leads, self.repeated)
        periods_at_risk = over_lead_times(self.variances, leads, repeated=self.variances.shape[1])
        growth = _variance_growth(self.weight, leads)
        return Risks(
            expected=expected,
            deviation=self.one_step * np.sqrt(periods_at_risk * growth),
            noise_class=self.noise_class,
            slow=self.slow,
            unit=self.unit,
            count_variance=expected * np.maximum(self.variance_to_mean, self.unit) + expected**2 / (self.demands + 1),
        )


class Cases(NamedTuple):
    """Of a backtest, in the order of their origins."""

    risks: Risks
    actual: Floats  # the demand that came in the lead time


def _leads_to_test(longest_wanted: float, longest_possible: int) -> list[int]:
    """Those of TESTED_LEADS that are possible, as far as the first that reaches the longest wanted."""
    enough = int(np.searchsorted(TESTED_LEADS, longest_wanted)) + 1
    return [lead for lead in TESTED_LEADS[:enough] if lead <= longest_possible]


def rolling_cases(earlier: Past, demand: Floats, rows: Ints, longest_lead: float) -> dict[int, Cases]:
    """By lead time: the series in `rows`, forecast from origins between the end of `earlier` and that of `demand`.

    A lead time that would leave too few origins is not tested.
    """
    last = demand.shape[1]
    origins = np.unique(np.linspace(earlier.periods, last - 1, MOST_ORIGINS).round().astype(int))
    leads = _leads_to_test(longest_lead, longest_possible=last - origins[:FEWEST_ORIGINS].max())
    quarter = max(earlier.rhythm.year // 4, 1)

    risks: dict[int, list[Risks]] = {lead: [] for lead in leads}
    actual: dict[int, list[Floats]] = {lead: [] for lead in leads}
    for origin in origins:
        past = earlier.rolled(demand[rows, :origin], rows)
        prospects = Prospects.of(past, blend(past, leads[-1]))
        sold_lately = past.demand[:, -quarter:].any(axis=1)
        live = (past.ages > 0) & (past.sporadic | sold_lately)
        for lead in leads:
            if origin + lead <= last:
                risks[lead].append(prospects.over(np.full(len(rows), float(lead))).of_cases(live))
                actual[lead].append(demand[rows[live], origin : origin + lead].sum(axis=1))
    return {lead: Cases(risks=Risks.joined(risks[lead]), actual=np.concatenate(actual[lead])) for lead in leads}


def _pooled_quantile(errors: Floats, level: float, assumed: float) -> float:
    """The errors' quantile, drawn towards `assumed` where few of them can lie beyond it."""
    if not len(errors):
        return assumed
    trust = len(errors) / (len(errors) + MISSES_TO_TRUST / (1 - level))
    return float(trust * np.quantile(errors, level) + (1 - trust) * assumed)


def _allowing_for_shocks(errors: Floats, level: float) -> float:
    """Where items miss together, a few origins tell little. So the level is raised by its standard error over them.

    The errors are in the order of their origins. Only the variance beyond the binomial counts, and at most half of
    the risk is taken away.
    """
    if len(errors) < MOST_ORIGINS:
        return level
    covered = errors <= np.quantile(errors, level)
    coverages = [part.mean() for part in np.array_split(covered, MOST_ORIGINS)]
    beyond_chance = np.var(coverages, ddof=1) / MOST_ORIGINS - level * (1 - level) / len(errors)
    return float(min(level + np.sqrt(max(beyond_chance, 0)), (1 + level) / 2))


def _level_for_counts(chances: Floats, level: float) -> float:
    """The lowest that beat `level` in the backtest by a standard error. Whole units overshoot, so it may be lower.

    `chances` are those that each case's distribution gave to less demand than came.
    """
    risk = 1 - level
    if len(chances) * risk < MISSES_TO_ADJUST_COUNTS:
        return level
    enough = level + np.sqrt(level * risk / len(chances))
    candidates = [max(1 - risk * factor, 0.5) for factor in RISK_FACTORS]
    for candidate in candidates:
        if (chances < candidate).mean() >= enough:
            return candidate
    return candidates[-1]


def _safety_factors(seen: Risks, actual: Floats, level: float) -> Floats:
    """For each noise class, a quantile of the standardised errors. A class leans on all, and all on the normal."""
    regular = ~seen.slow & (seen.deviation > 1e-9 * seen.expected)
    errors = np.minimum((actual - seen.expected)[regular] / seen.deviation[regular], LARGEST_ERROR)
    classes = seen.noise_class[regular]
    aim = _allowing_for_shocks(errors, level)
    overall = _pooled_quantile(errors, aim, assumed=ASSUMED_FATNESS * ndtri(level))
    every_class = range(len(NOISE_CLASSES) + 1)
    return np.array([_pooled_quantile(errors[classes == each], aim, assumed=overall) for each in every_class])


@dataclass(frozen=True)
class Calibration:
    """What the backtest asks for at each tested lead time and level. No level gets less than a lower one."""

    leads: list[int]
    factors: Floats  # leads by noise classes by TESTED_LEVELS: the deviations that a regular seller needs
    count_scores: Floats  # leads by TESTED_LEVELS: the level to ask of a slow mover's distribution, as a normal score

    @classmethod
    def of(cls, backtests: dict[int, Cases]) -> "Calibration":
        """From backtests by lead time, the shortest first. Without any, the assumed distributions are trusted."""
        if not backtests:
            scores = ndtri(TESTED_LEVELS)
            factors = np.tile(ASSUMED_FATNESS * scores, (1, len(NOISE_CLASSES) + 1, 1))
            return cls(leads=[1], factors=factors, count_scores=scores[None, :])

        factors_by_lead = []
        count_levels_by_lead = []
        for seen, actual in backtests.values():
            factors_by_lead.append(np.column_stack([_safety_factors(seen, actual, level) for level in TESTED_LEVELS]))
            chances = seen.of_cases(seen.slow).chances_of_less(actual[seen.slow])
            count_levels_by_lead.append([_level_for_counts(chances, level) for level in TESTED_LEVELS])
        return cls(
            leads=list(backtests),
            factors=np.maximum.accumulate(np.maximum(factors_by_lead, 0), axis=-1),
            count_scores=np.maximum.accumulate(ndtri(count_levels_by_lead), axis=-1),
        )

    def reorder_points(self, prospects: Prospects, leads: Floats, levels: Floats) -> Floats:
        """For series that each have their own lead time, and their own service level as a share.

        Each row of the tables serves a stretch of lead times: up to its own, or without end if it is the last. Within
        a stretch the reorder point rises with the lead time. It might fall where the next begins, so a series gets the
        most that it needs in any stretch that it reaches.
        """
        points = np.zeros(len(leads))
        beginnings = [0, *self.leads[:-1]]
        ends = [*self.leads[:-1], np.inf]
        for row, (beginning, end) in enumerate(zip(beginnings, ends, strict=True)):
            reaching = leads > beginning
            risks = prospects.over(np.minimum(leads, end)).of_cases(reaching)
            needed = risks.expected + self.safety_stocks(risks, row, levels[reaching])
            points[reaching] = np.maximum(points[reaching], needed)
        return points

    def safety_stocks(self, risks: Risks, row: int, levels: Floats) -> Floats:
        """By one row of the tables, which is read between the tested levels along straight lines in normal scores.

        A regular seller gets its class's factor times its deviation; a slow mover, a quantile of its count less its
        mean.
        """
        scores = ndtri(levels)
        tested_scores = ndtri(TESTED_LEVELS)
        factors_by_class = [np.interp(scores, tested_scores, factors) for factors in self.factors[row]]
        stocks = np.choose(risks.noise_class, factors_by_class) * risks.deviation

        slow = risks.of_cases(risks.slow)
        count_levels = ndtr(np.interp(scores[risks.slow], tested_scores, self.count_scores[row]))
        stocks[risks.slow] = slow.count_quantiles(count_levels) - slow.expected
        return np.maximum(stocks, 0)
