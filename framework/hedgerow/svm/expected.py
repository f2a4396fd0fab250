"""The point at which the SVM scores a cell whose number is not its expected value."""

import warnings
from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Floats, Signs, ratio, row_blocks
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning

_EM_STEPS = 50


@dataclass(frozen=True, eq=False)
class Expectation:
    """Moves each limit to the mean of the values beyond it.

    Attributes
    ----------
    moments : (2, d), from `feature_moments`. A model file of format 1 or 2 has none.
    smooth : whether the loss averages over Gaussian noise. Two-sided errors and limits then become
        Gaussians of their mean and variance. A set as wide as a limit would collapse the hinge.
    """

    moments: Floats | None
    smooth: bool

    def __call__(self, data: UncertainData) -> UncertainData:
        data = with_symmetric_errors(data) if self.smooth else data
        if data.limits is None or not data.n_limits:
            return data
        if self.moments is None:
            message = "This saved SVM takes each limit for a measured value. Train it again."
            warnings.warn(message, DataWarning, stacklevel=1)  # From one place, so once.
            return data
        mean, stds = _beyond(data.mean, data.limits, *self.moments)
        moves = mean - data.mean
        lower, upper = (None if ends is None else ends + moves for ends in (data.lower, data.upper))
        spread = _widened(data, stds) if self.smooth else data.spread
        return data._with(mean=mean, spread=spread, lower=lower, upper=upper, limits=None)


def with_symmetric_errors(data: UncertainData) -> UncertainData:
    """The data, with each two-sided error replaced by a Gaussian of the same mean and variance."""
    if data.lean is None:
        return data
    variances, factors = data.noise.covariance_parts()
    spread = FactorSpread(factors) if factors.size else AxisSpread(np.sqrt(variances))
    return data._with(mean=data.mean + data.noise.shift, spread=spread, lean=None)


def feature_moments(data: UncertainData, weights: Floats) -> Floats:
    """The mean and standard deviation of a Gaussian for each feature, (2, d).

    With limits, EM maximizes the censored likelihood.
    """
    shares = weights / weights.sum()
    moments = _moments(data.mean, shares)
    if data.limits is not None and data.n_limits:
        censored = data.limits.any(axis=0)
        values, sides = data.mean[:, censored], data.limits[:, censored]
        for _ in range(_EM_STEPS):
            estimates, stds = _beyond(values, sides, *moments[:, censored])
            mean, std = _moments(estimates, shares)
            moments[:, censored] = mean, np.sqrt(std**2 + shares @ stds**2)
    return moments


def _moments(values: Floats, shares: Floats) -> Floats:
    mean = shares @ values
    squares = sum(shares[rows] @ (values[rows] - mean) ** 2 for rows in row_blocks(*values.shape))
    return np.array([mean, np.sqrt(squares)])


def _beyond(values: Floats, sides: Signs, mean: Floats, std: Floats) -> tuple[Floats, Floats]:
    """Each cell's mean and standard deviation: for a limit, those of the Gaussian's tail past it.

    For a limit z standard deviations out, and h = phi(z) / Phi(-z), the tail's mean is h - z of
    them further, and its variance is 1 - h (h - z) times the whole's.
    """
    from scipy.special import erfcx

    rows, columns = np.nonzero(sides)
    side, scale = sides[rows, columns], std[columns]
    z = np.minimum(side * ratio(values[rows, columns] - mean[columns], scale), 1e3)
    h = np.sqrt(2 / np.pi) / erfcx(z / np.sqrt(2))
    estimates, stds = values.copy(), np.zeros(values.shape)
    estimates[rows, columns] += side * scale * (h - z)
    stds[rows, columns] = scale * np.sqrt(np.maximum(1 - h * (h - z), 0))
    return estimates, stds


def _widened(data: UncertainData, stds: Floats) -> Spread | None:
    """The data's spread, with independent errors of these sizes added. Bounds alone have none."""
    if isinstance(data.spread, FactorSpread):
        added = np.eye(data.shape[1])[stds.any(axis=0)] * stds[:, None]
        return FactorSpread(np.hstack([data.noise.covariance_parts()[1], added]))
    return AxisSpread(np.hypot(data.std, stds)) if data.spread or data.lower is None else None
