"""The noise that `certified` adds to an example, and the size of a set in units of that noise."""

from typing import Any

import numpy as np

from hedgerow import (
    AxisSpread,
    Ellipsoids,
    FactorSpread,
    Floats,
    NotAvailableError,
    Points,
    Sets,
    TwoSidedEllipsoids,
    UncertainData,
    sets_of,
)


def smoothing_spread(data: UncertainData) -> Any:
    """The covariance S of the added noise, which the proof needs to be Gaussian.

    For two-sided errors, it is that of an ellipsoid around each example's own set.
    """
    sets = None if data.lean is None else sets_of(data)
    if isinstance(sets, TwoSidedEllipsoids):
        return AxisSpread(np.maximum(sets.minus, sets.plus))
    return sets.spread if isinstance(sets, Ellipsoids) else data.spread or AxisSpread(data.std)


def noisy_copies(data: UncertainData, normals: Floats) -> UncertainData:
    """Each example at mean + S^(1/2) z for each z in `normals`, (N or 1, copies, d), in that order.

    The copies keep their example's error bars. They lose its bounds and replicates, which would
    give away where the mean was.
    """
    if isinstance(spread := smoothing_spread(data), FactorSpread):
        # The symmetric root, unlike the factors, depends on nothing but the example's covariance.
        factors = spread.factors
        left, _, right = np.linalg.svd(factors, full_matrices=False)
        offsets = normals @ (left @ right).mT @ factors
    else:
        offsets = normals * spread.diagonal().std[:, None]
    copies = normals.shape[1]
    offsets = np.broadcast_to(offsets, (len(data), *normals.shape[1:])).reshape(-1, data.shape[1])
    return data.moved(0.0)[np.arange(len(data)).repeat(copies)].moved(offsets)


def radii_in_noise(sets: Sets, data: UncertainData) -> Floats:
    """How far each set extends from its example, in units of `smoothing_spread`."""
    noise, mean = smoothing_spread(data), data.filled(0.0).mean
    centred = sets.owners is None and np.array_equal(sets.centres, mean)
    if centred and type(sets) is Points:
        return np.zeros(len(sets))
    if centred and type(sets) is Ellipsoids and _same(sets.spread, noise):
        return sets.radius
    if type(sets) is TwoSidedEllipsoids and sets.owners is None and isinstance(noise, AxisSpread):
        unit = np.maximum(noise.std, 1e-100)
        widest = (np.maximum(sets.minus, sets.plus) / unit).max(axis=1)
        radii: Floats = sets.radius * widest + np.linalg.norm((sets.centres - mean) / unit, axis=1)
        return radii
    raise NotAvailableError(
        "`certified` covers ellipsoids of each example's own covariance. Use the uncertainty model"
        " `ellipsoid`, `gaussian` or `chebyshev`, without `diagonal`; and only the first, if the"
        " errors are both two-sided and correlated."
    )


def _same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) is FactorSpread and np.array_equal(a.factors, b.factors))
