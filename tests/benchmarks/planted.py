"""Demand histories of known types. Volume, seasonal phase and length have nothing to do with the type."""

import numpy as np

TYPES = ("steady", "growing", "declining", "seasonal", "growing and seasonal", "hump", "spiky", "level shift")


def shape(kind, months, random, yearly_rates):
    t = np.linspace(0, 1, months)
    # Growth is either a change over the item's own life, or a yearly rate, so that longer histories change more.
    rise = random.uniform(0.3, 0.45) * months / 12 if yearly_rates else random.uniform(1, 1.8)
    wave = 1 + random.uniform(0.35, 0.55) * np.sin(2 * np.pi * (np.arange(months) + random.integers(12)) / 12)
    spikes = np.ones(months)
    spikes[random.choice(months, max(2, months // 16), replace=False)] = random.uniform(3, 5)
    return {
        "steady": np.ones(months),
        "growing": 1 + rise * t,
        "declining": 1 + rise * (1 - t),
        "seasonal": wave,
        "growing and seasonal": (1 + rise * t) * wave,
        "hump": 0.4 + random.uniform(1, 1.5) * np.exp(-(((t - random.uniform(0.45, 0.55)) / 0.22) ** 2)),
        "spiky": spikes,
        "level shift": 1 + random.uniform(0.9, 1.4) * (t > random.uniform(0.4, 0.6)),
    }[kind]


def planted(seed):
    """Return (series by months, each series' type). Younger items have zeros before they begin."""
    random = np.random.default_rng(seed)
    kinds = random.choice(TYPES, random.integers(2, 7), replace=False)
    months = random.choice([24, 36, 48, 60])
    mixed_lengths, yearly_rates = random.random(2) < 0.5
    noise = random.uniform(0.05, 0.12)
    types = np.repeat(kinds, random.integers(25, 80, len(kinds)))
    values = np.zeros((len(types), months))
    for row, kind in zip(values, types, strict=True):
        length = random.integers(24, months + 1) if mixed_lengths else months
        level = shape(kind, length, random, yearly_rates) * random.lognormal(6, 1.1)
        row[-length:] = np.maximum(1, np.round(level * random.lognormal(0, noise, length)))
    return values, types


def uneven_shape(kind, months, random, monthly_rates):
    t, turn = np.linspace(0, 1, months), 2 * np.pi * (np.arange(months) / 12 + random.random())
    overtone = random.uniform(0, 0.4) * np.sin(2 * turn + random.uniform(0, 6))
    wave = 1 + random.uniform(0.25, 0.6) * (np.sin(turn) + overtone)
    growth = 1 + (random.uniform(0.025, 0.05) * months if monthly_rates else random.uniform(0.7, 2.2)) * t
    spikes, count = np.ones(months), random.integers(2, max(3, months // 10) + 1)
    spikes[random.choice(months, count, replace=False)] += random.uniform(1.5, 5, count)
    from_top = (t - random.uniform(0.4, 0.6)) / random.uniform(0.14, 0.24)
    return {
        "steady": np.ones(months),
        "growing": growth,
        "declining": 1 - random.uniform(0.45, 0.8) * t,
        "seasonal": wave,
        "growing and seasonal": growth * wave,
        "hump": 0.5 + random.uniform(0.8, 2) * np.exp(-(from_top**2) / 2),
        "spiky": spikes,
        "level shift": 1 + random.uniform(0.6, 1.5) * (t > random.uniform(0.3, 0.7)),
    }[kind]


def planted_unevenly(seed):
    """Harder: items of one type differ widely in strength, timing and noise, and a type has 10 to 150 of them."""
    random = np.random.default_rng([seed, 1])
    kinds = random.choice(TYPES, random.integers(2, 7), replace=False)
    months, most_noise = random.choice([24, 36, 48, 60]), random.choice([0.04, 0.1, 0.15])
    mixed_lengths, monthly_rates, counted = random.random(3) < (0.6, 0.4, 0.3)
    types = np.repeat(kinds, random.integers(*random.choice([(10, 30), (30, 60), (20, 150)]), len(kinds)))
    values = np.zeros((len(types), months))
    for row, kind in zip(values, types, strict=True):
        length = random.integers(24, months + 1) if mixed_lengths else months
        level = uneven_shape(kind, length, random, monthly_rates) * random.lognormal(6.3, 0.9)
        level *= random.lognormal(0, random.uniform(most_noise / 2, most_noise), length)
        row[-length:] = np.maximum(1, random.poisson(level) if counted else level.round())
    return values, types


def planted_by_noise(seed):
    """Calm and erratic items of one or two shapes, so that noisiness alone tells some types apart."""
    random = np.random.default_rng([seed, 2])
    shapes = ["steady", *random.choice(["growing", "seasonal", "declining"], random.integers(2))]
    months = random.choice([36, 48, 60])
    kinds = [("steady", "erratic"), *((kind, "calm") for kind in shapes)]
    types = np.repeat(np.arange(len(kinds)), random.integers(30, 150, len(kinds)))
    values = np.zeros((len(types), months))
    for row, (kind, mood) in zip(values, (kinds[each] for each in types), strict=True):
        noise = random.uniform(0.04, 0.1) if mood == "calm" else random.uniform(0.35, 0.55)
        level = uneven_shape(kind, months, random, False) * random.lognormal(6.3, 0.9)
        row[:] = np.maximum(1, np.round(level * random.gamma(noise**-2, noise**2, months)))
    return values, types
