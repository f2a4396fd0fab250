"""The value to expect beyond a limit on a feature.

Each feature has a shifted log-normal law, under which log(x - floor) is Gaussian. A concentration
has its floor near zero, however it was scaled since. A distant floor gives the Gaussian, which
alone would put a non-detect far below zero. An array of laws has three rows: the floor, and the
mean and standard deviation of the logarithm.
"""

import numpy as np

from hedgerow.arrays import Floats, Signs, ratio, row_blocks
from hedgerow.data.uncertain import UncertainData

#: The floors to try, in standard deviations below the least value.
_DEPTHS = np.array([1e6, *np.geomspace(10, 1e-4, 16)])
#: The quantiles that stand for a feature's limits on one side, however many those are.
_LEVELS = (np.arange(32) + 0.5) / 32
_EM_STEPS, _EM_TOLERANCE = 50, 1e-4


def feature_laws(data: UncertainData, weights: Floats) -> Floats:
    """Fit each feature's law, (3, d)."""
    shares, counted = weights / weights.sum(), weights > 0
    laws = _by_moments(data.mean, shares)
    if data.limits is not None:
        for j in np.flatnonzero(data.limits[counted].any(axis=0)):
            if np.ptp(values := data.mean[counted, j]) > 0:
                laws[:, j] = _by_likelihood(values, data.limits[counted, j], shares[counted])
    return laws


def beyond(values: Floats, sides: Signs, laws: Floats) -> tuple[Floats, Floats]:
    """Each cell's estimate and its standard deviation, (N, d). A measured value stays as it is.

    The estimate is the tail's mean on the logarithmic scale, which a heavy tail cannot inflate.
    """
    rows, columns = np.nonzero(sides)
    side, (floor, mean, std) = sides[rows, columns], laws[:, columns]
    limits = values[rows, columns]
    logs, spreads = _tail(np.log(np.maximum(limits - floor, 1e-300)), side, mean, std)
    estimates, stds = values.copy(), np.zeros(values.shape)
    estimates[rows, columns] += side * np.maximum(side * (floor + np.exp(logs) - limits), 0)
    stds[rows, columns] = np.exp(logs) * spreads
    return estimates, stds


def _by_moments(values: Floats, shares: Floats) -> Floats:
    """The laws with the columns' means, variances and skewness. Most never meet a limit.

    The skewness is c^3 + 3c, where c is the standard deviation over the mean's height.
    """
    mean, sums = shares @ values, np.zeros((2, values.shape[1]))
    for rows in row_blocks(*values.shape):
        offsets = values[rows] - mean
        powers = offsets * offsets
        sums[0] += shares[rows] @ powers
        powers *= offsets
        sums[1] += shares[rows] @ powers
    std = np.sqrt(sums[0])
    c = np.maximum(2 * np.sinh(np.arcsinh(ratio(sums[1], std**3) / 2) / 3), 1 / _DEPTHS[0])
    height, variance = np.where(std > 0, std / c, 1.0), np.log1p(c * c) * (std > 0)
    return np.array([mean - height, np.log(height) - variance / 2, np.sqrt(variance)])


def _by_likelihood(values: Floats, sides: Signs, shares: Floats) -> Floats:
    """One feature's law of the highest censored likelihood, by EM for every floor at once."""
    from scipy.special import log_ndtr

    scale = np.sqrt(shares @ (values - shares @ values) ** 2)
    # If most limits hide large values, a near floor would be a wild guess at the upper tail.
    depths = scale * (_DEPTHS if shares @ sides < 0 else _DEPTHS[:1])
    floors, values = values.min() - depths, values - values.min()
    logs = np.log(values[:, None] + depths)
    centre = shares @ logs
    logs -= centre
    measured = shares * (sides == 0)
    sums, squares = measured @ logs, measured @ logs**2
    limits, side, weights = _representative_limits(values, sides, shares)
    limits, side = np.log(limits[:, None] + depths) - centre, side[:, None]

    mean, std = np.zeros(len(floors)), np.sqrt(shares @ logs**2)
    least_variance = 1e-6 * std**2  # It would reach 0 if all the measured values were equal.
    for _ in range(_EM_STEPS):
        estimates, stds = _tail(limits, side, mean, std)
        before, mean = std, sums + weights @ estimates
        variance = squares + weights @ (estimates**2 + stds**2) - mean**2
        std = np.sqrt(np.maximum(variance, least_variance))
        if (np.abs(std - before) <= _EM_TOLERANCE * std).all():
            break
    densities = -(((logs - mean) / std) ** 2) / 2 - np.log(std) - logs - centre
    likelihoods = measured @ densities + weights @ log_ndtr(side * (mean - limits) / std)
    return np.array([floors, centre + mean, std])[:, likelihoods.argmax()]


def _representative_limits(values: Floats, sides: Signs, shares: Floats) -> Floats:
    """A few limits that stand for all, as three rows: their values, sides and shares."""
    parts = []
    for side in np.unique(sides[sides != 0]):
        chosen = sides == side
        limits = np.quantile(values[chosen], _LEVELS, weights=shares[chosen], method="inverted_cdf")
        parts.append(np.broadcast_arrays(limits, side, shares[chosen].sum() / len(limits)))
    return np.hstack(parts)


def _tail(
    limits: Floats, sides: Signs | Floats, mean: Floats, std: Floats
) -> tuple[Floats, Floats]:
    """The mean and standard deviation of a Gaussian's tail past each limit.

    For a limit z standard deviations out, and h = phi(z) / Phi(-z), the tail's mean is h - z of
    them further, and its variance is 1 - h (h - z) times the whole's.
    """
    from scipy.special import erfcx

    z = np.minimum(sides * ratio(limits - mean, std), 1e3)
    h = np.sqrt(2 / np.pi) / erfcx(z / np.sqrt(2))
    return limits + sides * std * (h - z), std * np.sqrt(np.maximum(1 - h * (h - z), 0))
