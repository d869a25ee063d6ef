"""An absent period is zero demand, except where that is not believable; and so is one of net returns."""

import numpy as np

from xlclust.arrays import Floats
from xlclust.intake.series import Series
from xlclust.settings import setting
from xlclust.wording import counted, listed

MOST_SHARE_ABSENT = 0.15
LOWEST_LEVEL = 10


def _zero_is_implausible(history: Floats, cycle: int) -> bool:
    """The series never comes near zero, and its gaps are few and are not a yearly pause."""
    absent = np.isnan(history)
    runs = np.diff(np.flatnonzero(np.diff(absent, prepend=False, append=False)))[::2]
    least, low, middle = np.quantile(history[~absent], [0, 0.05, 0.5])
    if least <= 0 or low < max(LOWEST_LEVEL, 0.03 * middle) or absent.sum() > max(2, MOST_SHARE_ABSENT * len(history)):
        return False
    if len(runs) > max(2, len(history) / 8) or runs.max() > max(2, len(history) / 4):
        return False
    recurring = (absent[cycle:] & absent[:-cycle]).sum() if cycle > 1 else 0
    return not (recurring and recurring >= 0.8 * max(absent[cycle:].sum(), absent[:-cycle].sum()))


def as_demand(
    values: Floats, series: Series, periods: list[str], unit: str, rule: str | None, cycle: int
) -> tuple[Floats, list[str]]:
    """The values with none absent or negative, and notes. Each series that was touched gets one of its own."""
    filled, sold, notes = np.maximum(np.nan_to_num(values), 0), values > 0, []
    inside = np.maximum.accumulate(sold, axis=1) & np.maximum.accumulate(sold[:, ::-1], axis=1)[:, ::-1]
    gaps = np.isnan(values) & inside & (rule != "zero")
    gaps[list(series.faults)] = False
    for row in np.flatnonzero(gaps.any(axis=1)).tolist():
        gaps[row] &= rule == "interpolate" or _zero_is_implausible(values[row, inside[row]], cycle)
        if len(places := np.flatnonzero(gaps[row])):
            filled[row, places] = np.interp(places, known := np.flatnonzero(~gaps[row]), filled[row, known])
            series.notes[row].append(f"No record for {listed((periods[at] for at in places), most=3)}: interpolated.")
    if gaps.any():
        which = f"{counted(gaps.sum(), 'absent value')} in {counted(gaps.any(axis=1).sum(), 'series')}"
        notes.append(f"{which} were interpolated. To count them as no demand, set {setting('gaps')} to zero.")
    returned = (values < 0).sum(axis=1)
    for row in np.flatnonzero(returned).tolist():
        series.notes[row].append(f"Returns exceed sales in {counted(returned[row], unit)}: counted as 0.")
    if cases := returned.sum():
        notes.append(f"Returns exceeded sales in {counted(cases, 'case')}. Each counts as a {unit} with no demand.")
    return filled, notes
