"""Replaces freak periods and stock-outs by what was to be expected, so that they cannot throw a forecast.

The method is our own, and its constants were set by judgement.
"""

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.runtime.compiling import kernel
from xlclust.runtime.threads import in_parallel

FREAK_DEVIATIONS = 5
FREAK_FACTOR = 1.75
LONGEST_FREAK = 2  # periods. What lasts longer is a change of level
CUSTOMARY_SHARE = 0.08  # of the periods. Spikes that come so often are promotions
STOCK_OUT_DEVIATIONS = 3
STOCK_OUT_SHARE = 0.2  # of the usual demand
LOWEST_SEASON_OF_A_STOCK_OUT = 0.3  # in a lower season, selling nothing is ordinary
LEAST_SEASON = 0.05  # the smallest index that demand is divided by
NORMAL_80TH_DEVIATION = 1.28  # the 80th percentile of |z| for a standard normal z
WINDOW_OF_DAYS = 29
WINDOW_OF_SHORT_CYCLES = 9
FEWEST_PERIODS = 6
CELLS_PER_JOB = 60_000
MOST_SORTED_BY_INSERTION = 12


def quantiles(values: Floats, level: float) -> Floats:
    """Along the last axis, passing over NaN. Like np.nanquantile's "midpoint" method, but many times as fast."""
    if 0 < values.shape[-1] <= MOST_SORTED_BY_INSERTION:
        in_rows = np.array(values, dtype=float, order="C").reshape(-1, values.shape[-1])
        return short_quantiles(in_rows, float(level)).reshape(values.shape[:-1])
    ordered = np.sort(values, axis=-1)
    place = (np.isfinite(values).sum(axis=-1, keepdims=True) - 1) * level
    low = np.take_along_axis(ordered, np.floor(place).astype(int), -1)
    high = np.take_along_axis(ordered, np.ceil(place).astype(int), -1)
    return ((low + high) / 2)[..., 0]


@kernel
def short_quantiles(rows: Floats, level: float) -> Floats:
    """The same for each of many short rows, which NumPy is slow to sort. The rows are sorted in place."""
    found = np.empty(len(rows))
    for row in range(len(rows)):
        held = 0
        finite = 0
        for column in range(rows.shape[1]):
            value = rows[row, column]
            if not np.isnan(value):
                rows[row, held] = np.inf
                for at in range(held, 0, -1):
                    rows[row, at] = max(rows[row, at - 1], min(rows[row, at], value))
                rows[row, 0] = min(rows[row, 0], value)
                held += 1
                finite += np.isfinite(value)
        place = (finite - 1) * level
        found[row] = (rows[row, int(np.floor(place))] + rows[row, int(np.ceil(place))]) / 2 if finite else np.nan
    return found


