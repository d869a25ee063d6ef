"""Held-out demand histories of known kinds, with additive, heavy-tailed noise that lingers from month to month."""

import numpy as np


def staple(month, random):
    return np.ones(len(month))


def open_season(month, random):
    """Sells well for four to six months of the year and little in the rest."""
    return np.where((month + random.integers(12)) % 12 < random.integers(4, 7), 1, random.uniform(0.2, 0.35))


def shutdown(month, random):
    """Steady, except in the month each year when customers close."""
    return 1 - random.uniform(0.7, 0.9) * (month % 12 == random.integers(12))


def promoted(month, random):
    """Frequent, irregular promotions, each followed by a dip while buyers use up their stock."""
    starts = np.cumsum(random.integers(3, 10, len(month))) - random.integers(1, 4)
    lift = np.isin(month, starts) * random.uniform(1.2, 1.8) * random.uniform(0.8, 1.2, len(month))
    return 1 + np.convolve(lift, [1, -random.uniform(0.2, 0.3)])[: len(month)]


def alternating(month, random):
    """The main customer orders every other month."""
    return 1 + random.uniform(0.3, 0.5) * (-1) ** (month + random.integers(2))


def business_cycle(month, random):
    """Slow swings of about two years that ignore the calendar."""
    return 1 + random.uniform(0.35, 0.55) * np.sin(2 * np.pi * (month / random.uniform(20, 29) + random.random()))


def phase_out(month, random):
    """Steady for over half the history, then run down to a trickle."""
    corners = len(month) * np.array([random.uniform(0.5, 0.65), random.uniform(0.9, 1)])
    return np.interp(month, corners, [1, random.uniform(0.15, 0.25)])


def maturing(month, random):
    """Ramps up early and then holds."""
    return 1 - random.uniform(0.75, 0.9) * np.exp(-month / (len(month) * random.uniform(0.12, 0.2)))


def craze(month, random):
    """One sudden surge that dies away over several months."""
    since = month - int(len(month) * random.uniform(0.25, 0.7))
    return 1 + random.uniform(2.5, 4.5) * (since >= 0) * np.exp(-np.abs(since) / random.uniform(2, 3.5))


def settling(month, random):
    """Swings wildly at first, then settles at the same average."""
    unrest = 1 / (1 + np.exp((month - len(month) * random.uniform(0.4, 0.55)) / 1.5))
    return 1 + random.uniform(0.65, 0.85) * unrest * random.uniform(-1, 1, len(month))


def fading_season(month, random):
    """A yearly season on a product in decline."""
    season = 1 + random.uniform(0.35, 0.5) * np.cos(2 * np.pi * (month / 12 + random.random()))
    return season * random.uniform(0.25, 0.4) ** (month / month[-1])


KINDS = (
    staple,
    open_season,
    shutdown,
    promoted,
    alternating,
    business_cycle,
    phase_out,
    maturing,
    craze,
    settling,
    fading_season,
)


def unseen_range(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (series by months, each series' index in KINDS)."""
    random = np.random.default_rng([seed, 202])
    month = np.arange(12 * random.integers(3, 7))
    kinds = random.choice(len(KINDS), random.integers(3, 7), replace=False)
    weights = random.lognormal(0, 0.8, len(kinds))
    shares = 0.07 + (1 - 0.07 * len(kinds)) * weights / weights.sum()
    truth = random.permutation(np.repeat(kinds, np.round(shares * random.integers(155, 596)).astype(int)))
    noise, carry_over = random.uniform(0.04, 0.07), random.uniform(0.1, 0.4)
    values = np.zeros((len(truth), len(month)))
    for row, kind in zip(values, truth, strict=True):
        level = KINDS[kind](month, random)
        shocks = noise * random.uniform(0.7, 1.3) * random.standard_t(6, len(month) + 1)
        demand = level + level.mean() * (shocks[1:] + carry_over * shocks[:-1])
        volume = max(40, 10 ** random.normal(2.8, 0.5))
        row[:] = np.maximum(1, np.round(volume * demand / np.median(level)))
    return values, truth
