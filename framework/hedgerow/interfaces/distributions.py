"""The distributions of N numbers, each given by its quantile function."""

from collections.abc import Callable
from functools import cache

import numpy as np

from hedgerow.arrays import Floats, ratio, row_blocks
from hedgerow.data import split_normal
from hedgerow.data.target import NumericTarget
from hedgerow.data.target.numbers import Range

#: From Q levels between 0 and 1 to each example's quantiles, (N, Q).
Quantiles = Callable[[Floats], Floats]

_STEPS, _NOISE_STEPS = 100, 31
#: The normal scores at which a quantile function is read in order to invert it.
_SCORES = np.linspace(-5, 5, 161)
#: A mode is the middle of the narrowest run of `_MODE_RUN` steps between these levels.
MODE_LEVELS, _MODE_RUN = np.linspace(0.01, 0.99, 29), 4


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
        own, normals = quantiles(midpoints(_STEPS)), ndtri(midpoints(_NOISE_STEPS))
        units = split_normal.from_normal(normals / normals.std(), -target.lean[:, None])
        errors = target.std[:, None] * units
        kept = np.empty(own.shape)
        for rows in row_blocks(len(own), _STEPS * _NOISE_STEPS):
            sums = (own[rows, :, None] + errors[rows, None, :]).reshape(len(own[rows]), -1)
            kept[rows] = np.sort(sums)[:, _NOISE_STEPS // 2 :: _NOISE_STEPS]
        return kept

    return tabulated(table, midpoints(_STEPS))


def cdf(quantiles: Quantiles, values: Floats) -> Floats:
    """The chance that each number is at most each of its values, (N, G) or (1, G), as (N, G)."""
    from scipy.special import ndtr

    table = quantiles(ndtr(_SCORES))
    values = np.broadcast_to(values, (len(table), values.shape[1]))
    passed = np.empty(values.shape, dtype=np.intp)
    for rows in row_blocks(len(table), values.shape[1] * len(_SCORES) // 8):
        passed[rows] = (table[rows, None, :] <= values[rows, :, None]).sum(axis=2)
    left = np.clip(passed - 1, 0, len(_SCORES) - 2)
    low, high = (np.take_along_axis(table, index, axis=1) for index in (left, left + 1))
    scores = _SCORES[left] + np.diff(_SCORES)[left] * ratio(values - low, high - low)
    return np.select([passed == 0, passed == len(_SCORES)], [0.0, 1.0], ndtr(scores))


def density(quantiles: Quantiles, grid: Floats, bounds: Range) -> Floats:
    """Each number's density at G rising values, (N, G). It is 0 outside the `bounds`.

    It is the mean over each point's cell of the grid, so that a fine grid misses no probability.
    A cell is cut to a quarter of the quartiles' distance. A lump of probability at a bound goes to
    the nearest point inside, such that the trapezoid rule counts all of it.
    """
    steps = np.diff(grid) / 2 if len(grid) > 1 else np.full(1, np.inf)
    down, up = np.r_[steps[0], steps][: len(grid)], np.r_[steps, steps[-1]][: len(grid)]
    first, third = quantiles(np.array([0.25, 0.75])).T
    most = np.where(third > first, (third - first) / 8, steps.min())[:, None]
    low, high = bounds[0], np.nextafter(bounds[1], -np.inf)
    edges = np.hstack([grid - np.minimum(down, most), grid + np.minimum(up, most)]).clip(low, high)
    starts, ends = np.hsplit(edges, 2)
    before, after = np.hsplit(cdf(quantiles, edges), 2)
    is_inside = (bounds[0] <= grid) & (grid <= bounds[1])
    table = ratio(after - before, ends - starts) * is_inside
    if len(grid) == 1 or not is_inside.any():
        return table

    widths = np.r_[0, steps] + np.r_[steps, 0]
    for j, side, end in zip(np.flatnonzero(is_inside)[[0, -1]], (-1, 1), (low, high), strict=True):
        gap, step = abs(end - grid[j]), 2 * (down if side < 0 else up)[j]
        if gap < step:
            lump = np.abs((side > 0) - cdf(quantiles, np.array([[end]]))[:, 0])
            # The rule takes the density to reach halfway to any point beyond the bound.
            beyond = step / 2 if 0 <= j + side < len(grid) else 0.0
            table[:, j] += (lump + table[:, j] * (gap - beyond)) / widths[j]
    return table


def modes(table: Floats) -> Floats:
    """The likeliest value of each number, from its quantiles at `MODE_LEVELS`."""
    start = (table[:, _MODE_RUN:] - table[:, :-_MODE_RUN]).argmin(axis=1)
    return np.take_along_axis(table, start[:, None] + _MODE_RUN // 2, axis=1)[:, 0]
