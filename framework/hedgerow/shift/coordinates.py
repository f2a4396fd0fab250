"""The common scale on which rows' values and error bars are compared."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.arrays import Floats
from hedgerow.data.state import State

#: Nothing that a model keeps describes fewer training rows than this.
MIN_ROWS = 5
#: An error bar must change by about this much, in its logarithm, to count as one unit.
_MIN_LOG_ERROR_SCALE = 0.5
_MIN_GAPS_SCALE = 2.0
_LARGEST = 1e30


class Coordinates(State):
    """Maps a row to z = asinh((x - centre) / scale), which tames heavy tails.

    The D = 2 d + 1 columns x are each value, each log error bar, and the number of gaps. They are
    not whitened: a table that moved along its main correlation must count as having moved.

    Attributes
    ----------
    error_floors : (d,), added to the error bars, so that those far below the usual count as none.
    centre, scale : (D,), the median and half the range from the 16th to the 84th percentile.
    """

    error_floors: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, values: Floats, errors: Floats) -> Self:
        centre, scale = _centre_and_scale(values)
        usual = smooth_quantiles(np.where(errors > 0, errors, np.nan), [0.5])[0]
        floors = 0.1 * np.where(usual > 0, usual, scale)
        least = np.append(np.full(len(floors), _MIN_LOG_ERROR_SCALE), _MIN_GAPS_SCALE)
        others = _centre_and_scale(_columns(values, errors, floors)[:, len(floors) :], least)
        return cls(floors, np.append(centre, others[0]), np.append(scale, others[1]))

    @property
    def n_features(self) -> int:
        return len(self.error_floors)

    def __call__(self, values: Floats, errors: Floats) -> Floats:
        """The rows' coordinates, (N, D). Both of a gap's are NaN."""
        z = _columns(values, errors, self.error_floors)
        z -= self.centre
        with np.errstate(over="ignore"):
            z /= self.scale
        return _asinh(np.clip(z, -_LARGEST, _LARGEST, out=z))

    def inverse(self, z: Floats) -> tuple[Floats, Floats]:
        """The values and the error bars, each (..., d), that have the coordinates z, (..., D)."""
        x, d = self.centre + self.scale * np.sinh(z), self.n_features
        return x[..., :d], self.error_floors * np.expm1(np.clip(x[..., d:-1], 0, 100))


def smooth_quantiles(columns: Floats, levels: ArrayLike) -> Floats:
    """Quantiles of each column's numbers, (Q, d), each the mean of neighbours and so not a cell.

    A column with too few numbers for that gets NaN.
    """
    ordered, counts = np.sort(columns, axis=0), len(columns) - np.isnan(columns).sum(axis=0)
    starts = np.rint(np.multiply.outer(levels, counts) - MIN_ROWS / 2).astype(np.intp)
    starts = np.maximum(np.minimum(starts, counts - MIN_ROWS), 0)
    ranks = np.minimum(np.add.outer(np.arange(MIN_ROWS), starts), len(columns) - 1)
    window = ordered[ranks, np.arange(columns.shape[1])]
    return np.where(counts >= MIN_ROWS, window[0] + (window - window[0]).mean(axis=0), np.nan)


def _asinh(x: Floats) -> Floats:
    """In place, and faster than `np.arcsinh`, which would be a quarter of a comparison's time."""
    sizes = np.square(x)
    np.sqrt(np.add(sizes, 1, out=sizes), out=sizes)
    sizes += np.abs(x)
    np.copysign(np.log(sizes, out=sizes), x, out=x)
    return x


def _columns(values: Floats, errors: Floats, floors: Floats) -> Floats:
    """Stored column by column, since NumPy is slow along rows as short as these often are."""
    missing = np.isnan(values)
    log_errors = np.log(1 + errors / floors)
    log_errors[missing] = np.nan
    return np.vstack([values.T, log_errors.T, missing.sum(axis=1)]).T


def _centre_and_scale(columns: Floats, least: Floats | None = None) -> tuple[Floats, Floats]:
    low, median, high = np.nan_to_num(smooth_quantiles(columns, [0.16, 0.5, 0.84]))
    scale = (high - low) / 2
    if least is not None:
        return median, np.maximum(scale, least)
    # A column that is mostly one value is scaled by its range, or else by its size. Those come
    # from single cells, so only the nearest power of two is kept.
    extent = np.nan_to_num(np.fmax.reduce(np.abs(columns - median)))
    tiny = 1e-12 * np.abs(median)
    rough = np.select([extent > tiny, tiny > 0], [extent / 2, 0.1 * np.abs(median)], 1.0)
    return median, np.where(scale > tiny, scale, 2 ** np.rint(np.log2(rough)))
