"""Tables whose true number of clusters is known."""

import numpy as np

CLUSTERED = ("separated", "unequal", "overlapping", "elongated")
CLOUDS = ("uniform", "round", "correlated", "skewed")


def _centers(k, columns, least_gap, random):
    """Random centres, of which the nearest two lie `least_gap` apart and no pair is needlessly far."""
    tries = random.normal(size=(20, k, columns))
    gaps = np.array([np.linalg.norm(each[:, None] - each, axis=2)[np.triu_indices(k, 1)].min() for each in tries])
    best = (gaps / tries.std(axis=1).mean(axis=1)).argmax()
    return tries[best] * least_gap / gaps[best]


def _rotation(columns, random):
    return np.linalg.qr(random.normal(size=(columns, columns)))[0]


def clustered(seed):
    """Return (rows, k, kind). Distances are in the clusters' own standard deviations."""
    random = np.random.default_rng([1, seed])
    kind, k, columns = CLUSTERED[seed % 4], int(random.integers(2, 9)), int(random.integers(2, 7))
    least_gap = random.uniform(
        *{"separated": (5, 8), "unequal": (5.5, 8), "overlapping": (3.3, 4.2), "elongated": (7, 10)}[kind]
    )
    parts = []
    for center in _centers(k, columns, least_gap, random):
        size = random.integers(15, 150) if kind == "unequal" else random.integers(40, 70)
        spread = np.full(columns, random.uniform(0.5, 1.5) if kind == "unequal" else 1.0)
        if kind == "elongated":
            spread[0] = random.uniform(2, 3.5)
        parts.append(center + (random.normal(size=(size, columns)) * spread) @ _rotation(columns, random))
    return np.concatenate(parts), k, kind


def cloud(seed):
    """Return (rows, kind) for one undivided cloud."""
    random = np.random.default_rng([2, seed])
    kind, shape = CLOUDS[seed % 4], (int(random.integers(60, 600)), int(random.integers(2, 8)))
    if kind == "uniform":
        return random.random(shape), kind
    correlation = {"round": 0, "correlated": random.uniform(0.5, 0.9), "skewed": random.uniform(0, 0.5)}[kind]
    rows = np.sqrt(1 - correlation) * random.normal(size=shape) + np.sqrt(correlation) * random.normal(
        size=(shape[0], 1)
    )
    return (np.exp(random.uniform(0.3, 0.6) * rows) if kind == "skewed" else rows), kind


def other_cloud(seed):
    """Return (rows, kind) for one cloud of a less tidy shape."""
    random = np.random.default_rng([3, seed])
    count, columns = int(random.integers(80, 900)), int(random.integers(2, 8))
    normal, along = random.normal(size=(count, columns)), random.normal(size=(count, 1))
    shapes = {
        "heavy-tailed": normal / np.sqrt(random.chisquare(4, (count, 1)) / 4),
        "amounts": np.exp(0.9 * normal + 0.8 * along),
        "curved": 0.45 * normal + np.where(np.arange(columns) % 2, 0.5 * along**2, along),
        "shares": random.dirichlet(np.full(columns + 1, 2), count)[:, 1:],
        "ratings": np.clip(np.round(4 + normal + along), 1, 7),
        "fanning": along + np.exp(0.4 * along) * 0.6 * normal,
    }
    kind = list(shapes)[seed % len(shapes)]
    return shapes[kind], kind


def segments(seed):
    """Return (rows, each row's segment) for 2 to 5 log-normal segments in 5 columns."""
    random = np.random.default_rng([4, seed])
    k, spread = int(random.integers(2, 6)), random.uniform(0.25, 0.6)
    truth = np.repeat(np.arange(k), random.integers(40, 200, k))
    centers = _centers(k, 5, spread * random.uniform(4.5, 7), random) + random.uniform(2, 8, 5)
    return np.exp(centers[truth] + random.normal(0, spread, (len(truth), 5))), truth
