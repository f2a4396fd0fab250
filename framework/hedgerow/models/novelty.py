"""Telling which examples are unlike those that a model was trained on."""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, row_dots
from hedgerow.data.state import State
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.transform import Transform, apply_transforms

#: The share of examples like the training data's that are marked all the same.
_FALSE_ALARMS = 0.01
#: Catalogues write this for a missing value, so it is unusual whatever a feature's range.
_FLAG = -9999
_MOST_ROWS, _MOST_CELLS, _LEAST_ROWS = 5000, 1 << 19, 300
_MOST_CORRELATED_COLUMNS = 100


class Novelty(State):
    """Where the training examples lie, to mark those that are unlike them.

    The columns are each value, each log error bar, and the number of missing values. A column x
    becomes z = asinh((x - median) / scale), which tames heavy tails.

    Attributes
    ----------
    error_units : (d,), error bars far below which count as none.
    mean, whitening : of z. The second is a matrix; for wide data, just its diagonal.
    radius : the squared Mahalanobis distance that held-out examples rarely pass.
    lowest, highest : the range of z, widened by what held-out examples rarely pass it by.
    prepare : the fitted transforms that the training examples had been through, if any.
    """

    error_units: Floats
    median: Floats
    scale: Floats
    mean: Floats
    whitening: Floats
    radius: float
    lowest: Floats
    highest: Floats
    prepare: Sequence[Transform] = ()

    @classmethod
    def of(cls, data: UncertainData) -> Self:
        count = min(len(data), _MOST_ROWS, max(_LEAST_ROWS, _MOST_CELLS // data.shape[1]))
        sample = data[np.random.default_rng(0).choice(len(data), count, replace=False)]
        values, errors = sample.mean, sample.noise.std
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # All NaN.
            typical = np.nanmedian(np.where(errors > 0, errors, np.nan), axis=0)
            units = 0.1 * np.where(typical > 0, typical, _median_and_scale(values)[1])
            columns = _columns(values, errors, units)
            median, scale = _median_and_scale(columns)
        z = np.nan_to_num(np.arcsinh((columns - median) / scale))
        mean = z.mean(axis=0)
        whitening, distances = _whitening(z - mean)
        radius = np.quantile(distances, 1 - _FALSE_ALARMS, method="weibull")
        margin = max(1.0, np.quantile(_overshoots(z), 1 - _FALSE_ALARMS / 2))
        lowest, highest = z.min(axis=0) - margin, z.max(axis=0) + margin
        return cls(units, median, scale, mean, whitening, float(radius), lowest, highest)

    def unusual(self, data: UncertainData) -> Bools:
        flagged = np.any([(cells == _FLAG).any(axis=1) for cells in (data.mean, *data.bounds)], 0)
        data = apply_transforms(self.prepare, data)
        columns = _columns(data.mean, data.noise.std, self.error_units)
        z = np.nan_to_num(np.arcsinh((columns - self.median) / self.scale))
        centred, whitening = z - self.mean, self.whitening
        white = centred @ whitening if whitening.ndim == 2 else centred * whitening
        # Among many features, one wild cell hardly moves the distance.
        outside = ((z < self.lowest) | (z > self.highest)).any(axis=1)
        unusual: Bools = flagged | outside | (row_dots(white, white) > self.radius * (1 + 1e-9))
        return unusual


def _columns(values: Floats, errors: Floats, error_units: Floats) -> Floats:
    missing = np.isnan(values)
    log_errors = np.where(missing, np.nan, np.log1p(errors / error_units))
    return np.column_stack([values, log_errors, missing.sum(axis=1)])


def _median_and_scale(columns: Floats) -> tuple[Floats, Floats]:
    """The scale is the first that is not zero of: the quartiles' gap, the range, the size, 1."""
    least, low, median, high, most = np.nan_to_num(
        np.nanquantile(columns, [0, 0.25, 0.5, 0.75, 1], axis=0)
    )
    scales = [high - low, most - least, 0.1 * np.abs(median)]
    return median, np.select([scale > 1e-12 * np.abs(median) for scale in scales], scales, 1.0)


def _whitening(centred: Floats) -> tuple[Floats, Floats]:
    """The map that whitens the columns, and each row's squared distance if it were left out."""
    count, width = centred.shape
    ridge, growth = 1 + 1e-3 * count, count / max(count - 1, 1)
    if width <= min(_MOST_CORRELATED_COLUMNS, count / 2):
        variances, axes = np.linalg.eigh(centred.T @ centred)
        whitening = axes / np.sqrt(np.maximum(variances, 0) + ridge)
        leverages = ((centred @ whitening) ** 2).sum(axis=1, keepdims=True)
    else:
        whitening = 1 / np.sqrt((centred**2).sum(axis=0) + ridge)
        leverages = (centred * whitening) ** 2
    # By Sherman and Morrison's formula for taking one row out of the scatter matrix.
    return whitening, (growth**2 * leverages / (1 - growth * leverages)).sum(axis=1)


def _overshoots(z: Floats) -> Floats:
    """How far each row lies outside the range of the other rows, in its worst column."""
    ordered = np.sort(z, axis=0)
    second_lowest, second_highest = ordered[min(1, len(z) - 1)], ordered[max(len(z) - 2, 0)]
    overshoots: Floats = np.maximum(second_lowest - z, z - second_highest).max(axis=1)
    return overshoots
