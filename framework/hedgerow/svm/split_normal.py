"""The tail of a sum of independent split normal errors, by the saddlepoint approximation.

A split normal error is plus |z| with a chance in proportion to plus, and otherwise -minus |z|.
The sum's tail has no closed form, but its cumulant function K does. With K'(t) = x, the chance of
more than x is close to Phi(-r - ln(u / r) / r), for r^2 = 2 (t x - K(t)) and u^2 = t^2 K''(t): see
Barndorff-Nielsen, "Inference on full or partial parameters based on the standardized signed log
likelihood ratio".
"""

import numpy as np

from hedgerow.arrays import Floats

_NEWTON_STEPS = 30
# So many error bars out, the chance is 0 or 1 in double precision.
_FAR = 40.0
# The formula divides by 0 at t = 0, and loses its digits at a huge t.
_LEAST_TILT, _MOST_TILT = 1e-3, 1e3


def chance_above(x: Floats, minus: Floats, plus: Floats) -> Floats:
    """The chance that each row's errors sum to more than x, (N,). The error bars are (N, d)."""
    from scipy.special import ndtr

    unit = np.linalg.norm(np.maximum(minus, plus), axis=1)
    x, sides = np.clip(x / unit, -_FAR, _FAR), np.array([-minus, plus]) / unit[:, None]
    t, rows = np.zeros(len(x)), np.arange(len(x))
    for _ in range(_NEWTON_STEPS):
        _, slope, curvature = _cumulants(t[rows], sides[:, rows])
        t[rows] = np.clip(t[rows] + (x[rows] - slope) / curvature, -_MOST_TILT, _MOST_TILT)
        rows = rows[np.abs(x[rows] - slope) > 1e-4]
    t = np.copysign(np.maximum(np.abs(t), _LEAST_TILT), t)
    value, slope, curvature = _cumulants(t, sides)
    r = np.sign(t) * np.sqrt(2 * (t * slope - value))
    chances = ndtr(-r - np.log(t * np.sqrt(curvature) / r) / r)
    return np.where(plus.any(axis=1) | (x < 0), chances, 0.0)


def _cumulants(t: Floats, sides: Floats) -> Floats:
    """K(t), K'(t) and K''(t). On a side s of a cell, E exp(t x) = 2 exp(s^2 t^2 / 2) Phi(s t)."""
    from scipy.special import erfcx, log_ndtr

    u, sizes = sides * t[:, None], np.abs(sides) + 1e-100
    logs = np.log(2 * sizes / sizes.sum(axis=0)) + u**2 / 2 + log_ndtr(u)
    values = np.logaddexp(*logs)
    shares, means = np.exp(logs - values), u + np.sqrt(2 / np.pi) / erfcx(-u / np.sqrt(2))
    slopes = (shares * sides * means).sum(axis=0)
    curvatures = (shares * sides**2 * (1 + u * means)).sum(axis=0) - slopes**2
    total: Floats = np.sum([values, slopes, curvatures], axis=2)
    return total
