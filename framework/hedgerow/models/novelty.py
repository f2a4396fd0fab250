"""The `unusual` column of models in format 2. Newer models have a `Profile` in its place."""

from collections.abc import Sequence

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


def _columns(values: Floats, errors: Floats, error_units: Floats) -> Floats:
    missing = np.isnan(values)
    log_errors = np.where(missing, np.nan, np.log1p(errors / error_units))
    return np.column_stack([values, log_errors, missing.sum(axis=1)])
