"""The distributions of N numbers, each given by its quantile function."""

from collections.abc import Callable
from functools import cache

import numpy as np

from hedgerow.arrays import Floats, row_blocks
from hedgerow.data.target import NumericTarget

#: From Q levels between 0 and 1 to each example's quantiles, (N, Q).
Quantiles = Callable[[Floats], Floats]

_STEPS, _NOISE_STEPS = 100, 31


def midpoints(count: int) -> Floats:
    """The middles of `count` equal steps of probability."""
    return (np.arange(count) + 0.5) / count


def tabulated(table: Callable[[], Floats], knots: Floats) -> Quantiles:
    """The quantiles that are `table()`, (N, len(knots)), at the levels `knots`.

    Between and beyond the knots they are linear in the normal score, so the tails are Gaussian.
    """
    from scipy.special import ndtri

    table, known = cache(table), ndtri(knots)

    def quantiles(levels: Floats) -> Floats:
        scores = ndtri(np.clip(levels, 1e-12, 1 - 1e-12))
        left = np.clip(np.searchsorted(known, scores) - 1, 0, len(known) - 2)
        low, high = table()[:, left], table()[:, left + 1]
        between: Floats = low + (high - low) * (scores - known[left]) / np.diff(known)[left]
        return between

    return quantiles


def with_noise(quantiles: Quantiles, target: NumericTarget) -> Quantiles:
    """The quantiles of each number plus its error, from the sums of equal steps of both."""
    from scipy.special import ndtri

    def table() -> Floats:
        own, noise = quantiles(midpoints(_STEPS)), ndtri(midpoints(_NOISE_STEPS))
        errors = target.std[:, None] * noise / noise.std()
        kept = np.empty(own.shape)
        for rows in row_blocks(len(own), _STEPS * _NOISE_STEPS):
            sums = (own[rows, :, None] + errors[rows, None, :]).reshape(len(own[rows]), -1)
            kept[rows] = np.sort(sums)[:, _NOISE_STEPS // 2 :: _NOISE_STEPS]
        return kept

    return tabulated(table, midpoints(_STEPS))