@kernel
def running_medians(values: Floats, width: int, step: int) -> Floats:
    """Of every `step`th window, counting back from the last, and passing over NaN. The window is kept sorted."""
    periods = values.shape[1]
    medians = np.empty((len(values), (periods - width) // step + 1))
    window = np.empty(width + 1)
    for row in range(len(values)):
        held = 0
        for t in range(periods):
            leaving = values[row, t - width] if t >= width else np.nan
            if not np.isnan(leaving):
                # Close the gap: all from the leaving value on move down one place.
                held -= 1
                for at in range(held):
                    window[at] = window[at] if window[at] < leaving else window[at + 1]
            coming = values[row, t]
            if not np.isnan(coming):
                # Insert it: all that are larger move up one place. Min and max spare the processor a branch.
                window[held] = np.inf
                held += 1
                for at in range(held - 1, 0, -1):
                    window[at] = max(window[at - 1], min(window[at], coming))
                window[0] = min(window[0], coming)
            if t >= width - 1 and (periods - 1 - t) % step == 0:
                middle = (window[(held - 1) // 2] + window[held // 2]) / 2 if held else np.nan
                medians[row, (t - width + 1) // step] = middle
    return medians


def _window_width(cycle: int) -> int:
    """Odd, so that the window has a middle."""
    if cycle >= 12:
        return cycle if cycle % 2 else cycle + 1
    if cycle in (5, 6, 7):
        return WINDOW_OF_DAYS
    return WINDOW_OF_SHORT_CYCLES


def _levels(lived: Floats, width: int) -> Floats:
    """Series by periods: centred running medians, held level at the ends. Of a long window only every few are taken."""
    periods = lived.shape[1]
    step = max(width // 8, 1)
    medians = running_medians(np.ascontiguousarray(lived), width, step)
    last_middle = periods - 1 - width // 2
    from_the_end = np.maximum(last_middle - np.arange(periods), 0) // step
    return medians[:, np.maximum(medians.shape[1] - 1 - from_the_end, 0)]


def _in_other_cycles(ratios: Floats, cycle: int) -> Floats:
    """For each period, the median of the same season in the two cycles before and the two after."""
    periods = ratios.shape[1]
    padded = np.pad(ratios, ((0, 0), (2 * cycle, 2 * cycle)), constant_values=np.nan)
    shifted = [padded[:, (2 + cycles) * cycle :][:, :periods] for cycles in (-2, -1, 1, 2)]
    return quantiles(np.stack(shifted, axis=-1), 0.5)


def _in_short_runs(flags: Bools, longest: int) -> Bools:
    """The flags that lie in a run, along a row, of at most `longest`."""
    places = np.flatnonzero(flags)
    after_a_gap = np.diff(places, prepend=-2) > 1
    begins_a_row = places % flags.shape[1] == 0
    run_numbers = np.cumsum(after_a_gap | begins_a_row)
    short = np.zeros(flags.shape, dtype=bool)
    short.flat[places] = np.bincount(run_numbers)[run_numbers] <= longest
    return short


def _odd_periods(ratios: Floats, usual: Floats, width: int) -> Bools:
    """Series by periods: where the ratio of demand to its level is briefly far from the `usual` one of that season."""
    # Demand that recurs is no freak, and nor is an ordinary period beside last year's freak.
    low = np.minimum(usual, 1)
    high = np.maximum(usual, 1)
    gaps = np.where(ratios * usual > 0, np.abs(ratios - usual), np.nan)
    deviation = quantiles(gaps, 0.8)[:, None] / NORMAL_80TH_DEVIATION

    spikes = ratios > np.maximum(high + FREAK_DEVIATIONS * deviation, FREAK_FACTOR * high)
    # Where spikes are the custom, as with promotions, they belong in the forecast.
    raised = ratios > (1 + FREAK_FACTOR) / 2 * high + 2 * deviation
    spikes &= raised.mean(axis=1, keepdims=True) < CUSTOMARY_SHARE + 1 / width
    dips = ratios < np.minimum(low - FREAK_DEVIATIONS * deviation, low / FREAK_FACTOR)
    freaks = _in_short_runs(spikes, LONGEST_FREAK) | _in_short_runs(dips, LONGEST_FREAK)

    surely_sells = low > np.maximum(STOCK_OUT_DEVIATIONS * deviation * np.sqrt(low), LOWEST_SEASON_OF_A_STOCK_OUT)
    stock_outs = surely_sells & (ratios < STOCK_OUT_SHARE * low)
    return freaks | _in_short_runs(stock_outs, width // 3)


def _cleaned(values: Floats, starts: Ints, cycle: int, seasons: Floats | None) -> Floats:
    """Series by periods, as are the `seasons`. An odd period becomes its running median times its usual ratio."""
    periods = values.shape[1]
    lived = np.where(np.arange(periods) >= starts[:, None], values, np.nan)
    width = min(_window_width(cycle), periods)
    with np.errstate(divide="ignore", invalid="ignore"):
        adjusted = (
            lived if seasons is None else np.where(seasons > 0, lived / np.maximum(seasons, LEAST_SEASON), np.nan)
        )
        levels = _levels(adjusted, width)
        ratios = np.where(levels > 0, lived / levels, np.nan)
    usual = _in_other_cycles(ratios, cycle) if seasons is None else seasons
    return np.where(_odd_periods(ratios, usual, width), levels * usual, values)


def cleaned(values: Floats, starts: Ints, chosen: Bools, cycle: int, calendar: Floats | None = None) -> Floats:
    """The `chosen` series are judged by their `calendar` factors, or else by the same season in other cycles."""
    periods = values.shape[1]
    result = values.copy()
    rows = np.flatnonzero(chosen & (periods - starts >= FEWEST_PERIODS))

    def clean(part: Ints) -> None:
        seasons = None if calendar is None else calendar[part]
        result[part] = _cleaned(values[part], starts[part], cycle, seasons)

    if len(rows):
        jobs = len(rows) * periods // CELLS_PER_JOB + 1
        in_parallel(clean, np.array_split(rows, jobs))
    return result
