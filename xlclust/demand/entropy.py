"""Spectral entropy from Burg's autoregressive spectrum. Every column is a standardised series.

The definition follows R's tsfeatures. The compiled loops have the series innermost, so that they are vectorised.
"""

from math import ceil, log10

import numpy as np

from xlclust.basics.arrays import Floats
from xlclust.runtime.compiling import kernel, step

PRIOR_WEIGHT = 0.001  # of a flat spectrum, mixed in so that no frequency has a share of zero


@step
def _find_reflections(forward: Floats, backward: Floats, order: int, reflection: Floats) -> None:
    """Set each series' `reflection` to 2 sum(f b) / sum(f² + b²), over its forward and backward prediction errors."""
    n, count = forward.shape
    energy = np.empty(count)
    energy[:] = 1e-300
    reflection[:] = 0.0
    for t in range(order, n):
        ahead = forward[t]
        behind = backward[t - order]
        for at in range(count):
            energy[at] += ahead[at] * ahead[at] + behind[at] * behind[at]
            reflection[at] += 2 * ahead[at] * behind[at]
    for at in range(count):
        reflection[at] /= energy[at]


@kernel
def fit_autoregressions(z: Floats, best: Floats, variances: Floats) -> None:
    """Burg's method. Fill `best`, lags by series, with the coefficients of the order with the least AIC.

    `variances` comes in as each series' mean square, and is left as the residual variance v of the highest order.
    The AIC, n log v + 2 order, is compared in the form v exp(2 order / n).
    """
    n, count = z.shape
    forward = z.copy()
    backward = z.copy()
    coefficients = np.zeros(best.shape)
    reflection = np.empty(count)
    to_beat = variances.copy()
    for order in range(1, len(best) + 1):
        _find_reflections(forward, backward, order, reflection)
        for t in range(order, n):
            ahead = forward[t]
            behind = backward[t - order]
            for at in range(count):
                new_ahead = ahead[at] - reflection[at] * behind[at]
                new_behind = behind[at] - reflection[at] * ahead[at]
                ahead[at] = new_ahead
                behind[at] = new_behind
        # Each earlier coefficient loses the reflection times its mirror image. The middle one is its own.
        for lag in range(order // 2):
            low = coefficients[lag]
            high = coefficients[order - 2 - lag]
            for at in range(count):
                new_low = low[at] - reflection[at] * high[at]
                new_high = high[at] - reflection[at] * low[at]
                low[at] = new_low
                high[at] = new_high
        penalty = np.exp(2 * order / n)
        for at in range(count):
            coefficients[order - 1, at] = reflection[at]
            variances[at] *= 1 - reflection[at] * reflection[at]
            if variances[at] * penalty < to_beat[at]:
                to_beat[at] = variances[at] * penalty
                for lag in range(order):
                    best[lag, at] = coefficients[lag, at]


def _power(coefficients: Floats, frequencies: Floats) -> Floats:
    """Frequencies by series: 1 / |1 - sum over lags j of a_j exp(-2 pi i j frequency)|²."""
    angles = 2 * np.pi * np.outer(frequencies, np.arange(1, len(coefficients) + 1))
    real = 1 - np.cos(angles) @ coefficients
    imaginary = np.sin(angles) @ coefficients
    return 1 / np.maximum(real**2 + imaginary**2, 1e-300)


def spectral_entropy(z: Floats) -> Floats:
    """For each series, -sum(p log p) / log n, at most 1, where p is each frequency's share of the power.

    A series that an autoregression predicts exactly has 0.
    """
    n = len(z)
    variances = (z**2).mean(axis=0)
    highest_order = min(n - 1, int(10 * log10(n)))
    coefficients = np.zeros((highest_order, z.shape[1]))
    fit_autoregressions(np.ascontiguousarray(z), coefficients, variances)
    exact = variances < 1e-12
    coefficients[:, exact] = 0
    frequencies = np.linspace(0, 0.5, ceil(n / 2 + 1))
    power = _power(coefficients, frequencies)
    copies = np.where(frequencies > 0, 2, 1)  # the spectrum is mirrored about 0
    shares = (1 - PRIOR_WEIGHT) * power / (copies @ power) + PRIOR_WEIGHT / copies.sum()
    entropy = -(copies @ (shares * np.log(shares))) / np.log(n)
    return np.where(exact, 0, np.minimum(1, entropy))
