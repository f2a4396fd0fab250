"""The `unusual` column of a model with no `Profile`: one in format 2, or of a tiny table."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, row_dots
from hedgerow.data.state import State
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.shift.profile import holds_flag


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
    def box_around(cls, data: UncertainData) -> Self:
        """Only each column's range, rounded outward so far that it shows no cell."""
        values, errors = data.mean, data.noise.std
        units = _power_of_two(np.nan_to_num(errors).mean(axis=0))
        columns = _columns(values, errors, units)
        low, high = np.nan_to_num([np.fmin.reduce(columns), np.fmax.reduce(columns)])
        least = np.where(np.arange(len(low)) < len(units), 0, 0.5)
        steps = _power_of_two(np.maximum(np.where(high > low, high - low, np.abs(low)) / 2, least))
        low, high = steps * np.floor(low / steps - 0.25), steps * np.ceil(high / steps + 0.25)
        zeros, ends = np.zeros(len(low)), np.arcsinh(np.ones(len(low)))
        return cls(units, (low + high) / 2, (high - low) / 2, zeros, zeros, 1.0, -ends, ends)

    def unusual(self, data: UncertainData) -> Bools:
        flagged = holds_flag(data)
        data = apply_transforms(self.prepare, data)
        columns = _columns(data.mean, data.noise.std, self.error_units)
        z = np.nan_to_num(np.arcsinh((columns - self.median) / self.scale))
        centred, whitening = z - self.mean, self.whitening
        white = centred @ whitening if whitening.ndim == 2 else centred * whitening
        # Among many features, one wild cell hardly moves the distance.
        outside = ((z < self.lowest) | (z > self.highest)).any(axis=1)
        unusual: Bools = flagged | outside | (row_dots(white, white) > self.radius * (1 + 1e-9))
        return unusual


def _power_of_two(sizes: Floats) -> Floats:
    powers: Floats = 2 ** np.rint(np.log2(np.where(sizes > 0, sizes, 1)))
    return powers


def _columns(values: Floats, errors: Floats, error_units: Floats) -> Floats:
    missing = np.isnan(values)
    log_errors = np.where(missing, np.nan, np.log1p(errors / error_units))
    return np.column_stack([values, log_errors, missing.sum(axis=1)])
