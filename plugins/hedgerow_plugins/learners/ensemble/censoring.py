"""Likely values for targets of which only a limit is known.

The members are trained on the limits themselves. These values only set their scale and their start,
and let the blend treat every held-out row alike.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from hedgerow import Floats, NumericTarget
from hedgerow_plugins.learners.ensemble import quantiles
from hedgerow_plugins.learners.ensemble.trend import Trend

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def completed_by_line(target: NumericTarget, x: Floats, steps: int = 30) -> Floats:
    """The values, with a draw in place of each limit, from a censored linear regression on `x`.

    The regression is Tobin's, fitted by stochastic EM.
    """
    values, rows = target.values.copy(), np.flatnonzero(target.limits)
    ends = _possible_values(target)[:, rows]
    for _ in range(steps if len(rows) else 0):
        line, residuals = Trend.fit(x, values, target.weights)
        means, std = line.at(x[rows]), np.sqrt(target.mean(residuals**2)) + 1e-100
        values[rows] = (means + std * _scores_between((ends - means) / std)).clip(*ends)
    return values


def completed_by_quantiles(target: NumericTarget, predicted: Floats) -> Floats:
    """The values, with a draw in place of each limit, from its `predicted` quantiles (Q, N)."""
    values, rows, scores = (
        target.values.copy(),
        np.flatnonzero(target.limits),
        quantiles.SCORES[:, None],
    )
    below, own = target.limits[rows] < 0, predicted[:, rows]
    limit = quantiles.interpolate(values[None, rows], own, scores)[0]
    drawn = _scores_between(
        np.array([np.where(below, -np.inf, limit), np.where(below, limit, np.inf)])
    )
    found = quantiles.interpolate(drawn[None], scores, own)[0]
    values[rows] = np.where(below, np.minimum(found, values[rows]), np.maximum(found, values[rows]))
    return values


def _possible_values(target: NumericTarget) -> Floats:
    """The least and the greatest that each limit's true value can be, (2, N)."""
    low, high = target.range
    below = target.limits < 0
    return np.array([np.where(below, low, target.values), np.where(below, target.values, high)])


def _scores_between(ends: Floats) -> Floats:
    """Standard normal values within `ends` (2, N), at levels that the N rows share evenly."""
    low, high = ndtr(ends.clip(-7, 7))
    levels = np.arange(1, len(low) + 1) * _GOLDEN_RATIO % 1
    scores: Floats = ndtri(low + levels * (high - low))
    return scores
