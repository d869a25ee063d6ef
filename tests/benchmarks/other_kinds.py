"""Held-out demand histories of known kinds, counted with gamma-Poisson noise. Volume is unrelated to kind."""

import numpy as np


def calm(month, random):
    return np.ones(len(month))


def erratic(month, random):
    """No pattern, and large swings from each month to the next."""
    spread = random.uniform(0.4, 0.55)
    return random.gamma(spread**-2, spread**2, len(month))


def stock_outs(month, random):
    """Steady, but for a few gaps of one or two months with next to nothing to sell."""
    level = np.ones(len(month))
    for start in random.choice(len(month) - 1, len(month) // 18 + random.integers(2), replace=False):
        level[start : start + random.integers(1, 3)] = random.uniform(0, 0.15)
    level[np.flatnonzero(level < 1)[len(month) // 7 :]] = 1  # Never enough gaps to be intermittent.
    return level


def peak_month(month, random):
    """One month of each year sells several times the usual."""
    height = random.uniform(2, 3.5) * random.uniform(0.85, 1.15, len(month))
    return 1 + height * (month % 12 == random.integers(12))


def wandering(month, random):
    """A random walk with no net drift."""
    walk = np.cumsum(random.normal(size=len(month)))
    walk -= np.polyval(np.polyfit(month, walk, 1), month)
    return np.exp(random.uniform(0.22, 0.32) * walk / walk.std())


def life_cycle(month, random):
    """A quick climb after launch, then a long fade."""
    age = (month + 1) / (len(month) * random.uniform(0.17, 0.27))
    return random.uniform(0.1, 0.2) + (age * np.exp(1 - age)) ** random.uniform(1.6, 2.4)


def quarter_end(month, random):
    """Orders bunch in the last month of every quarter."""
    return 1 + random.uniform(0.6, 1.1) * (month % 3 == random.integers(3))


def two_seasons(month, random):
    """Two broad selling seasons a year, six months apart."""
    return np.exp(random.uniform(0.35, 0.55) * np.sin(2 * np.pi * (month / 6 + random.random())))


def slump(month, random):
    """Demand collapses in mid-history, stays down for a while and climbs back."""
    corners = len(month) * (random.uniform(0.3, 0.45) + random.uniform(0.85, 1.15) * np.array([0, 0.02, 0.18, 0.36]))
    floor = random.uniform(0.25, 0.45)
    return np.interp(month, corners, [1, floor, floor, 1])


def take_off(month, random):
    """Flat for most of the history, then ever faster growth."""
    return 1 + random.uniform(2.5, 4.5) * (month / month[-1]) ** random.uniform(4, 6)


KINDS = (calm, erratic, stock_outs, peak_month, wandering, life_cycle, quarter_end, two_seasons, slump, take_off)


def unseen_range(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (series by months, each series' index in KINDS)."""
    random = np.random.default_rng([seed, 101])
    month = np.arange(random.choice([36, 48, 60, 72]))
    kinds = random.choice(len(KINDS), random.integers(3, 7), replace=False)
    count = random.integers(150, 601)
    least = int(np.ceil(0.06 * count))
    sizes = least + random.multinomial(count - least * len(kinds), random.dirichlet(np.full(len(kinds), 1.5)))
    truth = random.permutation(np.repeat(kinds, sizes))
    noise = random.uniform(0.05, 0.09)
    values = np.zeros((count, len(month)))
    for row, kind in zip(values, truth, strict=True):
        level = KINDS[kind](month, random)
        level *= (50 + random.lognormal(6.7, 1.2)) / np.median(level)
        spread = noise * random.uniform(0.75, 1.25)
        row[:] = random.poisson(level * random.gamma(spread**-2, spread**2, len(month)))
    return values, truth
