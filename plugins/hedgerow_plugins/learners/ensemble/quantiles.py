"""A number's distribution, held as its quantiles at fixed levels.

Between and beyond the levels, a quantile is linear in the level's normal score Phi^-1(level). That
is exact for a Gaussian, and a gap between two peaks shows as a jump.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from hedgerow import Floats, Ints

_TAIL = np.array([0.001, 0.004, 0.012])
LEVELS = np.concatenate([_TAIL, np.arange(1, 40) / 40, 1 - _TAIL[::-1]])
SCORES: Floats = ndtri(LEVELS)
MEDIAN = len(LEVELS) // 2
#: The probability that each level stands for. They sum to 1.
MASSES = np.diff(np.concatenate([[0], (LEVELS[1:] + LEVELS[:-1]) / 2, [1]]))
_CELLS_PER_BLOCK = 20_000  # So that a block stays in the cache.
#: P in `_quick_ndtr`, from the highest power down. It was fitted by weighted least squares.
_NDTR_POLYNOMIAL = (
    1.206274e-9,
    -1.073139e-7,
    3.587669e-6,
    -5.293038e-5,
    -3.886252e-5,
    0.03633906,
    0.7978836,
)


def interpolate(at: Floats, x: Floats, y: Floats) -> Floats:
    """N broken lines through the knots (x, y), each continued straight past its ends.

    `at` is (Q, N), and the knots are (G, N) with x rising. Any of them may have one shared column.
    """
    left = (x[None, 1:-1] < at[:, None]).sum(axis=1, dtype=np.int16)
    (x0, run), (y0, rise) = _segments(x, left), _segments(y, left)
    found: Floats = y0 + rise * np.divide(at - x0, run, out=np.full(run.shape, 0.5), where=run > 0)
    return found


def _segments(knots: Floats, left: Ints) -> tuple[Floats, Floats]:
    """The knots in the rows `left`, and the steps to the next. Flat indices are the fastest."""
    width = knots.shape[1]
    flat = left * np.intp(width) + np.arange(width)
    return knots.take(flat), np.diff(knots, axis=0).take(flat)


def of_mixtures(shares: Floats, means: Floats, stds: Floats) -> Floats:
    """The quantiles (Q, N) of N mixtures of C Gaussians. Each argument is (C, N)."""
    step = 1 + _CELLS_PER_BLOCK // (4 * max(len(means), 10))
    found = np.empty((len(LEVELS), means.shape[1]))
    for start in range(0, means.shape[1], step):
        block = [own[:, start : start + step] for own in (shares, means, stds)]
        points = _points(*block[1:])
        found[:, start : start + step] = _inverted(_mixture_cdf(points, *block), points)
    return found


def of_fixed_mixtures(shares: Floats, means: Floats, stds: Floats) -> Floats:
    """The same for mixtures that differ only in their shares. Means and stds are (C, 1)."""
    points = _points(means, stds)
    return _inverted(ndtr((points - means.T) / stds.T) @ shares, points)


def _points(means: Floats, stds: Floats) -> Floats:
    """Rising values that cover every component."""
    steps = np.linspace(-3.3, 3.3, 7 if len(means) < 10 else 4)[:, None, None]
    return np.sort(np.concatenate(means + steps * stds), axis=0)


def _inverted(below: Floats, points: Floats) -> Floats:
    return interpolate(SCORES[:, None], ndtri(below.clip(1e-9, 1 - 1e-9)), points)


def _mixture_cdf(points: Floats, shares: Floats, means: Floats, stds: Floats) -> Floats:
    """At G points of each mixture, (G, N). It is summed in single precision, for speed."""
    at, *components = (own.astype(np.float32) for own in (points, shares, means, stds))
    below = np.zeros_like(at)
    for share, mean, std in zip(*components, strict=True):
        below += share * _quick_ndtr((at - mean) / std)
    return below.astype(float)


def _quick_ndtr(z: Floats) -> Floats:
    """Phi(z) = (1 + tanh(z P(z^2))) / 2 to 3e-7. In single precision it is thrice SciPy's speed."""
    squares = np.minimum(z * z, 36)
    found: Floats = squares * _NDTR_POLYNOMIAL[0]
    for coefficient in _NDTR_POLYNOMIAL[1:-1]:
        found += coefficient
        found *= squares
    below: Floats = (1 + np.tanh(z * (found + _NDTR_POLYNOMIAL[-1]))) / 2
    return below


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
