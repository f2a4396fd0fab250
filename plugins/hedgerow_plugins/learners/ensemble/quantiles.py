"""A number's distribution, held as its quantiles at fixed levels.

Between and beyond the levels, a quantile is linear in the level's normal score Phi^-1(level). That
is exact for a Gaussian, and a gap between two peaks shows as a jump.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from hedgerow import Floats

_TAIL = np.array([0.001, 0.004, 0.012])
LEVELS = np.concatenate([_TAIL, np.arange(1, 40) / 40, 1 - _TAIL[::-1]])
SCORES: Floats = ndtri(LEVELS)
MEDIAN = len(LEVELS) // 2
#: The probability that each level stands for. They sum to 1.
MASSES = np.diff(np.concatenate([[0], (LEVELS[1:] + LEVELS[:-1]) / 2, [1]]))


def interpolate(at: Floats, x: Floats, y: Floats) -> Floats:
    """N broken lines through the knots (x, y), each continued straight past its ends.

    `at` is (Q, N), and the knots are (G, N) with x rising. Any of them may have one shared column.
    """
    left = (x[None, 1:-1] < at[:, None]).sum(axis=1, dtype=np.int16)
    x0, x1, y0, y1 = (np.take_along_axis(v, left + step, 0) for v in (x, y) for step in (0, 1))
    along = np.divide(at - x0, x1 - x0, out=np.full(left.shape, 0.5), where=x1 > x0)
    found: Floats = y0 + along * (y1 - y0)
    return found


def of_mixtures(shares: Floats, means: Floats, stds: Floats) -> Floats:
    """The quantiles (Q, N) of N mixtures of C Gaussians. Means and stds are (C, N) or (C, 1)."""
    steps = np.linspace(-3.3, 3.3, 7 if len(means) < 10 else 4)[:, None, None]
    points = np.sort(np.concatenate(means + steps * stds), axis=0)
    if means.shape[1] == 1:
        below = ndtr((points - means.T) / stds.T) @ shares
    else:
        below = sum(
            share * ndtr((points - mean) / std)
            for share, mean, std in zip(shares, means, stds, strict=True)
        )
    return interpolate(SCORES[:, None], ndtri(below.clip(1e-9, 1 - 1e-9)), points)


def blurred(quantiles: Floats, errors: Floats) -> Floats:
    """From true values to measurements with these errors: the two widths add in quadrature."""
    low, median, high = interpolate(np.array([[-1.0], [0], [1]]), SCORES[:, None], quantiles)
    width = (high - low) / 2
    widening = np.divide(np.hypot(width, errors), width, out=np.ones(len(width)), where=width > 0)
    widened: Floats = median + (quantiles - median) * widening
    return widened


def widened(quantiles: Floats, stds: Floats) -> Floats:
    """Add a symmetric doubt: at each level, in quadrature to the distance from the median."""
    median, scores = quantiles[MEDIAN], SCORES[:, None]
    wider: Floats = median + np.sign(scores) * np.hypot(quantiles - median, scores * stds)
    return wider
