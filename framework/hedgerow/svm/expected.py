"""The point at which the SVM scores a cell whose number is not its expected value."""

import warnings
from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning
from hedgerow.svm.limits import beyond


@dataclass(frozen=True, eq=False)
class Expectation:
    """Moves each limit to the value that is expected beyond it.

    Attributes
    ----------
    laws : (3, d), from `feature_laws`. A model file of format 1 or 2 has none.
    smooth : whether the loss averages over Gaussian noise. Two-sided errors and limits then become
        Gaussians of their mean and variance. A set as wide as a limit would collapse the hinge.
    """

    laws: Floats | None
    smooth: bool

    def __call__(self, data: UncertainData) -> UncertainData:
        stated, data = data.mean, with_symmetric_errors(data) if self.smooth else data
        if data.limits is None or not data.n_limits:
            return data
        if self.laws is None:
            message = "This saved SVM takes each limit for a measured value. Train it again."
            warnings.warn(message, DataWarning, stacklevel=1)  # From one place, so once.
            return data
        estimates, stds = beyond(stated, data.limits, self.laws)
        moves = estimates - stated
        lower, upper = (None if ends is None else ends + moves for ends in (data.lower, data.upper))
        spread = _widened(data, stds) if self.smooth else data.spread
        return data._with(
            mean=data.mean + moves, spread=spread, lower=lower, upper=upper, limits=None
        )


def with_symmetric_errors(data: UncertainData) -> UncertainData:
    """The data, with each two-sided error replaced by a Gaussian of the same mean and variance."""
    if data.lean is None:
        return data
    variances, factors = data.noise.covariance_parts()
    spread = FactorSpread(factors) if factors.size else AxisSpread(np.sqrt(variances))
    return data._with(mean=data.mean + data.noise.shift, spread=spread, lean=None)


def _widened(data: UncertainData, stds: Floats) -> Spread | None:
    """The data's spread, with independent errors of these sizes added. Bounds alone have none."""
    if isinstance(data.spread, FactorSpread):
        added = np.eye(data.shape[1])[stds.any(axis=0)] * stds[:, None]
        return FactorSpread(np.hstack([data.noise.covariance_parts()[1], added]))
    return AxisSpread(np.hypot(data.std, stds)) if data.spread or data.lower is None else None
