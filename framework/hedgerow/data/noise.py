"""How noisy examples are, and copies of them that are noisier."""

import numpy as np

from hedgerow.arrays import Floats, Rows, ratio
from hedgerow.data.replicates import Replicates
from hedgerow.data.spread import FactorSpread
from hedgerow.data.uncertain import UncertainData


def error_bars(data: UncertainData) -> Floats:
    """The standard deviation of each cell's mean, (N, d). Bounds count as a uniform law."""
    if data.replicates:
        return data.std / np.sqrt(np.maximum(data.replicates.present(), 1))
    lower, upper = data.bounds
    return data.std if data.spread else (upper - lower) / np.sqrt(12)


def noisiness(data: UncertainData) -> Floats:
    """Each example's mean error bar, (N,), in units of each feature's standard deviation.

    A missing value counts as 1, since it is known as well as the feature's spread allows.
    """
    missing = np.isnan(data.mean)
    values = np.ma.masked_array(data.mean, missing)
    scales = (values - values.min(axis=0)).std(axis=0).filled(0.0)  # Exactly 0 for a constant.
    relative = ratio(error_bars(data), scales)
    levels: Floats = np.where(missing, 1.0, relative).mean(axis=1)
    return levels


def degraded(data: UncertainData, factor: float, rng: np.random.Generator) -> UncertainData:
    """The examples as an instrument with `factor` times the errors would have measured them.

    Each mean moves by fresh noise, and its spread, bounds and replicates widen around it. Exact
    and missing values stay as they are, and so do the values of upper and lower limits.
    """
    offsets = _offsets(data, factor, rng)
    if data.limits is not None:
        offsets = np.where(data.limits, 0.0, offsets)
    mean = data.mean + offsets

    def widened(values: Floats, rows: Rows = slice(None)) -> Floats:
        return mean[rows] + factor * (values - data.mean[rows])

    replicates = data.replicates
    lower, upper = (None if ends is None else widened(ends) for ends in (data.lower, data.upper))
    if replicates:
        replicates = Replicates(widened(replicates.values, replicates.owners), replicates.counts)
    elif lower is not None and upper is not None:  # The true value must stay within them.
        lower, upper = np.minimum(lower, data.bounds[0]), np.maximum(upper, data.bounds[1])
    spread = data.spread and data.spread.map_features(slice(None), np.array([factor]))
    return data._with(mean=mean, spread=spread, lower=lower, upper=upper, replicates=replicates)


def _offsets(data: UncertainData, factor: float, rng: np.random.Generator) -> Floats:
    if not data.spread:
        # Anywhere that leaves the old bounds inside the new ones.
        lower, upper = data.bounds
        return (factor - 1) * (data.mean - lower - rng.random(data.shape) * (upper - lower))
    if isinstance(data.spread, FactorSpread):
        factors = data.spread.factors
        noise = (rng.standard_normal((len(data), 1, factors.shape[1])) @ factors)[:, 0]
    else:
        noise = rng.standard_normal(data.shape) * data.std
    if data.replicates:
        noise /= np.sqrt(np.maximum(data.replicates.present(), 1))
    # Variances add, and the mean already has its own.
    offsets: Floats = np.sqrt(factor**2 - 1) * noise
    return offsets
